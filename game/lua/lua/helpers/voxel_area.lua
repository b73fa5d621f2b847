-- The `VoxelArea` class.

local floor = math.floor

local VoxelArea = {MinEdge = vec(1, 1, 1), MaxEdge = vec(0, 0, 0), ystride = 0, zstride = 0}
G.VoxelArea = setmetatable(VoxelArea, {
	__call = function(class, low, high)
		return class:new({MinEdge = low, MaxEdge = high})
	end,
})

function VoxelArea:new(area)
	self.__index = self
	area = setmetatable(area or {}, self)
	local extent = area:getExtent()
	area.ystride, area.zstride = extent.x, extent.x * extent.y
	return area
end

function VoxelArea:getExtent()
	return vector.subtract(self.MaxEdge, self.MinEdge):add(1)
end

function VoxelArea:getVolume()
	local extent = self:getExtent()
	return extent.x * extent.y * extent.z
end

function VoxelArea:index(x, y, z)
	local low = self.MinEdge
	return floor((z - low.z) * self.zstride + (y - low.y) * self.ystride + x - low.x + 1)
end

function VoxelArea:indexp(pos)
	local low = self.MinEdge
	return floor((pos.z - low.z) * self.zstride + (pos.y - low.y) * self.ystride + pos.x - low.x + 1)
end

function VoxelArea:position(index)
	local low, in_layer = self.MinEdge, (index - 1) % self.zstride
	return vec(
		low.x + floor(in_layer % self.ystride),
		low.y + floor(in_layer / self.ystride),
		low.z + floor((index - 1) / self.zstride)
	)
end

function VoxelArea:contains(x, y, z)
	local low, high = self.MinEdge, self.MaxEdge
	return x >= low.x and x <= high.x and y >= low.y and y <= high.y and z >= low.z and z <= high.z
end

function VoxelArea:containsp(pos)
	return self:contains(pos.x, pos.y, pos.z)
end

function VoxelArea:containsi(index)
	return index >= 1 and index <= self:getVolume()
end

function VoxelArea:iter(x, y, z, last_x, last_y, last_z)
	local width, row_y, row_z = last_x - x + 1, y, z
	local index = self:index(x, y, z) - 1
	local row_end = (width < 1 or last_y < y or last_z < z) and index or index + width
	if row_end == index then
		row_y, row_z = last_y, last_z
	end
	return function()
		if index >= row_end then
			if row_y < last_y then
				row_y = row_y + 1
			elseif row_z < last_z then
				row_y, row_z = y, row_z + 1
			else
				return nil
			end
			index = self:index(x, row_y, row_z) - 1
			row_end = index + width
		end
		index = index + 1
		return index
	end
end

function VoxelArea:iterp(low, high)
	return self:iter(low.x, low.y, low.z, high.x, high.y, high.z)
end
