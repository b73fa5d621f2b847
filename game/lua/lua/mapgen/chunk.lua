-- The chunk that mods are working on, and its mapgen objects.

local registry, volumes, manips = import("mapgen/registry"), import("map/volume"), import("map/voxel_manip")
local package = import("base/package")

local EDGE, SHELL = 80, 16

-- `current` has the chunk's `low` and `high` corner, the `custom` notes, and once a mod has asked for it the `manip`.
local chunks = {current = nil}

function chunks.begin(corner)
	local low = vec(corner[1], corner[2], corner[3])
	local high = low:add(EDGE - 1)
	local corners = {low.x - SHELL, low.y - SHELL, low.z - SHELL, high.x + SHELL, high.y + SHELL, high.z + SHELL}
	local mixed = bit.tobit(package.given.short_seed + low.z * 38134234LL + low.y * 42123LL + low.x * 23LL)
	mixed = bit.bxor(bit.rshift(mixed, 13), mixed) + 0LL
	local seed = bit.tobit(mixed * (mixed * mixed * 60493 + 19990303) + 1376312589) % 2 ^ 32
	chunks.current = {low = low, high = high, corners = corners, custom = {}, seed = seed}
	return chunks.current
end

local function places(flat)
	local found = {}
	for at = 1, #flat, 3 do
		found[#found + 1] = vec(flat[at], flat[at + 1], flat[at + 2])
	end
	return found
end

local function notes(chunk)
	local notified = registry.notified
	local found = {custom = notified.flags.custom and chunk.custom or nil}
	for name, flat in pairs(host.chunk_notes("features") or {}) do
		found[name] = notified.flags[name] and places(flat) or nil
	end
	for id in pairs(notified.decorations) do
		local flat = host.chunk_notes(tostring(id))
		found["decoration#" .. id] = flat and places(flat)
	end
	return found
end

function core.get_mapgen_object(name)
	local chunk = chunks.current
	if not chunk then
		return nil
	elseif name == "voxelmanip" then
		if not chunk.manip then
			chunk.state = {volume = volumes.read(chunk.corners), is_of_chunk = true}
			chunk.manip, volumes.of_chunk = manips.wrap(chunk.state), chunk.state.volume
		end
		return chunk.manip, volumes.edges(chunk.state.volume)
	end
	return name == "gennotify" and notes(chunk) or string.find(name, "map$") and host.chunk_notes(name) or nil
end

function chunks.finish()
	local chunk = chunks.current
	if chunk and chunk.state and chunk.state.is_under_sky and role == "game" then
		host.open_to_sky(chunk.low.x, chunk.low.y, chunk.low.z)
	end
	chunks.current, volumes.of_chunk = nil, nil
end

return chunks
