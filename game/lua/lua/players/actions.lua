-- What players do with the dig and the place key. Whatever a client claims is checked here.

local guard, reach, active = import("base/guard"), import("players/reach"), import("objects/active")
local body, forms, damage = import("players/body"), import("players/forms"), import("objects/damage")
local stacks, defs = import("items/stack"), import("items/registry").nodes

local INPUTS_PER_SECOND = 60
-- How much of its time a dig must have taken, and how many seconds it may lack beside.
local DIG_SHARE, DIG_SLACK_S = 0.8, 0.1

local actions = {}

local function seconds_played(player)
	return select(5, host.player_state(player.id)) / INPUTS_PER_SECOND
end

-- The client points at what it draws, which is not always what the game's boxes and `liquids_pointable` say.
local function point(player, under, above)
	local eye, def = body.eye(player), player.ref:get_wielded_item():get_definition()
	local far = eye + player.ref:get_look_dir() * body.range(player)
	local hit = (def.liquids_pointable or under and not above) and core.raycast(eye, far, false, def.liquids_pointable, def.pointabilities)()
	under = under and vec(unpack(under))
	if hit and (def.liquids_pointable or hit.under == under) then
		return {type = "node", under = hit.under, above = hit.above}
	elseif not under then
		return {type = "nothing"}
	end
	return {type = "node", under = under, above = above and vec(unpack(above)) or under + core.wallmounted_to_dir(core.dir_to_wallmounted(eye - under))}
end

local function may_point(player, pointed, may)
	return pointed.under and may(player, pointed.under) or not pointed.under and reach.may_act(player)
end

-- Runs a callback of the item in hand, and keeps the stack that it returns.
local function use_item(player, callback, pointed)
	local slot, stack = player.ref:get_wield_index(), player.ref:get_wielded_item()
	local def, before = stack:get_definition(), stacks.ItemStack(stack)
	if not def[callback] then
		return false
	end
	local is_done, left = guard.call(def.mod_origin, callback, def[callback], stack, player.ref, pointed)
	-- One that fails, or returns what is no item, may have used the stack already.
	if not is_done or left and not stacks.is_item(left) then
		left = stack ~= before and stack
	end
	if left and not player.is_gone then
		player.inventory:set_stack("main", slot, left)
	end
	return true
end

function actions.punched_node(player, under)
	local pointed = point(player, under)
	local pos = vec(unpack(under))
	local node = core.get_node(pos)
	local def = defs[node.name]
	if reach.may_change(player, pos) then
		player.digging = {pos = pos, since_s = seconds_played(player)}
		if def and def.on_punch then
			guard.call(def.mod_origin, "on_punch", def.on_punch, vector.copy(pos), node, player.ref, pointed)
		end
	end
end

-- The least that the client can have taken, or nil if the node cannot be dug. It knows tools by their definitions alone.
local function dig_seconds(player, def)
	local held, hand = player.ref:get_wielded_item(), body.hand(player)
	local seconds, is_diggable = math.huge, false
	for _, stack in ipairs({held, hand}) do
		local params = core.get_dig_params(def.groups, stack:get_tool_capabilities())
		local usual = core.get_dig_params(def.groups, stack:get_definition().tool_capabilities or core.registered_items[""].tool_capabilities)
		is_diggable = is_diggable or params.diggable
		seconds = math.min(seconds, params.diggable and params.time or math.huge, usual.diggable and usual.time or math.huge)
	end
	return is_diggable and seconds or nil
end

function actions.dug(player, under)
	local pos, digging = vec(unpack(under)), player.digging
	local node = core.get_node(pos)
	local def = defs[node.name] or table.merge({groups = {dig_immediate = 2}}, {on_dig = core.nodedef_default.on_dig})
	player.digging = nil
	if node.name == "ignore" or not reach.may_change(player, pos) then
		return
	end
	local seconds, spent_s = dig_seconds(player, def), digging and digging.pos == pos and seconds_played(player) - digging.since_s or 0
	if not seconds then
		reach.refuse(player, "dug_unbreakable")
	elseif spent_s < seconds * DIG_SHARE - DIG_SLACK_S and not select(2, host.player_abilities(player.id)) then
		reach.refuse(player, "dug_too_fast")
	elseif def.on_dig then
		guard.call(def.mod_origin, "on_dig", def.on_dig, pos, node, player.ref)
	end
end

function actions.placed(player, under, above)
	local pointed = point(player, under, above)
	local def = pointed.under and defs[core.get_node(pointed.under).name]
	local is_sneaking = player.ref:get_player_control().sneak
	local is_use = not is_sneaking and def and (def.on_rightclick or core.get_meta(pointed.under):contains("formspec"))
	if not may_point(player, pointed, is_use and reach.may_use or reach.may_change) then
		return
	elseif not pointed.under then
		return use_item(player, "on_secondary_use", pointed)
	end
	local has_form = not is_sneaking and forms.show_node(player, vector.copy(pointed.under))
	if has_form and not (def and def.on_rightclick) then
		return
	elseif not is_use or reach.may_change(player, pointed.under) then
		return use_item(player, "on_place", pointed)
	end
	-- A visitor may use the node, but what they hold has no say.
	local slot, held = player.ref:get_wield_index(), player.ref:get_wielded_item()
	local node = core.get_node(pointed.under)
	local _, left = guard.call(def.mod_origin, "on_rightclick", def.on_rightclick, pointed.under, node, player.ref, held, pointed)
	if left and stacks.is_item(left) and not player.is_gone then
		player.inventory:set_stack("main", slot, left)
	end
end

function actions.struck(player, under, above)
	local pointed = point(player, under, above)
	return may_point(player, pointed, reach.may_change) and use_item(player, "on_use", pointed)
end

function actions.attacked(player, id)
	local target = active.by_id[id]
	if not target or target == player or not reach.may_act(player) or use_item(player, "on_use", {type = "object", ref = target.ref}) then
		return
	end
	local held, hand, now_s = player.ref:get_wielded_item(), body.hand(player), seconds_played(player)
	local tool = not held:is_empty() and stacks.capabilities(held) and held or hand
	local since_s = now_s - (player.punched_at_s or -1e6)
	player.punched_at_s = now_s
	local wear = damage.punch(target, player, since_s, tool:get_tool_capabilities())
	held = player.ref:get_wielded_item()
	if held and wear > 0 and held:add_wear(wear) then
		player.ref:set_wielded_item(held)
	end
end

function actions.clicked(player, id)
	local target = active.by_id[id]
	if target and target ~= player and reach.may_act(player) then
		use_item(player, "on_secondary_use", {type = "object", ref = target.ref})
		player.clicked = target
		target.ref:right_click(player.ref)
	end
end

return actions
