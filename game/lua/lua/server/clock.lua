-- The time of day, the world's age, and what is to be done later.

local deferred, package, settings = import("server/deferred"), import("base/package"), import("base/settings")
local heap = import("base/heap")

local TICK_S, DAY_TICKS = 0.05, 24000
-- At this `time_speed` a day takes as long as the engine's. Another is kept here, and the engine's clock corrected.
local USUAL_SPEED, DRIFT_TICKS_MAX = 72, 20
local DAYS_ROW = "days"
-- The daylight in thousandths, every 250 ticks from dawn on.
local DAWN_BEGINS, DAWN = 4625, {175, 250, 350, 500, 675, 875, 1000}

local clock = {TICK_S = TICK_S, ticks = nil, follows_engine = false}
local day_time, engine_time, days, uptime_ticks = 0, 0, 0, 0

function clock.time_of_day()
	return day_time / DAY_TICKS
end

function core.get_timeofday()
	return clock.ticks and clock.time_of_day()
end

local function move_to(time)
	if time < day_time then
		days = days + 1
		host.set_row(DAYS_ROW, tostring(days))
	end
	day_time = time
end

local function correct_engine()
	engine_time = math.floor(day_time)
	host.set_day_time(engine_time)
end

function core.set_timeofday(time)
	assert(time >= 0 and time <= 1, "a time of day is from 0 to 1")
	if clock.ticks then
		move_to(time * DAY_TICKS % DAY_TICKS)
		correct_engine()
	end
end

function core.get_day_count()
	return days
end

function core.get_gametime()
	return clock.ticks and math.floor(clock.ticks * TICK_S)
end

function core.get_server_uptime()
	return uptime_ticks * TICK_S
end

function core.time_to_day_night_ratio(time)
	time = time % 1 * DAY_TICKS
	local step = math.max(0, math.min((math.min(time, DAY_TICKS - time) - DAWN_BEGINS) / 250, #DAWN - 1))
	local before, after = DAWN[math.floor(step) + 1], DAWN[math.ceil(step) + 1]
	return math.floor(before + (after - before) * (step % 1)) / 1000
end

function clock.open(ticks, time)
	clock.ticks, day_time, engine_time, days = ticks, time, time, tonumber(host.get_row(DAYS_ROW)) or 0
	if package.given.is_new and not clock.follows_engine then
		day_time = settings.number("world_start_time", 6125) % DAY_TICKS
		correct_engine()
	end
end

-- Jobs are kept in a binary heap, by their time and then their number.
local jobs, job_count = {}, 0

local function is_before(a, b)
	return a.due_s < b.due_s or a.due_s == b.due_s and a.number < b.number
end

local JOB = {__index = {}}

function JOB.__index.cancel(job)
	job.func, job.args = nil, nil
end

function core.after(seconds, run, ...)
	if not tonumber(seconds) or seconds ~= seconds or type(run) ~= "function" then
		error("core.after takes a number and a function", 2)
	end
	job_count = job_count + 1
	local job = {
		due_s = uptime_ticks * TICK_S + seconds, number = job_count, func = run, args = table.pack(...),
		mod_origin = package.origin(), actor = deferred.actor(),
	}
	heap.push(jobs, setmetatable(job, JOB), is_before)
	return job
end

function clock.run_due_jobs()
	local due = {}
	while jobs[1] and jobs[1].due_s <= uptime_ticks * TICK_S + 1e-9 do
		due[#due + 1] = heap.pop(jobs, is_before)
	end
	for _, job in ipairs(due) do
		if job.func then
			deferred.call(job.actor, job.mod_origin, "after", job.func, unpack(job.args, 1, job.args.n))
		end
	end
end

function clock.step(ticks, time)
	clock.ticks, uptime_ticks = ticks, uptime_ticks + 1
	-- A command of Loam's own may have set the time.
	local is_set = clock.follows_engine or (time - engine_time) % DAY_TICKS > 1
	engine_time = time
	move_to(is_set and time or (day_time + math.max(settings.number("time_speed", USUAL_SPEED), 0) / USUAL_SPEED) % DAY_TICKS)
	if math.abs((day_time - time + DAY_TICKS / 2) % DAY_TICKS - DAY_TICKS / 2) > DRIFT_TICKS_MAX then
		correct_engine()
	end
end

return clock
