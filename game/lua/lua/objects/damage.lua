-- Health, armour, punches and right clicks.

local read, callbacks, active = import("base/read"), import("base/callbacks"), import("objects/active")
local entities, health, tools = import("objects/entities"), import("players/health"), import("items/tools")
local settings, tell = import("base/settings"), import("objects/motion").tell
local any = active.methods_for("id")

callbacks.define("on_punchplayer", "on_punchplayers")
callbacks.define("on_rightclickplayer", "on_rightclickplayers")

local damage = {}

function any.get_guid(object)
	return object.guid
end

-- Mods ask this of objects that are gone, and Luanti answers 1.
function active.methods:get_hp()
	return active.of(self) and active.of(self).hp or 1
end

local function set_entity_hp(object, hp, killer)
	object.hp = read.int(hp, 0, 0, 65535)
	if object.hp == 0 and not object.is_dying then
		object.is_dying = true
		tell(object, "on_death", killer)
		entities.remove(object)
	end
end

function any.set_hp(object, hp, reason)
	hp = read.int(hp) or error("health is a number", 3)
	if object.kind then
		return set_entity_hp(object, hp)
	end
	reason = type(reason) == "table" and reason or {}
	reason.type, reason.from = reason.type or "set_hp", "mod"
	health.set(object, hp, reason)
end

function any.get_armor_groups(object)
	return table.merge({}, object.armour)
end

function any.set_armor_groups(object, groups)
	object.armour = {}
	for name, rating in pairs(groups) do
		object.armour[name] = read.int(rating, 0) ~= 0 and read.int(rating) or nil
	end
	if object.name and not settings.is_on("enable_damage") then
		object.armour.immortal = 1
	end
end

function core.calculate_knockback(_, _, _, _, _, distance, harm)
	local strength = 8 * (1 - math.exp(-0.17328 * harm))
	return distance < 2 and strength * 1.1 or distance > 4 and strength * 0.9 or strength
end

function damage.knock_players_back()
	core.register_on_punchplayer(function(player, hitter, since_s, capabilities, _, harm)
		local from = hitter and hitter:get_pos()
		if from and player:get_hp() > 0 then
			local away = player:get_pos() - from
			local distance, direction = away:length(), away:normalize()
			local push = direction * core.calculate_knockback(player, hitter, since_s, capabilities, direction, distance, harm)
			if push:length() >= 1 then
				player:add_velocity(push)
			end
		end
	end)
end

local function punch_player(object, puncher, since_s, capabilities, direction)
	if puncher and puncher.name and (object.armour.immortal or not settings.is_on("enable_pvp")) then
		return 0
	end
	local ref = puncher and puncher.ref
	local hit = core.get_hit_params(object.armour, capabilities, since_s, puncher and puncher.ref:get_wielded_item():get_wear())
	if not callbacks.run(core.registered_on_punchplayers, object.ref, ref, since_s, capabilities, direction, hit.hp) then
		health.set(object, object.hp - hit.hp, {type = "punch", from = "engine", object = ref})
	end
	return hit.wear
end

-- Returns how much the puncher's tool wears.
function damage.punch(object, puncher, since_s, capabilities, direction)
	local ref, away = puncher and puncher.ref, puncher and vec(active.position(object)) - vec(active.position(puncher))
	direction = (direction and vec(read.point(direction)) or away or vec(0, 0, 0)):normalize()
	since_s, capabilities = read.number(since_s, 1e6), tools.complete(capabilities or {})
	if object.name then
		return punch_player(object, puncher, since_s, capabilities, direction)
	elseif not object.entity then
		-- It is kept until its mod works again.
		return 0
	end
	local tool = ref and ref:get_wielded_item()
	local is_harmless = object.armour.immortal or object.armour.punch_operable and not (tool and tool:get_definition().type == "tool")
	local hit = is_harmless and {hp = 0, wear = 0} or core.get_hit_params(object.armour, capabilities, since_s, tool and tool:get_wear())
	entities.touch(object)
	local is_done, is_handled = tell(object, "on_punch", ref, since_s, capabilities, direction, hit.hp)
	if is_done and not is_handled and not object.is_gone and hit.hp ~= 0 then
		set_entity_hp(object, object.hp - hit.hp, ref)
	end
	return hit.wear
end

function any.punch(object, puncher, ...)
	if puncher ~= nil and type(puncher) ~= "userdata" then
		error("ObjectRef expected, got " .. type(puncher), 3)
	end
	return damage.punch(object, active.of(puncher), ...)
end

function any.right_click(object, clicker)
	entities.touch(object)
	if object.name then
		callbacks.run(core.registered_on_rightclickplayers, object.ref, clicker)
	else
		tell(object, "on_rightclick", clicker)
	end
end

return damage
