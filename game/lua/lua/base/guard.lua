-- Runs a mod's function for the engine. An error is logged and goes no further, and the watchdog's time starts anew.
--
-- Only the outermost call counts a beat: an endless loop must not look alive because it runs other callbacks.

local seconds = import("base/native").seconds

local TIMEOUT = "ran for too long, and was stopped"
-- A function that has been stopped so often is not called again.
local TIMEOUTS_MAX = 3
-- One error is logged again only after so long.
local QUIET_S = 60
local REMEMBERED_ERRORS_MAX = 1000

local guard = {mod = "*builtin*", is_profiled = false, is_inside = false}
local is_loading, is_blamed = false, false
local beats = ffi.cast("volatile uint32_t *", host.beats)
local timeouts = setmetatable({}, {__mode = "k"})
local logged, logged_count = {}, 0

function guard.is_timeout(cause)
	return type(cause) == "string" and string.find(cause, TIMEOUT, 1, true) ~= nil
end

function core.error_handler(cause, level)
	return debug.traceback(tostring(cause), (level or 1) + 1)
end

-- A misused function of ours raises at its own line, or at none, so the mod's line is put first.
local function describe(cause)
	if type(cause) ~= "string" then
		cause = tostring(select(2, pcall(tostring, cause)))
	end
	if string.find(cause, "\nstack traceback:", 1, true) then
		return cause
	end
	local text = guard.is_timeout(cause) and debug.traceback(cause, 2) or tostring(core.error_handler(cause, 2))
	for level = 2, 50 do
		local about = debug.getinfo(level, "Sl")
		if about and string.sub(about.source, 1, 1) == "@" then
			local place = string.sub(about.source, 2) .. ":" .. about.currentline .. ": "
			text = string.gsub(text, "^loam:[%w_/]+:%d+: ", "")
			local short_place = about.short_src .. ":" .. about.currentline .. ": "
			return place .. (string.sub(text, 1, #short_place) == short_place and string.sub(text, #short_place + 1) or text)
		end
	end
	return text
end

-- Only the innermost callback is blamed, and never one of ours, which all mods share.
local function blame(mod, what, run)
	if not is_blamed and not (type(run) == "function" and string.find(debug.getinfo(run, "S").source, "^=loam:")) then
		is_blamed, timeouts[run] = true, (timeouts[run] or 0) + 1
		if timeouts[run] == TIMEOUTS_MAX then
			host.log("error", "mod " .. mod .. ": this " .. what .. " is not run again until the world is next opened")
		end
	end
end

local function report(mod, what, text)
	text = tostring(text)
	local key, now = string.match(text, "^[^\n]*"), seconds()
	local last = logged[key]
	if last and now - last.at < QUIET_S then
		last.repeats = last.repeats + 1
	else
		if logged_count == REMEMBERED_ERRORS_MAX then
			logged, logged_count = {}, 0
		end
		logged[key], logged_count = {at = now, repeats = 0}, logged_count + 1
		local again = last and last.repeats > 0 and " (" .. last.repeats .. " more times since it was last logged)" or ""
		host.log("error", "mod " .. mod .. ", in " .. what .. again .. ": " .. text)
	end
	if string.find(key, "not enough memory", 1, true) then
		collectgarbage()
	end
end

local function finish(mod, what, run, began, is_done, ...)
	beats[0], guard.is_inside = beats[0] + 1, false
	if began then
		host.charge(mod .. " " .. what, seconds() - began)
	end
	if not is_done then
		report(mod, what, (...))
		if guard.is_timeout((...)) then
			blame(mod, what, run)
		end
		is_blamed = false
		return false
	end
	return true, ...
end

local function finish_inner(outer_mod, mod, what, run, is_done, ...)
	if not is_done and guard.is_timeout((...)) then
		blame(mod, what, run)
		error((...), 0)
	elseif not is_done and is_loading then
		error((...), 0)
	end
	guard.mod = outer_mod
	if not is_done then
		report(mod, what, (...))
		return false
	end
	return true, ...
end

-- Returns whether it ran to its end, and its results.
function guard.call(mod, what, run, ...)
	if timeouts[run] == TIMEOUTS_MAX then
		return false
	end
	local outer_mod = guard.mod
	mod = mod or "??"
	guard.mod = mod
	if guard.is_inside then
		return finish_inner(outer_mod, mod, what, run, xpcall(run, describe, ...))
	end
	guard.is_inside = true
	return finish(mod, what, run, guard.is_profiled and seconds(), xpcall(run, describe, ...))
end

-- Runs one of our own functions that goes through mods' code, so that its failure ends no more than itself.
function guard.contain(what, run, ...)
	local is_done, text = xpcall(run, describe, ...)
	guard.is_inside = false
	if not is_done then
		beats[0] = beats[0] + 1
		report(guard.mod, what, text)
	end
end

-- Our own frames tell a mod's author nothing.
local function without_own_frames(text)
	for _, pattern in ipairs({"\n\tloam:[^\n]*", "\n\t%[C%]: in function 'xpcall'", "\nstack traceback:$"}) do
		text = string.gsub(text, pattern, "")
	end
	return text
end

-- While mods load, an error is final. Returns its text.
function guard.load(mod, run, ...)
	guard.mod, guard.is_inside, is_loading, beats[0] = mod, true, true, beats[0] + 1
	local is_done, text = xpcall(run, describe, ...)
	guard.is_inside, is_loading, beats[0] = false, false, beats[0] + 1
	return not is_done and "mod " .. mod .. ": " .. without_own_frames(tostring(text)) or nil
end

function core.get_last_run_mod()
	return guard.mod
end

function core.set_last_run_mod(mod)
	guard.mod = tostring(mod)
end

return guard
