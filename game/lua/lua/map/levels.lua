-- The levels of liquids and of leveled nodes.

local read, nodes = import("base/read"), import("map/nodes")
local node_pos, swap_node = read.node_pos, nodes.swap

local levels = {}

local function level_max(def)
	if def.liquidtype == "flowing" or def.paramtype2 == "flowingliquid" then
		return 7
	end
	return (def.paramtype2 == "leveled" or (def.leveled or 0) > 0) and (def.leveled_max or 127) or 0
end

function levels.of(def, param2)
	if def.liquidtype == "source" then
		return 8
	elseif def.liquidtype == "flowing" or def.paramtype2 == "flowingliquid" then
		return param2 % 8
	end
	return def.paramtype2 == "leveled" and param2 % 128 > 0 and param2 % 128 or math.min(def.leveled or 0, level_max(def))
end

function core.get_node_max_level(pos)
	local def = nodes.def_at(node_pos(pos))
	return def and level_max(def) or 0
end

function core.get_node_level(pos)
	local def, param2 = nodes.def_at(node_pos(pos))
	return def and levels.of(def, param2) or 0
end

function core.set_node_level(pos, level)
	local def, param2 = nodes.def_at(node_pos(pos))
	level = read.int(level, 1)
	if def and def.liquidtype ~= "none" then
		local name = level <= 0 and "air" or level >= 8 and def.liquid_alternative_source or def.liquid_alternative_flowing
		swap_node(pos, {name = name, param2 = level > 0 and level < 8 and param2 - param2 % 8 + level or 0})
		return math.max(level - 8, 0)
	elseif def and def.paramtype2 == "leveled" then
		local kept = math.max(0, math.min(level, level_max(def)))
		swap_node(pos, {name = def.name, param2 = param2 - param2 % 128 + kept})
		return level - kept
	end
	return 0
end

function core.add_node_level(pos, level)
	return core.set_node_level(pos, core.get_node_level(pos) + (level or 1))
end

return levels
