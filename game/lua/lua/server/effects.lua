-- Sounds, particles and added media.

local read, players, active = import("base/read"), import("players/list"), import("objects/active")
local content, log, package = import("map/content"), import("base/log"), import("base/package")
local number = read.moderate

-- `media` has what mods add while they load.
local effects = {media = {}}

local function triple(pos)
	local x, y, z = read.point(pos or {})
	return {number(x, 0), number(y, 0), number(z, 0)}
end

-- Sounds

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

-- Particles

-- The least and the most of a property, in any of its forms.
local function bounds(given, name, default)
	local value = given[name] or given[name .. "_tween"] and given[name .. "_tween"][1]
	if type(value) == "table" and value.min then
		return value.min, value.max or value.min
	end
	return value or given["min" .. name] or default, value or given["max" .. name] or default
end

local function as_vector(value)
	return type(value) == "table" and vec(read.point(value)) or vec(value, value, value)
end

-- The middle of a range of vectors, and how far it reaches each way.
local function spread(given, name)
	local low, high = bounds(given, name, 0)
	low, high = as_vector(low), as_vector(high)
	return triple((low + high) / 2), triple(((high - low) / 2):abs())
end

local function middle(given, name)
	local low, high = bounds(given, name, 1)
	return (number(low, 1) + number(high, 1)) / 2
end

local function particle(given, position, velocity, acceleration, size, seconds)
	local texture = given.texture or given.texpool and given.texpool[1]
	local node = given.node and content.find(given.node.name)
	texture = type(texture) == "table" and texture.name or texture
	return {
		texture = node and {Debris = node} or {Picture = string.match(tostring(texture), "[%w_.-]+%.png") or ""},
		position = position, velocity = velocity, acceleration = acceleration, size = (size > 0 and size or 1) / 10, seconds = seconds,
		collides = given.collisiondetection == true, glows = number(given.glow, 0) > 7, needs_sky = false,
	}
end

-- Whether anybody is to see it, and the player if it is for one alone.
local function audience(name)
	local player = players.by_name[name]
	return player ~= nil or (name or "") == "" and players.all[1] ~= nil, player and player.id
end

local function from_arguments(names, ...)
	local given = {}
	for index, name in ipairs(string.split(names, " ")) do
		given[name] = select(index, ...)
	end
	return given
end

function core.add_particle(given, ...)
	given = ... and from_arguments("pos velocity acceleration expirationtime size collisiondetection texture playername", given, ...) or given
	local is_seen, only = audience(given.playername)
	if is_seen then
		local velocity, acceleration = triple(given.velocity or given.vel), triple(given.acceleration or given.acc)
		host.add_particle(only, particle(given, triple(given.pos), velocity, acceleration, number(given.size, 1), number(given.expirationtime, 1)))
	end
	return true
end

local OLD_SPAWNER = "amount time minpos maxpos minvel maxvel minacc maxacc minexptime maxexptime "
	.. "minsize maxsize collisiondetection texture playername"

function core.add_particlespawner(given, ...)
	given = type(given) ~= "table" and from_arguments(OLD_SPAWNER, given, ...) or given
	local is_seen, only = audience(given.playername)
	local seconds, attached = number(given.time, 1), active.of(given.attached)
	if not is_seen and (seconds > 0 or (given.playername or "") ~= "") then
		return -1
	end
	local position, position_spread = spread(given, "pos")
	local velocity, velocity_spread = spread(given, "vel")
	return host.add_spawner(only, {
		particle = particle(given, position, velocity, (spread(given, "acc")), middle(given, "size"), middle(given, "exptime")),
		position_spread = position_spread, velocity_spread = velocity_spread, attached = attached and attached.id,
		per_second = number(number(given.amount, 1) / (seconds > 0 and seconds or 1)), seconds = seconds > 0 and seconds or nil,
	})
end

function core.delete_particlespawner(id, name)
	if id >= 0 and (players.by_name[name] or (name or "") == "") then
		host.remove_spawner(select(2, audience(name)), id)
	end
end

-- Media

function core.dynamic_add_media(given)
	given = type(given) == "table" and given or {filepath = given}
	if package.is_loaded then
		log.missing("core.dynamic_add_media once mods have loaded")
		return false
	end
	local name = given.filename or string.match(given.filepath, "[^/\\]*$")
	local file = given.filepath and io.open(host.check_path(given.filepath, false), "rb")
	local bytes = file and file:read("*a") or given.filedata
	if file then
		file:close()
	end
	if not bytes or effects.media[name] or not string.find(name, "^[%w_.-]+$") then
		return false
	end
	effects.media[name] = bytes
	return true
end

return effects
