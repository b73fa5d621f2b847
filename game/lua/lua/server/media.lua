-- Media that mods add, while they load or later.

local players, package = import("players/list"), import("base/package")

-- What players who join are sent, all together. It is held in memory.
local KEPT_BYTES_MAX = 256 * 2 ^ 20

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

function media.send_added(player)
	for _, file in ipairs(kept) do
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
	local is_kept = not given.to_player and not given.ephemeral
	if not bytes or names[name] and not given.to_player or is_kept and kept_bytes + #bytes > KEPT_BYTES_MAX then
		core.log("warning", name .. " is not added to the media: " .. (cause or names[name] and "there is such a file" or "there are too many"))
		return false
	end
	names[name] = names[name] or is_kept or nil
	if not package.is_loaded then
		media.at_start[name] = bytes
		return true
	elseif is_kept then
		kept[#kept + 1], kept_bytes = {name = name, bytes = bytes}, kept_bytes + #bytes
	end
	for _, player in ipairs(given.to_player and {players.by_name[given.to_player]} or players.all) do
		host.send_media(player.id, name, bytes)
		-- Messages arrive in order, so whatever the callback sends comes after the file.
		core.after(0, function() return callback and not player.is_gone and callback(player.name) end)
	end
	return true
end

return media
