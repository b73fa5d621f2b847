-- Media that mods add, while they load or later.

local players, package = import("players/list"), import("base/package")

-- What players who join are sent, all together. It is held in memory.
local KEPT_BYTES_MAX = 256 * 2 ^ 20
-- A client is dropped when much more than one such file waits for it. So the next is sent only while little does.
local FILE_BYTES_MAX, WINDOW_BYTES = 12 * 2 ^ 20, 2 ^ 20
-- What may wait for one player, apart from the files that are kept anyway. Past this, they miss further ones.
local WAITING_BYTES_MAX = 64 * 2 ^ 20

-- `at_start` has what mods add while they load.
local media = {at_start = {}}
-- `names` has every file that all players have.
local names, kept, kept_bytes = {}, {}, 0

function media.open(known)
	for _, name in ipairs(known) do
		names[name] = true
	end
end

function media.has(name)
	return names[name] == true
end

function media.has_sound(name)
	return names[name .. ".ogg"] or names[name .. ".1.ogg"]
end

-- Files are numbered from 1, in the order in which the client gets and answers them.
local function enqueue(player, file, callback)
	local queue = player.media_queue or {queued = 0, sent = 0, received = 0, bytes_sent = 0, bytes_held = 0}
	local held = file.is_kept and 0 or #file.bytes + 1024
	player.media_queue = queue
	if queue.bytes_held + held <= WAITING_BYTES_MAX then
		queue.queued, queue.bytes_held = queue.queued + 1, queue.bytes_held + held
		queue[queue.queued] = {file = file, callback = callback, held = held}
	end
end

function media.send_added(player)
	for _, file in ipairs(kept) do
		enqueue(player, file)
	end
end

function media.step(player)
	local queue = player.media_queue
	if not queue or queue.received == queue.queued then
		return
	end
	for number = queue.received + 1, math.min(host.media_received(player.id), queue.sent) do
		local it = queue[number]
		queue[number], queue.received = nil, number
		queue.bytes_sent, queue.bytes_held = queue.bytes_sent - #it.file.bytes, queue.bytes_held - it.held
		if it.callback then
			it.callback(player.name)
		end
	end
	while queue.sent < queue.queued and queue.bytes_sent < WINDOW_BYTES do
		local file = queue[queue.sent + 1].file
		queue.sent, queue.bytes_sent = queue.sent + 1, queue.bytes_sent + #file.bytes
		host.send_media(player.id, file.name, file.bytes)
	end
end

local function contents(given)
	local file = given.filepath and io.open(host.check_path(given.filepath, false), "rb")
	local bytes = file and file:read("*a") or not given.filepath and given.filedata
	if file then
		file:close()
	end
	return type(bytes) == "string" and bytes
end

function core.dynamic_add_media(given, callback)
	given = type(given) == "table" and given or {filepath = given}
	local name = given.filename or string.match(given.filepath, "[^/\\]*$")
	local bytes, cause = contents(given), "it cannot be read"
	if bytes then
		bytes, cause = host.prepare_media(name, bytes)
	end
	if bytes and package.is_loaded and #bytes > FILE_BYTES_MAX then
		bytes, cause = nil, "it is larger than 12 MiB"
	end
	local is_kept = not given.to_player and not given.ephemeral
	if not bytes or names[name] and not given.to_player or is_kept and kept_bytes + #bytes > KEPT_BYTES_MAX then
		core.log("warning", name .. " is not added to the media: " .. (cause or names[name] and "there is such a file" or "there are too many"))
		return false
	end
	names[name] = names[name] or is_kept or nil
	if not package.is_loaded then
		media.at_start[name] = bytes
		return true
	end
	local file = {name = name, bytes = bytes, is_kept = is_kept}
	if is_kept then
		kept[#kept + 1], kept_bytes = file, kept_bytes + #bytes
	end
	for _, player in ipairs(given.to_player and {players.by_name[given.to_player]} or players.all) do
		enqueue(player, file, callback)
	end
	return true
end

return media
