-- The generator's settings. Those that a world's land was first made with are kept in it, so that it gets no seam.

local read, noise, package = import("base/read"), import("helpers/noise"), import("base/package")
local settings, log = import("base/settings"), import("base/log")

local ROW_PREFIX = "mapgen/"
local GENERATORS = table.words("v7 valleys carpathian flat singlenode")

local DEFAULTS = host.parse_settings([[
mg_name = v7
water_level = 1
mapgen_limit = 31007
chunksize = 5
mg_flags = caves, dungeons, light, decorations, biomes, ores
mg_biome_np_heat = 50, 50, (1000, 1000, 1000), 5349, 3, 0.5, 2
mg_biome_np_heat_blend = 0, 1.5, (8, 8, 8), 13, 2, 1, 2
mg_biome_np_humidity = 50, 50, (1000, 1000, 1000), 842, 3, 0.5, 2
mg_biome_np_humidity_blend = 0, 1.5, (8, 8, 8), 90003, 2, 1, 2
mgv7_spflags = mountains, ridges, nofloatlands, caverns
mgv7_mount_zero_level = 0
mgv7_np_terrain_base = 4, 70, (600, 600, 600), 82341, 5, 0.6, 2
mgv7_np_terrain_alt = 4, 25, (600, 600, 600), 5934, 5, 0.6, 2
mgv7_np_terrain_persist = 0.6, 0.1, (2000, 2000, 2000), 539, 3, 0.6, 2
mgv7_np_height_select = -8, 16, (500, 500, 500), 4213, 6, 0.7, 2
mgv7_np_mount_height = 256, 112, (1000, 1000, 1000), 72449, 3, 0.6, 2
mgv7_np_ridge_uwater = 0, 1, (1000, 1000, 1000), 85039, 5, 0.6, 2
mgv7_np_mountain = -0.6, 1, (250, 350, 250), 5333, 5, 0.63, 2
mgv7_np_ridge = 0, 1, (100, 100, 100), 6467, 4, 0.75, 2
mgvalleys_spflags = altitude_chill, humid_rivers, vary_river_depth, altitude_dry
mgvalleys_altitude_chill = 90
mgvalleys_river_depth = 4
mgvalleys_river_size = 5
mgvalleys_cavern_taper = 192
mgvalleys_cavern_threshold = 0.6
mgvalleys_dungeon_ymax = 63
mgvalleys_np_terrain_height = -10, 50, (1024, 1024, 1024), 5202, 6, 0.4, 2
mgvalleys_np_valley_depth = 5, 4, (512, 512, 512), -1914, 1, 1, 2
mgvalleys_np_valley_profile = 0.6, 0.5, (512, 512, 512), 777, 1, 1, 2
mgvalleys_np_inter_valley_slope = 0.5, 0.5, (128, 128, 128), 746, 1, 1, 2
mgvalleys_np_inter_valley_fill = 0, 1, (256, 512, 256), 1993, 6, 0.8, 2
mgvalleys_np_rivers = 0, 1, (256, 256, 256), -6050, 5, 0.6, 2
mgvalleys_np_filler_depth = 0, 1.2, (256, 256, 256), 1605, 3, 0.5, 2
mgvalleys_np_cavern = 0, 1, (768, 256, 768), 59033, 6, 0.63, 2
mgcarpathian_spflags = caverns, norivers
mgcarpathian_base_level = 12
mgcarpathian_river_width = 0.05
mgcarpathian_river_depth = 24
mgcarpathian_valley_width = 0.25
mgcarpathian_np_height1 = 0, 5, (251, 251, 251), 9613, 5, 0.5, 2
mgcarpathian_np_height2 = 0, 5, (383, 383, 383), 1949, 5, 0.5, 2
mgcarpathian_np_height3 = 0, 5, (509, 509, 509), 3211, 5, 0.5, 2
mgcarpathian_np_height4 = 0, 5, (631, 631, 631), 1583, 5, 0.5, 2
mgcarpathian_np_hills_terrain = 1, 1, (1301, 1301, 1301), 1692, 5, 0.5, 2
mgcarpathian_np_ridge_terrain = 1, 1, (1889, 1889, 1889), 3568, 5, 0.5, 2
mgcarpathian_np_step_terrain = 1, 1, (1889, 1889, 1889), 4157, 5, 0.5, 2
mgcarpathian_np_hills = 0, 3, (257, 257, 257), 6604, 6, 0.5, 2
mgcarpathian_np_ridge_mnt = 0, 12, (743, 743, 743), 5520, 6, 0.7, 2
mgcarpathian_np_step_mnt = 0, 8, (509, 509, 509), 2590, 6, 0.6, 2
mgcarpathian_np_mnt_var = 0, 1, (499, 499, 499), 2490, 5, 0.55, 2
mgcarpathian_np_rivers = 0, 1, (1000, 1000, 1000), 85039, 5, 0.6, 2
mgcarpathian_np_filler_depth = 0, 1, (128, 128, 128), 261, 3, 0.7, 2
mgflat_spflags = nolakes, nohills, nocaverns
mgflat_ground_level = 8
mgflat_lake_threshold = -0.45
mgflat_lake_steepness = 48
mgflat_hill_threshold = 0.45
mgflat_hill_steepness = 64
mgflat_np_terrain = 0, 1, (600, 600, 600), 7244, 5, 0.6, 2
]])
for key, value in pairs(host.parse_settings([[
cave_width = 0.09
large_cave_depth = -33
large_cave_num_min = 0
large_cave_num_max = 2
large_cave_flooded = 0.5
small_cave_num_min = 0
small_cave_num_max = 0
cavern_limit = -256
cavern_taper = 256
cavern_threshold = 0.7
dungeon_ymin = -31000
dungeon_ymax = 31000
np_filler_depth = 0, 1.2, (150, 150, 150), 261, 3, 0.7, 2
np_cave1 = 0, 12, (61, 61, 61), 52534, 3, 0.5, 2
np_cave2 = 0, 12, (67, 67, 67), 10325, 3, 0.5, 2
np_cavern = 0, 1, (384, 128, 384), 723, 5, 0.63, 2
np_dungeons = 0.9, 0.5, (500, 500, 500), 0, 2, 0.8, 2
]])) do
	for _, prefix in ipairs({"mgv7_", "mgvalleys_", "mgcarpathian_", "mgflat_"}) do
		DEFAULTS[prefix .. key] = DEFAULTS[prefix .. key] or value
	end
