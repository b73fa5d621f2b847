-- Named privileges, kept in the world for each player. Who runs the server has all that are meant for an admin,
-- and one of Loam's roles gives the privilege of its name. Anybody can take a guest's name next, so what changes for a
-- guest is not stored.

local callbacks, players, package = import("base/callbacks"), import("players/list"), import("base/package")
local guard, log, read = import("base/guard"), import("base/log"), import("base/read")

local ROW_PREFIX = "auth/"
local OWN = {
	{"interact", "Can change the world, and use what is in it"}, {"shout", "Can speak in chat"},
	{"basic_privs", "Can grant and revoke the basic privileges"}, {"privs", "Can grant and revoke privileges"},
	{"teleport", "Can teleport themselves"}, {"bring", "Can teleport others"}, {"settime", "Can set the time of day"},
	{"server", "Can maintain the world"}, {"protection_bypass", "Can build in protected places", true},
	{"ban", "Can ban players"}, {"kick", "Can disconnect players"}, {"give", "Can make items"},
	{"password", "Can change passwords"}, {"fly", "Can fly", true}, {"fast", "Can move fast", true},
	{"noclip", "Can fly through nodes", true}, {"rollback", "Can roll changes back"}, {"debug", "Can see debugging information"},
}

callbacks.define("on_priv_grant", "on_priv_grant")
callbacks.define("on_priv_revoke", "on_priv_revoke")
core.registered_privileges = {}

-- No player can have the console's name.
local privileges = {CONSOLE = "[console]"}

function core.register_privilege(name, def)
	def = type(def) == "table" and def or {description = def}
	def.description, def.mod_origin = def.description or "", package.origin()
	def.give_to_singleplayer = def.give_to_singleplayer ~= false
	def.give_to_admin = def.give_to_admin or def.give_to_admin == nil and def.give_to_singleplayer
	core.registered_privileges[name] = def
end

function privileges.add_own()
	for _, it in ipairs(OWN) do
		core.register_privilege(it[1], {description = it[2], give_to_singleplayer = false, give_to_admin = not it[3]})
	end
end

-- Those of players who are here, by the name in lower case, as Loam's accounts are told apart.
local cached = {}
-- The same, for the privileges that a guest has for this visit.
local of_visit = {}
-- The same, for the names of those who had played when the world opened. They have no row if it had no mods then.
local earlier = {}

function privileges.add_earlier_players(names)
	for _, name in ipairs(names) do
		earlier[string.lower(name)] = name
	end
end

local function default_privileges()
	return core.string_to_privs(core.settings:get("default_privs"))
end

-- `may_be_guest` lasts until the player next joins, since the world does not keep who had an account.
local function load_record(name)
	local key = string.lower(name)
	return cached[key] or core.deserialize(host.get_row(ROW_PREFIX .. key) or "")
		or earlier[key] and {name = earlier[key], privileges = default_privileges(), may_be_guest = true}
end

local function store_record(name, record)
	cached[string.lower(name)] = players.by_name[record and record.name] and record
	host.set_row(ROW_PREFIX .. string.lower(name), record and core.serialize(record))
end

local function own_privileges(name, record)
	return of_visit[string.lower(name)] or record.privileges
end

local function is_implied(name, privilege)
	local def, player = core.registered_privileges[privilege], players.by_name[name]
	return def and player and (def.give_to_admin and player.is_admin or table.words(host.player_roles(player.id))[privilege])
end

local handler = {}
core.builtin_auth_handler = handler

function handler.get_auth(name)
	local is_console, record = name == privileges.CONSOLE, load_record(name)
	if not record and not is_console then
		return nil
	end
	local held, player = table.merge({}, record and own_privileges(name, record) or {}), players.by_name[name]
	for privilege, def in pairs((is_console or player and player.is_admin) and core.registered_privileges or {}) do
		held[privilege] = is_console or def.give_to_admin or held[privilege]
	end
	for own_role in string.gmatch(player and host.player_roles(player.id) or "", "%S+") do
		held[own_role] = core.registered_privileges[own_role] and true or held[own_role]
	end
	return {password = "", privileges = held, last_login = record and record.last_login}
end

function handler.create_auth(name)
	store_record(name, {name = name, privileges = default_privileges()})
end

function handler.delete_auth(name)
	local was_there = load_record(name) ~= nil
	of_visit[string.lower(name)], earlier[string.lower(name)] = nil, nil
	store_record(name, nil)
	return was_there
end

function handler.set_password()
	log.missing("setting passwords from mods")
	return false
end

-- Runs the callbacks for a change. With no `by`, it is a mod's.
function privileges.announce(name, privilege, is_granted, by)
	local def, event = core.registered_privileges[privilege] or {}, is_granted and "grant" or "revoke"
	if not def["on_" .. event] or not select(2, guard.call(def.mod_origin, "on_" .. event, def["on_" .. event], name, by)) then
		callbacks.run(core["registered_on_priv_" .. event], name, by, privilege)
	end
