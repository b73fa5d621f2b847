-- Takes the place of those parts of `players/` that the game underneath decides: health, movement, the inventory and the HUD.

local read, callbacks, log = import("base/read"), import("base/callbacks"), import("base/log")
local active, players, sessions = import("objects/active"), import("players/list"), import("players/sessions")
local body, health, forms = import("players/body"), import("players/health"), import("players/forms")
local hud, view, looks = import("players/hud"), import("players/view"), import("objects/looks")
local speech, base, motion = import("players/speech"), import("overlay/content"), import("objects/motion")
local clock, of_player = import("server/clock"), active.methods_for("name")

local HOTBAR_SLOTS = 9

-- Has the entries that this module adds or replaces.
local entries = {}

function sessions.prepare(player)
	player.inventory_form = {name = "", text = "", spec = {lists = {}, ring = {}}}
	player.view.hotbar_count, player.needs_outlook, player.needs_sky, player.has_left_form = HOTBAR_SLOTS, false, false, false
end

-- A world may have had its players long before it had mods.
function sessions.is_newcomer(record, is_new)
	return is_new and not (record and record.last_login)
end

function core.is_creative_enabled(name)
	local player = players.by_name[name]
	return player ~= nil and (select(3, host.player_abilities(player.id)))
end

-- The inventory and its form

function of_player.set_inventory_formspec()
	log.missing("changing the inventory's form on the bundled game")
end

local show_slots = forms.show_slots
function forms.show_slots(player)
	if player.form then
		return show_slots(player)
	end
	host.hide_slots(player.id)
end

function entries.lost_form(player)
	player.form, player.lifted = nil, nil
end

function speech.has_title(name)
	return not base.owns(name)
end

-- Looks

hud.built_in.health, hud.built_in.breath, hud.built_in.hotbar = false, false, false
view.habits = {has_one_reach = false, names_held = true}

-- A player keeps their own figure until a mod gives them a model.
function looks.is_drawn(object)
	return object.kind or object.properties.visual == "mesh"
end

-- Movement

function body.range(player)
	return (select(4, host.player_abilities(player.id)))
end

function body.step(player)
	player.is_admin = select(2, host.player_state(player.id))
	if player.needs_movement then
		local it, free = player.physics, player.parent and 0 or 1
		local speed = it.speed * free
		host.set_tuning(player.id, {
			speed * it.speed_walk, speed * it.speed_crouch, speed * it.speed_climb, it.jump * free, it.gravity * free,
			it.acceleration_default, it.acceleration_air,
		})
		player.needs_movement = false
	end
	if player.parent then
		host.teleport(player.id, active.position(player))
	end
end

-- Health

function health.step(player)
	local _, _, hp, breath = host.player_state(player.id)
	player.hp, player.breath = player.is_dying and 0 or hp, breath
end

local get_hp = active.methods.get_hp
function active.methods:get_hp()
	local object = active.of(self)
	if object and object.name then
		health.step(object)
	end
	return get_hp(self)
end

local function modified(player, change, reason)
	return read.int(core.registered_on_player_hpchange(player.ref, read.int(change), reason), 0)
end

function health.set(player, hp, reason)
	health.step(player)
	if hp == player.hp or player.hp == 0 or hp < player.hp and host.player_abilities(player.id) then
		return
	elseif reason.type == "punch" and hp < player.hp then
		-- Armour, shields and knockback are the game's. The mods' modifiers run when it has dealt with those.
		local by = active.of(reason.object)
		player.blow = table.merge({at = clock.ticks}, reason)
		return host.strike(player.id, player.hp - hp, {active.position(by or player)}, by and by.name and by.id)
	end
	hp = math.max(0, math.min(player.hp + modified(player, hp - player.hp, reason), player.properties.hp_max))
	if player.is_gone or hp < player.hp and player.armour.immortal then
		return
	elseif hp == 0 then
		player.is_dying, player.reason = true, reason
		host.kill(player.id)
	else
		host.set_vitals(player.id, hp, player.breath)
	end
	player.hp = hp
	players.announce(player, "health_changed")
end

-- Returns how much of the game's damage is left.
function entries.hurt(player, amount, kind)
	player.reason = kind == "set_hp" and player.blow and player.blow.at == clock.ticks and player.blow or {type = kind, from = "engine"}
	return player.armour.immortal and 0 or read.int(-modified(player, -amount, player.reason), amount, 0, 65535)
end

function entries.killed(player)
	player.is_dying, player.hp = false, 0
	motion.detach_all(player)
	callbacks.run(core.registered_on_dieplayers, player.ref, player.reason or {type = "set_hp", from = "engine"})
	player.reason = nil
end

function entries.respawned(player)
	callbacks.run(core.registered_on_respawnplayers, player.ref)
end

function of_player.respawn(player)
	if not callbacks.run(core.registered_on_respawnplayers, player.ref) then
		player.ref:set_pos(vec(unpack(host.spawn_point())))
	end
end

return entries
