-- The entries of a state of the mapgen environment, whose map is the one chunk that is being made.

local load_snapshot, callbacks, read = import("roles/worker"), import("base/callbacks"), import("base/read")
local content, volumes, manips = import("map/content"), import("map/volume"), import("map/voxel_manip")
local settings, registry, chunks = import("mapgen/settings"), import("mapgen/registry"), import("mapgen/chunk")
local transfer = import("base/transfer")

callbacks.define("on_generated", "on_generateds")
callbacks.define("on_mods_loaded", "on_mods_loaded")
callbacks.define("on_shutdown", "on_shutdown")

local entries = {}

local function chunk_volume()
	return chunks.current and chunks.current.state.volume or error("there is only a map inside on_generated", 3)
end

function volumes.edit(_, change)
	change(chunk_volume())
end

function core.get_node(pos)
	return chunks.current and chunks.current.manip:get_node_at(pos) or volumes.node_at()
end

function core.get_node_or_nil(pos)
	return chunks.current and volumes.index(chunk_volume(), read.node_pos(pos)) and core.get_node(pos)
end

function core.set_node(pos, node)
	local is_inside = volumes.index(chunk_volume(), read.node_pos(pos)) ~= nil
	chunks.current.manip:set_node_at(pos, node)
	return is_inside
end
core.add_node, core.swap_node = core.set_node, core.set_node

function core.remove_node(pos)
	return core.set_node(pos, {name = "air"})
end

local function find(first, second, wanted, needs_air_above)
	local volume, corners, is_wanted = chunk_volume(), read.corners(first, second), table.key_value_swap(content.matching(wanted))
	local found, counts, grouped = {}, {}, {}
	for id in pairs(is_wanted) do
		counts[content.names[id]] = 0
	end
	for z = math.max(corners[3], volume.min[2]), math.min(corners[6], volume.max[2]) do
		for y = math.max(corners[2], volume.min[1]), math.min(corners[5], volume.max[1]) do
			for x = math.max(corners[1], volume.min[0]), math.min(corners[4], volume.max[0]) do
				local id = volume.content[volumes.index(volume, x, y, z)]
				if is_wanted[id] and not (needs_air_above and core.get_node(vec(x, y + 1, z)).name ~= "air") then
					local name = content.names[id]
					found[#found + 1], counts[name], grouped[name] = vec(x, y, z), counts[name] + 1, grouped[name] or {}
					table.insert(grouped[name], found[#found])
				end
			end
		end
	end
	return found, counts, grouped
end

function core.find_nodes_in_area(first, second, wanted, is_grouped)
	local found, counts, grouped = find(first, second, wanted)
	if is_grouped then
		return grouped
	end
	return found, counts
end

function core.find_nodes_in_area_under_air(first, second, wanted)
	return (find(first, second, wanted, true))
end

function core.find_node_near(pos, radius, wanted, includes_centre)
	local centre, nearest, nearest_distance = vec(read.node_pos(pos)), nil, math.huge
	for _, other in ipairs((find(centre:subtract(radius), centre:add(radius), wanted))) do
		local distance = math.max(read.point((other - centre):abs()))
		if distance < nearest_distance and (distance > 0 or includes_centre) then
			nearest, nearest_distance = other, distance
		end
	end
	return nearest
end

function core.save_gen_notify(id, data)
	local is_wanted = chunks.current ~= nil and registry.notified.custom[id] ~= nil
	if is_wanted then
		chunks.current.custom[id] = core.serialize_roundtrip(data)
	end
	return is_wanted
end

function entries.load(packed)
	load_snapshot(packed, function(snapshot)
		table.merge(registry, snapshot.mapgen)
		settings.open(snapshot.given, snapshot.mapgen_settings)
	end)
	callbacks.run(core.registered_on_mods_loaded)
end

-- Mods work on a copy, since they may keep it for longer than the engine's arrays last.
function entries.generate(corner, content_array, param2_array)
	local chunk = chunks.begin(corner)
	local volume = volumes.new(chunk.corners)
	local count = volumes.count(volume)
	ffi.copy(volume.content, content_array, 2 * count)
	ffi.copy(volume.param2, param2_array, count)
	chunk.state = {volume = volume, is_of_chunk = true}
	chunk.manip = manips.wrap(chunk.state)
	import("base/guard").is_inside = false
	callbacks.run(core.registered_on_generateds, chunk.manip, vector.copy(chunk.low), vector.copy(chunk.high), chunk.seed)
	for index = 0, count - 1 do
		volume.content[index] = content.names[volume.content[index]] and volume.content[index] or content.AIR
	end
	ffi.copy(content_array, volume.content, 2 * count)
	ffi.copy(param2_array, volume.param2, count)
	chunks.finish()
	return next(chunk.custom) and transfer.pack(chunk.custom, true) or nil
end

return entries