end

function privileges.is_absent_guest(name)
	local record = load_record(name)
	return record and record.is_guest and not players.by_name[record.name]
end

function handler.set_privileges(name, given, is_granting)
	if not load_record(name) then
		handler.create_auth(name)
	end
	local record, held = load_record(name), {}
	local old, player = own_privileges(name, record), players.by_name[record.name]
	local may_gain = not privileges.is_absent_guest(name)
	for privilege, is_held in pairs(given) do
		-- Mods hand back what they have read, and an admin's privileges must go when they cease to be one.
		local is_own = old[privilege] or is_granting or not is_implied(name, privilege)
		held[privilege] = is_held and is_own and (old[privilege] or may_gain) or nil
	end
	-- What mods give to every newcomer is given only once.
	if player and host.is_guest(player.id) and not player.is_newcomer then
		of_visit[string.lower(name)] = held
	else
		record.privileges, of_visit[string.lower(name)] = held, nil
		store_record(name, record)
	end
	for privilege in pairs(table.merge(table.merge({}, old), held)) do
		if old[privilege] ~= held[privilege] then
			privileges.announce(name, privilege, held[privilege])
		end
	end
	core.notify_authentication_modified(name)
end

function handler.reload()
	return true
end

function handler.record_login(name)
	local record = load_record(name)
	local player = players.by_name[name]
	record.name, record.last_login = name, os.time()
	if player then
		record.is_guest = host.is_guest(player.id) or nil
		if record.is_guest and record.may_be_guest then
			record.privileges = default_privileges()
		end
		record.may_be_guest = nil
	end
	store_record(name, record)
end

function handler.iterate()
	local names = table.merge({}, earlier)
	for _, row in pairs(host.get_rows(ROW_PREFIX)) do
		local name = core.deserialize(row).name
		names[string.lower(name)] = name
	end
	local set = {}
	for _, name in pairs(names) do
		set[name] = true
	end
	return pairs(set)
end

function privileges.end_visit(player)
	local key = string.lower(player.name)
	local record = cached[key]
	-- A guest may have registered meanwhile.
	if record and record.is_guest and not host.is_guest(player.id) then
		record.is_guest = nil
		store_record(player.name, record)
	end
	cached[key], of_visit[key] = nil, nil
end

-- A mod's handler gets the name as the player has spelled it, if that is known.
function privileges.delete(name)
	local record, own = load_record(name), core.registered_auth_handler
	if own and own.delete_auth then
		guard.call("??", "delete_auth", own.delete_auth, record and record.name or name)
	end
	handler.delete_auth(name)
end

function core.register_authentication_handler(own)
	assert(not core.registered_auth_handler, "a mod has registered an authentication handler already")
	log.missing("checking passwords with a mod's authentication handler")
	core.registered_auth_handler = own
end

function core.get_auth_handler()
	return core.registered_auth_handler or handler
end

function core.notify_authentication_modified(name)
	for _, player in ipairs(players.all) do
		player.needs_movement = player.needs_movement or player.name == (name or player.name)
	end
end

local PASSED_ON = {
	set_player_privs = "set_privileges", set_player_password = "set_password",
	remove_player_auth = "delete_auth", auth_reload = "reload",
}
for name, method in pairs(PASSED_ON) do
	core[name] = function(...)
		return core.get_auth_handler()[method](...)
	end
end

function core.get_player_privs(name)
	local record = core.get_auth_handler().get_auth(read.string(name, "a player's name"))
	return record and record.privileges or {}
end

function core.player_exists(name)
	return core.get_auth_handler().get_auth(name) ~= nil
end

function core.change_player_privs(name, changes)
	local record = not core.registered_auth_handler and load_record(name)
	if record then
		return handler.set_privileges(name, table.merge(table.merge({}, own_privileges(name, record)), changes), true)
	end
	core.set_player_privs(name, table.merge(core.get_player_privs(name), changes))
end

function core.check_player_privs(player, ...)
	local held, missing = core.get_player_privs(core.is_player(player) and player:get_player_name() or player), {}
	for privilege, is_wanted in pairs(type((...)) == "table" and (...) or table.key_value_swap({...})) do
		missing[#missing + 1] = is_wanted and not held[privilege] and privilege or nil
	end
	return missing[1] == nil, missing[1] and missing or ""
end

for _, name in ipairs({"check_password_entry", "get_password_hash", "remove_player"}) do
	core[name] = function()
		log.missing("core." .. name)
		return ({check_password_entry = false, get_password_hash = "", remove_player = 1})[name]
	end
end

return privileges
