-- The chat commands that games take for granted, and often override or call.

local players, privileges = import("players/list"), import("players/privileges")
local ItemStack = import("items/stack").ItemStack

local commands = {}

local function define(name, params, description, privilege, run)
	commands[#commands + 1] = {name, {params = params, description = description, privs = privilege and {[privilege] = true}, func = run}}
end

local function lacks(name, privilege)
	return not core.check_player_privs(name, privilege) and "You lack the privileges for that: " .. privilege
end

local function absent(name)
	return false, name == privileges.CONSOLE and "That needs a player." or name .. " is not here."
end

define("help", "[<command> | privs]", "Lists the game's commands, or explains one", nil, function(name, topic)
	local def, lines = core.registered_chatcommands[topic], {}
	if def then
		return true, "/" .. topic .. " " .. def.params .. ": " .. def.description
	end
	for _, key in ipairs(table.sorted_keys(topic == "privs" and core.registered_privileges or core.registered_chatcommands)) do
		lines[#lines + 1] = topic == "privs" and key .. ": " .. core.registered_privileges[key].description
			or core.check_player_privs(name, core.registered_chatcommands[key].privs) and key or nil
	end
	return true, table.concat(lines, topic == "privs" and "\n" or ", ")
end)

define("me", "<action>", "Tells everybody what you do", "shout", function(name, action)
	core.chat_send_all("* " .. name .. " " .. action)
end)

define("msg", "<name> <message>", "Sends a message to one player", "shout", function(name, text)
	local to, message = string.match(text, "^(%S+)%s+(.+)$")
	if not players.by_name[to] then
		return to and absent(to) or false
	end
	core.chat_send_player(to, "From " .. name .. ": " .. message)
	return true, "Sent."
end)

define("admin", "", "Says who runs the server", nil, function()
	local name = core.settings:get("name")
	return name ~= "", name ~= "" and name .. " runs this server." or "Nobody is named."
end)

define("mods", "", "Lists the mods", nil, function()
	return true, table.concat(core.get_modnames(), ", ")
end)

define("status", "", "Shows the state of the server", nil, function(name)
	return true, core.get_server_status(name, false)
end)

define("days", "", "Says how many days old the world is", nil, function()
	return true, "It is day " .. core.get_day_count() .. "."
end)

define("privs", "[<name>]", "Shows a player's privileges", nil, function(name, other)
	name = other ~= "" and other or name
	local is_known = core.player_exists(name)
	return is_known, is_known and name .. " has: " .. core.privs_to_string(core.get_player_privs(name), ", ") or "Nobody is called " .. name .. "."
end)

define("haspriv", "<privilege>", "Lists who here has a privilege", "basic_privs", function(_, privilege)
	local names = {}
	for _, player in ipairs(players.all) do
		names[#names + 1] = core.get_player_privs(player.name)[privilege] and player.name or nil
	end
	return true, names[1] and table.concat(names, ", ") or "Nobody here has that."
end)

define("last-login", "[<name>]", "Says when a player last joined", nil, function(name, other)
	local record = core.get_auth_handler().get_auth(other ~= "" and other or name)
	return record ~= nil, record and record.last_login and os.date("!%Y-%m-%d %H:%M:%S UTC", record.last_login) or "They have never joined."
end)

local function change_privileges(by, name, list, is_granted)
	local own, basic = core.get_player_privs(by), core.string_to_privs(core.settings:get("basic_privs") or "interact, shout")
	local changes = list == "all" and table.merge({}, core.registered_privileges) or core.string_to_privs((string.gsub(list, "%s+", ",")))
	if not core.player_exists(name) then
		return false, "Nobody called " .. name .. " has played in this world."
	elseif is_granted and privileges.is_absent_guest(name) then
		return false, name .. " was a guest, and is not here."
	end
	for privilege in pairs(changes) do
		if not own.privs and not (own.basic_privs and basic[privilege]) then
			return false, "You lack the privileges for that: privs"
		elseif is_granted and not core.registered_privileges[privilege] then
			return false, "There is no privilege " .. privilege .. "."
		end
		changes[privilege] = is_granted
	end
	core.change_player_privs(name, changes)
	for privilege in pairs(changes) do
		privileges.announce(name, privilege, is_granted, by)
	end
	core.log("action", by .. (is_granted and " granted " or " revoked ") .. list .. " for " .. name)
	return true, name .. " has: " .. core.privs_to_string(core.get_player_privs(name), ", ")
end

for verb, is_granted in pairs({grant = true, revoke = false}) do
	define(verb, "<name> (<privileges> | all)", "Changes a player's privileges", nil, function(by, text)
		local name, list = string.match(text, "^(%S+)%s+(.+)$")
		if not name then
			return false
		end
		return change_privileges(by, name, list, is_granted)
	end)
	define(verb .. "me", "<privileges> | all", "Changes your own privileges", nil, function(name, list)
		if list == "" then
			return false
		end
		return change_privileges(name, name, list, is_granted)
	end)
end

define("teleport", "[<name>] (<x>,<y>,<z> | <name>)", "Moves a player to a place or to another", "teleport", function(by, text)
	local function place(words, mover)
		local x, y, z = string.match(words, "^%(?([^%s,()]+)[%s,]+([^%s,]+)[%s,]+([^%s,()]+)%)?$")
		return players.by_name[words] and players.by_name[words].ref:get_pos() or core.parse_coordinates(x, y, z, mover and mover.ref:get_pos())
	end
	local name, rest = string.match(text, "^(%S+)%s+(.+)$")
	local pos = place(text, players.by_name[by])
	name = pos and by or name
	pos = pos or name and place(rest, players.by_name[name])
	if not pos or not vector.in_area(pos, core.get_mapgen_edges()) then
		return false, pos and "That is outside the world." or nil
	elseif name ~= by and lacks(by, "bring") then
		return false, lacks(by, "bring")
	elseif not players.by_name[name] then
		return absent(name)
	end
	players.by_name[name].ref:set_pos(pos)
	return true, name .. " is now at " .. core.pos_to_string(pos, 1) .. "."
end)

local function give(name, item)
	local stack, player = ItemStack(item), players.by_name[name]
	if stack:is_empty() or not stack:is_known() or stack:get_name() == "ignore" then
		return false, "There is no item " .. item .. "."
	elseif not player then
		return absent(name)
	end
	local count = stack:get_count() - player.inventory:add_item("main", stack):get_count()
	return count > 0, name .. " got " .. count .. " of " .. stack:get_name() .. "."
end

define("giveme", "<item> [<count>]", "Gives you an item", "give", give)

define("give", "<name> <item> [<count>]", "Gives a player an item", "give", function(_, text)
	local name, item = string.match(text, "^(%S+)%s+(.+)$")
	if not name then
		return false
	end
	return give(name, item)
end)

define("pulverize", "", "Destroys what you hold", nil, function(name)
	if not players.by_name[name] then
		return absent(name)
	end
	return players.by_name[name].ref:set_wielded_item(nil), "It is gone."
end)

-- A command for oneself, or with the privilege `server` for another.
local function define_personal(command, description, privilege, run)
	define(command, "[<name>]", description, privilege, function(by, name)
		name = name ~= "" and name or by
		if name ~= by and lacks(by, "server") then
			return false, lacks(by, "server")
		elseif not players.by_name[name] then
			return absent(name)
		end
		return true, run(players.by_name[name])
	end)
end

define_personal("clearinv", "Empties an inventory", nil, function(player)
	player.inventory:set_list("main", {})
	player.inventory:set_list("craft", {})
	return "The inventory of " .. player.name .. " is empty."
end)

define_personal("kill", "Kills a player", "server", function(player)
	player.ref:set_hp(0, {custom_type = "__builtin:kill_command"})
	return player.name .. (player.hp == 0 and " is dead." or " cannot be harmed.")
end)

define("spawnentity", "<entity> [<x>,<y>,<z>]", "Makes an entity", "give", function(name, text)
	local kind, place = string.match(text, "^(%S*)%s*(.*)$")
	local pos = core.string_to_pos(place) or players.by_name[name] and players.by_name[name].ref:get_pos()
	if not pos or not core.registered_entities[kind] then
		return false, pos and kind ~= "" and "There is no entity " .. kind .. "." or nil
	end
	return core.add_entity(pos, kind) ~= nil
end)

define("clearobjects", "", "Removes all entities", "server", function()
	core.clear_objects()
	return true, "All entities are gone."
end)

define("time", "[<hour>:<minute> | <0 to 24000>]", "Shows or sets the time of day", nil, function(name, text)
	local hour, minute = string.match(text, "^(%d+):(%d%d)$")
	local time = hour and tonumber(minute) < 60 and (hour + minute / 60) / 24 or tonumber(text) and tonumber(text) / 24000
	if text ~= "" and lacks(name, "settime") then
		return false, lacks(name, "settime")
	elseif text ~= "" and not (time and time >= 0 and time <= 1) then
		return false
	elseif time then
		core.set_timeofday(time)
	end
	local minutes = math.floor(core.get_timeofday() * 24 * 60 + 1e-6)
	return true, string.format("It is %d:%02d.", minutes / 60, minutes % 60)
end)

define("set", "<name> [<value>]", "Shows or changes a setting until the world closes", "server", function(_, text)
	local key, value = string.match(string.gsub(text, "^%-n ", ""), "^(%S+)%s*(.*)$")
	if not key then
		return false
	end
	local is_set, cause = pcall(value ~= "" and core.settings.set or core.settings.get, core.settings, key, value)
	return is_set, is_set and key .. " = " .. (core.settings:get(key) or "") or cause
end)

for command, it in pairs({
	emergeblocks = {"emerge_area", "Loads or generates an area"}, deleteblocks = {"delete_area", "Generates an area anew"},
	fixlight = {"fix_light", "Loads an area, which lights it"},
}) do
	define(command, "(here [<radius>]) | (<pos> <pos>)", it[2], "server", function(name, text)
		local here, radius = players.by_name[name] and players.by_name[name].ref:get_pos(), string.match(text, "^here%s*(%d*)$")
		local first, second = core.string_to_area(text, here)
		if here and radius then
			first, second = here:subtract(tonumber(radius) or 0), here:add(tonumber(radius) or 0)
		elseif not first then
			return false
		end
		local is_done, cause = pcall(core[it[1]], first, second)
		return is_done, is_done and "Done." or cause
	end)
end

define("kick", "<name> [<reason>]", "Disconnects a player", "kick", function(_, text)
	local name, reason = string.match(text, "^(%S*)%s*(.*)$")
	return core.kick_player(name, reason ~= "" and reason or nil)
end)

define("ban", "<name>", "Bans a player", "ban", function(_, name)
	return core.ban_player(name)
end)

define("unban", "<name>", "Lifts a ban", "ban", function(_, name)
	return core.unban_player_or_ip(name)
end)

define("shutdown", "[<seconds> | -1] [<message>]", "Stops the server", "server", function(_, text)
	local delay, message = string.match(text, "^(%-?%d*)%s*(.*)$")
	core.request_shutdown(message, false, tonumber(delay))
	return true
end)

return function()
	for _, command in ipairs(commands) do
		core.register_chatcommand(command[1], command[2])
	end
end
