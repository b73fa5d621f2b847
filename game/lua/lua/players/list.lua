-- The players who are here.

local package = import("base/package")

-- `first_name` is that of the first who joined, and `has_guests` says whether anybody else has since.
local players = {by_name = {}, all = {}}

function core.get_player_by_name(name)
	if type(name) ~= "string" and type(name) ~= "number" then
		error("a player's name is a string, not " .. type(name), 2)
	end
	return players.by_name[name] and players.by_name[name].ref
end

function core.get_connected_players()
	local refs = {}
	for index, player in ipairs(players.all) do
		refs[index] = player.ref
	end
	return refs
end

function core.is_player(it)
	return (type(it) == "userdata" or type(it) == "table") and type(it.is_player) == "function" and it:is_player() or false
end

-- Mods waive their checks for a single player, so it ends when a friend joins.
function core.is_singleplayer()
	return package.given.is_single_player and not players.has_guests
end

core.registered_playerevents = {}

function core.register_playerevent(run)
	import("base/callbacks").note_origin(run, "playerevent")
	table.insert(core.registered_playerevents, run)
end

function players.announce(player, event)
	import("base/callbacks").run(core.registered_playerevents, player.ref, event)
end

return players
