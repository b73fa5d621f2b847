-- Reads what mods pass, as leniently as Luanti does.

local floor, ceil, min, max = math.floor, math.ceil, math.min, math.max

local read = {}

-- Halves go away from zero.
local function round(number)
	local rounded = floor(number + 0.5)
	return rounded - number == 0.5 and number < 0 and rounded - 1 or rounded
end

function read.point(pos)
	if type(pos) ~= "table" then
		error("a position is a table, not " .. type(pos), 3)
	end
	return (pos.x or 0) + 0, (pos.y or 0) + 0, (pos.z or 0) + 0
end
local point = read.point

function read.node_pos(pos)
	local x, y, z = point(pos)
	return round(x), round(y), round(z)
end

-- The lowest and the highest corner, as one array.
function read.corners(first, second)
	local x, y, z = read.node_pos(first)
	local x2, y2, z2 = read.node_pos(second)
	local corners = {min(x, x2), min(y, y2), min(z, z2), max(x, x2), max(y, y2), max(z, z2)}
	for index, value in ipairs(corners) do
		corners[index] = read.int(value, 0, -2 ^ 26, 2 ^ 26)
	end
	return corners
end

function read.number(value, default)
	value = tonumber(value)
	return value and value == value and value or default
end

-- A client hangs up on a server that sends it an absurd number.
function read.moderate(value, default)
	return min(max(read.number(value, default), -1e6), 1e6)
end

-- Cut towards zero, and held within the bounds, which are those of 32 bits unless given.
function read.int(value, default, least, most)
	value = read.number(value, default)
	return value and min(max(value < 0 and ceil(value) or floor(value), least or -2 ^ 31), most or 2 ^ 31 - 1) + 0
end

function read.string(value, what)
	if type(value) == "string" then
		return value
	end
	return type(value) == "number" and tostring(value) or error(what .. " is a string, not " .. type(value), 3)
end

-- One value, or an array of them.
function read.list(value)
	return type(value) == "table" and value or {value}
end

-- Adds "a, nob" or {a = true, b = false} to the flags.
function read.flags(value, flags)
	flags = flags or {}
	local function set(name, is_set)
		local negated = string.match(name, "^no(.+)")
		flags[negated or name] = is_set == not negated
	end
	if type(value) == "table" then
		for name, is_set in pairs(value) do
			set(tostring(name), is_set and true or false)
		end
	elseif type(value) == "string" then
		for name in string.gmatch(string.lower(value), "[%w_]+") do
			set(name, true)
		end
	end
	return flags
end

return read
