-- Sounds.

local read, players, active = import("base/read"), import("players/list"), import("objects/active")
local number = read.moderate

local function triple(pos)
	local x, y, z = read.point(pos or {})
	return {number(x, 0), number(y, 0), number(z, 0)}
end

-- A sound that is not looped can be stopped until so many later ones have been played.
local REMEMBERED_SOUNDS = 1024
local sounds, sound_count = {}, 0

function core.sound_play(spec, given, is_ephemeral)
	spec, given = type(spec) == "table" and spec or {name = spec}, given or {}
	local object = active.of(given.object)
	local pos, listeners = object and vec(active.position(object)) or given.pos, {}
	for _, player in ipairs(type(spec.name) == "string" and spec.name ~= "" and players.all or {}) do
		local is_near = not pos or vector.distance(pos, vec(active.position(player))) <= number(given.max_hear_distance, 32)
		local is_meant = player.name ~= given.exclude_player and (given.to_player or "") == "" or player.name == given.to_player
		listeners[#listeners + 1] = is_near and is_meant and player.id or nil
	end
	local gain = number(number(spec.gain, 1) * number(given.gain, 1))
	local fade = number(given.fade or spec.fade, 0)
	local ids = listeners[1] and host.play_sound({
		name = spec.name, place = object and {On = object.id} or pos and {At = triple(pos)} or "Local", gain = gain,
		pitch = number(number(spec.pitch, 1) * number(given.pitch, 1)), looped = given.loop and not is_ephemeral or false,
		fade_in_s = fade > 0 and number(gain / fade) or 0, is_music = false,
	}, listeners)
	if is_ephemeral then
		return nil
	end
	sound_count = sound_count + 1
	sounds[sound_count] = ids and {listeners = listeners, ids = ids, gain = gain, is_looped = given.loop}
	local old = sounds[sound_count - REMEMBERED_SOUNDS]
	sounds[sound_count - REMEMBERED_SOUNDS] = old and old.is_looped and old or nil
	return sound_count
end

function core.sound_fade(handle, step, gain)
	local sound = sounds[handle]
	for index, listener in ipairs(sound and sound.listeners or {}) do
		host.fade_sound(listener, sound.ids[index], number(gain, 0), number(math.abs((gain - sound.gain) / step), 0))
	end
	if sound then
		sound.gain, sounds[handle] = gain, gain > 0 and sound or nil
	end
end

function core.sound_stop(handle)
	core.sound_fade(handle, math.huge, 0)
end
