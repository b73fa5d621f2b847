-- A player's HUD. A change is noted, and sent at the end of the step if the element then differs.

local read, guard, active = import("base/read"), import("base/guard"), import("objects/active")
local pictures, speech, players = import("server/pictures"), import("players/speech"), import("players/list")
local body, view = import("players/body"), import("players/view")
local of_player, number = active.methods_for("name"), read.moderate

local INFO_TICKS = 4
local WAYS = {[0] = {1, 0}, {-1, 0}, {0, 1}, {0, -1}}
local ELEMENT = {
	name = "", text = "", text2 = "", number = 0, item = 0, direction = 0, z_index = 0, style = 0, world_pos = {x = 0, y = 0, z = 0},
	position = {x = 0, y = 0}, scale = {x = 0, y = 0}, alignment = {x = 0, y = 0}, offset = {x = 0, y = 0}, size = {x = 0, y = 0},
}
local FLAGS = {
	hotbar = true, healthbar = true, crosshair = true, wielditem = true, breathbar = true, minimap = true, minimap_radar = true,
	basic_debug = true, chat = true,
}

local function bar(texture, x)
	local at, size = {x = 0.5, y = 1}, {x = 24, y = 24}
	return {type = "statbar", position = at, text = texture .. ".png", text2 = texture .. "_gone.png", size = size, offset = {x = x, y = -88}}
end

-- The elements that every player has. `info` has the infotext of what they point at.
local BUILT_IN = {
	health = bar("heart", -265), breath = bar("bubble", 25), minimap = false,
	hotbar = {type = "hotbar", position = {x = 0.5, y = 1}, alignment = {x = 0, y = -1}, offset = {x = 0, y = -4}},
	info = {type = "text", position = {x = 0.5, y = 0.5}, alignment = {x = 1, y = 1}, offset = {x = 24, y = 16}, number = 0xffffff},
}

local hud = {built_in = BUILT_IN}

local function pair(it)
	return type(it) == "table" and {number(it.x, 0), number(it.y, 0)} or {0, 0}
end

local function font(it)
	local argb, style, scale = read.int(it.number, 0, -2 ^ 31, 2 ^ 32 - 1), read.int(it.style, 0), pair(it.size)[1]
	local function byte(index) return bit.band(bit.rshift(argb, 8 * index), 255) end
	return {
		scale = scale > 0 and scale or 1, colour = {byte(2), byte(1), byte(0), byte(3) > 0 and byte(3) or 255}, is_underlined = false,
		is_bold = bit.band(style, 1) > 0, is_italic = bit.band(style, 2) > 0, is_mono = bit.band(style, 4) > 0,
	}
end

local function slots(player, it, list, count, chosen)
	local textures = {pictures.name(player.view.hotbar_image), pictures.name(player.view.hotbar_selected_image)}
	count = read.int(count, 0, 0, 32)
	return {Slots = {list = list, count = count, chosen = chosen, way = WAYS[it.direction] or WAYS[0], textures = textures}}
end

-- Each returns the engine's `BareContent`, or nothing to show none.
local CONTENTS = {}

function CONTENTS.text(player, it)
	return it.text ~= "" and {Text = {text = speech.text(player, it.text), font = font(it)}}
end

function CONTENTS.waypoint(player, it)
	local precision = read.int(it.precision, 10, 0)
	return {Distance = {name = speech.text(player, it.name), unit = speech.text(player, it.text), precision = precision, font = font(it)}}
end

function CONTENTS.image(_, it)
	return it.text ~= "" and {Picture = {texture = pictures.name(it.text), scale = pair(it.scale)}}
end
CONTENTS.image_waypoint = CONTENTS.image

function CONTENTS.statbar(_, it)
	local halves = {read.int(it.number, 0, 0, 65535), read.int(it.item, 0, 0, 65535)}
	local textures = {pictures.name(it.text), pictures.name(it.text2)}
	return {Icons = {textures = textures, halves = halves, way = WAYS[it.direction] or WAYS[0], size = pair(it.size)}}
end

function CONTENTS.inventory(player, it)
	return slots(player, it, tostring(it.text), it.number, (read.int(it.item, 0, 0, 255) - 1) % 256)
end

function CONTENTS.hotbar(player, it)
	return slots(player, it, "main", of_player.hud_get_hotbar_itemcount(player))
end

function CONTENTS.compass(_, it)
	local way, scale = read.int(it.direction, 0), pair(it.scale)[1]
	return {Compass = {texture = pictures.name(it.text), size = pair(it.size), strip_scale = way > 1 and scale or nil, is_reversed = way % 2 == 1}}
end

function CONTENTS.minimap(player, it)
	return player.hud_flags.minimap and player.view.shows_minimap and {Map = {size = pair(it.size)}}
end

local function halves(value, most)
	return math.ceil(value / math.max(most, value, 1) * 20)
end

local function built_in(player, name)
	local it, flags, properties = BUILT_IN[name] and view.overlay(ELEMENT, BUILT_IN[name]), player.hud_flags, player.properties
	local can_be_harmed = not player.armour.immortal and core.settings:get_bool("enable_damage", true)
	if it and name == "health" then
		it.number, it.item = halves(player.hp, properties.hp_max), it.item > 0 and it.item or 20
		return flags.healthbar and can_be_harmed and it
	elseif it and name == "breath" then
		it.number, it.item = halves(player.breath, properties.breath_max), it.item > 0 and it.item or 20
		return flags.breathbar and can_be_harmed and player.breath < properties.breath_max and it
	elseif name == "info" then
		it.text = player.info or ""
		return it
	end
	return flags[name] and it
