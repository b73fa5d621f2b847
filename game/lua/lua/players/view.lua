-- A player's HUD, sky and camera. They are kept for mods to read. Clients are not told of them.

local read, log, active = import("base/read"), import("base/log"), import("objects/active")
local of_player = active.methods_for("name")

local function colour(spec)
	return core.colorspec_to_table(spec)
end

-- Each has `set_NAME` and `get_NAME`. A value that is left out stays, and a call with nothing resets them.
local DEFAULTS = {
	sky = {
		base_color = colour("#ffffff"), type = "regular", textures = {}, clouds = true,
		sky_color = {
			day_sky = colour("#61b5f5"), day_horizon = colour("#90d3f6"), dawn_sky = colour("#b4bafa"),
			dawn_horizon = colour("#bac1f0"), night_sky = colour("#006bff"), night_horizon = colour("#4090ff"),
			indoors = colour("#646464"), fog_sun_tint = colour("#f47d1d"), fog_moon_tint = colour("#7f99cc"),
			fog_tint_type = "default",
		},
		fog = {fog_distance = -1, fog_start = -1, fog_color = colour("#00000000")},
	},
	sun = {visible = true, texture = "sun.png", tonemap = "sun_tonemap.png", sunrise = "sunrisebg.png", sunrise_visible = true, scale = 1},
	moon = {visible = true, texture = "moon.png", tonemap = "moon_tonemap.png", scale = 1},
	stars = {visible = true, day_opacity = 0, count = 1000, star_color = colour("#ebebff69"), scale = 1, star_seed = 0},
	clouds = {
		density = 0.4, color = colour("#fff0f0e5"), ambient = colour("#000000"), height = 120, thickness = 16,
		speed = {x = 0, y = -2, z = -2}, shadow = colour("#cccccc"),
	},
	lighting = {
		saturation = 1, shadows = {intensity = 0, tint = colour("#000000")}, volumetric_light = {strength = 0},
		bloom = {intensity = 0.05, strength_factor = 1, radius = 1},
		exposure = {
			luminance_min = -3, luminance_max = -3, exposure_correction = 0, speed_dark_bright = 1000,
			speed_bright_dark = 1000, center_weight_power = 1,
		},
	},
	camera = {mode = "any"},
}
local HUD_FLAGS = {
	hotbar = true, healthbar = true, crosshair = true, wielditem = true, breathbar = true, minimap = true,
	minimap_radar = true, basic_debug = true, chat = true,
}

local function overlay(old, given)
	local new = table.merge({}, old)
	for key, value in pairs(given) do
		local kept = old[key]
		if type(kept) == "table" and kept.r then
			new[key] = colour(value) or kept
		else
			new[key] = type(value) == "table" and overlay(type(kept) == "table" and key ~= "textures" and kept or {}, value) or value
		end
	end
	return new
end

local function keep(player, name, ...)
	log.missing("showing a game's " .. (string.find(name, "^hud") and "HUD" or "sky and camera"))
	player.view[name] = table.copy_with_metatables(table.pack(...))
end

local function kept(player, name, ...)
	local values = table.copy_with_metatables(player.view[name] or table.pack(...))
	return unpack(values, 1, values.n)
end

for name, defaults in pairs(DEFAULTS) do
	of_player["set_" .. name] = function(player, given, kind, textures, has_clouds)
		if name == "sky" and kind then
			given = {base_color = given, type = kind, textures = textures, clouds = has_clouds ~= false}
		end
		log.missing("showing a game's sky and camera")
		player.view[name] = given and {overlay(player.view[name] and player.view[name][1] or defaults, given), n = 1}
	end
	of_player["get_" .. name] = function(player, is_table)
		local it = kept(player, name, defaults)
		if name == "sky" and not is_table then
			return it.base_color, it.type, it.textures, it.clouds
		end
		return it
	end
end

function of_player.get_sky_color(player)
	return of_player.get_sky(player, true).sky_color
