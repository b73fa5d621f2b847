-- `InvRef`, for the inventories of nodes and players and for detached ones, all of which the engine holds.
--
-- Its state is its owner: the array {kind, a, b, c} that `src/api/holdings.rs` describes. A player's also has
-- their `name`, and a detached inventory's its `name` and `callbacks`.

local read, stacks, package = import("base/read"), import("items/stack"), import("base/package")
local methods, wrap, unwrap = import("base/class")("InvRef")
local new_stack, read_item = stacks.new, stacks.read

local NODE, PLAYER, DETACHED = 0, 1, 2
local SLOTS_MAX = 65535

-- `writes` counts the changes, which tells whether a callback has moved any item.
local inventories = {NODE = NODE, PLAYER = PLAYER, DETACHED = DETACHED, wrap = wrap, writes = 0}

function inventories.of_node(x, y, z)
	return {NODE, x, y, z}
end

local function note_write(self)
	inventories.writes, unwrap(self).is_written = inventories.writes + 1, true
end

local function list_name(name)
	return read.string(name, "a list's name")
end

function methods:get_size(list)
	local it = unwrap(self)
	return (host.list_size(it[1], it[2], it[3], it[4], list_name(list)))
end

function methods:is_empty(list)
	local it = unwrap(self)
	return (select(2, host.list_size(it[1], it[2], it[3], it[4], list_name(list))))
end

function methods:set_size(list, size)
	local it = unwrap(self)
	size = read.int(size) or error("a size is a number", 2)
	note_write(self)
	return size >= 0 and size <= SLOTS_MAX and host.resize_list(it[1], it[2], it[3], it[4], list_name(list), size)
end

function methods:get_width(list)
	local it = unwrap(self)
	return host.get_width(it[1], it[2], it[3], it[4], list_name(list)) or 0
end

function methods:set_width(list, width)
	local it = unwrap(self)
	width = read.int(width, -1)
	if width < 0 or methods.get_size(self, list) == 0 then
		return false
	end
	host.set_width(it[1], it[2], it[3], it[4], list, width)
	return true
end

local function slot(index)
	return (read.int(index, nil, 0) or error("a slot's index is a number", 3)) - 1
end

function methods:get_stack(list, index)
	local it = unwrap(self)
	return new_stack(host.get_stack(it[1], it[2], it[3], it[4], list_name(list), slot(index)))
end

local function with_stack(primitive, self, list, number, stack)
	local it = unwrap(self)
	return primitive(it[1], it[2], it[3], it[4], list_name(list), number, stack.name, stack.count, stack.wear, stack.fields)
end

function methods:set_stack(list, index, item)
	note_write(self)
	return with_stack(host.set_stack, self, list, slot(index), read_item(item))
end

function methods:get_list(list)
	local it = unwrap(self)
	local size, held = host.get_list(it[1], it[2], it[3], it[4], list_name(list))
	local found, at = table.new(size, 0), 1
	for index = 1, size do
		if held[at] == index then
			found[index], at = new_stack(held[at + 1], held[at + 2], held[at + 3], held[at + 4]), at + 5
		else
			found[index] = new_stack("", 0, 0, false)
		end
	end
	return size > 0 and found or nil
end

function methods:set_list(list, given)
	local it, size, flat = unwrap(self), methods.get_size(self, list), {}
	if given == nil then
		methods.set_size(self, list, 0)
		return
	elseif size == 0 then
		size = math.min(table.maxn(given), SLOTS_MAX)
		methods.set_size(self, list, size)
	end
	for index = 1, math.min(size, table.maxn(given)) do
		local stack, at = read_item(given[index]), 4 * index
		flat[at - 3], flat[at - 2], flat[at - 1], flat[at] = stack.name, stack.count, stack.wear, stack.fields
	end
	note_write(self)
	host.set_list(it[1], it[2], it[3], it[4], list, flat)
end

function methods:get_lists()
	local it, lists = unwrap(self), {}
	for _, name in ipairs(host.list_names(it[1], it[2], it[3], it[4])) do
		lists[name] = methods.get_list(self, name)
	end
	return lists
end

function methods:set_lists(lists)
	local it, copies = unwrap(self), {}
	-- Everything is read first, so that a bad item changes nothing.
	for name, list in pairs(lists) do
		copies[list_name(name)] = {}
		for index = 1, math.min(table.maxn(list), SLOTS_MAX) do
			copies[list_name(name)][index] = stacks.ItemStack(list[index])
		end
	end
	for _, name in ipairs(host.list_names(it[1], it[2], it[3], it[4])) do
		methods.set_size(self, name, copies[name] and #copies[name] or 0)
	end
	for name, list in pairs(copies) do
		methods.set_list(self, name, list)
	end
end

function methods:add_item(list, item)
	local stack = read_item(item)
	note_write(self)
	local left = stack.count > 0 and with_stack(host.add_item, self, list, read.int(stacks.max(stack), 1, 1), stack) or 0
	return new_stack(stack.name, left, stack.wear, stack.fields)
end

function methods:room_for_item(list, item)
	local stack = read_item(item)
	if stack.count == 0 then
		return methods.get_size(self, list) > 0
	end
	return with_stack(host.add_item, self, list, -read.int(stacks.max(stack), 1, 1), stack) == 0
end

function methods:contains_item(list, item, matches_fields)
	local stack = read_item(item)
	local _, count = with_stack(host.remove_item, self, list, matches_fields and 3 or 2, stack)
	return count == stack.count and (count > 0 or methods.get_size(self, list) > 0)
end

function methods:remove_item(list, item, matches_fields)
	note_write(self)
	return new_stack(with_stack(host.remove_item, self, list, matches_fields and 1 or 0, read_item(item)))
end

function methods:get_location()
	local it = unwrap(self)
	return it[1] == NODE and {type = "node", pos = vec(it[2], it[3], it[4])}
		or {type = it[1] == PLAYER and "player" or "detached", name = it.name}
end

-- Detached inventories

local detached, detached_count = {}, 0
inventories.detached = detached
core.detached_inventories = {}

function core.create_detached_inventory(name, callbacks, player_name)
	name = read.string(name, "an inventory's name")
	detached_count = detached_count + 1
	local owner = detached[name] or {DETACHED, detached_count, 0, 0, name = name}
	owner.only_for = player_name ~= "" and player_name or nil
	detached[name] = owner
	core.detached_inventories[name] = table.merge({name = name, mod_origin = package.origin()}, callbacks or {})
	host.reset_detached(owner[2], true)
	return wrap(owner)
end

function core.remove_detached_inventory(name)
	local owner = detached[name]
	if owner then
		detached[name], core.detached_inventories[name] = nil, nil
		host.reset_detached(owner[2], false)
	end
	return owner ~= nil
end

function core.get_inventory(location)
	if location.type == "node" then
		local x, y, z = read.node_pos(location.pos)
		local is_there = host.list_names(NODE, x, y, z)[1] or next(host.get_fields(NODE, x, y, z))
		return is_there and wrap({NODE, x, y, z}) or nil
	elseif location.type == "player" then
		local player = core.get_player_by_name(location.name)
		return player and player:get_inventory()
	end
	return location.type == "detached" and detached[location.name] and wrap(detached[location.name]) or nil
end

return inventories
