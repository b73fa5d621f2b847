-- The primitives that are called through the FFI. `src/api/direct.rs` has them.

ffi.cdef([[
	typedef struct {
		int32_t min[3], max[3];
		uint16_t *content;
		uint8_t *param2;
		uint8_t storage[?];
	} loam_volume;
	typedef struct {
		float offset, scale, spread[3];
		int32_t seed;
		uint32_t octaves;
		float persistence, lacunarity;
		uint32_t flags;
	} loam_noise;
]])

local SIGNATURES = {
	get_node = "double (*)(int32_t, int32_t, int32_t)",
	get_content = "int32_t (*)(int32_t, int32_t, int32_t)",
	get_light = "int32_t (*)(int32_t, int32_t, int32_t)",
	set_node = "bool (*)(int32_t, int32_t, int32_t, uint16_t, uint8_t, bool)",
	get_field = "const char *(*)(uint8_t, int32_t, int32_t, int32_t, const char *, size_t, uint32_t *)",
	set_field = "void (*)(uint8_t, int32_t, int32_t, int32_t, const char *, size_t, const char *, size_t)",
	abm_holds = "bool (*)(uint32_t, int32_t, int32_t, int32_t)",
	read_light = "void (*)(const loam_volume *, uint8_t *)",
	get_vector = "bool (*)(uint32_t, int32_t, double *)",
	set_vector = "void (*)(uint32_t, int32_t, double, double, double)",
	get_collisions = "void (*)(uint32_t, double *)",
	noise_2d = "float (*)(const loam_noise *, float, float)",
	noise_3d = "float (*)(const loam_noise *, float, float, float)",
	noise_map = "void (*)(const loam_noise *, float, float, float, uint32_t, uint32_t, uint32_t, float *)",
	seconds = "double (*)(void)",
}

local native = {POSITION = 0, VELOCITY = 1, ACCELERATION = 2, LOOK = 3, CONTROLS = 4}
for name, signature in pairs(SIGNATURES) do
	native[name] = ffi.cast(signature, host.direct[name])
end
return native
