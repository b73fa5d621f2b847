-- Objects' properties, and the rest of how they look.

local read, active, looks = import("base/read"), import("objects/active"), import("objects/looks")
local any, of_entity = active.methods_for("id"), active.methods_for("kind")

local BOX = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}
local ENTITY = {
	hp_max = 10, breath_max = 0, zoom_fov = 0, eye_height = 1.625, physical = false, collide_with_objects = true,
	collisionbox = BOX, selectionbox = table.merge({rotate = false}, BOX), pointable = true, visual = "sprite",
	visual_size = vec(1, 1, 1), mesh = "", textures = {"no_texture.png"}, colors = {}, wield_item = "",
	node = {name = "ignore", param1 = 0, param2 = 0}, use_texture_alpha = false, spritediv = {x = 1, y = 1},
	initial_sprite_basepos = {x = 0, y = 0}, is_visible = true, makes_footstep_sound = false, automatic_rotate = 0,
	stepheight = 0, automatic_face_movement_dir = false, automatic_face_movement_max_rotation_per_sec = -1,
	backface_culling = true, glow = 0, nametag = "", nametag_color = {a = 255, r = 255, g = 255, b = 255},
	nametag_bgcolor = false, nametag_fontsize = false, nametag_scale_z = false, infotext = "", static_save = true,
	damage_texture_modifier = "^[brighten", shaded = true, show_on_minimap = false,
}
local PLAYER_BOX = {-0.3, 0, -0.3, 0.3, 1.77, 0.3}
local PLAYER = table.merge(table.merge({}, ENTITY), {
	hp_max = 20, breath_max = 10, collisionbox = PLAYER_BOX, selectionbox = table.merge({rotate = false}, PLAYER_BOX),
	visual = "upright_sprite", visual_size = vec(1, 2, 1), textures = {"player.png", "player_back.png"},
	makes_footstep_sound = true, stepheight = 0.6, show_on_minimap = true,
})
-- What the engine is told of an entity, by the properties that decide it.
local SHAPING = table.words("collisionbox selectionbox physical collide_with_objects stepheight")
local SHOWING = table.words([[
	visual visual_size mesh textures wield_item node is_visible pointable nametag nametag_color nametag_bgcolor use_texture_alpha
	spritediv automatic_rotate backface_culling glow collisionbox selectionbox eye_height
]])

local function box(given)
	local made = {}
	for index = 1, 6 do
		made[index] = read.number(given[index], 0)
	end
	return made
end

local function as_given(value)
	return value
end

local function table_of(convert)
	return function(value)
		return type(value) == "table" and convert(value) or nil
	end
end

local function optional(convert)
	return function(value)
		return value and convert(value)
	end
end

local function count(value)
	return read.int(value, nil, 0, 65535)
end

-- Each returns the value to keep, or nil to leave the old one. No kept table is ever changed.
local READERS = {
	hp_max = count, breath_max = count, collisionbox = table_of(box), pointable = as_given, use_texture_alpha = as_given,
	selectionbox = table_of(function(given) return table.merge(box(given), {rotate = given.rotate == true}) end),
	visual_size = table_of(function(given) return vec(given.x or 1, given.y or 1, given.z or given.x or 1) end),
	wield_item = function(item) return import("items/stack").ItemStack(item):to_string() end,
	nametag_color = core.colorspec_to_table, nametag_bgcolor = optional(core.colorspec_to_table),
	automatic_face_movement_dir = optional(function(value) return tonumber(value) or false end),
	nametag_fontsize = optional(tonumber),
}
local READERS_BY_TYPE = {
	number = read.number, table = table_of(table.copy),
	boolean = function(value) return value and true end,
	string = function(value) return (type(value) == "string" or type(value) == "number") and tostring(value) or nil end,
}
for name, default in pairs(ENTITY) do
	READERS[name] = READERS[name] or READERS_BY_TYPE[type(default)]
end

local properties = {}

function properties.new(is_player)
	return table.merge({}, is_player and PLAYER or ENTITY)
end

-- Mods set the same values in every step. The values' tables are flat.
local function is_same(new, old)
	if type(new) ~= "table" or type(old) ~= "table" or #new ~= #old then
		return new == old
	end
	for key, value in pairs(new) do
		if old[key] ~= value then
			return false
		end
	end
	for key in pairs(old) do
		if new[key] == nil then
			return false
		end
	end
	return true
end

