-- Positions as text and as numbers, and directions as `param2`.

local floor, abs = math.floor, math.abs

function core.pos_to_string(pos, decimals)
	if decimals then
		local number = "%." .. decimals .. "f"
		return string.format("(" .. number .. "," .. number .. "," .. number .. ")", pos.x, pos.y, pos.z)
	end
	return "(" .. pos.x .. "," .. pos.y .. "," .. pos.z .. ")"
end

function core.parse_relative_number(text, origin)
	local offset = string.match(text or "", "^~(.*)")
	local number = offset == "" and 0 or tonumber(offset or text)
	return number and math.isfinite(number) and (not offset and number or origin and origin + number) or nil
end

function core.parse_coordinates(x, y, z, origin)
	origin = origin or {}
	local parse = core.parse_relative_number
	x, y, z = parse(x, origin.x), parse(y, origin.y), parse(z, origin.z)
	return x and y and z and vec(x, y, z)
end

local function parse_pos(text, origin)
	local x, y, z = string.match(text, "^%s*([^%s,]+)%s*[%s,]%s*([^%s,]+)%s*[%s,]%s*([^%s,]+)%s*$")
	return core.parse_coordinates(x, y, z, origin)
end

function core.string_to_pos(text)
	return text and parse_pos(string.match(text, "^%s*%((.*)%)%s*$") or text) or nil
end

function core.string_to_area(text, origin)
	local first, second = string.match(text, "^%s*%((.-)%)%s*%((.-)%)%s*$")
	first, second = first and parse_pos(first, origin), second and parse_pos(second, origin)
	if first and second then
		return first, second
	end
	return nil
end

function core.hash_node_position(pos)
	return ((pos.z + 32768) * 65536 + pos.y + 32768) * 65536 + pos.x + 32768
end

function core.get_position_from_hash(hash)
	return vec(hash % 65536 - 32768, floor(hash / 65536) % 65536 - 32768, floor(hash / 65536 ^ 2) % 65536 - 32768)
end

local positions = {}

-- Where the upright axis goes, for each group of four `facedir` values.
local TILTS = {
	[0] = function(x, y, z) return x, y, z end,
	function(x, y, z) return x, -z, y end,
	function(x, y, z) return x, z, -y end,
	function(x, y, z) return y, -x, z end,
	function(x, y, z) return -y, x, z end,
	function(x, y, z) return -x, -y, z end,
}

function positions.turn(facedir, x, y, z)
	for _ = 1, facedir % 4 do
		x, z = z, -x
	end
	x, y, z = TILTS[floor(facedir / 4) % 6](x, y, z)
	return x + 0, y + 0, z + 0
end

local BACKS = {}
for facedir = 0, 23 do
	local x, y, z = positions.turn(facedir, 0, 0, 1)
	-- No coordinate is to print as -0.
	BACKS[facedir] = {x == 0 and 0 or x, y == 0 and 0 or y, z == 0 and 0 or z}
end
local WALLS = {[0] = {0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}, {0, -1, 0}}

local function direction(found)
	return found and vec(found[1], found[2], found[3])
end

function core.facedir_to_dir(facedir)
	return direction(BACKS[facedir % 32])
end

function core.fourdir_to_dir(fourdir)
	return direction(BACKS[fourdir % 4])
end

function core.wallmounted_to_dir(wallmounted)
	return direction(WALLS[wallmounted % 8])
end

function core.dir_to_fourdir(dir)
	if abs(dir.x) > abs(dir.z) then
		return dir.x < 0 and 3 or 1
	end
	return dir.z < 0 and 2 or 0
end

local function is_upright(dir)
	return abs(dir.y) > abs(dir.x) and abs(dir.y) > abs(dir.z)
end

-- By `fourdir`.
local FACING_DOWN, FACING_UP = {[0] = 4, 13, 10, 19}, {[0] = 8, 17, 6, 15}

function core.dir_to_facedir(dir, is_6d)
	local fourdir = core.dir_to_fourdir(dir)
	if is_6d and is_upright(dir) then
		return (dir.y < 0 and FACING_DOWN or FACING_UP)[fourdir]
	end
	return fourdir
end

function core.dir_to_wallmounted(dir)
	if is_upright(dir) then
		return dir.y < 0 and 1 or 0
	end
	return ({[0] = 4, 2, 5, 3})[core.dir_to_fourdir(dir)]
end

function core.dir_to_yaw(dir)
	return -math.atan2(dir.x, dir.z)
end

function core.yaw_to_dir(yaw)
	return vec(-math.sin(yaw), 0, math.cos(yaw))
end

-- How many values of `param2` each colour has.
positions.COLOUR_STEPS = {color = 1, color4dir = 4, colorwallmounted = 8, colorfacedir = 32, colordegrotate = 32}

function core.is_colored_paramtype(kind)
	return positions.COLOUR_STEPS[kind] ~= nil
end

function core.strip_param2_color(param2, kind)
	local step = positions.COLOUR_STEPS[kind]
	return step and param2 - param2 % step
end

-- How `param2` turns a node: "facedir", "4dir", "wallmounted" or something else.
function positions.turning(def)
	return (string.gsub(tostring(def.paramtype2), "^color", ""))
end

return positions
