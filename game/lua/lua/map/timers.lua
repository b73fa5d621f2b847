-- `NodeTimerRef`. Returns the function that is called when a timer ends.

local guard, nodes = import("base/guard"), import("map/nodes")
local get_node, node_pos, unpacked = import("base/native").get_node, import("base/read").node_pos, nodes.unpacked
local timer, wrap_timer, unwrap_timer = import("base/class")("NodeTimerRef")

function core.get_node_timer(pos)
	return wrap_timer({node_pos(pos)})
end

function timer:set(timeout_s, elapsed_s)
	local at = unwrap_timer(self)
	host.set_timer(at[1], at[2], at[3], tonumber(timeout_s) or error("a timeout is a number", 2), elapsed_s or 0)
end

function timer:start(timeout_s)
	timer.set(self, timeout_s, 0)
end

function timer:stop()
	timer.set(self, 0, 0)
end

function timer:get_timeout()
	return (host.get_timer(unpack(unwrap_timer(self))))
end

function timer:get_elapsed()
	return (select(2, host.get_timer(unpack(unwrap_timer(self)))))
end

function timer:is_started()
	return timer.get_timeout(self) > 0
end

return function(x, y, z, elapsed_s, timeout_s)
	local def = nodes.def_at(x, y, z)
	if def and def.on_timer then
		local node = unpacked(get_node(x, y, z))
		if select(2, guard.call(def.mod_origin, "on_timer", def.on_timer, vec(x, y, z), elapsed_s, node, timeout_s)) then
			host.set_timer(x, y, z, timeout_s, 0)
		end
	end
end