end

local function send(player, id)
	local it = type(id) == "string" and built_in(player, id) or player.hud[id]
	local shown = it and CONTENTS[it.type] and CONTENTS[it.type](player, it)
	local target = shown and string.find(it.type, "waypoint") and type(it.world_pos) == "table" and it.world_pos
	local element = shown and {
		anchor = pair(it.position), offset = pair(it.offset),
		kind = {Bare = {
			layer = read.int(it.z_index, 0, -32768, 32767), alignment = pair(it.alignment), content = shown,
			target = target and {number(target.x, 0), number(target.y, 0), number(target.z, 0)} or nil,
		}},
	}
	local name = type(id) == "string" and id or string.format("%05d", id)
	if element then
		host.show(player.id, {SetHud = {name = name, element = element}})
	elseif player.hud_shown[id] then
		host.show(player.id, {RemoveHud = {name = name}})
	end
	player.hud_shown[id] = element and true or nil
end

local function touch_all(player, is_wanted)
	for id, it in pairs(player.hud) do
		player.hud_changed[id] = is_wanted[it.type] or player.hud_changed[id]
	end
	for name in pairs(BUILT_IN) do
		player.hud_changed[name] = true
	end
end

function hud.open(player)
	player.hud, player.hud_changed, player.hud_shown, player.hud_flags = {}, {}, {}, table.copy(FLAGS)
	touch_all(player, {})
end

local function pointed_info(player)
	local eye = body.eye(player)
	for hit in core.raycast(eye, eye + player.ref:get_look_dir() * body.range(player), true, false) do
		if hit.ref ~= player.ref then
			return hit.ref and active.of(hit.ref).properties.infotext or hit.under and core.get_meta(hit.under):get_string("infotext")
		end
	end
	return ""
end

function hud.step(player, ticks)
	local changed, it = player.hud_changed, player.properties
	local vitals = player.hp + 2 ^ 16 * player.breath + 2 ^ 32 * (it.hp_max + it.breath_max) + (player.armour.immortal and 0.5 or 0)
	if vitals ~= player.shown_vitals then
		player.shown_vitals, changed.health, changed.breath = vitals, true, true
	end
	local info = ticks % INFO_TICKS == 0 and pointed_info(player) or player.info
	player.info, changed.info = info, info ~= player.info or changed.info or nil
	for id in pairs(changed) do
		changed[id] = nil
		guard.contain("showing the HUD", send, player, id)
	end
end

function of_player.hud_add(player, given)
	local id, element = 0, view.overlay(ELEMENT, given)
	while player.hud[id] do
		id = id + 1
	end
	element.type, element.hud_elem_type = given.type or given.hud_elem_type or "text", nil
	element.position = given.position and element.position or given.pos or element.position
	player.hud[id], player.hud_changed[id] = element, true
	return id
end

function of_player.hud_remove(player, id)
	local was_there = player.hud[id] ~= nil
	if was_there then
		player.hud[id], player.hud_changed[id] = nil, true
	end
	return was_there or nil
end

function of_player.hud_change(player, id, field, value)
	local element = player.hud[id]
	if not element then
		return nil
	end
	field = field == "pos" and "position" or field == "align" and "alignment" or field
	local old = element[field]
	local is_same = old == value or type(old) == "table" and type(value) == "table" and old.x == value.x and old.y == value.y and old.z == value.z
	element[field], player.hud_changed[id] = type(value) == "table" and table.merge({}, value) or value, not is_same or player.hud_changed[id]
	return true
end

function of_player.hud_get(player, id)
	return player.hud[id] and table.copy(player.hud[id])
end

function of_player.hud_get_all(player)
	return table.copy(player.hud)
end

local SLOTS = {hotbar = true, inventory = true}

for _, name in ipairs({"hotbar_image", "hotbar_selected_image"}) do
	of_player["hud_set_" .. name] = function(player, texture)
		player.view[name] = read.string(texture or "", "a texture")
		touch_all(player, SLOTS)
	end
	of_player["hud_get_" .. name] = function(player) return player.view[name] or "" end
end

function of_player.hud_set_hotbar_itemcount(player, count)
	if count < 1 or count > 32 then
		return false
	end
	player.view.hotbar_count, player.needs_outlook = read.int(count), true
	touch_all(player, SLOTS)
	return true
end

function of_player.hud_get_hotbar_itemcount(player)
	return math.min(player.view.hotbar_count or 8, player.inventory:get_size("main"))
end

function of_player.hud_get_flags(player)
	return table.copy(player.hud_flags)
end

function of_player.hud_set_flags(player, flags)
	for name, old in pairs(player.hud_flags) do
		if flags[name] ~= nil and (flags[name] and true) ~= old then
			player.hud_flags[name], player.needs_outlook = not old, true
			touch_all(player, {minimap = true})
		end
	end
end

-- The client has no key for the modes, so the one that is selected stays.
function of_player.set_minimap_modes(player, modes, selected)
	local mode = modes[read.int(selected, 0) + 1]
	player.view.shows_minimap = type(mode) == "table" and mode.type ~= "off"
	touch_all(player, {minimap = true})
end

function core.hud_replace_builtin(name, def)
	if type(def) ~= "table" or BUILT_IN[name] == nil or name == "info" then
		return false
	end
	BUILT_IN[name] = table.merge(table.copy(def), {type = def.type or def.hud_elem_type or "text"})
	for _, player in ipairs(players.all) do
		touch_all(player, {})
	end
	return true
end

return hud
