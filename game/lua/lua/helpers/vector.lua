-- The `vector` class.

import("helpers/standard")

local sqrt, floor, ceil, abs, min, max = math.sqrt, math.floor, math.ceil, math.abs, math.min, math.max
local sin, cos, atan2, round = math.sin, math.cos, math.atan2, math.round
local setmetatable, type = setmetatable, type

local AXES = {"x", "y", "z"}

local metatable = {}
local vector = {metatable = metatable}
G.vector, getfenv(1).vector = vector, vector

local function new(x, y, z)
	return setmetatable({x = x, y = y, z = z}, metatable)
end
-- For our own use, where mods cannot replace it.
getfenv(1).vec = new

function metatable.__index(v, key)
	return vector[key] or AXES[key] and rawget(v, AXES[key])
end

function metatable.__newindex(v, key, value)
	rawset(v, AXES[key] or key, value)
end

function vector.new(x, y, z)
	if x and y and z then
		return new(x, y, z)
	elseif type(x) == "table" then
		return vector.copy(x)
	elseif x or y or z then
		error("a vector takes three numbers", 2)
	end
	return new(0, 0, 0)
end

function vector.zero()
	return new(0, 0, 0)
end

function vector.copy(v)
	if not (v.x and v.y and v.z) then
		error("a vector has x, y and z", 2)
	end
	return new(v.x, v.y, v.z)
end

function vector.check(v)
	return getmetatable(v) == metatable
end

function vector.from_string(text, start)
	local x, y, z, after = string.match(text, "^%s*%(%s*([^%s,]+)%s*[%s,]%s*([^%s,]+)%s*[%s,]%s*([^%s,)]+)%s*,?%s*%)()", start)
	x, y, z = tonumber(x), tonumber(y), tonumber(z)
	if x and y and z then
		return new(x, y, z), after
	end
	return nil
end

function vector.to_string(v)
	return string.format("(%g, %g, %g)", v.x, v.y, v.z)
end

function vector.equals(a, b)
	return a.x == b.x and a.y == b.y and a.z == b.z
end

function vector.add(a, b)
	if type(b) == "table" then
		return new(a.x + b.x, a.y + b.y, a.z + b.z)
	end
	return new(a.x + b, a.y + b, a.z + b)
end

function vector.subtract(a, b)
	if type(b) == "table" then
		return new(a.x - b.x, a.y - b.y, a.z - b.z)
	end
	return new(a.x - b, a.y - b, a.z - b)
end

function vector.multiply(a, b)
	if type(b) == "table" then
		return new(a.x * b.x, a.y * b.y, a.z * b.z)
	end
	return new(a.x * b, a.y * b, a.z * b)
end

function vector.divide(a, b)
	if type(b) == "table" then
		return new(a.x / b.x, a.y / b.y, a.z / b.z)
	end
	return new(a.x / b, a.y / b, a.z / b)
end

function vector.offset(v, x, y, z)
	return new(v.x + x, v.y + y, v.z + z)
end

local function length(v)
	return sqrt(v.x * v.x + v.y * v.y + v.z * v.z)
end
vector.length = length

function vector.distance(a, b)
	local x, y, z = a.x - b.x, a.y - b.y, a.z - b.z
	return sqrt(x * x + y * y + z * z)
end

function vector.normalize(v)
	local size = length(v)
	return size == 0 and new(0, 0, 0) or new(v.x / size, v.y / size, v.z / size)
end

function vector.direction(from, to)
	return vector.normalize(vector.subtract(to, from))
end

function vector.apply(v, change, ...)
	return new(change(v.x, ...), change(v.y, ...), (change(v.z, ...)))
end

function vector.combine(a, b, combine)
	return new(combine(a.x, b.x), combine(a.y, b.y), (combine(a.z, b.z)))
end

function vector.floor(v)
	return new(floor(v.x), floor(v.y), floor(v.z))
end

function vector.ceil(v)
	return new(ceil(v.x), ceil(v.y), ceil(v.z))
end

function vector.round(v)
	return new(round(v.x + 0), round(v.y + 0), round(v.z + 0))
end

function vector.abs(v)
	return new(abs(v.x), abs(v.y), abs(v.z))
end

function vector.sign(v, tolerance)
	return vector.apply(v, math.sign, tolerance)
end

function vector.sort(a, b)
	return new(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)), new(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z))
end

function vector.dot(a, b)
	return a.x * b.x + a.y * b.y + a.z * b.z
end

function vector.cross(a, b)
	return new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
end

function vector.angle(a, b)
	return atan2(length(vector.cross(a, b)), vector.dot(a, b))
end

function vector.in_area(v, low, high)
	return v.x >= low.x and v.x <= high.x and v.y >= low.y and v.y <= high.y and v.z >= low.z and v.z <= high.z
end

function vector.random_in_area(low, high)
	return vector.combine(low, high, math.random)
end

function vector.random_direction()
	local y, turn = 2 * math.random() - 1, 2 * math.pi * math.random()
	local across = sqrt(1 - y * y)
	return new(across * cos(turn), y, across * sin(turn))
end

-- Exact at right angles, so that a node's position stays whole.
local function sin_cos(angle)
	local sine, cosine = sin(angle), cos(angle)
	return abs(sine) < 1e-15 and 0 or sine, abs(cosine) < 1e-15 and 0 or cosine
end

function vector.rotate_around_axis(v, axis, angle)
	local sine, cosine = sin_cos(angle)
	axis = vector.normalize(axis)
	local along = axis * vector.dot(axis, v)
	return along + vector.subtract(v, along) * cosine + vector.cross(v, axis) * sine
end

function vector.rotate(v, rotation)
	local function turn(a, b, angle)
		local sine, cosine = sin_cos(angle)
		return a * cosine + b * sine, b * cosine - a * sine
	end
	local x, y = turn(v.x, v.y, rotation.z)
	local z
	y, z = turn(y, v.z, rotation.x)
	z, x = turn(z, x, rotation.y)
	return new(x, y, z)
end

function vector.dir_to_rotation(forward, up)
	forward = vector.normalize(forward)
	local rotation = new(math.asin(forward.y), -atan2(forward.x, forward.z), 0)
	if up then
		assert(abs(vector.dot(forward, up)) < 1e-6, "the two directions are not at a right angle")
		local level_up, level_right = vector.rotate(new(0, 1, 0), rotation), vector.rotate(new(1, 0, 0), rotation)
		rotation.z = atan2(vector.dot(up, level_right), vector.dot(up, level_up))
	end
	return rotation
end

metatable.__eq, metatable.__tostring = vector.equals, vector.to_string

function metatable.__unm(v)
	return new(-v.x, -v.y, -v.z)
end

function metatable.__add(a, b)
	return new(a.x + b.x, a.y + b.y, a.z + b.z)
end

function metatable.__sub(a, b)
	return new(a.x - b.x, a.y - b.y, a.z - b.z)
end

function metatable.__mul(a, b)
	if type(a) ~= "table" then
		a, b = b, a
	end
	return new(a.x * b, a.y * b, a.z * b)
end

function metatable.__div(a, b)
	return new(a.x / b, a.y / b, a.z / b)
end

return vector
