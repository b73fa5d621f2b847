-- Takes from the mods' globals all that reaches outside the game: programs, libraries, bytecode, other files, and
-- our own functions' environment.

local function keep(library, names)
	local kept = {}
	for name in string.gmatch(names, "%S+") do
		kept[name] = library[name]
	end
	return kept
end

local function load_text(chunk, name, _, environment)
	-- A name that begins with = is how our own code is told from a mod's.
	return load(chunk, type(name) == "string" and string.gsub(name, "^=", "") or nil, "t", environment or G)
end

local function load_file(path)
	local file, cause = io.open(host.check_path(path, false), "rb")
	if not file then
		return nil, cause
	end
	local text, read_cause = file:read("*a")
	file:close()
	if not text then
		return nil, path .. ": " .. read_cause
	end
	return load(text, "@" .. path, "t", G)
end

local function guard_files()
	local function is_written(mode)
		return string.find(mode or "r", "[wa+]") ~= nil
	end
	-- No hook runs in a finalizer, so mods must not reach that of files.
	local of_files = getmetatable(io.stdout)
	of_files.__index = keep(of_files, "close flush lines read seek setvbuf write")
	of_files.__metatable = of_files.__index
	G.io = keep(io, "close flush read type write")
	function G.io.open(path, mode)
		return io.open(host.check_path(path, is_written(mode)), mode)
	end
	function G.io.lines(path, ...)
		return io.lines(host.check_path(path, false), ...)
	end
	-- The console is the server's. Until a mod names a file, there is nothing to read, and what is written is logged.
	local input, output
	function G.io.input(file)
		input = type(file) == "string" and assert(G.io.open(file)) or file or input
		return input
	end
	function G.io.output(file)
		output = type(file) == "string" and assert(G.io.open(file, "w")) or file or output
		return output
	end
	function G.io.read(...)
		return input and input:read(...)
	end
	function G.io.write(...)
		if output then
			return output:write(...)
		end
		host.log("none", table.concat({...}))
		return true
	end
	function G.io.flush()
		return not output or output:flush()
	end
	function G.io.close(file)
		return assert(file or output, "there is no file to close"):close()
	end

	G.os = keep(os, "clock date difftime time")
	function G.os.remove(path)
		return os.remove(host.check_path(path, true))
	end
	function G.os.rename(from, to)
		return os.rename(host.check_path(from, true), host.check_path(to, true))
	end
	-- The environment may hold the operator's secrets, and the locale is the whole process's.
	function G.os.getenv()
		return nil
	end
	function G.os.setlocale(locale)
		return (locale == nil or locale == "C") and "C" or nil
	end
end

local function guard_debugging(own)
	-- A level is counted from the mod's function, which is two above the call of the real function.
	local function function_at(target)
		if type(target) == "function" or target == 0 then
			return target
		end
		local about = debug.getinfo((target or 1) + 2, "f")
		return about and about.func or error("invalid level", 3)
	end
	function G.getfenv(target)
		local environment = getfenv(function_at(target))
		return environment == own and G or environment
	end
	function G.setfenv(target, environment)
		target = function_at(target)
		if target == 0 or getfenv(target) == own then
			error("this function's environment cannot be changed", 2)
		end
		return (setfenv(target, environment))
	end

	G.debug = keep(debug, "traceback upvalueid")
	function G.debug.getinfo(target, what)
		if type(target) == "function" then
			return debug.getinfo(target, what)
		end
		local about = debug.getinfo(assert(tonumber(target), "this takes a level or a function") + 1, what)
		if about then
			about.func = nil
		end
		return about
	end
	-- Mods bound their players' programs with this. It never interrupts our own code, which may hold pointers.
	local hook = {}
	function G.debug.sethook(run, mask, count)
		hook = {run, mask, count}
		debug.sethook(run and function(...)
			if not string.find(debug.getinfo(2, "S").source, "^=") then
				return run(...)
			end
		end, mask, count)
	end
	function G.debug.gethook()
		return unpack(hook, 1, 3)
	end

	-- A handler runs inside the watchdog's hook too.
	function G.xpcall(run, handler, ...)
		return xpcall(run, function(cause)
			return import("base/guard").is_timeout(cause) and cause or handler(cause)
		end, ...)
	end
end

return function(own)
	G.ffi, G.newproxy, G.module, G.gcinfo = nil, nil, nil, nil
	G.package = keep(package, "config cpath path")
	G.jit = keep(jit, "arch flush off on opt os status version version_num")
	G.load, G.loadstring, G.loadfile = load_text, load_text, load_file
	function G.dofile(path)
		local chunk, cause = load_file(path)
		if not chunk then
			error(cause, 0)
		end
		return chunk()
	end
	function G.require(name)
		error("mods cannot load the library " .. tostring(name), 2)
	end
	guard_files()
	guard_debugging(own)

	-- Games have far more hot code than LuaJIT's defaults allow for.
	jit.opt.start("maxtrace=20000", "maxrecord=8000", "maxmcode=65536", "sizemcode=64", "minstitch=3")
	if not host.can_interrupt_compiled_code then
		jit.off()
		G.jit.on = function() end
	end
	G.core, G.minetest, G.DIR_DELIM, G.PLATFORM = core, core, string.sub(package.config, 1, 1), jit.os
	G.INIT = ({game = "game", async = "async_game", mapgen = "emerge"})[role]
end
