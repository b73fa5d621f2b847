-- `core.find_path`: A* over the places where one can stand.

local read, native, nodes = import("base/read"), import("base/native"), import("map/nodes")
local heap = import("base/heap")

local PLACES_MAX = 200000
local STEPS = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}}

local function is_solid(x, y, z)
	local def = nodes.def_at(x, y, z)
	return not def or def.walkable
end

local function is_nearer(a, b)
	return a.estimate < b.estimate
end

-- The height at which one lands, falling at most so far.
local function landing(x, y, z, drop_max)
	for height = y, y - drop_max, -1 do
		if is_solid(x, height - 1, z) then
			return native.get_content(x, height - 1, z) >= 0 and height or nil
		end
	end
	return nil
end

local function step_height(from, x, z, jump_max, drop_max)
	if not is_solid(x, from.y, z) then
		return landing(x, from.y, z, drop_max)
	end
	for y = from.y + 1, from.y + jump_max do
		if is_solid(from.x, y, from.z) then
			return nil
		elseif not is_solid(x, y, z) then
			return y
		end
	end
	return nil
end

function core.find_path(first, second, margin, jump_max, drop_max)
	local start, goal = vec(read.node_pos(first)), vec(read.node_pos(second))
	local low, high = vector.sort(start, goal)
	low, high = low:subtract(margin), high:add(margin)
	jump_max, drop_max = read.int(jump_max, 0, 0, 1000), read.int(drop_max, 0, 0, 1000)
	local start_y = not is_solid(start.x, start.y, start.z) and landing(start.x, start.y, start.z, drop_max)
	local goal_y = not is_solid(goal.x, goal.y, goal.z) and landing(goal.x, goal.y, goal.z, jump_max)
	local open, costs = {start_y and goal_y and {x = start.x, y = start_y, z = start.z, cost = 0, estimate = 0} or nil}, {}
	for _ = 1, PLACES_MAX do
		local place = heap.pop(open, is_nearer)
		if not place then
			break
		elseif place.x == goal.x and place.y == goal_y and place.z == goal.z then
			local path = {goal_y ~= goal.y and goal or nil}
			while place do
				path[#path + 1], place = vec(place.x, place.y, place.z), place.from
			end
			path[#path + 1] = start_y ~= start.y and start or nil
			for index = 1, #path / 2 do
				path[index], path[#path + 1 - index] = path[#path + 1 - index], path[index]
			end
			return path
		end
		for _, step in ipairs(STEPS) do
			local x, z = place.x + step[1], place.z + step[2]
			local y = step_height(place, x, z, jump_max, drop_max)
			local other = y and {x = x, y = y, z = z, from = place, cost = place.cost + (y == place.y and 1 or 2)}
			local key = other and vector.in_area(other, low, high) and core.hash_node_position(other)
			if key and other.cost < (costs[key] or math.huge) then
				costs[key], other.estimate = other.cost, other.cost + math.abs(x - goal.x) + math.abs(z - goal.z)
				heap.push(open, other, is_nearer)
			end
		end
	end
	return nil
end
