-- Tells the engine how objects look. A change is noted, and told once when the callbacks have run.

local read, guard, content = import("base/read"), import("base/guard"), import("map/content")
local pictures, speech, players = import("server/pictures"), import("players/speech"), import("players/list")
local plain, active = import("helpers/translation").plain, import("objects/active")
local number = read.moderate

-- An entity's mesh, and what is attached to it, is measured in tenths of a node.
local UNIT = 0.1
-- An item whose `visual_size` is 1 is so many nodes wide.
local ITEM_SCALE = 1.5
local TEXTURES_MAX, BONES_MAX, NAME_BYTES_MAX, TAG_BYTES_MAX = 64, 64, 128, 400

local looks = {}
local restyled, posed = {}, {}

function looks.restyle(object)
	restyled[object] = true
end

-- What is attached to an object has its observers too.
function looks.restyle_family(object)
	restyled[object] = true
	for _, child in ipairs(object.children) do
		looks.restyle_family(child)
	end
end

function looks.pose(object)
	posed[object] = true
end

-- Objects name their observers, and the engine knows those by their ids.
function looks.welcome(player)
	restyled[player] = true
	for _, object in pairs(active.by_id) do
		restyled[object] = object.ref:get_effective_observers() and true or restyled[object]
	end
end

local function triple(it, scale)
	return {number(it.x * scale, 0), number(it.y * scale, 0), number(it.z * scale, 0)}
end

local function grid(it, least)
	return {read.int(it.x, least, least, 4096), read.int(it.y, least, least, 4096)}
end

-- Returns the shape, and a factor on its size.
local function shape(it)
	if not it.is_visible then
		return "None", 1
	elseif it.visual == "mesh" then
		return {Mesh = {file = it.mesh, unit = UNIT}}, 1
	elseif it.visual == "item" or it.visual == "wielditem" then
		local stack = speech.stack("", it.wield_item ~= "" and it.wield_item or it.textures[1])
		if stack then
			stack.fields["#title"] = nil
		end
		return stack and {Item = {stack = stack, is_held = it.visual == "wielditem"}} or "None", ITEM_SCALE
	elseif it.visual == "node" then
		local id = content.find(it.node.name)
		return id and {Node = {content = id, param2 = read.int(it.node.param2, 0, 0, 255)}} or "None", 1
	end
	return it.visual == "cube" and "Cube" or {[it.visual == "upright_sprite" and "Upright" or "Sprite"] = grid(it.spritediv, 1)}, 1
end

local function viewers(object)
	local names, ids = object.ref:get_effective_observers(), {}
	for name in pairs(names or {}) do
		ids[#ids + 1] = players.by_name[name] and players.by_name[name].id
	end
	return names and ids
end

local function tell_model(object)
	local it, textures = object.properties, {}
	local drawn, scale = shape(it)
	for index = 1, (drawn == "None" or drawn.Item or drawn.Node) and 0 or math.min(#it.textures, TEXTURES_MAX) do
		local texture = type(it.textures[index]) == "string" and it.textures[index] ~= "" and it.textures[index] or "blank.png"
		textures[index] = pictures.name(texture .. (object.texture_modifier or ""))
	end
	local tag = it.nametag ~= "" and plain(speech.translate("", it.nametag)) or object.name
	tag = tag and it.nametag_color.a > 0 and it.is_visible and host.valid_text(string.sub(tag, 1, TAG_BYTES_MAX)) or nil
	-- A player's position is at their feet, and any other's where its selection box begins.
	local feet = object.name and 0 or math.max(-8, math.min(it.selectionbox[2], it.selectionbox[5], 8))
	local model = {
		shape = drawn, textures = textures, scale = triple(it.visual_size, scale), spin = number(it.automatic_rotate, 0),
		lift = object.name and drawn.Upright and number(it.visual_size.y / 2, 0) or -feet,
		glow = read.int(it.glow < 0 and 14 or it.glow, 0, 0, 14),
		is_two_sided = not it.backface_culling, is_translucent = it.use_texture_alpha and true or false,
		tag_colour = pictures.colour(it.nametag_color), tag_ground = pictures.colour(it.nametag_bgcolor),
		tag_height = number(it.selectionbox[5] + 0.3 - feet, 0),
	}
	host.set_look(object.id, {model = model, name_tag = tag, is_pointable = it.is_visible and it.pointable == true, viewers = viewers(object)})
end

local function playing(object)
	local sprite, animation = object.sprite, object.animation
	if sprite and object.properties.visual ~= "mesh" then
		return {frames = {0, sprite.frames}, frames_per_s = number(1 / sprite.frame_s, 0), blend_s = 0, is_looped = true}
	end
	local frames = animation and animation[1] or {x = 0, y = 0}
	return {
		frames = {number(frames.x, 0), number(frames.y, 0)}, frames_per_s = number(animation and animation[2], 0),
		blend_s = number(animation and animation[3], 0), is_looped = not animation or animation[4],
	}
end

local function tell_posture(object)
	local bones, link, rotation = {}, object.parent and object.attachment, object.rotation
	for name, it in pairs(object.bones or {}) do
		local position, turn, scale = it.position, it.rotation, it.scale
		bones[#bones + 1] = #bones < BONES_MAX and type(name) == "string" and #name <= NAME_BYTES_MAX and {
			bone = name, translation = triple(position.vec, 1), angles = triple(turn.vec, 1), scale = triple(scale.vec, 1),
			replaces = {position.absolute, turn.absolute, scale.absolute},
			ease_s = number(math.max(position.interpolation, turn.interpolation, scale.interpolation), 0),
		} or nil
	end
	host.set_posture(object.id, {
		pitch = number(rotation and rotation.x, 0), roll = number(rotation and rotation.z, 0), playing = playing(object), bones = bones,
		cell = grid(object.sprite and object.sprite.first or object.properties.initial_sprite_basepos, 0),
		turns_with_eye = object.sprite and object.sprite.turns_with_eye or false,
		attachment = link and {
			parent = object.parent.id, bone = tostring(link[1]), offset = triple(link[2], UNIT),
			angles = triple(link[3], math.pi / 180), shows_in_first_person = link[4],
		},
	})
end

function looks.is_drawn(_)
	return true
end

local function tell(due, run)
	for object in pairs(due) do
		due[object] = nil
		if not object.is_gone and looks.is_drawn(object) then
			guard.contain("showing " .. (object.kind or "a player"), run, object)
		end
	end
end

function looks.tell_engine()
	tell(restyled, tell_model)
	tell(posed, tell_posture)
end

return looks
