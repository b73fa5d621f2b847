-- A box of nodes, as the engine's primitives take it. Its arrays lie within it, and it never changes its size.

local content = import("map/content")

local NODES_MAX = 150000000

local volumes = {}

function volumes.count(volume)
	return (volume.max[0] - volume.min[0] + 1) * (volume.max[1] - volume.min[1] + 1) * (volume.max[2] - volume.min[2] + 1)
end

-- `corners` is of whole numbers, the lowest first.
function volumes.new(corners, id, param2)
	local count = (corners[4] - corners[1] + 1) * (corners[5] - corners[2] + 1) * (corners[6] - corners[3] + 1)
	if count > NODES_MAX then
		error("the area has more than " .. NODES_MAX .. " nodes", 0)
	end
	local volume = ffi.new("loam_volume", 3 * count)
	for axis = 0, 2 do
		volume.min[axis], volume.max[axis] = corners[axis + 1], corners[axis + 4]
	end
	volume.content, volume.param2 = ffi.cast("uint16_t *", volume.storage), volume.storage + 2 * count
	if id then
		for index = 0, count - 1 do
			volume.content[index] = id
		end
		ffi.fill(volume.param2, count, param2 or 0)
	end
	return volume
end

function volumes.corners(volume)
	return {volume.min[0], volume.min[1], volume.min[2], volume.max[0], volume.max[1], volume.max[2]}
end

function volumes.edges(volume)
	return vec(volume.min[0], volume.min[1], volume.min[2]), vec(volume.max[0], volume.max[1], volume.max[2])
end

-- From 0, or nil outside.
function volumes.index(volume, x, y, z)
	local low, high = volume.min, volume.max
	local is_inside = x >= low[0] and x <= high[0] and y >= low[1] and y <= high[1] and z >= low[2] and z <= high[2]
	return is_inside and ((z - low[2]) * (high[1] - low[1] + 1) + y - low[1]) * (high[0] - low[0] + 1) + x - low[0] or nil
end

-- Grown to whole blocks.
function volumes.align(corners)
	for axis = 1, 3 do
		corners[axis], corners[axis + 3] = corners[axis] - corners[axis] % 16, corners[axis + 3] - corners[axis + 3] % 16 + 15
	end
	return corners
end

-- `inner` lies within `outer`.
function volumes.copy_into(outer, inner)
	local width, from = inner.max[0] - inner.min[0] + 1, 0
	for z = inner.min[2], inner.max[2] do
		for y = inner.min[1], inner.max[1] do
			local to = volumes.index(outer, inner.min[0], y, z)
			ffi.copy(outer.content + to, inner.content + from, 2 * width)
			ffi.copy(outer.param2 + to, inner.param2 + from, width)
			from = from + width
		end
	end
end

-- These three are the game's. Elsewhere `roles/mapgen` replaces the last.

function volumes.read(corners)
	local volume = volumes.new(corners)
	host.read_volume(volume, corners)
	return volume
end

-- `of_chunk` is the volume that mods have of the chunk that is being generated, which is kept up to date.
function volumes.write(volume)
	host.write_volume(volume)
	if volumes.of_chunk and volumes.of_chunk ~= volume then
		host.read_volume(volumes.of_chunk, volumes.corners(volume))
	end
end

-- Calls `change` with that part of the map.
function volumes.edit(corners, change)
	local volume = volumes.read(corners)
	change(volume)
	volumes.write(volume)
end

function volumes.node_at(volume, index)
	local id = index and volume.content[index] or content.IGNORE
	return {name = content.names[id] or "unknown", param1 = 0, param2 = index and volume.param2[index] or 0}
end

return volumes
