-- Turns the settings, biomes, ores and decorations into `Plan` of the crate `loam-luanti-mapgen`.

local read, noise, content = import("base/read"), import("helpers/noise"), import("map/content")
local registry, schematics, positions = import("mapgen/registry"), import("map/schematics"), import("helpers/positions")
local log, defs = import("base/log"), import("items/registry").nodes
local int, number = read.int, read.number

local PARAM2_KINDS = {facedir = "facedir", ["4dir"] = "four_dir", wallmounted = "wall_mounted", flowingliquid = "flowing_liquid"}
local CUBES = table.words("normal allfaces allfaces_optional glasslike glasslike_framed glasslike_framed_optional")
local PLAIN_NOISE = {}

local plan = {}

function plan.param2_kind(def)
	return PARAM2_KINDS[positions.turning(def)] or "none"
end

local function setting(key)
	return number(string.match(core.get_mapgen_setting(key), "^%s*[-+.%deE]+"), 0)
end

local function noise_setting(key)
	return noise.of_world(core.get_mapgen_setting_noiseparams(key))
end

-- The first of the names that is a node.
local function node(...)
	for index = 1, select("#", ...) do
		local id = content.find(select(index, ...) or "")
		if id then
			return id
		end
	end
	return nil
end

local function biome_ids(names)
	local ids = {}
	for name in pairs(names) do
		ids[#ids + 1] = core.get_biome_id(name)
	end
	return ids
end

local function biome(def)
	local low, high = def.min_pos or {}, def.max_pos or {}
	local stone = node(def.node_stone, "mapgen_stone", "air")
	local dungeon = node(def.node_dungeon)
	return {
		min = {int(low.x, -31000), int(def.y_min or low.y, -31000), int(low.z, -31000)},
		max = {int(high.x, 31000), int(def.y_max or high.y, 31000), int(high.z, 31000)},
		vertical_blend = int(def.vertical_blend, 0, 0, 32767),
		heat = number(def.heat_point, 0), humidity = number(def.humidity_point, 0),
		weight = number(def.weight, 1) > 0 and number(def.weight, 1) or 1,
		top = node(def.node_top, "mapgen_stone", "air"), depth_top = int(def.depth_top, 0, -32768, 32767),
		filler = node(def.node_filler, "mapgen_stone", "air"), depth_filler = int(def.depth_filler, -31000, -32768, 32767),
		stone = stone, dust = node(def.node_dust),
		water_top = node(def.node_water_top, "mapgen_water_source", "air"), depth_water_top = int(def.depth_water_top, 0, 0, 32767),
		water = node(def.node_water, "mapgen_water_source", "air"), cave_liquids = content.matching(def.node_cave_liquid),
		river_water = node(def.node_river_water, "mapgen_river_water_source", "air"),
		riverbed = node(def.node_riverbed, "mapgen_stone", "air"), depth_riverbed = int(def.depth_riverbed, 0, 0, 32767),
		dungeon = dungeon or node("mapgen_cobble") or stone, dungeon_alt = dungeon and node(def.node_dungeon_alt),
		dungeon_stair = dungeon and node(def.node_dungeon_stair) or dungeon or node("mapgen_cobble") or stone,
	}
end

local ORE_FORMS = {}

function ORE_FORMS.scatter(def, own)
	return {count = int(def.clust_num_ores, 1, 0), noise = own}
end

function ORE_FORMS.sheet(def, own)
	local column_heights = {int(def.column_height_min, 1, 0, 65535), int(def.column_height_max or def.clust_size, 0, 0, 65535)}
	return own and {noise = own, column_heights = column_heights, midpoint = number(def.column_midpoint_factor, 0.5)}
end

function ORE_FORMS.puff(def, own)
	local flags = read.flags(def.flags)
	return own and {
		noise = own, top = noise.read(def.np_puff_top or PLAIN_NOISE), bottom = noise.read(def.np_puff_bottom or PLAIN_NOISE),
		has_cliffs = flags.puff_cliffs == true, is_additive = flags.puff_additive_composition == true,
	}
end

function ORE_FORMS.blob(_, own)
	return own and {noise = own}
end

function ORE_FORMS.vein(def, own)
	return own and {noise = own, random_factor = number(def.random_factor, 1)}
end

function ORE_FORMS.stratum(def)
	local function unseeded(params)
		return params and noise.read(params)
	end
	return {
		noise = unseeded(def.noise_params), thickness_noise = unseeded(def.np_stratum_thickness),
		thickness = number(def.stratum_thickness, 8),
	}
end

local function ore(def)
	local kind, id = def.ore_type or "scatter", node(def.ore)
	local form = ORE_FORMS[kind] and ORE_FORMS[kind](def, noise.of_world(def.noise_params))
	if not form or not id then
		return log.warn_once("mod " .. def.mod .. ": the ore " .. tostring(def.ore) .. " lacks its node, its type or its noise")
	end
	return {
		node = {content = id, param2 = int(def.ore_param2, 0) % 256}, wherein = content.matching(def.wherein),
		heights = {int(def.y_min or def.height_min, -31000), int(def.y_max or def.height_max, 31000)},
		biomes = biome_ids(def.biomes), scarcity = int(def.clust_scarcity, 1, 1), size = int(def.clust_size, 0, 0, 65535),
		threshold = number(def.noise_threshold or def.noise_threshhold, 0), form = {[kind] = form},
	}
end

local function decoration_form(def, flags)
	local is_forced = flags.force_placement == true
	if def.deco_type == "schematic" then
		return {schematic = {schematic = schematics.encode(def.schematic), placing = schematics.placing(def.rotation, flags, is_forced)}}
	elseif def.deco_type == "lsystem" then
		return {tree = schematics.tree(def.treedef or {})}
	end
	local height, param2, nodes = int(def.height, 1, 0, 65535), int(def.param2, 0, 0, 255), {}
	-- A node that is named twice is twice as likely.
	for _, name in pairs(read.list(def.decoration)) do
		table.insert_all(nodes, content.matching(name))
	end
	return {simple = {
		nodes = nodes, is_forced = is_forced,
		height = {height, int(def.height_max, 0, height, 65535)}, param2 = {param2, int(def.param2_max, 0, param2, 255)},
	}}
end

local function decoration(def)
	local flags = read.flags(def.flags)
	return {
		place_on = content.matching(def.place_on), side = int(def.sidelen, 8, 1, 65535), fill_ratio = number(def.fill_ratio, 0.02),
		noise = noise.of_world(def.noise_params), biomes = biome_ids(def.biomes),
		heights = {int(def.y_min, -31000), int(def.y_max, 31000)},
		spawn_by = content.matching(def.spawn_by), spawn_by_count = int(def.num_spawn_by, -1), check_offset = int(def.check_offset, -1, -1, 1),
		is_on_liquid = flags.liquid_surface == true, is_on_floors = flags.all_floors == true, is_on_ceilings = flags.all_ceilings == true,
		offset_y = int(def.place_offset_y, 0, -32768, 32767), form = decoration_form(def, flags),
	}
end

local function each(list, convert)
	local converted = {}
	for _, def in ipairs(list) do
		converted[#converted + 1] = convert(def)
	end
	return converted
end

local TERRAINS = {}

function TERRAINS.v7(flags)
	if flags.floatlands then
		log.warn_once("Loam does not have the floatlands of v7")
	end
	return {
		base = noise_setting("mgv7_np_terrain_base"), alt = noise_setting("mgv7_np_terrain_alt"),
		persist = noise_setting("mgv7_np_terrain_persist"), select = noise_setting("mgv7_np_height_select"),
		mountains = flags.mountains and {
			density = noise_setting("mgv7_np_mountain"), height = noise_setting("mgv7_np_mount_height"),
			zero_level = int(setting("mgv7_mount_zero_level")),
		} or nil,
		rivers = flags.ridges and {course = noise_setting("mgv7_np_ridge_uwater"), ridge = noise_setting("mgv7_np_ridge")} or nil,
	}
end

function TERRAINS.valleys(flags)
	return {
		height = noise_setting("mgvalleys_np_terrain_height"), depth = noise_setting("mgvalleys_np_valley_depth"),
		profile = noise_setting("mgvalleys_np_valley_profile"), slope = noise_setting("mgvalleys_np_inter_valley_slope"),
		course = noise_setting("mgvalleys_np_rivers"), fill = noise_setting("mgvalleys_np_inter_valley_fill"),
		river_width = int(setting("mgvalleys_river_size"), 0, 0, 65535) / 100,
		river_depth = int(setting("mgvalleys_river_depth"), 0, 0, 65535),
		climate_height = int(setting("mgvalleys_altitude_chill"), 1, 1, 65535),
		chills_heights = flags.altitude_chill, dries_heights = flags.altitude_dry,
		has_humid_rivers = flags.humid_rivers, varies_rivers = flags.vary_river_depth,
	}
end

function TERRAINS.carpathian(flags)
	local function noises(...)
		return each({...}, function(name)
			return noise_setting("mgcarpathian_np_" .. name)
		end)
	end
	return {
		base_level = setting("mgcarpathian_base_level"), heights = noises("height1", "height2", "height3", "height4"),
		hills = noises("hills_terrain", "hills"), ridges = noises("ridge_terrain", "ridge_mnt"),
		terraces = noises("step_terrain", "step_mnt"), variation = noise_setting("mgcarpathian_np_mnt_var"),
		rivers = flags.rivers and {
			course = noise_setting("mgcarpathian_np_rivers"), width = setting("mgcarpathian_river_width"),
			depth = setting("mgcarpathian_river_depth"), valley_width = setting("mgcarpathian_valley_width"),
		} or nil,
	}
end

function TERRAINS.flat(flags)
	return {
		ground_level = int(setting("mgflat_ground_level"), 0, -32768, 32767), noise = noise_setting("mgflat_np_terrain"),
		lakes = flags.lakes and {setting("mgflat_lake_threshold"), setting("mgflat_lake_steepness")} or nil,
		hills = flags.hills and {setting("mgflat_hill_threshold"), setting("mgflat_hill_steepness")} or nil,
	}
end

function TERRAINS.singlenode()
	return node("mapgen_singlenode", "air")
end

local function caves(prefix, flags)
	local function range(name)
		return {int(setting(prefix .. name .. "_min")), int(setting(prefix .. name .. "_max"))}
	end
	return {
		tunnels = {noise_setting(prefix .. "np_cave1"), noise_setting(prefix .. "np_cave2")},
		tunnel_threshold = setting(prefix .. "cave_width"),
		caverns = (flags.caverns or prefix == "mgvalleys_") and {
			noise = noise_setting(prefix .. "np_cavern"), limit = int(setting(prefix .. "cavern_limit")),
			taper = setting(prefix .. "cavern_taper"), threshold = setting(prefix .. "cavern_threshold"),
		} or nil,
		small_count = range("small_cave_num"), large_count = range("large_cave_num"),
		large_depth = int(setting(prefix .. "large_cave_depth")), large_flooded = setting(prefix .. "large_cave_flooded"),
		lava = node("mapgen_lava_source"),
	}
end

local function traits(name)
	local def = defs[name] or core.nodedef_default
	return {
		is_walkable = def.walkable and true or false, is_liquid = def.liquidtype ~= "none",
		is_ground = def.is_ground_content and def.name ~= nil or false, is_cube = CUBES[def.drawtype] == true,
		param2 = plan.param2_kind(def),
	}
end

function plan.make()
	local name, flags = core.get_mapgen_setting("mg_name"), read.flags(core.get_mapgen_setting("mg_flags"))
	local has_land = name ~= "singlenode"
	local prefix = has_land and "mg" .. name .. "_" or "mgv7_"
	local own_flags, low, high = read.flags(core.get_mapgen_setting(prefix .. "spflags")), core.get_mapgen_edges()
	if has_land and not node("mapgen_stone") then
		log.warn_once("the game has no alias mapgen_stone, so its land is of air")
	end
	return {
		nodes = each(content.all_names(), traits),
		terrain = {[name] = TERRAINS[name](own_flags)},
		ground = {
			stone = node("mapgen_stone", "air"), water = node("mapgen_water_source", "air"),
			river_water = node("mapgen_river_water_source", "mapgen_water_source", "air"),
			water_level = int(setting("water_level"), 0, -32768, 32767),
		},
		biomes = {
			list = each(table.insert_all({{}}, registry.biomes), biome),
			heat = {noise_setting("mg_biome_np_heat"), noise_setting("mg_biome_np_heat_blend")},
			humidity = {noise_setting("mg_biome_np_humidity"), noise_setting("mg_biome_np_humidity_blend")},
			filler_depth = noise_setting(prefix .. "np_filler_depth"),
		},
		caves = has_land and flags.caves and caves(prefix, own_flags) or nil,
		dungeons = has_land and flags.dungeons and {
			count = noise_setting(prefix .. "np_dungeons"),
			heights = {int(setting(prefix .. "dungeon_ymin")), int(setting(prefix .. "dungeon_ymax"))},
		} or nil,
		ores = each(registry.ores, ore), decorations = each(registry.decorations, decoration),
		has_biomes = flags.biomes, has_ores = has_land and flags.ores, has_decorations = has_land and flags.decorations,
		edges = {{low.x, low.y, low.z}, {high.x, high.y, high.z}},
	}
end

return plan