-- With `is_first`, the engine is told everything.
function properties.set(object, given, is_first)
	local it, is_reshaped, is_restyled = object.properties, is_first, is_first
	for name, value in pairs(given) do
		if READERS[name] then
			value = READERS[name](value)
			if value ~= nil and not is_same(value, it[name]) then
				it[name], is_reshaped, is_restyled = value, is_reshaped or SHAPING[name], is_restyled or SHOWING[name]
				object.is_unsaved = object.is_unsaved or name == "static_save"
			end
		end
	end
	if type(given.collisionbox) == "table" and not given.selectionbox then
		it.selectionbox = READERS.selectionbox(it.collisionbox)
	end
	if object.kind and is_reshaped then
		host.set_shape(object.id, it.collisionbox, box(it.selectionbox), it.physical, it.collide_with_objects, it.stepheight)
	end
	if is_restyled then
		looks.restyle(object)
		object.needs_movement = object.needs_movement or is_reshaped or given.eye_height ~= nil
	end
	if is_first or given.initial_sprite_basepos then
		looks.pose(object)
	end
end

function any.set_properties(object, given)
	local it = object.properties
	properties.set(object, given)
	if given.hp_max and object.hp > it.hp_max then
		object.ref:set_hp(it.hp_max)
	end
	if object.name and object.breath > it.breath_max then
		object.ref:set_breath(it.breath_max)
	end
end

function any.get_properties(object)
	local copy = table.new(0, 40)
	for name, value in pairs(object.properties) do
		copy[name] = type(value) == "table" and setmetatable(table.merge({}, value), getmetatable(value)) or value
	end
	return copy
end

function any.set_nametag_attributes(object, given)
	properties.set(object, {nametag = given.text, nametag_color = given.color, nametag_bgcolor = given.bgcolor})
end

function any.get_nametag_attributes(object)
	local it = object.properties
	return table.copy({text = it.nametag, color = it.nametag_color, bgcolor = it.nametag_bgcolor})
end

local function range(given)
	return {x = given and given.x or 1, y = given and given.y or 1}
end

function any.set_animation(object, frames, speed, blend, is_looped)
	looks.pose(object)
	object.animation = {range(frames), read.number(speed, 15), read.number(blend, 0), is_looped ~= false}
end

function any.get_animation(object)
	local it = object.animation or {{x = 0, y = 0}, 0, 0, true}
	return range(it[1]), it[2], it[3], it[4]
end

function any.set_animation_frame_speed(object, speed)
	object.animation = {any.get_animation(object)}
	object.animation[2] = read.number(speed, 15)
	looks.pose(object)
end

function any.set_bone_override(object, bone, given)
	looks.pose(object)
	local override = {}
	for part, default in pairs({position = 0, rotation = 0, scale = 1}) do
		local own = given and given[part] or {}
		local value = own.vec and vec(read.point(own.vec)) or vec(default, default, default)
		override[part] = {vec = value, interpolation = read.number(own.interpolation, 0), absolute = own.absolute == true}
	end
	object.bones = object.bones or {}
	object.bones[bone] = given and next(given) and override or nil
end

function any.get_bone_override(object, bone)
	local function part(default)
		return {vec = vec(default, default, default), interpolation = 0, absolute = false}
	end
	local override = object.bones and object.bones[bone]
	return override and table.copy_with_metatables(override) or {position = part(0), rotation = part(0), scale = part(1)}
end

function any.get_bone_overrides(object)
	return table.copy_with_metatables(object.bones or {})
end

function any.set_bone_position(object, bone, position, degrees)
	any.set_bone_override(object, bone or "", {
		position = {vec = position, absolute = true},
		rotation = {vec = degrees and vec(read.point(degrees)):apply(math.rad), absolute = true},
	})
end

function any.get_bone_position(object, bone)
	local override = any.get_bone_override(object, bone or "")
	return override.position.vec, override.rotation.vec:apply(math.deg)
end

function of_entity.set_texture_mod(object, modifier)
	if modifier ~= object.texture_modifier then
		object.texture_modifier = read.string(modifier, "a texture modifier")
		looks.restyle(object)
	end
end

function of_entity.get_texture_mod(object)
	return object.texture_modifier or ""
end

function of_entity.set_sprite(object, first, frames, frame_s, turns_with_eye)
	object.sprite = {
		first = table.merge({}, first or {}), frames = read.int(frames, 1, 1, 4096), frame_s = math.max(read.number(frame_s, 0.2), 0.001),
		turns_with_eye = turns_with_eye == true,
	}
	looks.pose(object)
end

function any.set_observers(object, names)
	for name, value in pairs(names or {}) do
		assert(core.is_valid_player_name(name) and value == true, "observers are a set of players' names")
	end
	object.observers = names and table.merge(object.name and {[object.name] = true} or {}, names)
	looks.restyle_family(object)
end

function any.get_observers(object)
	return object.observers and table.copy(object.observers)
end

function any.get_effective_observers(object)
	local own, inherited = any.get_observers(object), object.parent and any.get_effective_observers(object.parent)
	for name in pairs(own and inherited and own or {}) do
		own[name] = inherited[name]
	end
	return own or inherited
end

return properties
