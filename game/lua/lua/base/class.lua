-- The engine's classes. An instance is userdata, as mods expect, and its state is in a table that they cannot reach.

-- Returns the methods, a function that wraps a state, one that unwraps it or raises, and the states by instance.
-- A state must not refer to its instance, or neither is ever collected.
return function(name, metamethods)
	local methods, prototype, states = {}, newproxy(true), setmetatable({}, {__mode = "k"})
	local metatable = getmetatable(prototype)
	metatable.__index, metatable.__metatable = methods, methods
	for key, metamethod in pairs(metamethods or {}) do
		metatable[key] = metamethod
	end
	local function wrap(state)
		local instance = newproxy(prototype)
		states[instance] = state
		return instance
	end
	local function unwrap(instance)
		return states[instance] or error(name .. " expected, got " .. type(instance), 3)
	end
	return methods, wrap, unwrap, states
end
