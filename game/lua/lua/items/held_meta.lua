-- The metadata of nodes and of players, whose state is an owner as in `items/inventory`. Returns what wraps a player's.

local read, define, inventories = import("base/read"), import("items/meta"), import("items/inventory")
local native = import("base/native")

local length = ffi.new("uint32_t[1]")

local HELD_FIELDS = {
	get = function(it, key)
		local value = native.get_field(it[1], it[2], it[3], it[4], key, #key, length)
		return value ~= nil and ffi.string(value, length[0]) or nil
	end,
	set = function(it, key, value)
		native.set_field(it[1], it[2], it[3], it[4], key, #key, value, #value)
	end,
	all = function(it)
		return host.get_fields(it[1], it[2], it[3], it[4])
	end,
}

local _, wrap_player_meta = define("PlayerMetaRef", HELD_FIELDS)
local node_meta, wrap_node_meta, unwrap_node_meta = define("NodeMetaRef", HELD_FIELDS)
local fields_to_table, fields_from_table = node_meta.to_table, node_meta.from_table

function core.get_meta(pos)
	return wrap_node_meta({inventories.NODE, read.node_pos(pos)})
end

function node_meta:get_inventory()
	return inventories.wrap(unwrap_node_meta(self))
end

-- No field is sent to clients, so all are private already.
function node_meta.mark_as_private() end

function node_meta:to_table()
	local data = fields_to_table(self)
	data.inventory = node_meta.get_inventory(self):get_lists()
	return data
end

-- This replaces all that the node holds, so it takes the same right as replacing the node.
function node_meta:from_table(data)
	if host.is_barred(unpack(unwrap_node_meta(self), 2, 4)) then
		return false
	end
	node_meta.get_inventory(self):set_lists(type(data) == "table" and data.inventory or {})
	return fields_from_table(self, data)
end

return wrap_player_meta
