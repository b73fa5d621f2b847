-- Particles and their spawners.

local read, players, active = import("base/read"), import("players/list"), import("objects/active")
local content, pictures = import("map/content"), import("server/pictures")
local number = read.moderate

-- Sizes are in tenths of a node. A scrap of a node that has none gets this one.
local UNIT, SCRAP_SIZE = 0.1, 1.2
local PICTURES_MAX = 16

local function as_vector(value)
	return type(value) == "table" and vec(read.point(value)) or vec(number(value, 0), number(value, 0), number(value, 0))
end

local function triple(value)
	value = as_vector(value)
	return {number(value.x, 0), number(value.y, 0), number(value.z, 0)}
end

local function as_number(value)
	return number(type(value) == "table" and value.x or value, 0)
end

-- The least and the most of a property in any of its forms, as vectors. `stage` is 1 at a tween's start and 2 at its end.
local function bounds(given, name, default, stage)
	local tween = given[name .. "_tween"]
	local value = type(tween) == "table" and (tween[stage or 1] or tween[1]) or given[name]
	if type(value) == "table" and (value.min or value.max) then
		return as_vector(value.min or 0), as_vector(value.max or value.min)
	end
	return as_vector(value or given["min" .. name] or default), as_vector(value or given["max" .. name] or default)
end

-- The middle of a property's range, how far that reaches each way, and how it drifts in each of `seconds`.
local function spread(given, name, default, seconds)
	local low, high = bounds(given, name, default)
	local last_low, last_high = bounds(given, name, default, 2)
	return (low + high) / 2, ((high - low) / 2):abs(), (last_low + last_high - low - high) / 2 / (seconds > 0 and seconds or math.huge)
end

local function picture(texture, animation)
	texture = type(texture) == "table" and texture or {name = texture}
	local frames, loop_s = pictures.frames(texture.animation or animation)
	local function scale(stage)
		local it = bounds(texture, "scale", 1, stage)
		return {number(it.x, 1), number(it.y, 1)}
	end
	local name = type(texture.name) == "string" and texture.name ~= "" and texture.name or "no_texture.png"
	return {
		texture = frames and host.picture({name = name, frames = frames}) or pictures.name(name), loop_s = loop_s < 0 and 1 / loop_s or loop_s,
		opacity = {as_number((bounds(texture, "alpha", 1, 1))), as_number((bounds(texture, "alpha", 1, 2)))}, scale = {scale(1), scale(2)},
		is_additive = texture.blend == "add" or texture.blend == "screen",
	}
end

-- `centre` is the spawner's position, which is relative if it is attached.
local function attraction(given, centre, is_attached)
	if type(given) ~= "table" or not table.words("point line plane")[given.kind] then
		return nil
	end
	local anchor, low, high = active.of(given.origin_attached), bounds(given, "strength", 0)
	local origin = bounds(given, "origin", 0) + (anchor and not is_attached and vec(active.position(anchor)) or vec(0, 0, 0))
	return {
		origin = triple(origin - centre), axis = triple(given.kind ~= "point" and bounds(given, "direction", 0) or 0), is_plane = given.kind == "plane",
		strength = {as_number(low), as_number(high)}, ends_on_arrival = given.die_on_contact ~= false,
	}
end

-- Returns the engine's `Particle`, and how far its position and its velocity vary. `seconds` is a spawner's time.
local function particle(given, seconds, is_attached)
	local position, position_spread, position_drift = spread(given, "pos", 0, seconds)
	local velocity, velocity_spread, velocity_drift = spread(given, "vel", 0, seconds)
	local acceleration, acceleration_spread = spread(given, "acc", 0, seconds)
	local size, size_spread, size_drift = spread(given, "size", 1, seconds)
	local life, life_spread = spread(given, "exptime", 1, seconds)
	local node, pool = type(given.node) == "table" and content.find(given.node.name), {}
	for index, texture in ipairs(node and {} or type(given.texpool) == "table" and given.texpool[1] and given.texpool or {given.texture or ""}) do
		pool[index] = index <= PICTURES_MAX and picture(texture, given.animation) or nil
	end
	local function both(name)
		local low, high = bounds(given, name, 0)
		return {triple(low), triple(high)}
	end
	local collides = given.collisiondetection == true
	return {
		texture = node and {Debris = node} or {Picture = ""}, position = triple(position), velocity = triple(velocity),
		acceleration = triple(acceleration), size = as_number(node and size.x == 0 and SCRAP_SIZE or size) * UNIT, seconds = as_number(life),
		collides = collides, glows = false, needs_sky = false,
		style = {
			pictures = pool, is_upright = given.vertical == true, glow = read.int(given.glow, 0, 0, 14), drag = triple((spread(given, "drag", 0, 0))),
			jitter = both("jitter"), bounce = as_number((spread(given, "bounce", 0, 0))), ends_on_collision = given.collision_removal == true,
			spawning = {
				acceleration_spread = triple(acceleration_spread), size_spread = as_number(size_spread) * UNIT, seconds_spread = as_number(life_spread),
				position_drift = triple(position_drift), velocity_drift = triple(velocity_drift), size_drift = as_number(size_drift) * UNIT,
				radii = both("radius"), turns = is_attached, attraction = attraction(given.attract, position, is_attached),
			},
		},
	}, triple(position_spread), triple(velocity_spread)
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
		local renamed = {vel = given.velocity, acc = given.acceleration, exptime = given.expirationtime}
		host.add_particle(only, (particle(table.merge(table.merge({}, given), renamed), 0, false)))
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
	local average, position_spread, velocity_spread = particle(given, seconds, attached ~= nil)
	local id = host.add_spawner(only, {
		particle = average, position_spread = position_spread, velocity_spread = velocity_spread, attached = attached and attached.id,
		per_second = number(number(given.amount, 1) / (seconds > 0 and seconds or 1)), seconds = seconds > 0 and seconds or nil,
	})
	if players.by_name[given.exclude_player] then
		host.remove_spawner(players.by_name[given.exclude_player].id, id)
	end
	return id
end

function core.delete_particlespawner(id, name)
	if id >= 0 and (players.by_name[name] or (name or "") == "") then
		host.remove_spawner(select(2, audience(name)), id)
	end
end
