-- Turns the client's gestures into moves, and crafts.
--
-- What is on the cursor is `player.lifted`: a slot with a `count`. The items stay in it until they are put down.

local forms, transfers, reach = import("players/forms"), import("players/transfers"), import("players/reach")
local inventories, ItemStack = import("items/inventory"), import("items/stack").ItemStack
local get, move = transfers.get, transfers.move

-- One gesture crafts at most so often.
local CRAFTS_MAX = 256

local moves = {}

local function own_slot(player, list, index)
	return {owner = player.owner, list = list, index = index}
end

-- Nil unless the form shows it.
local function find_slot(player, ref)
	if ref.holder == "Player" and ref.list == "main" then
		return own_slot(player, "main", ref.index + 1)
	end
	for _, list in ipairs(forms.current(player).spec.lists) do
		local index = ref.index + (list.grid and list.first or 0)
		if (list.grid or list.name) == ref.list and (list.grid == nil) == (ref.holder == "Player")
			and index >= list.first and index < list.first + list.count then
			local owner = forms.owner(player, list.location)
			return owner and {owner = owner, list = list.name, index = index + 1, location = list.location}
		end
	end
	return nil
end

-- Onto stacks of its kind first, and then into empty slots. Returns whether all has moved.
local function spread_into(player, from, owner, list)
	local left, stacks = get(from):get_count(), inventories.wrap(owner):get_list(list) or {}
	local name = get(from):get_name()
	for _, wanted in ipairs({name, ""}) do
		for index, stack in ipairs(stacks) do
			if left > 0 and stack:get_name() == wanted then
				left = left - move(player, from, {owner = owner, list = list, index = index}, left)
			end
		end
	end
	return left == 0
end

-- Returns what the grid makes, what would be left of it, and the grid.
local function try_grid(player)
	local inventory = player.inventory
	local grid = inventory:get_list("craft") or {}
	local output, left = core.get_craft_result({method = "normal", width = inventory:get_width("craft"), items = grid})
	return output, left.items, grid
end

function moves.update_preview(player)
	local inventory, made = player.inventory, ItemStack()
	if not inventory:is_empty("craft") then
		local output, _, grid = try_grid(player)
		made = core.craft_predict(output.item, player.ref, grid, inventory)
	end
	inventory:set_stack("craftpreview", 1, made)
end

local function give(player, stack)
	core.add_item(player.ref:get_pos(), player.inventory:add_item("main", stack))
end

-- Into `craftresult`. Returns whether it did.
local function craft(player)
	local inventory = player.inventory
	local output, left, grid = try_grid(player)
	local predicted = core.craft_predict(ItemStack(output.item), player.ref, grid, inventory)
	if predicted:is_empty() or inventory:get_size("craftresult") == 0 or not inventory:get_stack("craftresult", 1):item_fits(predicted) then
		return false
	end
	inventory:set_list("craft", left)
	local made = core.on_craft(output.item, player.ref, grid, inventory)
	local result = inventory:get_stack("craftresult", 1)
	give(player, result:add_item(made))
	inventory:set_stack("craftresult", 1, result)
	for _, stack in ipairs(output.replacements) do
		give(player, stack)
	end
	return true
end

local function lift(player, slot, count)
	player.lifted = count > 0 and {owner = slot.owner, list = slot.list, index = slot.index, count = count} or nil
end

local function craft_to_cursor(player)
	local result = own_slot(player, "craftresult", 1)
	if not player.lifted or transfers.is_same(player.lifted, result) then
		craft(player)
		lift(player, result, get(result):get_count())
	end
end

local function craft_all(player)
	local result, name = own_slot(player, "craftresult", 1), try_grid(player).item:get_name()
	for _ = 1, CRAFTS_MAX do
		local made = try_grid(player).item
		if made:get_name() ~= name or not player.inventory:room_for_item("main", made) or not craft(player)
			or not spread_into(player, result, player.owner, "main") then
			break
		end
	end
end

function moves.put_crafted_away(player)
	local result = own_slot(player, "craftresult", 1)
	if not get(result):is_empty() and not spread_into(player, result, player.owner, "main") then
		transfers.drop(player, result, get(result):get_count())
	end
end

function moves.close_form(player)
	if forms.current(player).spec.is_pinned then
		return forms.show_again(player)
	end
	moves.put_crafted_away(player)
	forms.closed(player)
end

local function is_preview(player, slot)
	return slot.owner == player.owner and slot.list == "craftpreview"
end

