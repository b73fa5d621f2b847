-- Async jobs, and the scripts of the other environments.

local deferred, package, transfer = import("server/deferred"), import("base/package"), import("base/transfer")
local methods, wrap, unwrap = import("base/class")("AsyncJob")

local jobs = {scripts = {async = {}, mapgen = {}}}
-- `waiting` is a queue from `first` to `last`.
local waiting, first, last, running = {}, 1, 0, {}
local is_snapshot_made = false

for name, kind in pairs({register_async_dofile = "async", register_mapgen_script = "mapgen"}) do
	core[name] = function(path)
		assert(not package.is_loaded, "core." .. name .. " only works while mods load")
		table.insert(jobs.scripts[kind], {mod = package.origin(), path = host.check_path(path, false)})
	end
end

function core.get_async_threading_capacity()
	return host.job_threads
end

-- What the other environments know of this one. It is made when one is first needed.
function jobs.make_snapshot()
	if is_snapshot_made then
		return
	end
	local registry, shared = import("mapgen/registry"), {}
	for _, kind in ipairs({"items", "aliases", "biomes", "ores", "decorations"}) do
		shared["registered_" .. kind] = core["registered_" .. kind]
	end
	for _, kind in ipairs({"nodedef", "craftitemdef", "tooldef", "noneitemdef"}) do
		shared[kind .. "_default"] = core[kind .. "_default"]
	end
	local given = table.merge({}, package.given)
	given.package = table.merge(table.merge({}, given.package), {settings = import("base/settings").values})
	given.node_names = import("map/content").all_names()
	is_snapshot_made = host.set_snapshot(transfer.pack({
		given = given, core = shared, scripts = jobs.scripts, mapgen_settings = jobs.mapgen_settings,
		mapgen = {biomes = registry.biomes, decorations = registry.decorations, notified = registry.notified},
	}, true))
end

local function start_waiting()
	while package.is_loaded and waiting[first] do
		local job = waiting[first]
		jobs.make_snapshot()
		if not job.is_cancelled and not host.start_job(first, job.packed) then
			return
		end
		running[first], job.packed = not job.is_cancelled and job or nil, nil
		waiting[first], first = nil, first + 1
	end
end

function core.handle_async(run, callback, ...)
	if type(run) ~= "function" or type(callback) ~= "function" then
		error("core.handle_async takes two functions", 2)
	end
	local job = {callback = callback, mod = package.origin(), actor = deferred.actor()}
	job.packed, last = transfer.pack({run = run, mod = job.mod, arguments = table.pack(...)}), last + 1
	waiting[last] = job
	start_waiting()
	return wrap(job)
end

function methods:cancel()
	local job = unwrap(self)
	job.is_cancelled = job.packed ~= nil
	return job.is_cancelled
end

function jobs.step()
	while next(running) do
		local number, packed, cause = host.take_job()
		if not number then
			break
		end
		local job, results = running[number], packed and transfer.unpack(packed)
		running[number] = nil
		if results then
			deferred.call(job.actor, job.mod, "async callback", job.callback, unpack(results, 1, results.n))
		elseif cause then
			core.log("error", "mod " .. job.mod .. ", in an async job: " .. cause)
		end
		start_waiting()
	end
	start_waiting()
end

return jobs