end

function of_player.set_fov(player, fov, is_factor, seconds)
	keep(player, "fov", read.number(fov, 0), is_factor == true, read.number(seconds, 0))
end

function of_player.get_fov(player)
	return kept(player, "fov", 0, false, 0)
end

function of_player.set_eye_offset(player, first, back, front)
	keep(player, "eye_offset", vec(read.point(first or {})), vec(read.point(back or {})), vec(read.point(front or back or {})))
end

function of_player.get_eye_offset(player)
	return kept(player, "eye_offset", vec(0, 0, 0), vec(0, 0, 0), vec(0, 0, 0))
end

local NO_FRAMES = {x = 0, y = 0}

function of_player.set_local_animation(player, idle, walk, dig, both, speed)
	keep(player, "animation", idle or NO_FRAMES, walk or NO_FRAMES, dig or NO_FRAMES, both or NO_FRAMES, speed or 30)
end

function of_player.get_local_animation(player)
	return kept(player, "animation", NO_FRAMES, NO_FRAMES, NO_FRAMES, NO_FRAMES, 0)
end

function of_player.override_day_night_ratio(player, ratio)
	keep(player, "daylight", ratio)
end

function of_player.get_day_night_ratio(player)
	return (kept(player, "daylight", nil))
end

function of_player.set_minimap_modes(player, ...)
	keep(player, "hud_minimap", ...)
end

-- Blocks are sent as soon as they change.
function of_player.send_mapblock()
	return false
end

for _, name in ipairs({"hotbar_image", "hotbar_selected_image"}) do
	of_player["hud_set_" .. name] = function(player, texture)
		keep(player, "hud_" .. name, texture)
	end
	of_player["hud_get_" .. name] = function(player)
		return kept(player, "hud_" .. name, "")
	end
end

function of_player.hud_set_hotbar_itemcount(player, count)
	if count < 1 or count > 32 then
		return false
	end
	keep(player, "hud_hotbar_count", read.int(count))
	return true
end

function of_player.hud_get_hotbar_itemcount(player)
	return math.min(kept(player, "hud_hotbar_count", 8), player.inventory:get_size("main"))
end

function of_player.hud_get_flags(player)
	return kept(player, "hud_flags", HUD_FLAGS)
end

function of_player.hud_set_flags(player, flags)
	keep(player, "hud_flags", overlay(of_player.hud_get_flags(player), flags))
end

local ELEMENT = {
	name = "", text = "", text2 = "", number = 0, item = 0, direction = 0, z_index = 0, style = 0, world_pos = {x = 0, y = 0, z = 0},
	position = {x = 0, y = 0}, scale = {x = 0, y = 0}, alignment = {x = 0, y = 0}, offset = {x = 0, y = 0}, size = {x = 0, y = 0},
}

function of_player.hud_add(player, given)
	log.missing("showing a game's HUD")
	local id, element = 0, overlay(ELEMENT, given)
	while player.hud[id] do
		id = id + 1
	end
	element.type, element.hud_elem_type = given.type or given.hud_elem_type or "text", nil
	player.hud[id] = element
	return id
end

function of_player.hud_remove(player, id)
	local was_there = player.hud[id] ~= nil
	if was_there then
		player.hud[id] = nil
	end
	return was_there or nil
end

function of_player.hud_change(player, id, field, value)
	local element = player.hud[id]
	if element then
		element[field] = type(value) == "table" and table.merge({}, value) or value
	end
	return element and true
end

function of_player.hud_get(player, id)
	return player.hud[id] and table.copy(player.hud[id])
end

function of_player.hud_get_all(player)
	return table.copy(player.hud)
end

function core.hud_replace_builtin(name, def)
	log.missing("showing a game's HUD")
	return type(def) == "table" and table.words("breath health minimap hotbar")[name] == true
end

function core.get_player_window_information()
	return nil
end
