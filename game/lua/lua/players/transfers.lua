-- Moves of items that players make, with the vetoes and the callbacks of each kind of inventory.
--
-- A slot is {owner, list, index}.

local read, guard, callbacks = import("base/read"), import("base/guard"), import("base/callbacks")
local inventories, nodes, reach = import("items/inventory"), import("map/nodes"), import("players/reach")
local ItemStack, is_item = import("items/stack").ItemStack, import("items/stack").is_item

-- What a veto returns to leave its side as it is.
local ENDLESS = -1

callbacks.define("allow_player_inventory_action", "allow_player_inventory_actions")
callbacks.define("on_player_inventory_action", "on_player_inventory_actions")

local transfers = {}

function transfers.get(slot)
	return inventories.wrap(slot.owner):get_stack(slot.list, slot.index)
end
local get = transfers.get

local function set(slot, stack)
	return inventories.wrap(slot.owner):set_stack(slot.list, slot.index, stack)
end

local function is_same_owner(a, b)
	return a[1] == b[1] and a[2] == b[2] and a[3] == b[3] and a[4] == b[4]
end

function transfers.is_same(a, b)
	return is_same_owner(a.owner, b.owner) and a.list == b.list and a.index == b.index
end

local function call_for_player(player, when, action, ...)
	local info = action == "move" and {} or {listname = (...), index = select(2, ...), stack = select(3, ...)}
	if action == "move" then
		info.from_list, info.from_index, info.to_list, info.to_index, info.count = ...
	end
	for _, run in ipairs(core["registered_" .. when .. "_player_inventory_actions"]) do
		local is_done, count = callbacks.call(run, player.ref, action, player.inventory, info)
		if when == "allow" and (count or not is_done) then
			return is_done, count
		end
	end
	return true, nil
end

-- `when` is "allow" or "on". Returns how many may be moved, or nil for all. A veto that fails allows none.
local function call(player, owner, when, action, ...)
	local arguments, is_done, count = {...}, true, nil
	arguments[#arguments + 1] = player.ref
	if owner[1] == inventories.PLAYER then
		is_done, count = call_for_player(player, when, action, ...)
	else
		local is_node = owner[1] == inventories.NODE
		local def = is_node and nodes.def_at(owner[2], owner[3], owner[4]) or core.detached_inventories[owner.name]
		local name = when .. (is_node and "_metadata_inventory_" or "_") .. action
		if not def then
			return 0
		elseif def[name] then
			local subject = is_node and vec(owner[2], owner[3], owner[4]) or inventories.wrap(owner)
			is_done, count = guard.call(def.mod_origin, name, def[name], subject, unpack(arguments))
			count = count or 0
		end
	end
	return not is_done and 0 or count and read.int(count, 0, ENDLESS)
end

local function may_use(player, slot)
	local owner = slot.owner
	return owner[1] ~= inventories.NODE or reach.may_use(player, vec(owner[2], owner[3], owner[4]))
end

-- Returns how many the source may give, and how many the target may take.
local function ask(player, from, to, stack)
	local count = stack:get_count()
	if is_same_owner(from.owner, to.owner) then
		local allowed = math.max(call(player, from.owner, "allow", "move", from.list, from.index, to.list, to.index, count) or count, 0)
		return allowed, allowed
	end
	local put = call(player, to.owner, "allow", "put", to.list, to.index, ItemStack(stack)) or count
	return call(player, from.owner, "allow", "take", from.list, from.index, ItemStack(stack)) or count, put
end

-- Each move is {from, to, stack}.
local function report(player, moves)
	for _, action in ipairs(is_same_owner(moves[1][1].owner, moves[1][2].owner) and {"move"} or {"take", "put"}) do
		for _, move in ipairs(moves) do
			local from, to, stack = unpack(move)
			local slot = action == "put" and to or from
			if action == "move" then
				call(player, from.owner, "on", action, from.list, from.index, to.list, to.index, stack:get_count())
			else
				call(player, slot.owner, "on", action, slot.list, slot.index, ItemStack(stack))
			end
		end
	end
end

local function can_receive(player, slot)
	local is_output = slot.owner == player.owner and (slot.list == "craftpreview" or slot.list == "craftresult")
	return not is_output and slot.index <= inventories.wrap(slot.owner):get_size(slot.list) and may_use(player, slot)
end

-- Moves what fits, up to `count`. Returns how many have moved.
function transfers.move(player, from, to, count)
	if transfers.is_same(from, to) or not can_receive(player, to) or not may_use(player, from) then
		return 0
	end
	local source, target = get(from), get(to)
	local stack = source:peek_item(target:is_empty() and math.min(count, source:get_stack_max()) or count)
	stack = stack:peek_item(stack:get_count() - ItemStack(target):add_item(stack):get_count())
	if stack:is_empty() then
		return 0
	end
	local given, taken = ask(player, from, to, stack)
	stack = stack:peek_item(math.min(given == ENDLESS and math.huge or given, taken == ENDLESS and math.huge or taken, stack:get_count()))
	-- A veto may have changed the slots itself.
	if stack:is_empty() or get(from) ~= source or get(to) ~= target or not can_receive(player, to) then
		return 0
	end
	source:take_item(given == ENDLESS and 0 or stack:get_count())
	target:add_item(taken ~= ENDLESS and stack or nil)
	set(from, source)
	set(to, target)
	report(player, {{from, to, stack}})
	return stack:get_count()
end

-- Exchanges two whole stacks, or does nothing. Returns whether it did.
function transfers.swap(player, a, b)
	local first, second = get(a), get(b)
	if transfers.is_same(a, b) or not can_receive(player, a) or not can_receive(player, b) then
		return false
	end
	for _, move in ipairs({{a, b, first}, {b, a, second}}) do
		if math.min(ask(player, unpack(move))) < move[3]:get_count() then
			return false
		end
	end
	if get(a) ~= first or get(b) ~= second then
		return false
	end
	set(a, second)
	set(b, first)
	report(player, {{a, b, first}, {b, a, second}})
	return true
end

-- Returns how many have left the slot.
function transfers.drop(player, from, count)
	local source = get(from)
	local stack = source:peek_item(count)
	local allowed = not stack:is_empty() and may_use(player, from)
		and (call(player, from.owner, "allow", "take", from.list, from.index, ItemStack(stack)) or count) or 0
	stack = stack:peek_item(allowed)
	local def = stack:get_definition()
	if stack:is_empty() or get(from) ~= source or not def.on_drop then
		return 0
	end
	local thrown = ItemStack(stack)
	local is_done, left = guard.call(def.mod_origin, "on_drop", def.on_drop, thrown, player.ref, player.ref:get_pos())
	stack = stack:peek_item(math.max(stack:get_count() - ItemStack(is_done and is_item(left) and left or thrown):get_count(), 0))
	if not stack:is_empty() then
		source = get(from)
		source:take_item(allowed ~= ENDLESS and source:get_name() == stack:get_name() and stack:get_count() or 0)
		set(from, source)
		call(player, from.owner, "on", "take", from.list, from.index, stack)
	end
	return stack:get_count()
end

return transfers
