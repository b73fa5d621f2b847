-- Whose a player's action is, and how mods hear and veto what is done to the game's nodes. Returns the entries for that.

local guard, callbacks, active = import("base/guard"), import("base/callbacks"), import("objects/active")
local reach, base, defs = import("players/reach"), import("overlay/content"), import("items/registry").nodes
local body, clock = import("players/body"), import("server/clock")

-- As in `src/game/overlay/actions.rs`.
local FOR_GAME, FOR_MODS, REFUSED, PLACES = 0, 1, 2, 3

local entries = {}

-- Each takes the player, the definition of what they hold, and the node's position or the object.
local DECIDERS = {}

function DECIDERS.place(_, held)
	return (not base.owns(held.name) or base.has_own_use(held)) and FOR_MODS
end

function DECIDERS.strike(_, held)
	return held.on_use and FOR_MODS
end

function DECIDERS.use(player, held, pos)
	local name = core.get_node(pos).name
	if base.owns(name) then
		return defs[name] and defs[name].on_rightclick and FOR_MODS
	end
	return (defs[name].on_rightclick or core.get_meta(pos):contains("formspec")) and FOR_MODS or DECIDERS.place(player, held) or PLACES
end

function DECIDERS.attack(player, held, _, target)
	if held.on_use and target or target and target.kind then
		return FOR_MODS
	elseif target then
		local caps = (held.tool_capabilities and player.ref:get_wielded_item() or body.hand(player)):get_tool_capabilities()
		local direction = vector.direction(player.ref:get_pos(), target.ref:get_pos())
		local harm = core.get_hit_params(target.armour, caps).hp
		target.blow = {type = "punch", from = "engine", object = player.ref, at = clock.ticks}
		return callbacks.run(core.registered_on_punchplayers, target.ref, player.ref, 1e6, caps, direction, harm) and REFUSED
	end
end

function DECIDERS.click(player, held, _, target)
	return target and (target.kind or DECIDERS.place(player, held)) and FOR_MODS or target and target.ref:right_click(player.ref)
end

function entries.decide(player, kind, under, target)
	player.edit = nil
	if not reach.may_act(player) then
		return REFUSED
	end
	local held = player.ref:get_wielded_item():get_definition()
	return DECIDERS[kind](player, held, under and vec(unpack(under)), active.by_id[target]) or FOR_GAME
end

-- A veto that fails counts as a no.
local function is_protected(pos, name)
	local is_done, is_barred = guard.call("??", "is_protected", core.is_protected, vector.copy(pos), name)
	if is_barred then
		guard.call("??", "record_protection_violation", core.record_protection_violation, vector.copy(pos), name)
	end
	return is_barred or not is_done
end

-- `kind` is "dig", "place", or "item" for a bucket and the like. Returns whether the game is to make the edit.
function entries.may_edit(player, at, kind)
	local pos = vec(unpack(at))
	local node = core.get_node(pos)
	local def = defs[node.name] or core.nodedef_default
	player.edit = nil
	if not reach.may_act(player) then
		return false
	elseif kind == "dig" and not base.owns(node.name) then
		guard.call(def.mod_origin, "on_dig", def.on_dig or type, pos, node, player.ref)
		return false
	elseif is_protected(pos, player.name)
		or kind == "dig" and def.can_dig and not select(2, guard.call(def.mod_origin, "can_dig", def.can_dig, vector.copy(pos), player.ref)) then
		return false
	end
	player.edit = kind ~= "item" and {kind = kind, pos = pos, old = node, metadata = def.after_dig_node and core.get_meta(pos):to_table()} or nil
	return true
end

-- The game has dug or placed what `may_edit` has allowed.
function entries.edited(player, against)
	local edit, ref = player.edit, player.ref
	player.edit = nil
	local new = edit and core.get_node(edit.pos)
	local def = edit and defs[edit.kind == "dig" and edit.old.name or new.name] or {}
	if edit and edit.kind == "dig" then
		guard.call(def.mod_origin, "after_dig_node", def.after_dig_node or type, vector.copy(edit.pos), table.copy(edit.old), edit.metadata, ref)
		for _, run in ipairs(core.registered_on_dignodes) do
			callbacks.call(run, vector.copy(edit.pos), table.copy(edit.old), ref)
		end
	elseif edit then
		local function pointed()
			return {type = "node", under = vec(unpack(against)), above = vector.copy(edit.pos)}
		end
		guard.call(def.mod_origin, "after_place_node", def.after_place_node or type, vector.copy(edit.pos), ref, ref:get_wielded_item(), pointed())
		for _, run in ipairs(core.registered_on_placenodes) do
			callbacks.call(run, vector.copy(edit.pos), table.copy(new), ref, table.copy(edit.old), ref:get_wielded_item(), pointed())
		end
	end
end

return entries
