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
	return player.hp > 0 and core.get_player_privs(player.name).interact == true
end

-- Loam's claims keep others from using what is in them, which few mods ask about.
function reach.may_use(player, pos)
	if not reach.may_act(player) or host.is_claimed(pos.x, pos.y, pos.z, player.name) then
		return false
	end
	return body.eye(player):distance(pos) <= body.range(player) + REACH_SLACK or reach.refuse(player, "interacted_too_far")
end

return reach
