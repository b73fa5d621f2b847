-- The engine's classes. An instance is userdata, as mods expect. Its state is its environment, a table that they cannot
-- reach. A weak table of states would take twice as long, and many times the memory.

local get_metatable, get_environment, set_environment, newproxy = debug.getmetatable, debug.getfenv, debug.setfenv, newproxy

-- Returns the methods, a function that wraps a state, one that unwraps it or raises, and one that gives nil instead.
return function(name, metamethods)
	local methods, prototype = {}, newproxy(true)
	local metatable = getmetatable(prototype)
	metatable.__index, metatable.__metatable = methods, methods
	for key, metamethod in pairs(metamethods or {}) do
		metatable[key] = metamethod
	end
	local function wrap(state)
		return (set_environment(newproxy(prototype), state))
	end
	local function unwrap(instance)
		if get_metatable(instance) ~= metatable then
			error(name .. " expected, got " .. type(instance), 3)
		end
		return (get_environment(instance))
	end
	local function state_of(value)
		return get_metatable(value) == metatable and get_environment(value) or nil
	end
	return methods, wrap, unwrap, state_of
end
