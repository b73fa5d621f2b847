-- Nodes and items as the engine and its clients know them: `NodeDef` and `ItemDef`.

local read, content, boxes = import("base/read"), import("map/content"), import("map/boxes")
local tools, plan, registry = import("items/tools"), import("mapgen/plan"), import("items/registry")

local SHAPES = {
	airlike = "empty", allfaces = "leaves", allfaces_optional = "leaves", liquid = "liquid", flowingliquid = "liquid",
	plantlike = "plant", firelike = "plant", torchlike = "torch", raillike = "rail",
}
local WAVING = {"plant", "leaves", "liquid"}
-- The engine's group of items that have a use for the dig key.
local STRIKE_GROUP = "#strikes"
local RATINGS_MAX = 1024
-- `DigRule::NEVER`
local NEVER_S = 1e6

local definitions = {}

local function picture(tile)
	local text = type(tile) == "table" and (tile.name or tile.image) or tile
	return type(text) == "string" and string.match(text, "[%w_.-]+%.png") or nil
end

-- In sixteenths from the node's lowest corner.
local function sixteenths(given, turns)
	local found = boxes.add({}, given, turns)
	for _, box in ipairs(found) do
		for index = 1, 6 do
			box[index] = math.max(-8, math.min(box[index] + 0.5, 8)) * 16
		end
	end
	return found
end

local function box_shape(shape)
	if shape.type == "wallmounted" then
		local function part(name, turns)
			return sixteenths(shape[name] or boxes.ON_WALL[name], turns)
		end
		return {mounted = {floor = part("wall_bottom"), wall = part("wall_side", 1), ceiling = part("wall_top")}}
	elseif shape.type == "connected" then
		return {connected = {post = sixteenths(shape.fixed), arm = sixteenths(shape.connect_back), joins = {}}}
	end
	return (shape.type == "fixed" or shape.type == "leveled") and {boxes = sixteenths(shape.fixed)} or "cube"
end

local function shape_of(def, kind)
	local shape = box_shape(boxes.shape(def, kind))
	for _, name in pairs(shape.connected and read.list(def.connects_to) or {}) do
		table.insert(shape.connected.joins, string.match(name, "^group:(.*)") or name)
	end
	return shape
end

-- A tool digs a group at one level, so the two make one group for the engine.
local function dig_key(group, level)
	return group .. "/" .. level
end

local function sound(def, name)
	local spec = type(def.sounds) == "table" and def.sounds[name]
	spec = type(spec) == "table" and spec.name or spec
	return type(spec) == "string" and spec ~= "" and spec or nil
end

local function liquid_of(def)
	local fog = core.colorspec_to_table(def.post_effect_color) or {r = 0, g = 0, b = 0, a = 0}
	local function form(name)
		return content.names[content.find(name)] or def.name
	end
	return def.liquidtype ~= "none" and {
		source = form(def.liquid_alternative_source), flowing = form(def.liquid_alternative_flowing),
		viscosity = read.int(def.move_resistance or def.liquid_viscosity, 0, 0, 7), fog_colour = {fog.r, fog.g, fog.b},
		fog_range = 2 + (255 - fog.a) / 8,
	} or nil
end