local function put_down(player, slot, count)
	local lifted = player.lifted
	local moved = transfers.is_same(lifted, slot) and count or move(player, lifted, slot, count)
	-- A callback may have closed the form.
	if player.lifted then
		lift(player, lifted, lifted.count - moved)
	end
	return moved
end

local function click(player, slot, is_split)
	local lifted, stack = player.lifted, get(slot)
	if is_preview(player, slot) then
		craft_to_cursor(player)
	elseif not lifted then
		lift(player, slot, math.min(math.ceil(stack:get_count() / (is_split and 2 or 1)), stack:get_stack_max()))
	elseif put_down(player, slot, is_split and 1 or lifted.count) == 0 and not stack:is_empty()
		and lifted.count == get(lifted):get_count() and not ItemStack(stack):peek_item(1):item_fits(get(lifted):peek_item(1))
		and transfers.swap(player, lifted, slot) then
		lift(player, lifted, stack:get_count())
	end
end

local GESTURES = {}

function GESTURES.Click(player, ref)
	local slot = find_slot(player, ref)
	return slot and click(player, slot, false)
end

function GESTURES.SplitClick(player, ref)
	local slot = find_slot(player, ref)
	return slot and click(player, slot, true)
end

-- To the next list of the form's ring.
function GESTURES.Send(player, ref)
	local slot, ring = find_slot(player, ref), forms.current(player).spec.ring
	if slot and is_preview(player, slot) then
		return craft_all(player)
	end
	for index, entry in ipairs(slot and ring or {}) do
		local owner, after = forms.owner(player, entry[1]), ring[index % #ring + 1]
		if owner and transfers.is_same(slot, {owner = owner, list = entry[2], index = slot.index}) then
			owner = forms.owner(player, after[1])
			return owner and spread_into(player, slot, owner, after[2])
		end
	end
	return slot and not (slot.owner == player.owner and slot.list == "main") and spread_into(player, slot, player.owner, "main")
end

function GESTURES.Spread(player, how)
	local share = player.lifted and (how.one_each and 1 or math.max(math.floor(player.lifted.count / math.max(#how.slots, 1)), 1))
	for _, ref in ipairs(how.slots) do
		local slot = player.lifted and find_slot(player, ref)
		if slot then
			put_down(player, slot, math.min(share, player.lifted.count))
		end
	end
end

function GESTURES.Gather(player)
	local lifted = player.lifted
	for _, list in ipairs(lifted and forms.current(player).spec.lists or {}) do
		local owner = list.name == lifted.list and forms.owner(player, list.location)
		for index = list.first + 1, owner and list.first + list.count or 0 do
			local slot = {owner = owner, list = list.name, index = index, location = list.location}
			if transfers.is_same(lifted, {owner = owner, list = list.name, index = lifted.index}) then
				lifted.count = lifted.count + move(player, slot, lifted, 65535)
			end
		end
	end
end

function GESTURES.SwapWithHotbar(player, how)
	local slot, in_hotbar = find_slot(player, how.slot), own_slot(player, "main", how.hotbar + 1)
	if not slot or is_preview(player, slot) or player.lifted then
		return
	elseif get(slot):is_empty() then
		move(player, in_hotbar, slot, 65535)
	elseif get(in_hotbar):is_empty() then
		move(player, slot, in_hotbar, 65535)
	else
		transfers.swap(player, slot, in_hotbar)
	end
end

function GESTURES.Drop(player, how)
	local lifted = player.lifted
	local slot = how.slot and find_slot(player, how.slot)
	if slot and not is_preview(player, slot) then
		transfers.drop(player, slot, how.all and get(slot):get_count() or 1)
	elseif lifted and not how.slot then
		lift(player, lifted, lifted.count - transfers.drop(player, lifted, how.all and lifted.count or 1))
	end
end

function GESTURES.Craft(player, how)
	return (how.all and craft_all or craft_to_cursor)(player)
end

function GESTURES.ReturnCursor(player)
	player.lifted = nil
	moves.put_crafted_away(player)
end

-- A gesture is `Move` of the crate `loam-items`.
function moves.make(player, gesture)
	local name, how = gesture, nil
	if type(gesture) == "table" then
		name, how = next(gesture)
	end
	if GESTURES[name] and reach.may_act(player) then
		GESTURES[name](player, how)
	end
	if player.lifted then
		lift(player, player.lifted, math.min(player.lifted.count, get(player.lifted):get_count()))
	end
	moves.update_preview(player)
	forms.show_slots(player)
end

return moves
