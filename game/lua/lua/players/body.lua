-- What a player holds, presses and looks at, and how they move.

local read, native, active = import("base/read"), import("base/native"), import("objects/active")
local inventories, settings, ItemStack = import("items/inventory"), import("base/settings"), import("items/stack").ItemStack
local wrap_meta, log = import("items/held_meta"), import("base/log")
local any, of_player, methods = active.methods_for("id"), active.methods_for("name"), active.methods

-- The bits of the engine's `Buttons`.
local JUMP, SNEAK, SPRINT, DIG, PLACE = 1, 2, 4, 32, 64
local CONTROL_ORDER = {"up", "down", "left", "right", "jump", "aux1", "sneak", "dig", "place", "zoom"}
local PHYSICS = {
	speed = 1, speed_walk = 1, speed_climb = 1, speed_crouch = 1, speed_fast = 1, jump = 1, gravity = 1,
	liquid_fluidity = 1, liquid_fluidity_smooth = 1, liquid_sink = 1, acceleration_default = 1, acceleration_air = 1,
	acceleration_fast = 1, sneak = true, sneak_glitch = false, new_move = true,
}
local IGNORED_PHYSICS = table.words("liquid_fluidity liquid_fluidity_smooth liquid_sink sneak_glitch")
local USUAL_RANGE = 4

local body = {}

function body.equip(player)
	player.physics, player.owner = table.copy(PHYSICS), {inventories.PLAYER, player.id, 0, 0, name = player.name, is_written = true}
	player.inventory, player.needs_movement = inventories.wrap(player.owner), true
end

function of_player.get_inventory(player)
	return player.inventory
end

function of_player.get_meta(player)
	return wrap_meta(player.owner)
end

function of_player.get_attribute(player, key)
	return of_player.get_meta(player):get(key)
end

function of_player.set_attribute(player, key, value)
	of_player.get_meta(player):set_string(key, value)
end

function any.get_wield_list(object)
	return object.name and "main" or ""
end

function any.get_wield_index(object)
	return object.name and host.player_state(object.id) or 1
end

function any.get_wielded_item(object)
	return object.name and object.inventory:get_stack("main", any.get_wield_index(object)) or ItemStack()
end

function any.set_wielded_item(object, item)
	return object.name ~= nil and object.inventory:set_stack("main", any.get_wield_index(object), item)
end

-- What acts when they hold nothing, or nothing that will do.
function body.hand(player)
	return player.inventory:get_stack("hand", 1)
end

function body.range(player)
	for _, stack in ipairs({any.get_wielded_item(player), body.hand(player)}) do
		local range = tonumber(stack:get_meta():get("range")) or tonumber(stack:get_definition().range)
		if range and range >= 0 and (not stack:is_empty() or body.hand(player):is_empty()) then
			return range
		end
	end
	return tonumber(core.registered_items[""].range) or USUAL_RANGE
end

function body.eye(player)
	return vec(active.position(player)):offset(0, player.properties.eye_height, 0)
end

function of_player.get_look_horizontal(player)
	return active.vector(player, native.LOOK) % (2 * math.pi)
end

function of_player.get_look_pitch(player)
	return (select(2, active.vector(player, native.LOOK)))
end

function of_player.get_look_vertical(player)
	return -of_player.get_look_pitch(player)
end

function of_player.get_look_yaw(player)
	return of_player.get_look_horizontal(player) + math.pi / 2
end

function of_player.get_look_dir(player)
	local yaw, pitch = active.vector(player, native.LOOK)
	return vec(-math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch))
end

function of_player.set_look_horizontal(player, yaw)
	host.turn(player.id, yaw, of_player.get_look_pitch(player))
end

function of_player.set_look_vertical(player, pitch)
	host.turn(player.id, of_player.get_look_horizontal(player), -pitch)
end
of_player.set_look_yaw, of_player.set_look_pitch = of_player.set_look_horizontal, of_player.set_look_vertical

function methods:get_player_control()
	local player = active.of(self)
	if not player or not player.name then
		return {}
	end
	local forward, right, buttons = active.vector(player, native.CONTROLS)
	local digs, places = bit.band(buttons, DIG) ~= 0, bit.band(buttons, PLACE) ~= 0
	local length = math.max(math.hypot(forward, right), 1e-9)
	return {
		up = forward > 0, down = forward < 0, left = right < 0, right = right > 0, zoom = false,
		jump = bit.band(buttons, JUMP) ~= 0, aux1 = bit.band(buttons, SPRINT) ~= 0, sneak = bit.band(buttons, SNEAK) ~= 0,
		dig = digs, LMB = digs, place = places, RMB = places, movement_x = right / length, movement_y = forward / length,
	}
end

function methods:get_player_control_bits()
	local controls, bits = methods.get_player_control(self), 0
	for index, name in ipairs(CONTROL_ORDER) do
		bits = bits + (controls[name] and 2 ^ (index - 1) or 0)
	end
	return bits
end

function of_player.set_physics_override(player, given)
	for name, default in pairs(PHYSICS) do
		local value = given[name]
		value = value ~= nil and type(default) == "number" and read.number(value, default) or value
		if value ~= nil and value ~= player.physics[name] then
			player.physics[name], player.needs_movement = value, true
			if IGNORED_PHYSICS[name] then
				log.missing("the physics override " .. name)
			end
		end
	end
end

function of_player.get_physics_override(player)
	return table.merge({}, player.physics)
end

-- Players fall twice as fast as `movement_gravity` says, and speed up ten times as fast as the accelerations do.
local function tell_movement(player)
	local function setting(name, usual)
		return settings.number("movement_" .. name, usual)
	end
	local it, privileges, box = player.physics, core.get_player_privs(player.name), player.properties.collisionbox
	local free, walk = player.parent and 0 or 1, it.speed_walk * setting("speed_walk", 4)
	local size = {math.max(box[4] - box[1], box[6] - box[3]), box[5], player.properties.eye_height}
	host.set_movement(player.id, it.speed * free, {
		walk, it.sneak and it.speed_crouch * setting("speed_crouch", 1.35) or walk, it.speed_climb * setting("speed_climb", 3),
		it.jump * setting("speed_jump", 6.5) * free, it.gravity * setting("gravity", 9.81) * 2 * free,
		it.acceleration_default * setting("acceleration_default", 3) * it.speed * 10,
		it.acceleration_air * setting("acceleration_air", 2) * it.speed * 10,
		privileges.fast and it.speed_fast * setting("speed_fast", 20) or walk,
	}, size, privileges.fly == true and free > 0, privileges.noclip == true)
	player.needs_movement = false
end

function body.step(player)
	local slot, is_admin = host.player_state(player.id)
	if player.needs_movement or is_admin ~= player.is_admin then
		player.is_admin = is_admin
		tell_movement(player)
	end
	if slot ~= player.slot or player.owner.is_written then
		player.slot = slot
		host.set_reach(player.id, body.range(player))
	end
	if player.parent then
		host.teleport(player.id, active.position(player))
	end
end

local OLD_NAMES = {
	getpos = "get_pos", setpos = "set_pos", moveto = "move_to", getvelocity = "get_velocity", setvelocity = "set_velocity",
	getacceleration = "get_acceleration", setacceleration = "set_acceleration", getyaw = "get_yaw", setyaw = "set_yaw",
	settexturemod = "set_texture_mod", setsprite = "set_sprite",
	get_player_velocity = "get_velocity", add_player_velocity = "add_velocity",
}
for old, new in pairs(OLD_NAMES) do
	methods[old] = function(...)
		return methods[new](...)
	end
end

return body
