-- A player's sky and camera. A change is noted, and sent at the end of the step.

local read, sky, active = import("base/read"), import("players/sky"), import("objects/active")
local log = import("base/log")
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
local PERSPECTIVES = {first = {true, false, false}, third = {false, true, false}, third_front = {false, false, true}}

local view = {habits = {has_one_reach = true, names_held = false}}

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

view.overlay = overlay

local function keep(player, name, ...)
	player.needs_outlook = true
	player.view[name] = table.copy_with_metatables(table.pack(...))
end

local function kept(player, name, ...)
	local values = table.copy_with_metatables(player.view[name] or table.pack(...))
	return unpack(values, 1, values.n)
end

-- Shadows, bloom and rays are the client's own, and follow the player's settings.
local function warn_of_lighting(given)
	if (given.saturation or 1) ~= 1 then
		log.missing("saturation in set_lighting")
	end
	if type(given.exposure) == "table" and (given.exposure.exposure_correction or 0) ~= 0 then
		log.missing("exposure_correction in set_lighting")
	end
end

for name, defaults in pairs(DEFAULTS) do
	of_player["set_" .. name] = function(player, given, kind, textures, has_clouds)
		if name == "sky" and kind then
			given = {base_color = given, type = kind, textures = textures, clouds = has_clouds ~= false}
		end
		if name == "lighting" and given then
			warn_of_lighting(given)
		end
		player.needs_sky, player.needs_outlook = player.needs_sky or name ~= "lighting" and name ~= "camera", player.needs_outlook or name == "camera"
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
	player.daylight = read.number(ratio)
end

function of_player.get_day_night_ratio(player)
	return player.daylight
end

-- Blocks are sent as soon as they change.
function of_player.send_mapblock()
	return false
end

function core.get_player_window_information()
	return nil
end

-- Offsets are given in tenths of a node.
local function outlook(player)
	local fov, is_factor, seconds = of_player.get_fov(player)
	local offsets, flags = {of_player.get_eye_offset(player)}, player.hud_flags
	for index, offset in ipairs(offsets) do
		offsets[index] = {read.moderate(offset.x / 10, 0), read.moderate(offset.y / 10, 0), read.moderate(offset.z / 10, 0)}
	end
	return {
		field_of_view = {[(is_factor or fov <= 0) and "Times" or "Degrees"] = fov > 0 and read.moderate(fov) or 1}, zoom_s = read.moderate(seconds),
		has_one_reach = view.habits.has_one_reach, names_held = view.habits.names_held,
		shows_position = flags.basic_debug or core.get_player_privs(player.name).debug == true,
		camera_offsets = offsets, perspectives = PERSPECTIVES[of_player.get_camera(player).mode] or {true, true, true},
		hotbar_slots = player.ref:hud_get_hotbar_itemcount(), shows_crosshair = flags.crosshair, shows_hand = flags.wielditem, shows_chat = flags.chat,
	}
end

function view.step(player)
	local needs_sky, needs_outlook, daylight = player.needs_sky ~= false, player.needs_outlook, player.daylight
	player.needs_sky, player.needs_outlook = false, false
	if needs_sky then
		sky.send(player, function(name) return player.view[name] and player.view[name][1] or DEFAULTS[name] end, DEFAULTS)
	end
	if needs_outlook then
		host.show(player.id, {Outlook = outlook(player)})
	end
	if daylight ~= player.shown_daylight then
		player.shown_daylight = daylight
		host.set_daylight(player.id, daylight and read.moderate(daylight))
	end
end

return view
