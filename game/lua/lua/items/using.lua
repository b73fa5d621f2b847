-- What dropping, picking up and eating an item do by default.

local callbacks, ItemStack = import("base/callbacks"), import("items/stack").ItemStack

callbacks.define("on_item_eat", "on_item_eats")
callbacks.define("on_item_pickup", "on_item_pickups")

function core.item_drop(stack, dropper, pos)
	local is_player = dropper and dropper:is_player()
	local object = core.add_item(vector.offset(pos, 0, is_player and 1.2 or 0, 0), ItemStack(stack))
	if not object then
		return nil
	end
	stack:clear()
	if is_player then
		object:set_velocity(vector.offset(vector.multiply(dropper:get_look_dir(), 2.9), 0, 2, 0))
		-- The game's own item entity may have gone already.
		local entity = object:get_luaentity() or {}
		entity.dropped_by = dropper:get_player_name()
	end
	return stack, object
end

function core.item_pickup(item, picker, ...)
	local stack = ItemStack(item)
	local taken_care_of = callbacks.first(core.registered_on_item_pickups, stack, picker, ...)
	local inventory = picker and picker:get_inventory()
	return taken_care_of and ItemStack(taken_care_of) or inventory and inventory:add_item("main", stack) or stack
end

function core.do_item_eat(change, replacement, stack, user, pointed)
	local taken_care_of = callbacks.first(core.registered_on_item_eats, change, replacement, stack, user, pointed)
	local sounds = stack:get_definition().sound
	if taken_care_of or stack:take_item():is_empty() then
		return taken_care_of or stack
	end
	if sounds and sounds.eat then
		core.sound_play(sounds.eat, {pos = user:get_pos(), max_hear_distance = 16}, true)
	end
	local left = stack:add_item(replacement)
	-- Health may change the inventory, as a death does, so the stack is put back first.
	user:set_wielded_item(stack)
	local inventory = user:get_inventory()
	left = inventory and inventory:add_item("main", left) or left
	if not left:is_empty() then
		core.add_item(vector.offset(user:get_pos(), 0, 0.5, 0), left)
	end
	user:set_hp(user:get_hp() + change, {custom_type = "__builtin:item_eat"})
	return nil
end

function core.item_eat(change, replacement)
	-- One mod finds food by the name `item_eat` in this function's bytecode.
	return function(stack, user, pointed)
		return user and core.do_item_eat(change, replacement, stack, user, pointed)
	end
end
