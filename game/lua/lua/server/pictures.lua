-- Textures and tiles, as the engine's pictures.

local read = import("base/read")

-- Mods can make any number of textures, so what is remembered is forgotten now and then.
local REMEMBERED_MAX = 4096
-- As items, nodes of these drawtypes show their first tile.
local FLAT = table.words("plantlike torchlike signlike raillike firelike")

local pictures = {}
local names, count = {}, 0

function pictures.name(texture)
	texture = type(texture) == "string" and texture or ""
	if not names[texture] then
		names, count = count < REMEMBERED_MAX and names or {}, count % REMEMBERED_MAX + 1
		names[texture] = host.picture(texture)
	end
	return names[texture]
end

-- The engine's four numbers, or nil.
function pictures.colour(spec)
	local it = core.colorspec_to_table(spec)
	return it and {it.r, it.g, it.b, it.a}
end

local function whole(value, default)
	return read.int(value, default, 1, 65535)
end

-- Returns the step that cuts an animation's frames, and the seconds of its loop.
function pictures.frames(animation)
	local kind = type(animation) == "table" and animation.type
	if kind == "vertical_frames" then
		return {column_frames = {whole(animation.aspect_w, 16), whole(animation.aspect_h, 16)}}, read.moderate(animation.length, 1)
	elseif kind == "sheet_2d" then
		local columns, rows = whole(animation.frames_w, 1), whole(animation.frames_h, 1)
		local seconds = read.moderate(animation.frame_length, 1)
		return {grid_frames = {columns, rows}}, read.moderate(seconds < 0 and seconds or seconds * columns * rows)
	end
	return nil, 0
end

-- `TileLook` of `src/look/nodes.rs`.
function pictures.tile(given)
	given = type(given) == "table" and given or {name = given}
	local name, frames, seconds = given.name or given.image, pictures.frames(given.animation)
	return {
		name = type(name) == "string" and name or "", colour = pictures.colour(given.color), frames = frames,
		loop_ms = frames and read.int(seconds * 1000, 0, 1, 2 ^ 30), is_two_sided = not given.backface_culling,
		span = given.align_style == "world" and read.int(given.scale, 1, 1, 16) or nil,
	}
end

-- The picture of an item where `use` is "inventory" or "wield", or nil if it has none.
function pictures.of_item(def, use, colour, index)
	local tile = pictures.tile(def[use .. "_image"])
	if tile.name == "" and use == "inventory" then
		local tiles = FLAT[def.drawtype] and def.tiles or def.drawtype == "plantlike_rooted" and def.special_tiles
		tile = pictures.tile(type(tiles) == "table" and tiles[1] or def.drawtype == "airlike" and "no_texture_airlike.png")
	end
	local overlay = pictures.tile(def[use .. "_overlay"]).name
	tile.colour = pictures.colour(colour) or tile.colour or pictures.colour(def.color)
	tile.palette = index and not colour and type(def.palette) == "string" and def.palette ~= "" and {def.palette, index} or nil
	tile.overlay = overlay ~= "" and overlay or nil
	return tile.name ~= "" and host.picture(tile) or nil
end

return pictures
