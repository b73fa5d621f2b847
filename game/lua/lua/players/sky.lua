-- A player's sky, sun, moon, stars and clouds, as the engine's `Sky` and `Heavens`.

local read, pictures = import("base/read"), import("server/pictures")
local number = read.moderate

-- The engine's own colours, which stand for Luanti's usual ones. Luanti dims the others by so much.
local USUAL = {
	{"noon", "day", 1, zenith = {0x4a, 0x8f, 0xe0}, horizon = {0xbf, 0xe0, 0xf5}},
	{"sunset", "dawn", 0.6, zenith = {0x2e, 0x3f, 0x78}, horizon = {0xff, 0x9a, 0x50}},
	{"night", "night", 0.16, zenith = {0x07, 0x0b, 0x1e}, horizon = {0x18, 0x24, 0x4a}},
}
local CLOUD_COVER_PER_DENSITY = 0.75

local sky = {}

local function rgb(colour, light)
	return {math.floor(colour.r * light), math.floor(colour.g * light), math.floor(colour.b * light)}
end

local function is_same(a, b)
	return a.r == b.r and a.g == b.g and a.b == b.b
end

local function colours(it, defaults)
	local shown, fog = {}, it.fog.fog_color
	for _, usual in ipairs(USUAL) do
		local function pick(part, name)
			local given = it.sky_color[usual[2] .. name]
			local is_usual = is_same(given, defaults.sky_color[usual[2] .. name])
			return it.type ~= "regular" and rgb(it.base_color, 1) or is_usual and usual[part] or rgb(given, usual[3])
		end
		shown[usual[1]] = {zenith = pick("zenith", "_sky"), horizon = fog.a > 0 and rgb(fog, 1) or pick("horizon", "_horizon")}
	end
	return shown
end

-- A game may have a picture under the usual name, and otherwise gets the engine's own.
local function orb(it, usual, has_media)
	local is_own = it.texture ~= "" and (it.texture ~= usual or has_media(usual))
	return {texture = is_own and pictures.name(it.texture) or nil, scale = it.visible and number(it.scale, 1) or 0}
end

-- `get` gives a group of the player's values, and `defaults` has the usual ones.
function sky.send(player, get, defaults)
	local it, sun, moon, stars, clouds = get("sky"), get("sun"), get("moon"), get("stars"), get("clouds")
	local shown, range, start = colours(it, defaults.sky), number(it.fog.fog_distance, -1), number(it.fog.fog_start, -1)
	-- A sky of the game's own shows underground too, where the engine would darken the fog.
	local is_own = it.type ~= "regular" or is_same(it.sky_color.indoors, it.sky_color.day_horizon)
	shown.glow = not is_own and {0, 0, 0} or {1, 1, 1}
	shown.heavens, shown.is_starry = (sun.visible or moon.visible or stars.visible) and true or false, false
	shown.cloud_cover = it.clouds and number(clouds.density * CLOUD_COVER_PER_DENSITY * (clouds.color.a > 0 and 1 or 0), 0) or 0
	shown.fog_range = range >= 0 and range or nil
	host.show(player.id, {Sky = shown})
	local skybox, star = {}, stars.star_color
	for side, index in ipairs(it.type == "skybox" and #it.textures == 6 and {1, 2, 3, 4, 6, 5} or {}) do
		skybox[side] = pictures.name(it.textures[index])
	end
	local has_media = import("server/media").has
	host.show(player.id, {Heavens = {
		sun = orb(sun, defaults.sun.texture, has_media), moon = orb(moon, defaults.moon.texture, has_media), skybox = skybox,
		star_count = stars.visible and read.int(stars.count, 0, 0, 65535) or 0, star_scale = number(stars.scale, 1),
		star_colour = {star.r, star.g, star.b, math.min(math.floor(star.a * 255 / defaults.stars.star_color.a), 255)},
		stars_by_day = number(stars.day_opacity, 0), cloud_height = number(clouds.height, 120),
		cloud_velocity = {number(clouds.speed.x, 0), number(clouds.speed.z, 0)},
		cloud_tint = is_same(clouds.color, defaults.clouds.color) and {255, 255, 255} or rgb(clouds.color, 1), fog_start = start >= 0 and start or nil,
	}})
end

return sky
