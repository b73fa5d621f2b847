-- Biomes, ores and decorations, and what mods can ask of the generator.

local read, package = import("base/read"), import("base/package")
local volumes, manips, schematics = import("map/volume"), import("map/voxel_manip"), import("map/schematics")

-- Each list has copies of the definitions as they were registered, since mods use one table for several.
local registry = {biomes = {}, ores = {}, decorations = {}, notified = {flags = {}, decorations = {}, custom = {}}}
local handle_count = 0

-- The biomes that are there now, as a set of names.
local function known_biomes(wanted)
	local names = {}
	for _, biome in pairs(type(wanted) == "table" and not wanted.name and wanted or {wanted}) do
		local name = type(biome) == "table" and biome.name or type(biome) == "number" and core.get_biome_name(biome) or biome
		names[name] = core.get_biome_id(name) and true or nil
	end
	return names
end

for kind, list in pairs({biome = "biomes", ore = "ores", decoration = "decorations"}) do
	core["registered_" .. list] = {}
	core["register_" .. kind] = function(def)
		if package.is_loaded then
			error("registering a " .. kind .. " only works while mods load", 2)
		end
		local kept = table.merge({}, def)
		kept.schematic = nil
		kept = table.copy(kept)
		kept.mod, kept.biomes = package.origin(), known_biomes(def.biomes)
		if kind == "decoration" and def.deco_type == "schematic" then
			kept.schematic = schematics.load(def.schematic, def.replacements)
		end
		if kind == "biome" and def.name and core.get_biome_id(def.name) or def.deco_type == "schematic" and not kept.schematic then
			return nil
		end
		handle_count = handle_count + 1
		table.insert(registry[list], kept)
		core["registered_" .. list][def.name or handle_count] = def
		return handle_count
	end
	core["clear_registered_" .. list] = function()
		registry[list] = {}
		for key in pairs(core["registered_" .. list]) do
			core["registered_" .. list][key] = nil
		end
	end
end

local function number_of(list, name)
	for number, def in ipairs(list) do
		if def.name == name then
			return number
		end
	end
	return nil
end

function core.unregister_biome(name)
	local number = number_of(registry.biomes, name)
	core.registered_biomes[name] = nil
	if number then
		table.remove(registry.biomes, number)
	end
end

function core.get_biome_id(name)
	return number_of(registry.biomes, name) or name == "default" and 0 or nil
end

function core.get_biome_name(id)
	return id == 0 and "default" or registry.biomes[id] and registry.biomes[id].name
end

function core.get_decoration_id(name)
	local number = number_of(registry.decorations, name)
	return number and number - 1
end

function core.get_biome_data(pos)
	local id, heat, humidity = host.biome_at(read.node_pos(pos))
	return id and {biome = id, heat = heat, humidity = humidity}
end

function core.get_heat(pos)
	return (select(2, host.biome_at(read.node_pos(pos))))
end

function core.get_humidity(pos)
	return (select(3, host.biome_at(read.node_pos(pos))))
end

function core.get_spawn_level(x, z)
	return host.spawn_level(read.int(x, 0), read.int(z, 0))
end

-- By default, all but the outermost blocks.
local function part_of(volume, first, second)
	local low, high = volumes.edges(volume)
	return read.corners(first or low:add(16), second or high:subtract(16))
end

function core.generate_ores(manip, first, second)
	local volume = manips.volume(manip)
	host.place_ores(volume, part_of(volume, first, second))
end

function core.generate_decorations(manip, first, second, uses_biomes)
	local volume = manips.volume(manip)
	host.decorate(volume, part_of(volume, first, second), uses_biomes == true)
end

function core.set_gen_notify(flags, decorations, custom)
	local notified = registry.notified
	read.flags(flags, notified.flags)
	table.merge(notified.decorations, table.key_value_swap(decorations or {}))
	table.merge(notified.custom, table.key_value_swap(custom or {}))
	notified.decorations = notified.flags.decoration and notified.decorations or {}
	notified.custom = notified.flags.custom and notified.custom or {}
end

function core.get_gen_notify()
	local notified = registry.notified
	return core.privs_to_string(notified.flags, ", "), table.sorted_keys(notified.decorations), table.sorted_keys(notified.custom)
end

return registry
