-- `VoxelManip`. Its state has a `volume`, or none while it is empty.

local read, content, volumes = import("base/read"), import("map/content"), import("map/volume")
local native, log = import("base/native"), import("base/log")
local methods, wrap, unwrap, state_of = import("base/class")("VoxelManip")
local band, SHIFT = bit.band, content.SHIFT

local manips = {wrap = wrap}

function manips.volume(instance)
	return unwrap(instance).volume or error("the VoxelManip is empty", 3)
end

local function need_map()
	if role ~= "game" then
		error("the map cannot be reached from this environment", 3)
	end
end

function methods:get_emerged_area()
	local volume = unwrap(self).volume
	if not volume then
		return vec(1, 1, 1), vec(0, 0, 0)
	end
	return volumes.edges(volume)
end

function methods:read_from_map(first, second)
	need_map()
	local state, wanted = unwrap(self), volumes.align(read.corners(first, second))
	local old = state.volume
	if not old then
		state.volume = volumes.read(wanted)
	elseif not volumes.index(old, unpack(wanted, 1, 3)) or not volumes.index(old, unpack(wanted, 4, 6)) then
		-- What has been read stays as it is.
		local corners = volumes.corners(old)
		for axis = 1, 3 do
			corners[axis], corners[axis + 3] = math.min(corners[axis], wanted[axis]), math.max(corners[axis + 3], wanted[axis + 3])
		end
		local volume = volumes.new(corners, content.IGNORE)
		host.read_volume(volume, wanted)
		volumes.copy_into(volume, old)
		state.volume = volume
	end
	return methods.get_emerged_area(self)
end

function methods:initialize(first, second, node)
	local id, param2 = node and content.id(node.name) or content.IGNORE, node and read.int(node.param2, 0, 0, 255)
	unwrap(self).volume = volumes.new(volumes.align(read.corners(first, second)), id, param2)
	return methods.get_emerged_area(self)
end

function methods:close()
	local state = unwrap(self)
	state.volume = state.is_of_chunk and state.volume or nil
end

function methods:write_to_map()
	need_map()
	local volume = unwrap(self).volume
	if volume then
		volumes.write(volume)
	end
end

function methods:update_liquids()
	local volume = unwrap(self).volume
	if volume and role == "game" then
		host.wake_liquids(volumes.corners(volume))
	end
end

function methods:get_node_at(pos)
	local volume, x, y, z = unwrap(self).volume, read.node_pos(pos)
	return volumes.node_at(volume, volume and volumes.index(volume, x, y, z))
end

function methods:set_node_at(pos, node)
	local volume, x, y, z = unwrap(self).volume, read.node_pos(pos)
	local id, param2, index = content.id(node.name), band(node.param2 or 0, 255), volume and volumes.index(volume, x, y, z)
	if index then
		volume.content[index], volume.param2[index] = id, param2
	end
end

-- These four go through `volume` for each node: a pointer alone would not keep it alive.

function methods:get_data(data)
	local volume = unwrap(self).volume
	local count = volume and volumes.count(volume) or 0
	data = type(data) == "table" and data or table.new(count, 0)
	for index = 1, count do
		data[index] = band(volume.content[index - 1] + SHIFT, 0xffff)
	end
	return data
end

function methods:set_data(data)
	local volume = unwrap(self).volume
	for index = 1, volume and volumes.count(volume) or 0 do
		volume.content[index - 1] = band((data[index] or 0) - SHIFT, 0xffff)
	end
end

function methods:get_param2_data(data)
	local volume = unwrap(self).volume
	local count = volume and volumes.count(volume) or 0
	data = type(data) == "table" and data or table.new(count, 0)
	for index = 1, count do
		data[index] = volume.param2[index - 1]
	end
	return data
end

function methods:set_param2_data(data)
	local volume = unwrap(self).volume
	for index = 1, volume and volumes.count(volume) or 0 do
		volume.param2[index - 1] = band(data[index] or 0, 255)
	end
end

-- The light is the map's, as it is now.
function methods:get_light_data(data)
	local volume = unwrap(self).volume
	local count = volume and volumes.count(volume) or 0
	local light = ffi.new("uint8_t[?]", count)
	if volume then
		native.read_light(volume, light)
	end
	data = type(data) == "table" and data or table.new(count, 0)
	for index = 1, count do
		data[index] = light[index - 1]
	end
	return data
end

function methods.set_light_data()
	log.missing("VoxelManip:set_light_data")
end

-- Darkness is what mods set before they have the light worked out anew. With sunlight, they give a realm under the
-- ground a sky of its own.
function methods:set_lighting(light, first)
	local state = unwrap(self)
	if state.is_of_chunk and not first and light.day == 15 and (light.night or 0) == 0 then
		state.is_under_sky = true
	elseif (light.day or 0) > 0 or (light.night or 0) > 0 then
		log.missing("VoxelManip:set_lighting")
	end
end

-- Whatever is written to the map is lit and sent, so these have nothing left to do.
function methods.calc_lighting() end
function methods.update_map() end

function methods:was_modified()
	return unwrap(self).is_modified == true
end

function G.VoxelManip(first, second)
	local manip = wrap({})
	if first and second then
		methods.read_from_map(manip, first, second)
	end
	return manip
end
core.get_voxel_manip = G.VoxelManip

import("base/transfer").allow("VoxelManip", state_of, function(state)
	local volume = state.volume
	return volume and {corners = volumes.corners(volume), bytes = ffi.string(volume.storage, 3 * volumes.count(volume))}
end, function(packed)
	local volume = packed and volumes.new(packed.corners)
	if volume then
		ffi.copy(volume.storage, packed.bytes, #packed.bytes)
	end
	return wrap({volume = volume})
end)

return manips
