-- `ValueNoise` and `ValueNoiseMap`, and noise parameters in their three forms: a table, a setting, and the engine's.

local class, read, native = import("base/class"), import("base/read"), import("base/native")
local transfer = import("base/transfer")

local FLAG_BITS = {defaults = 1, eased = 2, absvalue = 4}
local OCTAVES_MAX = 32
local SAMPLES_MAX = 2 ^ 26

local noise = {}

local function world_seed()
	return import("base/package").given.short_seed
end

-- As the engine takes them.
function noise.read(params, seed)
	local spread, bits = params.spread or {x = 250, y = 250, z = 250}, 0
	for name, is_set in pairs(read.flags(params.flags or "defaults")) do
		bits = bits + (is_set and FLAG_BITS[name] or 0)
	end
	local own_seed = ffi.cast("int64_t", read.number(params.seed, 12345))
	return {
		offset = read.number(params.offset, 0),
		scale = read.number(params.scale, 1),
		spread = {read.number(spread.x, 0), read.number(spread.y, 0), read.number(spread.z, 0)},
		seed = bit.tobit(own_seed + (seed or 0)),
		octaves = read.int(params.octaves, 3, 0, OCTAVES_MAX),
		persistence = read.number(params.persistence or params.persist, 0.6),
		lacunarity = read.number(params.lacunarity, 2),
		flags = bits,
	}
end

function noise.of_world(params)
	return type(params) == "table" and noise.read(params, world_seed()) or nil
end

