-- Players' health and breath, and what takes them away.

local read, callbacks, active = import("base/read"), import("base/callbacks"), import("objects/active")
local players, nodes, settings = import("players/list"), import("map/nodes"), import("base/settings")
local forms, motion = import("players/forms"), import("objects/motion")
local of_player = active.methods_for("name")

local BREATHING_TICKS, HARM_TICKS, DROWNING_TICKS = 10, 20, 40
-- A landing at more nodes a second than this does harm. Players fall twice as fast as `movement_gravity` says.
local SAFE_SPEED, GRAVITY = 14, 2 * 9.81

callbacks.define("on_dieplayer", "on_dieplayers")
callbacks.define("on_respawnplayer", "on_respawnplayers")
core.registered_on_player_hpchanges = {modifiers = {}, loggers = {}}

local health = {}

function core.register_on_player_hpchange(run, is_modifier)
	callbacks.note_origin(run, "on_player_hpchange")
	table.insert(core.registered_on_player_hpchanges[is_modifier and "modifiers" or "loggers"], run)
end

function core.registered_on_player_hpchange(ref, change, reason)
	local modifiers = core.registered_on_player_hpchanges.modifiers
	for index = #modifiers, 1, -1 do
		local _, modified, is_last = callbacks.call(modifiers[index], ref, change, reason)
		change = read.number(modified, change)
		if is_last then
			break
		end
	end
	callbacks.run(core.registered_on_player_hpchanges.loggers, ref, change, reason)
	return change
end

local function tell_engine(player)
	host.set_vitals(player.id, player.hp, player.breath)
end

-- The client shows its own screen when health reaches 0.
function core.show_death_screen() end

function health.set(player, hp, reason)
	if hp == player.hp or hp < player.hp and (player.hp == 0 or host.player_abilities(player.id)) then
		return
	end
	local change = read.int(core.registered_on_player_hpchange(player.ref, read.int(hp - player.hp), reason), 0)
	local old = player.hp
	hp = math.max(0, math.min(old + change, player.properties.hp_max))
	if player.is_gone or hp == old or hp < old and player.armour.immortal and old <= player.properties.hp_max then
		return
	end
	player.hp = hp
	tell_engine(player)
	players.announce(player, "health_changed")
	if hp == 0 then
		forms.forget(player)
		motion.detach_all(player)
		callbacks.run(core.registered_on_dieplayers, player.ref, reason)
		core.show_death_screen(player.ref, reason)
	end
end

function of_player.get_breath(player)
	return player.breath
end

function of_player.set_breath(player, breath)
	breath = read.int(breath, 0, 0, player.properties.breath_max)
	if breath ~= player.breath then
		player.breath = breath
		tell_engine(player)
		players.announce(player, "breath_changed")
	end
end

function of_player.respawn(player)
	health.set(player, player.properties.hp_max, {type = "respawn", from = "engine"})
	of_player.set_breath(player, player.properties.breath_max)
	if not callbacks.run(core.registered_on_respawnplayers, player.ref) then
		player.ref:set_pos(vec(unpack(host.spawn_point())))
	end
end

function of_player.get_flags(player)
	return table.merge({breathing = true, drowning = true, node_damage = true}, player.flags)
end

function of_player.set_flags(player, flags)
	for name in pairs(of_player.get_flags(player)) do
		if flags[name] ~= nil then
			player.flags[name] = flags[name] and true
		end
	end
end

function health.fall(player, depth)
	local x, y, z = active.position(player)
	local ground = nodes.def_at(read.node_pos({x = x, y = y - 0.1, z = z}))
	local gravity = GRAVITY * player.physics.gravity * settings.number("movement_gravity", 9.81) / 9.81
	local speed = math.sqrt(2 * math.max(gravity, 0) * depth)
	for _, groups in ipairs({player.armour, ground and ground.groups}) do
		speed = speed * (1 + (groups.fall_damage_add_percent or 0) / 100)
	end
	if speed > SAFE_SPEED + 0.5 and not player.armour.immortal then
		health.set(player, player.hp - math.round(speed - SAFE_SPEED), {type = "fall", from = "engine"})
	end
end

local function node_in(player, height)
	local x, y, z = active.position(player)
	local pos = vec(read.node_pos({x = x, y = y + height, z = z}))
	return nodes.def_at(pos.x, pos.y, pos.z), pos
end

local function breathe(player, ticks)
	local def, pos = node_in(player, player.properties.eye_height)
	if def and def.drowning == 0 and player.flags.breathing ~= false then
		of_player.set_breath(player, player.breath + 1)
	elseif def and def.drowning > 0 and ticks % DROWNING_TICKS == 0 and player.flags.drowning ~= false then
		of_player.set_breath(player, player.breath - 1)
		if player.breath == 0 then
			health.set(player, player.hp - def.drowning, {type = "drown", from = "engine", node = def.name, node_pos = pos})
		end
	end
end

local function suffer_nodes(player)
	local worst, top = {damage = 0}, player.properties.collisionbox[5] - 0.1
	for height = 0.1, math.min(top, 16) + 1 do
		local def, pos = node_in(player, math.min(height, top))
		worst = def and def.damage_per_second > worst.damage and {damage = def.damage_per_second, name = def.name, pos = pos} or worst
	end
	health.set(player, player.hp - read.int(worst.damage), {type = "node_damage", from = "engine", node = worst.name, node_pos = worst.pos})
end

function health.step(player, ticks)
	if ticks % BREATHING_TICKS == 0 and player.hp > 0 and not player.armour.immortal then
		breathe(player, ticks)
		if ticks % HARM_TICKS == 0 and player.flags.node_damage ~= false then
			suffer_nodes(player)
		end
	end
end

return health
