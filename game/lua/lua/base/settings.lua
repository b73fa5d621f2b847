-- The `Settings` class, and `core.settings`. A group's values are kept flat, as `group.key`.

local read, noise = import("base/read"), import("helpers/noise")
local methods, wrap, unwrap = import("base/class")("Settings")

local ENGINE_DEFAULTS = host.parse_settings([[
abm_interval = 1.0
active_block_range = 4
active_object_send_range_blocks = 8
chat_message_format = <@name> @message
chat_message_max_size = 500
creative_mode = false
debug_log_level = action
dedicated_server_step = 0.05
default_privs = interact, shout
enable_damage = true
enable_pvp = true
enable_rollback_recording = false
kick_msg_crash = The server has failed.
kick_msg_shutdown = The server has stopped.
language =
liquid_update = 1.0
max_block_generate_distance = 10
max_block_send_distance = 12
max_forceloaded_blocks = 16
max_objects_per_block = 256
max_users = 15
motd =
movement_acceleration_air = 2
movement_acceleration_default = 3
movement_acceleration_fast = 10
movement_gravity = 9.81
movement_liquid_fluidity = 1
movement_liquid_fluidity_smooth = 0.5
movement_liquid_sink = 10
movement_speed_climb = 3
movement_speed_crouch = 1.35
movement_speed_fast = 20
movement_speed_jump = 6.5
movement_speed_walk = 4
name =
nodetimer_interval = 0.05
num_emerge_threads = 0
player_transfer_distance = 0
port = 30000
secure.enable_security = true
secure.http_mods =
secure.trusted_mods =
server_address =
server_announce = false
server_description =
server_name =
server_url =
time_speed = 72
viewing_range = 190
world_start_time = 6125
]])
local ROW_PREFIX = "setting/"

local settings = {defaults = ENGINE_DEFAULTS}

function methods:get(key)
	local state = unwrap(self)
	key = read.string(key, "a setting's name")
	return state.values[key] or state.defaults[key]
end

function methods:has(key)
	return unwrap(self).values[key] ~= nil
end

function methods:get_bool(key, default)
	local value = methods.get(self, key)
	if value == nil then
		return default
	end
	return core.is_yes(value)
end

function methods:get_pos(key)
	local value = methods.get(self, key)
	return value and (vector.from_string(value) or vector.from_string("(" .. value .. ")"))
end

function methods:get_flags(key)
	local value = methods.get(self, key)
	return value and read.flags(value, read.flags(unwrap(self).defaults[key]))
end

function methods:get_np_group(key)
	return noise.from_settings(unwrap(self).values, key) or noise.from_settings(unwrap(self).defaults, key)
end

local function change(self, key, value)
	local state = unwrap(self)
	key = read.string(key, "a setting's name")
	if key == "" or string.find(key, '[%s="{}#]') or value and string.find("\n" .. value, '\n"""', 1, true) then
		error("a setting cannot have this name or this value: " .. key, 3)
	end
	if not state.path and (string.find(key, "^secure%.") or string.find(key, "^loam_")) then
		error("mods may not change the setting " .. key, 3)
	end
	state.values[key], state.changed[key] = value, true
end

function methods:set(key, value)
	change(self, key, read.string(value, "a setting's value"))
end

function methods:set_bool(key, value)
	change(self, key, value and "true" or "false")
end

function methods:set_pos(key, pos)
	change(self, key, string.format("(%.9g,%.9g,%.9g)", read.point(pos)))
end

function methods:set_np_group(key, params)
	change(self, key, noise.to_setting(params))
end

function methods:remove(key)
	local was_there = methods.has(self, key)
	change(self, key, nil)
	return was_there
end

function methods:get_names()
	return table.sorted_keys(unwrap(self).values)
end

function methods:to_table()
	local all = {}
	for key, value in pairs(unwrap(self).values) do
		all[key] = value
	end
	return all
end

-- The world's `minetest.conf` is the operator's. What a mod writes is kept in the world, with the value that the file
-- had then, and holds until the operator changes that.
local function write_main(state)
	for key in pairs(state.changed) do
		host.set_row(ROW_PREFIX .. key, core.serialize({file = state.file[key], value = state.values[key]}))
	end
	return true
end

function methods:write()
	local state, lines = unwrap(self), {}
	if not state.path then
		return role == "game" and write_main(state)
	end
	for index, key in ipairs(table.sorted_keys(state.values)) do
		local value = state.values[key]
		lines[index] = key .. " = " .. (string.find(value, "\n") and '"""\n' .. value .. '\n"""' or value) .. "\n"
	end
	return host.replace_file(state.path, table.concat(lines))
end

function G.Settings(path)
	local file = io.open(host.check_path(path, false), "rb")
	local text = file and file:read("*a") or ""
	if file then
		file:close()
	end
	return wrap({values = host.parse_settings(text), defaults = {}, changed = {}, path = path})
end

function settings.open(given)
	local values, defaults = table.copy(given.package.settings), table.copy(ENGINE_DEFAULTS)
	for key, value in pairs(given.package.defaults) do
		defaults[key] = not string.find(key, "^secure%.") and value or defaults[key]
	end
	values["secure.enable_security"] = nil
	defaults.creative_mode = given.is_creative and "true" or defaults.creative_mode
	defaults.enable_damage = given.is_creative and "false" or defaults.enable_damage
	for key, row in pairs(role == "game" and host.get_rows(ROW_PREFIX) or {}) do
		local written = core.deserialize(row)
		if written.file == values[key] then
			values[key] = written.value
		end
	end
	settings.values, settings.game_defaults = values, defaults
	core.settings = wrap({values = values, defaults = defaults, changed = {}, file = given.package.settings})
end

-- As the engine reads numbers: what follows one is ignored.
function settings.number(key, default)
	local text = settings.values[key] or settings.game_defaults[key]
	return text and tonumber(string.match(text, "^[-+.%deE]+")) or default
end

function settings.is_on(key)
	return core.is_yes(settings.values[key] or settings.game_defaults[key])
end

local OLD_NAMES = {get = "get", set = "set", getbool = "get_bool", setbool = "set_bool", get_pos = "get_pos", save = "write"}
for old, new in pairs(OLD_NAMES) do
	core["setting_" .. old] = function(...)
		return core.settings[new](core.settings, ...)
	end
end

return settings