function noise.to_setting(params)
	local it, flags = noise.read(params), {}
	for _, name in ipairs({"defaults", "eased", "absvalue"}) do
		flags[#flags + 1] = bit.band(it.flags, FLAG_BITS[name]) ~= 0 and name or nil
	end
	return string.format(
		"%.9g, %.9g, (%.9g, %.9g, %.9g), %d, %d, %.9g, %.9g, %s", it.offset, it.scale, it.spread[1], it.spread[2],
		it.spread[3], it.seed, it.octaves, it.persistence, it.lacunarity, flags[1] and table.concat(flags, ", ") or "noeased"
	)
end

-- From one line, or from a group.
function noise.from_settings(values, key)
	local line = values[key]
	if values[key .. ".spread"] then
		local parts = {}
		for index, name in ipairs({"offset", "scale", "spread", "seed", "octaves", "persistence", "lacunarity", "flags"}) do
			parts[index] = values[key .. "." .. name] or name == "lacunarity" and "2" or ""
		end
		line = table.concat(parts, ",")
	end
	local parts = string.split(string.gsub(line or "", "[()%s]", ""), ",", true)
	if #parts < 8 then
		return nil
	end
	local flags = table.concat(parts, ", ", 10)
	return {
		offset = tonumber(parts[1]), scale = tonumber(parts[2]),
		spread = vec(tonumber(parts[3]), tonumber(parts[4]), tonumber(parts[5])),
		seed = tonumber(parts[6]), octaves = tonumber(parts[7]),
		persistence = tonumber(parts[8]), persist = tonumber(parts[8]), lacunarity = tonumber(parts[9]) or 2,
		flags = flags ~= "" and flags or "defaults",
	}
end

local single, wrap_single, unwrap_single, state_of_single = class("ValueNoise")

local function new_single(params)
	return wrap_single({params = params, raw = ffi.new("loam_noise", params)})
end

local function single_params(seed, params, octaves, persistence, spread)
	if type(params) ~= "table" then
		params = {seed = params, octaves = octaves, persistence = persistence, spread = vec(spread, spread, spread)}
	end
	return noise.read(params, seed)
end

function G.ValueNoise(...)
	return new_single(single_params(0, ...))
end

function core.get_value_noise(...)
	return new_single(single_params(world_seed(), ...))
end

function single:get_2d(pos)
	return native.noise_2d(unwrap_single(self).raw, pos.x + 0, pos.y + 0)
end

function single:get_3d(pos)
	return native.noise_3d(unwrap_single(self).raw, read.point(pos))
end

local map, wrap_map, unwrap_map, state_of_map = class("ValueNoiseMap")

local function new_map(shape)
	local count = shape.width * shape.height * shape.depth
	if count > SAMPLES_MAX then
		error("a noise map has at most " .. SAMPLES_MAX .. " values", 3)
	end
	return wrap_map({shape = shape, raw = ffi.new("loam_noise", shape.params), values = ffi.new("float[?]", count)})
end

local function map_shape(params, size, seed)
	local width, height, depth = read.int(size.x, 1, 1), read.int(size.y, 1, 1), read.int(size.z, 1, 1)
	return {params = noise.read(params, seed), width = width, height = height, depth = depth}
end

function G.ValueNoiseMap(params, size)
	return new_map(map_shape(params, size, 0))
end

function core.get_value_noise_map(params, size)
	return new_map(map_shape(params, size, world_seed()))
end

function map:calc_2d_map(pos)
	local state = unwrap_map(self)
	native.noise_map(state.raw, pos.x + 0, pos.y + 0, 0, state.shape.width, state.shape.height, 0, state.values)
end

function map:calc_3d_map(pos)
	local state, x, y, z = unwrap_map(self), read.point(pos)
	native.noise_map(state.raw, x, y, z, state.shape.width, state.shape.height, state.shape.depth, state.values)
end

local function copy_values(values, first, count, into)
	into = type(into) == "table" and into or table.new(count, 0)
	for index = 1, count do
		into[index] = values[first + index - 1]
	end
	return into
end

local function rows(state, layer)
	local found, shape = {}, state.shape
	for y = 1, shape.height do
		found[y] = copy_values(state.values, (layer * shape.height + y - 1) * shape.width, shape.width)
	end
	return found
end

function map:get_2d_map(pos)
	map.calc_2d_map(self, pos)
	return rows(unwrap_map(self), 0)
end

function map:get_2d_map_flat(pos, into)
	local state = unwrap_map(self)
	map.calc_2d_map(self, pos)
	return copy_values(state.values, 0, state.shape.width * state.shape.height, into)
end

function map:get_3d_map(pos)
	local state, layers = unwrap_map(self), {}
	map.calc_3d_map(self, pos)
	for z = 1, state.shape.depth do
		layers[z] = rows(state, z - 1)
	end
	return state.shape.depth > 1 and layers or nil
end

function map:get_3d_map_flat(pos, into)
	local state = unwrap_map(self)
	local shape = state.shape
	map.calc_3d_map(self, pos)
	return shape.depth > 1 and copy_values(state.values, 0, shape.width * shape.height * shape.depth, into) or nil
end

function map:get_map_slice(offset, size, into)
	local state, count = unwrap_map(self), 0
	local shape = state.shape
	local function span(axis, length)
		local first = read.int(offset[axis], 0, 0)
		if first == 0 then
			return 0, length - 1
		end
		return first - 1, math.min(first - 1 + read.int(size[axis], 0, 0), length) - 1
	end
	local x, last_x = span("x", shape.width)
	local y, last_y = span("y", shape.height)
	local z, last_z = span("z", shape.depth)
	into = into or {}
	for layer = z, last_z do
		for row = y, last_y do
			for column = x, last_x do
				count = count + 1
				into[count] = state.values[(layer * shape.height + row) * shape.width + column]
			end
		end
	end
	return into
end

G.PerlinNoise, G.PerlinNoiseMap = G.ValueNoise, G.ValueNoiseMap
core.get_perlin, core.get_perlin_map = core.get_value_noise, core.get_value_noise_map
single.get2d, single.get3d = single.get_2d, single.get_3d
map.get2dMap, map.get3dMap, map.getMapSlice = map.get_2d_map, map.get_3d_map, map.get_map_slice
map.get2dMap_flat, map.get3dMap_flat = map.get_2d_map_flat, map.get_3d_map_flat
map.calc2dMap, map.calc3dMap = map.calc_2d_map, map.calc_3d_map

transfer.allow("ValueNoise", state_of_single, function(state) return state.params end, new_single)
transfer.allow("ValueNoiseMap", state_of_map, function(state) return state.shape end, new_map)

return noise
