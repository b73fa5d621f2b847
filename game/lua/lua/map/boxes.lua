-- The boxes of a node, as `param2` and its neighbours make them.

local positions, nodes, read = import("helpers/positions"), import("map/nodes"), import("base/read")
local levels = import("map/levels")
local min, max, number = math.min, math.max, read.number

local WHOLE = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}
local ON_WALL = {
	wall_top = {-0.5, 0.4375, -0.5, 0.5, 0.5, 0.5},
	wall_bottom = {-0.5, -0.5, -0.5, 0.5, -0.4375, 0.5},
	wall_side = {-0.5, -0.5, -0.5, -0.4375, 0.5, 0.5},
}
-- The quarter turns that take `wall_side`, which is on the wall at -x, to each wall.
local WALL_TURNS = {[2] = 2, [3] = 0, [4] = 1, [5] = 3, [6] = 3, [7] = 1}
local SIDES = {
	{"top", 0, 1, 0, "bottom"}, {"bottom", 0, -1, 0, "top"}, {"front", 0, 0, -1, "back"},
	{"left", -1, 0, 0, "right"}, {"back", 0, 0, 1, "front"}, {"right", 1, 0, 0, "left"},
}

local boxes = {WHOLE = WHOLE, ON_WALL = ON_WALL}

-- Adds one box or a list of them, turned.
function boxes.add(found, given, facedir)
	for _, box in ipairs(type(given) ~= "table" and {} or type(given[1]) == "table" and given or {given[6] and given}) do
		box = type(box) == "table" and box or {}
		local x, y, z = positions.turn(facedir or 0, number(box[1], 0), number(box[2], 0), number(box[3], 0))
		local x2, y2, z2 = positions.turn(facedir or 0, number(box[4], 0), number(box[5], 0), number(box[6], 0))
		found[#found + 1] = {min(x, x2), min(y, y2), min(z, z2), max(x, x2), max(y, y2), max(z, z2)}
	end
	return found
end
local add = boxes.add

local function lists(wanted, def)
	for _, name in pairs(read.list(wanted)) do
		local group = string.match(name, "^group:(.*)")
		if name == def.name or group and (def.groups[group] or 0) ~= 0 then
			return true
		end
	end
	return false
end

local function joins(def, other, facing_side)
	if not other or not lists(def.connects_to, other) then
		return false
	elseif other.node_box and other.node_box.type == "connected" then
		return lists(other.connects_to, def)
	end
	return not other.connect_sides or table.indexof(other.connect_sides, facing_side) > 0
end

local function connected(shape, def, x, y, z)
	local found, is_any_joined, is_side_joined = add({}, shape.fixed), false, false
	for _, side in ipairs(SIDES) do
		local is_joined = joins(def, nodes.def_at(x + side[2], y + side[3], z + side[4]), side[5])
		is_any_joined, is_side_joined = is_any_joined or is_joined, is_side_joined or is_joined and side[3] == 0
		add(found, shape[(is_joined and "connect_" or "disconnected_") .. side[1]])
	end
	add(found, not is_any_joined and shape.disconnected)
	return add(found, not is_side_joined and shape.disconnected_sides)
end

-- The table of the definition that counts for that kind of box.
function boxes.shape(def, kind)
	return kind == "collision_box" and def.collision_box or def[kind == "selection_box" and kind or "node_box"] or {}
end

function boxes.of(def, kind, param2, x, y, z)
	local shape, turning = boxes.shape(def, kind), positions.turning(def)
	if shape.type == "fixed" or shape.type == "leveled" then
		local found = add({}, shape.fixed, turning == "facedir" and param2 % 32 or turning == "4dir" and param2 % 4 or 0)
		for _, box in ipairs(shape.type == "leveled" and found or {}) do
			box[5] = levels.of(def, param2) / 64 - 0.5
		end
		return found
	elseif shape.type == "wallmounted" then
		local wall = turning == "wallmounted" and param2 % 8 or 0
		local part = (wall == 0 or wall == 6) and "wall_top" or (wall == 1 or wall == 7) and "wall_bottom" or "wall_side"
		return add({}, shape[part] or ON_WALL[part], WALL_TURNS[wall])
	end
	return shape.type == "connected" and connected(shape, def, x, y, z) or add({}, WHOLE)
end

function core.get_node_boxes(kind, pos, node)
	assert(kind == "node_box" or kind == "collision_box" or kind == "selection_box", "there is no such kind of box")
	node = node or core.get_node(pos)
	return boxes.of(core.registered_nodes[node.name] or core.nodedef_default, kind, node.param2 or 0, read.node_pos(pos))
end

return boxes