end
table.merge(settings.defaults, DEFAULTS)

local mapgen = {}
-- The first that has a key decides: what mods force, what the world has, what mods wish, and the configuration.
local forced, stored, wished, layers = {}, {}, {}, {}

function mapgen.open(given, kept)
	table.merge(table.merge(stored, given.package.map_settings), kept or host.get_rows(ROW_PREFIX))
	layers = {forced, stored, wished, settings.values, {mg_name = given.package.about.default_mapgen}, settings.game_defaults}
	forced.seed, forced.chunksize = given.seed, "5"
end

local function flags_text(key)
	local flags, words = {}, {}
	for index = #layers, 1, -1 do
		read.flags(layers[index][key], flags)
	end
	for name in string.gmatch(DEFAULTS[key], "[%a_]+") do
		name = string.gsub(name, "^no", "")
		words[#words + 1] = (flags[name] == nil and read.flags(DEFAULTS[key]) or flags)[name] and name or "no" .. name
	end
	return table.concat(words, ", ")
end

function core.get_mapgen_setting(key)
	if DEFAULTS[key] and string.find(key, "flags$") then
		return flags_text(key)
	end
	for _, layer in ipairs(layers) do
		if key == "mg_name" and layer[key] and not GENERATORS[layer[key]] then
			log.warn_once("Loam does not have the map generator " .. layer[key] .. ", and uses v7")
			return "v7"
		elseif layer[key] then
			return layer[key]
		end
	end
	return nil
end

function core.get_mapgen_setting_noiseparams(key)
	for _, layer in ipairs(layers) do
		local params = noise.from_settings(layer, key)
		if params then
			return params
		end
	end
	return nil
end

function core.set_mapgen_setting(key, value, overrides)
	value = read.string(value, "a setting's value")
	if package.is_loaded then
		core.log("error", "the generator's setting " .. key .. " cannot be changed once mods have loaded")
	elseif key == "seed" or key == "chunksize" then
		return value ~= forced[key] and log.missing("setting the generator's " .. key) or nil
	else
		local layer = overrides and forced or wished
		-- Flags that are not named stay.
		layer[key] = string.find(key, "flags$") and layer[key] and layer[key] .. ", " .. value or value
	end
end

function core.set_mapgen_setting_noiseparams(key, params, overrides)
	core.set_mapgen_setting(key, noise.to_setting(params), overrides)
end

function core.set_noiseparams(key, params, is_default)
	local layer = is_default == false and settings.values or settings.game_defaults
	layer[key], layer[key .. ".spread"] = noise.to_setting(params), nil
end

function core.get_noiseparams(key)
	return core.settings:get_np_group(key)
end

local OLD_KEYS = {mgname = "mg_name", seed = "seed", chunksize = "chunksize", water_level = "water_level", flags = "mg_flags"}

function core.get_mapgen_params()
	local params = {}
	for name, key in pairs(OLD_KEYS) do
		params[name] = tonumber(core.get_mapgen_setting(key)) or core.get_mapgen_setting(key)
	end
	return params
end

function core.set_mapgen_params(params)
	for name, value in pairs(params) do
		core.set_mapgen_setting(OLD_KEYS[name] or name, value, true)
	end
end

function core.register_on_mapgen_init(run)
	run(core.get_mapgen_params())
end

function core.get_mapgen_chunksize()
	return vec(5, 5, 5)
end

-- Whole chunks, with a block to spare around them. The middle one begins half its size below 0.
function core.get_mapgen_edges(limit, size)
	limit = math.floor(read.int(limit or core.get_mapgen_setting("mapgen_limit"), 31007, 0, 31007) / 16)
	size = type(size) == "table" and size or vec(size or 5, size or 5, size or 5)
	local low, high = vec(0, 0, 0), vec(0, 0, 0)
	for _, axis in ipairs({"x", "y", "z"}) do
		local edge = size[axis]
		local first = -math.floor(edge / 2)
		low[axis] = (first - math.max(math.floor((first - 1 + limit) / edge), 0) * edge) * 16
		high[axis] = (first + edge + math.max(math.floor((limit - first - edge) / edge), 0) * edge) * 16 - 1
	end
	return low, high
end

-- Returns all that is in force.
function mapgen.keep()
	local prefix, kept = "mg" .. core.get_mapgen_setting("mg_name") .. "_", {}
	for key in pairs(table.merge(table.merge(table.merge({}, DEFAULTS), forced), wished)) do
		if not DEFAULTS[key] or not string.find(key, "^mg%w+_") or string.sub(key, 1, #prefix) == prefix then
			local params = string.find(key, "_np_") and core.get_mapgen_setting_noiseparams(key)
			kept[key] = params and noise.to_setting(params) or core.get_mapgen_setting(key)
		end
	end
	for key, value in pairs(kept) do
		host.set_row(ROW_PREFIX .. key, value)
		stored[key], stored[key .. ".spread"] = value, nil
	end
	return stored
end

return mapgen
