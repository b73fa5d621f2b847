-- Getting and setting nodes.
--
-- A callback that fails is logged, and the change goes on: its caller may have given or taken items already.

local native, read, content = import("base/native"), import("base/read"), import("map/content")
local guard, log = import("base/guard"), import("base/log")
local defs, names, id_of, node_pos = import("items/registry").nodes, content.names, content.id, read.node_pos
local get_node, get_content, set_node = native.get_node, native.get_content, native.set_node
local band, rshift, floor = bit.band, bit.rshift, math.floor

-- `on_set` is told of each node that is set while mods work on a new chunk.
local nodes = {on_set = false}

local function unpacked(packed)
	return {name = names[band(packed, 0xffff)] or "unknown", param1 = rshift(packed, 24), param2 = band(rshift(packed, 16), 255)}
end
nodes.unpacked = unpacked

function core.get_node(pos)
	local packed = get_node(node_pos(pos))
	return unpacked(packed < 0 and content.IGNORE or packed)
end

function core.get_node_or_nil(pos)
	local packed = get_node(node_pos(pos))
	return packed >= 0 and unpacked(packed) or nil
end

function core.get_node_raw(x, y, z)
	local packed = get_node(floor(x + 0.5), floor(y + 0.5), floor(z + 0.5))
	if packed < 0 then
		return content.IGNORE + content.SHIFT, 0, 0, false
	end
	return band(packed, 0xffff) + content.SHIFT, rshift(packed, 24), band(rshift(packed, 16), 255), true
end

-- The definition and `param2`, or nil where nothing is loaded or the node is unknown.
function nodes.def_at(x, y, z)
	local packed = get_content(x, y, z)
	return packed >= 0 and defs[names[band(packed, 0xffff)]] or nil, rshift(packed, 16)
end

-- Whether a region, a claim or a lock would refuse an edit there, since it is made for a player who is not let in.
function nodes.is_barred(pos)
	return host.is_barred(node_pos(pos))
end

local function put(x, y, z, id, param2, keeps_metadata)
	local is_set = id ~= content.IGNORE and set_node(x, y, z, id, param2, keeps_metadata)
	if is_set and nodes.on_set then
		nodes.on_set(x, y, z, id, param2)
	end
	return is_set
end

local function read_node(node)
	local id = id_of(node.name)
	if node.param1 and node.param1 ~= 0 and defs[node.name] and defs[node.name].paramtype ~= "light" then
		log.missing("storing param1")
	end
	return id, band(floor(node.param2 or 0), 255)
end

local function replace(x, y, z, id, param2)
	local packed = get_content(x, y, z)
	if packed < 0 then
		return false
	end
	local old = defs[names[band(packed, 0xffff)]]
	local old_node = old and old.after_destruct and unpacked(get_node(x, y, z))
	if old and old.on_destruct then
		guard.call(old.mod_origin, "on_destruct", old.on_destruct, vec(x, y, z))
	end
	if not put(x, y, z, id, param2, false) then
		return false
	end
	if old_node then
		guard.call(old.mod_origin, "after_destruct", old.after_destruct, vec(x, y, z), old_node)
	end
	local new = defs[names[id]]
	if new and new.on_construct then
		guard.call(new.mod_origin, "on_construct", new.on_construct, vec(x, y, z))
	end
	return true
end

function core.set_node(pos, node)
	local x, y, z = node_pos(pos)
	return replace(x, y, z, read_node(node))
end
core.add_node = core.set_node

function core.remove_node(pos)
	local x, y, z = node_pos(pos)
	return replace(x, y, z, content.AIR, 0)
end

local function swap_node(pos, node)
	local x, y, z = node_pos(pos)
	local id, param2 = read_node(node)
	return put(x, y, z, id, param2, true)
end
core.swap_node, nodes.swap = swap_node, swap_node

for name, set in pairs({bulk_set_node = core.set_node, bulk_swap_node = swap_node}) do
	core[name] = function(list, node)
		local is_all_set = true
		for index = 1, #list do
			is_all_set = set(list[index], node) and is_all_set
		end
		return is_all_set
	end
end

function nodes.constructed(x, y, z)
	local def = nodes.def_at(x, y, z)
	if def and def.on_construct then
		guard.call(def.mod_origin, "on_construct", def.on_construct, vec(x, y, z))
	end
end

return nodes