-- `dug` has the groups that any tool digs, and gets the levels at which nodes have each.
local function node(name, def, dug)
	local drawtype, groups, tiles = def.drawtype, {}, {}
	local level = read.int(def.groups.level, 0)
	for group, rating in pairs(def.groups) do
		rating = type(group) == "string" and read.int(rating, 0) or 0
		if rating ~= 0 and def.diggable and dug[group] then
			groups[dig_key(group, level)], dug[group][level] = rating, true
		end
		groups[tostring(group)] = rating ~= 0 and def.node_box and rating or nil
	end
	for index, tile in ipairs(drawtype == "flowingliquid" and def.special_tiles or def.tiles or {}) do
		tiles[index] = index <= 6 and {texture = picture(tile) or ""} or nil
	end
	local is_boxy = drawtype == "nodebox" or drawtype == "mesh" or drawtype == "signlike" or drawtype == "fencelike"
	local alpha = def.use_texture_alpha
	return {
		name = name, tiles = tiles, groups = groups, param2 = plan.param2_kind(def), waving = WAVING[def.waving],
		shape = is_boxy and shape_of(def, drawtype == "nodebox" and "node_box" or "selection_box") or SHAPES[drawtype] or "cube",
		collision = def.walkable and (drawtype ~= "normal" or def.collision_box) and shape_of(def, "collision_box") or nil,
		blend = (alpha == "blend" or alpha == true and def.liquidtype ~= "none") and "translucent" or drawtype == "normal" and "opaque" or "cutout",
		placement = plan.param2_kind(def) ~= "none" and "facing" or "fixed",
		light = def.paramtype ~= "light" and "blocked" or def.sunlight_propagates and "clear" or "dimmed",
		glow = read.int(def.light_source, 0, 0, core.LIGHT_MAX), liquid = liquid_of(def),
		solid = def.walkable and true or false, pointable = def.pointable and true or false,
		climbable = def.climbable and true or false, replaceable = def.buildable_to and true or false,
		usable = (def.on_rightclick or def.on_construct or def.on_receive_fields or def.after_place_node) ~= nil,
		sounds = {step = sound(def, "footstep"), dig = sound(def, "dig"), place = sound(def, "place")},
	}
end

local function dig_rules(caps, dug)
	local rules = {}
	for group, cap in pairs(caps) do
		for level in pairs(dug[group]) do
			local seconds = {}
			for rating = 1, math.min(table.maxn(cap.times or {}), RATINGS_MAX) + 1 do
				seconds[rating] = read.moderate(tools.dig_time(cap, rating, group == "dig_immediate" and 0 or level), NEVER_S)
			end
			rules[#rules + 1] = level <= (cap.maxlevel or 1) and {group = dig_key(group, level), seconds = seconds} or nil
		end
	end
	table.sort(rules, function(a, b) return a.group < b.group end)
	return rules
end

local function caps_of(def)
	return type(def.tool_capabilities) == "table" and def.tool_capabilities.groupcaps or {}
end

local function item(name, def, dug)
	local caps, image = caps_of(def), picture(def.inventory_image)
	local is_node = def.type == "node" and name ~= "air" and name ~= "ignore"
	if name == "" then
		caps = table.merge({dig_immediate = {times = tools.IMMEDIATE_TIMES, maxlevel = math.huge}}, caps)
	end
	return {
		name = name, look = is_node and not image and "node" or {picture = image or ""}, digs = dig_rules(caps, dug),
		stack_max = read.int(def.stack_max, 99, 1, 65535), uses = def.type == "tool" and 65535 or 0,
		places = is_node and (not image or def.node_placement_prediction ~= "") and name or nil,
		use_seconds = (not is_node or image and def.node_placement_prediction == "") and 0 or nil,
		glow = 0, hidden = true, groups = {[STRIKE_GROUP] = def.on_use and 1 or nil},
	}
end

-- Returns the nodes, the items, and the names of the nodes that have an `on_construct`.
function definitions.export()
	local nodes, items, constructed, dug = {}, {}, {}, {dig_immediate = {}}
	for _, def in pairs(registry.items) do
		for group in pairs(caps_of(def)) do
			dug[group] = {}
		end
	end
	for index, name in ipairs(content.all_names()) do
		local def = rawget(registry.nodes, name)
		-- A node that was unregistered after its id was given out must still take that id.
		if index > 2 and (def or index > content.stored_count) then
			nodes[#nodes + 1] = node(name, def or core.nodedef_default, dug)
			constructed[#constructed + 1] = def and def.on_construct and name or nil
		end
	end
	for index, name in ipairs(table.sorted_keys(registry.items)) do
		items[index] = item(name, registry.items[name], dug)
	end
	return nodes, items, constructed
end

return definitions
