-- Players joining and leaving, and their share of each tick.

local callbacks, native, active = import("base/callbacks"), import("base/native"), import("objects/active")
local players, body, health = import("players/list"), import("players/body"), import("players/health")
local forms, moves, privileges = import("players/forms"), import("players/moves"), import("players/privileges")
local guard, log, plain = import("base/guard"), import("base/log"), import("helpers/translation").plain
local motion, properties = import("objects/motion"), import("objects/properties")
local hud, view, speech = import("players/hud"), import("players/view"), import("players/speech")
local looks, media = import("objects/looks"), import("server/media")

local FIRST_LISTS = {main = 32, craft = 9, craftpreview = 1, craftresult = 1}
local BANS_PREFIX = "ban/"

for _, name in ipairs({"prejoinplayer", "authplayer", "newplayer", "joinplayer", "leaveplayer"}) do
	callbacks.define("on_" .. name, "on_" .. name .. "s")
end

function core.register_can_bypass_userlimit()
	log.missing("core.register_can_bypass_userlimit")
end

function core.register_on_auth_fail()
	log.missing("core.register_on_auth_fail")
end

-- The server itself tells the room who comes and goes.
function core.send_join_message() end
function core.send_leave_message() end

local sessions = {has_ended = false}

function sessions.prepare(player, is_new)
	local inventory = player.inventory
	for name, size in pairs(FIRST_LISTS) do
		if inventory:get_size(name) == 0 or is_new and inventory:is_empty(name) then
			inventory:set_size(name, size)
		end
	end
	if inventory:get_width("craft") == 0 then
		inventory:set_width("craft", 3)
	end
	player.ref:set_armor_groups(player.armour)
	player.ref:set_inventory_formspec()
end

function sessions.is_newcomer(record)
	return not (record and record.last_login)
end

function sessions.join(id, name, is_new)
	players.first_name = players.first_name or name
	players.has_guests = players.has_guests or name ~= players.first_name
	local address = host.player_connection(id) or "127.0.0.1"
	local refusal, has_failed = callbacks.first(core.registered_on_prejoinplayers, name, address)
	refusal = refusal or has_failed and "A mod could not check whether you may join."
	if type(refusal) == "string" then
		return host.disconnect(id, plain(refusal))
	end
	local _, is_admin, hp, breath = host.player_state(id)
	local player = {
		id = id, name = name, guid = name, hp = hp, breath = breath, is_admin = is_admin, joined_at_s = native.seconds(),
		properties = properties.new(true), flags = {}, view = {}, needs_outlook = true,
		-- A kill may have come while they held something that they had crafted.
		has_left_form = true,
		language = speech.language_of((select(3, host.player_connection(id)))),
	}
	active.add(player)
	body.equip(player)
	hud.open(player)
	media.send_added(player)
	speech.send_titles(player)
	looks.welcome(player)
	players.by_name[name], players.all[#players.all + 1] = player, player
	sessions.prepare(player, is_new)

	local handler = core.get_auth_handler()
	local record = handler.get_auth(name)
	if not record then
		handler.create_auth(name, "")
	end
	handler.record_login(name)
	callbacks.run(core.registered_on_authplayers, name, address, true)
	if sessions.is_newcomer(record, is_new) then
		player.is_newcomer = true
		callbacks.run(core.registered_on_newplayers, player.ref)
		player.is_newcomer = nil
	end
	callbacks.run(core.registered_on_joinplayers, player.ref, record and record.last_login)
	core.send_join_message(name)
	body.step(player)
end

function sessions.leave(player)
	guard.contain("leaving", moves.put_crafted_away, player)
	-- As in Luanti, mods that have shut down are not told.
	callbacks.run(sessions.has_ended and {} or core.registered_on_leaveplayers, player.ref, false)
	guard.contain("send_leave_message", core.send_leave_message, player.name, false)
	motion.detach_all(player)
	table.remove(players.all, table.indexof(players.all, player))
	players.by_name[player.name] = nil
	privileges.end_visit(player)
	active.remove(player)
end

local function step(player, ticks)
	health.step(player, ticks + player.id)
	forms.step(player)
	if player.has_left_form and not player.lifted then
		player.has_left_form = false
		moves.put_crafted_away(player)
	end
	body.step(player)
	if player.owner.is_written then
		moves.update_preview(player)
	end
end

function sessions.step(ticks)
	for _, player in ipairs(players.all) do
		guard.contain("a player's step", step, player, ticks)
		player.owner.is_written = false
	end
end

-- Call this once the step's callbacks have run.
function sessions.show(ticks)
	for _, player in ipairs(players.all) do
		guard.contain("sending added media", media.step, player)
		guard.contain("showing the HUD", hud.step, player, ticks + player.id)
		guard.contain("showing the sky and the camera", view.step, player)
	end
end

function core.get_player_ip(name)
	return players.by_name[name] and (host.player_connection(players.by_name[name].id) or "127.0.0.1")
end

function core.get_player_information(name)
	local player, address = players.by_name[name], core.get_player_ip(name)
	local rtt_s = player and select(2, host.player_connection(player.id)) / 1000
	return player and {
		address = address, ip_version = string.find(address, ":") and 6 or 4, connection_uptime = math.floor(native.seconds() - player.joined_at_s),
		protocol_version = core.get_version().proto_max, formspec_version = 10, lang_code = player.language, version_string = "Loam",
		min_rtt = rtt_s, max_rtt = rtt_s, avg_rtt = rtt_s,
	}
end

function core.disconnect_player(name, reason)
	local player = players.by_name[name]
	if player then
		host.disconnect(player.id, plain(reason or "Disconnected."))
	end
	return player ~= nil
end

function core.kick_player(name, reason)
	return core.disconnect_player(name, reason and "Kicked: " .. reason or "Kicked.")
end

-- The account is banned. The world remembers which bans are its own.
function core.ban_player(name)
	local address = core.get_player_ip(name)
	if address then
		host.set_banned(name, true)
		host.set_row(BANS_PREFIX .. name, address)
	end
	return address ~= nil
end

function core.get_ban_description(wanted)
	local found = {}
	for name, address in pairs(host.get_rows(BANS_PREFIX)) do
		found[#found + 1] = (wanted == "" or wanted == name or wanted == address) and address .. "|" .. name or nil
	end
	table.sort(found)
	return table.concat(found, ", ")
end

function core.get_ban_list()
	return core.get_ban_description("")
end

function core.unban_player_or_ip(wanted)
	for name, address in pairs(host.get_rows(BANS_PREFIX)) do
		if wanted == name or wanted == address then
			host.set_banned(name, false)
			host.set_row(BANS_PREFIX .. name, nil)
		end
	end
	return true
end

return sessions
