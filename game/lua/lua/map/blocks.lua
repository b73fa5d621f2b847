-- Loading, generating and force-loading blocks.

local read, deferred, callbacks = import("base/read"), import("server/deferred"), import("base/callbacks")
local settings, package = import("base/settings"), import("base/package")

local FORCED_PREFIX = "forceload/"
local STATUSES = {unknown = 0, emerging = 1, loaded = 2, active = 3}

core.EMERGE_CANCELLED, core.EMERGE_ERRORED, core.EMERGE_FROM_MEMORY = 0, 1, 2
core.EMERGE_FROM_DISK, core.EMERGE_GENERATED = 3, 4
callbacks.define("on_mapblocks_changed", "on_mapblocks_changed")

-- `regenerated` has the corners of the chunks that mods are still to work on.
local blocks = {regenerated = {}}

-- From a flat array of coordinates.
function blocks.positions(numbers, first)
	local found = {}
	for at = first, #numbers, 3 do
		found[#found + 1] = vec(numbers[at], numbers[at + 1], numbers[at + 2])
	end
	return found
end

function core.load_area(first, second)
	host.load_area(read.corners(first, second or first))
end

function core.delete_area(first, second)
	table.insert_all(blocks.regenerated, host.regenerate(read.corners(first, second)))
	return true
end

function core.compare_block_status(pos, condition)
	return STATUSES[condition] and host.block_status(read.node_pos(pos)) >= STATUSES[condition]
end

function core.get_loaded_blocks()
	return blocks.positions(host.list_blocks(false), 1)
end

function core.get_active_blocks()
	return blocks.positions(host.list_blocks(true), 1)
end

function core.get_loadable_blocks()
	import("base/log").missing("core.get_loadable_blocks")
	return core.get_loaded_blocks()
end

local requests, request_count, unsent = {}, 0, {}

-- Some mods ask for land, and then spin on the clock until it has come. It cannot come before they return, here or in
-- Luanti. So after this many readings the clock runs fast, and their wait ends before the watchdog would end it.
local READINGS_MAX, SKIP_US = 20000, 1000
local get_us_time, readings, skipped_us = core.get_us_time, 0, 0

function core.get_us_time()
	readings = unsent[1] and readings + 1 or 0
	skipped_us = skipped_us + (readings > READINGS_MAX and SKIP_US or 0)
	return get_us_time() + skipped_us
end

function core.emerge_area(first, second, callback, parameter)
	readings = 0
	request_count = request_count + 1
	requests[request_count] = {callback = callback, parameter = parameter, mod = package.origin(), actor = deferred.actor()}
	unsent[#unsent + 1] = {request_count, read.corners(first, second)}
end

local function report_emerged()
	for _, request in ipairs(unsent) do
		requests[request[1]].left = host.emerge(request[1], request[2])
	end
	unsent = {}
	local done, low, high = host.take_emerged(), core.get_mapgen_edges()
	for at = 1, #done, 5 do
		local request, pos = requests[done[at]], vec(done[at + 1], done[at + 2], done[at + 3])
		request.left = request.left - 1
		requests[done[at]] = request.left > 0 and request or nil
		if request.callback then
			local outcome = vector.in_area(pos * 16, low, high) and done[at + 4] or core.EMERGE_CANCELLED
			deferred.call(request.actor, request.mod, "emerge_area", request.callback, pos, outcome, request.left, request.parameter)
		end
	end
end

-- By "x,y,z" of the block: how often it has been asked for, for good and for now.
local forced, forced_count, is_forced_changed = {}, 0, false

local function change_forced(key, kind, change)
	local it = forced[key] or {lasting = 0, transient = 0}
	it[kind] = math.max(it[kind] + change, 0)
	local is_kept = it.lasting + it.transient > 0
	forced_count = forced_count + (is_kept and 1 or 0) - (forced[key] and 1 or 0)
	forced[key], is_forced_changed = is_kept and it or nil, true
	if kind == "lasting" then
		host.set_row(FORCED_PREFIX .. key, it.lasting > 0 and tostring(it.lasting) or nil)
	end
end

local function block_key(pos)
	local x, y, z = read.node_pos(pos)
	return string.format("%d,%d,%d", math.floor(x / 16), math.floor(y / 16), math.floor(z / 16))
end

function core.forceload_block(pos, is_transient, limit)
	limit = limit or settings.number("max_forceloaded_blocks", 16)
	if not forced[block_key(pos)] and limit >= 0 and forced_count >= limit then
		return false
	end
	change_forced(block_key(pos), is_transient and "transient" or "lasting", 1)
	return true
end

function core.forceload_free_block(pos, is_transient)
	change_forced(block_key(pos), is_transient and "transient" or "lasting", -1)
end

function blocks.open()
	for key, count in pairs(host.get_rows(FORCED_PREFIX)) do
		change_forced(key, "lasting", tonumber(count))
	end
end

function blocks.step()
	if is_forced_changed then
		local corners = {}
		for key in pairs(forced) do
			local pos = core.string_to_pos(key) * 16
			corners[#corners + 1] = {read.int(pos.x), read.int(pos.y), read.int(pos.z)}
		end
		host.set_active_blocks(corners)
		is_forced_changed = false
	end
	report_emerged()
	if core.registered_on_mapblocks_changed[1] then
		local changed, hashes = blocks.positions(host.take_changed_blocks(), 1), {}
		for _, pos in ipairs(changed) do
			hashes[core.hash_node_position(pos)] = true
		end
		if changed[1] then
			callbacks.run(core.registered_on_mapblocks_changed, hashes, #changed)
		end
	end
end

return blocks
