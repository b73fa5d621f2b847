-- The log, and warnings that are given once.

local log = {}
local warned = {}

function core.log(level, text)
	if text == nil then
		level, text = "none", level
	end
	host.log(tostring(level), import("helpers/translation").plain(tostring(text)))
end

function core.debug(...)
	local parts = {}
	for index = 1, select("#", ...) do
		parts[index] = tostring((select(index, ...)))
	end
	core.log(table.concat(parts, "\t"))
end
G.print = core.debug

function log.warn_once(text)
	if not warned[text] then
		warned[text] = true
		host.log("warning", text)
	end
end

-- `docs/lua-mods.md` lists each name that is given to this.
function log.missing(name)
	if not warned[name] then
		warned[name] = true
		host.log("warning", "Loam does not have " .. name .. ", which mod " .. import("base/guard").mod .. " uses")
	end
end

return log
