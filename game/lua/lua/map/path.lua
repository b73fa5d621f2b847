-- `core.find_path`: A* over the places where one can stand.

local read, native, nodes = import("base/read"), import("base/native"), import("map/nodes")

local PLACES_MAX = 200000
local STEPS = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}}

local function is_solid(x, y, z)
	local def = nodes.def_at(x, y, z)
	return not def or def.walkable
end

local function push(heap, place)
	local index = #heap + 1
	while index > 1 and heap[math.floor(index / 2)].estimate > place.estimate do
		heap[index], index = heap[math.floor(index / 2)], math.floor(index / 2)
	end
	heap[index] = place
end

local function pop(heap)
	local first, last, index = heap[1], table.remove(heap), 1
	while heap[1] do
		local child = 2 * index
		child = heap[child + 1] and heap[child + 1].estimate < heap[child].estimate and child + 1 or child
		if not heap[child] or heap[child].estimate >= last.estimate then
			heap[index] = last
			break
		end
		heap[index], index = heap[child], child
	end
	return first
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
	local heap, costs = {start_y and goal_y and {x = start.x, y = start_y, z = start.z, cost = 0, estimate = 0} or nil}, {}
	for _ = 1, PLACES_MAX do
		local place = pop(heap)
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
				push(heap, other)
			end
		end
	end
	return nil
end
