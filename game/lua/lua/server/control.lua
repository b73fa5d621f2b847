-- The server's status, stopping it, and what else concerns the whole of it.

local callbacks, players, log = import("base/callbacks"), import("players/list"), import("base/log")
local seconds = import("base/native").seconds

callbacks.define("on_modchannel_message", "on_modchannel_message")

local control = {}
local stopping, lag_s, stepped_at_s

function core.request_shutdown(message, _, delay_s)
	core.cancel_shutdown_requests()
	if (delay_s or 0) >= 0 then
		stopping = core.after(delay_s or 0, function()
			core.chat_send_all(message or "")
			host.stop()
		end)
	end
	if (delay_s or 0) > 0 then
		core.chat_send_all("The server stops in " .. delay_s .. " seconds.")
	end
end

function core.cancel_shutdown_requests()
	stopping = stopping and stopping:cancel()
end

function core.get_server_max_lag()
	return lag_s
end

function core.get_server_status()
	local names = table.sorted_keys(players.by_name)
	return string.format(
		"%s on Loam, for %d s, with a lag of %.2f s. Here: %s", core.get_game_info().title, core.get_server_uptime(),
		lag_s or 0, names[1] and table.concat(names, ", ") or "nobody"
	)
end

function control.step()
	local now_s = seconds()
	lag_s, stepped_at_s = math.max((lag_s or 0) * 0.999, now_s - (stepped_at_s or now_s)), now_s
end

-- Clients run no mods, so a channel has nobody else on it.
local channel, wrap_channel, unwrap_channel = import("base/class")("ModChannel")

function core.mod_channel_join()
	return wrap_channel({is_joined = true})
end

function channel:leave()
	unwrap_channel(self).is_joined = false
end

function channel:is_writeable()
	return unwrap_channel(self).is_joined
end

function channel.send_all()
	log.missing("mods on clients")
end

function core.rollback_get_node_actions()
	log.missing("core.rollback_get_node_actions")
	return nil
end

function core.rollback_revert_actions_by()
	log.missing("core.rollback_revert_actions_by")
	return false, {}
end

core.env = setmetatable({}, {
	__index = function(_, name)
		return type(core[name]) == "function" and function(_, ...)
			return core[name](...)
		end or nil
	end,
})

return control
