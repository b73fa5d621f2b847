-- The lists of callbacks that mods register. Mods read, change and replace them, so each is looked up when it is run.

local guard, package = import("base/guard"), import("base/package")

local UNKNOWN = {mod = "??", name = "??"}

local callbacks = {}
local origins = setmetatable({}, {__mode = "k", __index = function() return UNKNOWN end})
core.callback_origins = origins

-- Makes `core.register_NAME`. Its list is `core.registered_LIST`.
function callbacks.define(name, list, is_newest_first)
	local key = "registered_" .. list
	core[key] = {}
	core["register_" .. name] = function(run)
		if type(run) ~= "function" then
			error("core.register_" .. name .. " takes a function, not " .. type(run), 2)
		end
		table.insert(core[key], is_newest_first and 1 or #core[key] + 1, run)
		origins[run] = {mod = package.origin(), name = name}
	end
end

function callbacks.note_origin(run, name)
	origins[run] = {mod = package.origin(), name = name}
end

-- Returns whether it ran to its end, and its results.
function callbacks.call(run, ...)
	local origin = origins[run]
	return guard.call(origin.mod, origin.name, run, ...)
end
local call = callbacks.call

-- Runs all, and returns whether any returned true.
function callbacks.run(list, ...)
	local is_any_true = false
	for index = 1, #list do
		local _, result = call(list[index] or type, ...)
		is_any_true = is_any_true or result and true
	end
	return is_any_true
end

-- Runs them until one returns something, and returns that, and whether any has failed.
function callbacks.first(list, ...)
	local has_failed = false
	for _, run in ipairs(list) do
		local is_done, result = call(run, ...)
		has_failed = has_failed or not is_done
		if result then
			return result, has_failed
		end
	end
	return nil, has_failed
end

-- The result is: 0 the first one's, 1 the last one's, 2 whether all are true, 4 whether any is. 3 and 5 are as 2 and 4,
-- and stop once that is decided.
function core.run_callbacks(list, mode, ...)
	local result = (mode == 2 or mode == 3) or (mode ~= 4 and mode ~= 5) and nil
	for index, run in ipairs(list) do
		local _, own = call(run, ...)
		if mode == 3 and not own or mode == 5 and own then
			return own
		elseif index == 1 or mode == 1 or mode == 3 or mode == 2 and result and not own or mode == 4 and own and not result then
			result = own
		end
	end
	return result
end

return callbacks
