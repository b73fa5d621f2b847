-- Nodes that fall, and nodes that need another to hold them.
--
-- A node that the acting player may not remove stays where it is. It would otherwise be copied, again and again.

local read, positions, drops = import("base/read"), import("helpers/positions"), import("items/drops")
local defs, is_barred = import("items/registry").nodes, import("map/nodes").is_barred

local NEIGHBOURS = {
	{-1, -1, 0}, {1, -1, 0}, {0, -1, -1}, {0, -1, 1}, {0, -1, 0},
	{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}, {0, 0, 0}, {0, 1, 0},
}

local falling = {}

-- Whether the node needs nothing to hold it there, or has that.
function falling.is_held(pos, node)
	local def = defs[node.name]
	local rating, towards = def and def.groups.attached_node or 0, vec(0, -1, 0)
	if rating == 0 then
		return true
	end
	local turning = positions.turning(def)
	if rating == 2 then
		towards = turning == "facedir" and core.facedir_to_dir(node.param2) or turning == "4dir" and core.fourdir_to_dir(node.param2)
	elseif rating == 4 then
		towards = vec(0, 1, 0)
	elseif rating ~= 3 and turning == "wallmounted" then
		towards = core.wallmounted_to_dir(node.param2)
	end
	local holder = towards and core.get_node_or_nil(vector.add(pos, towards))
	return not holder or not defs[holder.name] or defs[holder.name].walkable and true
end

function falling.is_solid(pos)
	local def = defs[core.get_node(pos).name]
	return def and def.walkable and not def.buildable_to
end

local function play_fall(pos, def)
	if def and def.sounds and def.sounds.fall then
		core.sound_play(def.sounds.fall, {pos = pos}, true)
	end
end

function core.spawn_falling_node(pos)
	local node = core.get_node(pos)
	local can_fall = node.name ~= "air" and node.name ~= "ignore" and not is_barred(pos)
	local object = can_fall and core.add_entity(pos, "__builtin:falling_node")
	if not object then
		return false
	end
	node.level = core.get_node_level(pos)
	play_fall(pos, defs[node.name])
	object:get_luaentity():set_node(node, core.get_meta(pos):to_table())
	core.remove_node(pos)
	return true, object
end

-- Whether a falling node goes into the place of the node below it.
function falling.gives_way(node, pos, below)
	local def = defs[below.name]
	if not def or below.name == "ignore" then
		return false
	elseif below.name == node.name and def.paramtype2 == "leveled" then
		return core.get_node_level(pos) < core.get_node_max_level(pos)
	end
	local floats = core.get_item_group(node.name, "float") ~= 0
	local is_source = defs[node.name].liquidtype == "source"
	if floats and def.liquidtype ~= "none" and not (is_source and def.liquidtype == "flowing") then
		return false
	end
	return not def.walkable or def.buildable_to
end

function core.check_single_for_falling(pos)
	local node = core.get_node(pos)
	if core.get_item_group(node.name, "falling_node") ~= 0 then
		local below = vector.offset(pos, 0, -1, 0)
		if falling.gives_way(node, below, core.get_node(below)) then
			return (core.spawn_falling_node(pos))
		end
	end
	if falling.is_held(pos, node) or is_barred(pos) then
		return false
	end
	local items = drops.preserve_metadata(pos, node, core.get_node_drops(node, ""))
	play_fall(pos, defs[node.name])
	core.remove_node(pos)
	for _, item in pairs(items) do
		drops.scatter(pos, item)
	end
	return true
end

function core.check_for_falling(pos)
	local changed = {vec(read.node_pos(pos))}
	while changed[1] do
		local centre = table.remove(changed)
		for _, offset in ipairs(NEIGHBOURS) do
			local other = centre:offset(offset[1], offset[2], offset[3])
			changed[#changed + 1] = core.check_single_for_falling(other) and other or nil
		end
	end
end

function falling.watch_players()
	for _, event in ipairs({"placenode", "dignode", "punchnode"}) do
		core["register_on_" .. event](function(pos)
			core.check_for_falling(pos)
		end)
	end
end

return falling
