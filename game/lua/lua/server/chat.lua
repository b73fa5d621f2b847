-- Chat, and chat commands.

local read, guard, callbacks = import("base/read"), import("base/guard"), import("base/callbacks")
local players, package, plain = import("players/list"), import("base/package"), import("helpers/translation").plain
local CONSOLE, speech = import("players/privileges").CONSOLE, import("players/speech")

local USUAL_FORMAT = "<@name> @message"
local FAILURE = "The command failed. The server's log says why."

callbacks.define("on_chat_message", "on_chat_messages")
callbacks.define("on_chatcommand", "on_chatcommands")
core.registered_chatcommands = {}
core.chatcommands = core.registered_chatcommands

-- A command whose function is `dormant`, or returns `PASS`, is left to Loam.
local chat = {dormant = {}, PASS = {}}

function core.chat_send_all(text)
	text = read.string(text, "a message")
	-- What is said to everybody at once is recorded too.
	if players.all[1] and not string.find(text, "\27%(?T") then
		return host.tell(nil, text)
	end
	for _, player in ipairs(players.all) do
		host.tell(player.id, speech.translate(player.language, text))
	end
end

function core.chat_send_player(name, text)
	text = read.string(text, "a message")
	if players.by_name[name] then
		host.tell(players.by_name[name].id, speech.translate(players.by_name[name].language, text))
	elseif name == CONSOLE then
		core.log("action", text)
	end
end

local function format_message(name, message)
	local values = {name = name, message = message, timestamp = os.date("%H:%M:%S")}
	return (string.gsub(core.settings:get("chat_message_format"), "@(%l+)", values))
end
core.format_chat_message = format_message

-- Returns whether the game has dealt with the line. Otherwise the server passes it on, as in any room.
function chat.said(player, line)
	if callbacks.first(core.registered_on_chat_messages, player.name, line) then
		return true
	elseif not core.get_player_privs(player.name).shout then
		core.chat_send_player(player.name, "You may not speak here: you lack the privilege shout.")
		return true
	elseif core.format_chat_message == format_message and core.settings:get("chat_message_format") == USUAL_FORMAT then
		return false
	end
	local is_done, text = guard.call("??", "format_chat_message", core.format_chat_message, player.name, line)
	if is_done and type(text) == "string" then
		core.log("action", "CHAT: " .. text)
		core.chat_send_all(text)
	end
	return is_done and type(text) == "string"
end

function core.register_chatcommand(name, def)
	def = def or {}
	def.params, def.description, def.privs = def.params or "", def.description or "", def.privs or {}
	def.mod_origin = package.origin()
	core.registered_chatcommands[name] = def
end

function core.unregister_chatcommand(name)
	core.registered_chatcommands[name] = nil
end

function core.override_chatcommand(name, changes)
	table.merge(core.registered_chatcommands[name] or error("there is no chat command " .. name .. " to override", 2), changes)
end

-- Returns whether it succeeded and its answer, or nothing if the game has no such command.
function chat.commanded(name, line)
	local command, parameters = string.match(line, "^(%S*) *(.*)$")
	local is_handled, has_failed = callbacks.first(core.registered_on_chatcommands, name, command, parameters)
	if is_handled then
		return true
	elseif has_failed and name ~= CONSOLE then
		return false, FAILURE
	end
	local def = core.registered_chatcommands[command] or core.registered_chatcommands[string.lower(command)]
	if not def or chat.dormant[def.func] then
		return nil
	end
	local is_allowed, missing = core.check_player_privs(name, def.privs)
	if not is_allowed then
		return false, "You lack the privileges for that: " .. table.concat(missing, ", ")
	end
	local is_done, is_success, answer = guard.call(def.mod_origin, "/" .. command, def.func, name, parameters)
	if not is_done then
		return false, FAILURE
	elseif is_success == chat.PASS then
		return nil
	elseif is_success == false and answer == nil then
		answer = "Usage: /" .. command .. " " .. def.params .. "\n" .. def.description
	end
	local player = players.by_name[name]
	return is_success ~= false, answer and (player and speech.translate(player.language, tostring(answer)) or plain(tostring(answer)))
end

return chat
