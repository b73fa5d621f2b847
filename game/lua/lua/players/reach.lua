-- Whether a player may act at all, and at a place.

local callbacks, body = import("base/callbacks"), import("players/body")

-- A node's far corner, and a step that the server has not seen yet.
local REACH_SLACK = 2.6

callbacks.define("on_cheat", "on_cheats")

local reach = {}

function reach.refuse(player, cheat)
	callbacks.run(core.registered_on_cheats, player.ref, {type = cheat})
	return false
end

function reach.may_act(player)
	return player.ref:get_hp() > 0 and not player.is_gone and core.get_player_privs(player.name).interact == true
end

local function is_in_reach(player, pos)
	return body.eye(player):distance(pos) <= body.range(player) + REACH_SLACK or reach.refuse(player, "interacted_too_far")
end

-- Loam's regions and locks keep others from using what is in them, which few mods ask about.
function reach.may_use(player, pos)
	return reach.may_act(player) and host.admits_use(player.id, pos.x, pos.y, pos.z) and is_in_reach(player, pos)
end

function reach.may_change(player, pos)
	return reach.may_act(player) and not host.is_claimed(pos.x, pos.y, pos.z, player.name) and is_in_reach(player, pos)
end

return reach
