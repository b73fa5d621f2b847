-- Starts a Lua state, and returns the entries that the engine calls.
--
-- Our modules have globals of their own, which no mod can reach or replace: the standard library as it was, `host`
-- (the primitives), `import`, `core`, and `G`, which is the mods' globals. Mods may replace functions of `core`, so
-- a module calls a public function through `core` each time.

local primitives, role = ...

local own = {G = _G, role = role, core = {}}
for name, value in pairs(_G) do
	if type(value) ~= "table" then
		own[name] = value
	elseif value ~= _G then
		own[name] = {}
		for key, member in pairs(value) do
			own[name][key] = member
		end
	end
end
own.ffi, own.buffer, own.table.new = require("ffi"), require("string.buffer"), require("table.new")
setfenv(1, own)

-- mlua raises userdata, where mods expect a string.
local function checked(is_done, ...)
	if is_done then
		return ...
	end
	local message = string.gsub(tostring((...)), "\nstack traceback:.*", "")
	error(string.gsub(message, "^runtime error: ", ""), 0)
end

own.host = {}
for name, value in pairs(primitives) do
	own.host[name] = type(value) ~= "function" and value or function(...)
		return checked(pcall(value, ...))
	end
end

local modules = {}
function own.import(name)
	if modules[name] == nil then
		modules[name] = false
		modules[name] = assert(load(assert(host.source(name), name), "=loam:" .. name, "t", own))() or true
	end
	return modules[name] or error(name .. " imports itself")
end

import("base/sandbox")(own)
return import("roles/" .. role)
