-- Nodes and items as the engine and its clients know them: `NodeDef` and `ItemDef`.

local read, content, boxes = import("base/read"), import("map/content"), import("map/boxes")
local tools, pictures, registry = import("items/tools"), import("server/pictures"), import("items/registry")
local media = import("server/media")

local USUALLY_OPAQUE = table.words("normal liquid flowingliquid plantlike_rooted")
local SIDE_BITS = {top = 1, bottom = 2, right = 4, left = 8, back = 16, front = 32}
local WAVING = {"plant", "leaves", "liquid"}
-- The engine's group of items that have a use for the dig key.
local STRIKE_GROUP = "#strikes"
-- The engine's group of nodes that a region's flag `use` is about.
local USE_GROUP = "#use"
local RATINGS_MAX = 1024
-- `DigRule::NEVER`
local NEVER_S = 1e6

local definitions = {}

-- `BoxLook` of `src/look/nodes.rs`.
local function box_look(given)
	if type(given) ~= "table" or type(given.type) ~= "string" or given.type == "regular" then
		return nil
	end
	local lists = {}
	for name, list in pairs(given.type == "wallmounted" and table.merge(table.copy(boxes.ON_WALL), given) or given) do
		lists[tostring(name)] = type(list) == "table" and boxes.add({}, list) or nil
	end
	return {kind = given.type, boxes = lists}
end

local function tile_looks(given)
	local looks = {}
	for index = 1, type(given) == "table" and math.min(#given, 6) or 0 do
		looks[index] = pictures.tile(given[index])
	end
	return looks
end

local function text(value)
	return type(value) == "string" and value ~= "" and value or nil
end

-- The nodes that one connects to, as the key of a group. Returns also their names, or a test of a definition.
local function joins(name, def)
	if def.drawtype == "fencelike" then
		return "#fence", function(other) return other.drawtype == "fencelike" end
	elseif def.drawtype == "firelike" then
		return "#fuel", function(other) return other.drawtype ~= "airlike" and other.drawtype ~= "firelike" end
	end
	local wanted = def.drawtype == "glasslike_framed" and {name} or def.connects_to and read.list(def.connects_to)
	return wanted and "#" .. table.concat(wanted, " "), wanted
end

-- A bit for each side on which others can connect to it. Its rotation is not known there, so one upright side stands for all.
local function joinable_sides(def)
	local bits = 0
	for _, side in pairs(def.connect_sides and not (def.node_box and def.node_box.type == "connected") and def.connect_sides or {"all"}) do
		local own = SIDE_BITS[side] or 63
		bits = bit.bor(bits, own > 2 and string.find(def.paramtype2, "dir") and bit.bor(own, 60) or own)
	end
	return bits
end

-- `NodeLook` of `src/look/nodes.rs`.
local function node_look(name, def)
	return {
		drawtype = tostring(def.drawtype), paramtype2 = tostring(def.paramtype2), tiles = tile_looks(def.tiles or def.tile_images),
		overlays = tile_looks(def.overlay_tiles), specials = tile_looks(def.special_tiles), colour = pictures.colour(def.color),
		palette = text(def.palette), node_box = box_look(def.node_box), selection_box = box_look(def.selection_box),
		collision_box = def.collision_box and (box_look(def.collision_box) or {kind = "regular", boxes = {}}) or nil,
		scale = read.moderate(def.visual_scale, 1), mesh = text(def.mesh), level = read.int(def.leveled, 0, 0, 127), joins = (joins(name, def)),
	}
end

local function blend(def)
	local alpha = def.use_texture_alpha
	if alpha == "blend" or alpha == true and def.drawtype ~= "normal" or read.number(def.alpha, 255) < 255 then
		return "translucent"
	end
	return (alpha == "opaque" or not alpha and USUALLY_OPAQUE[def.drawtype]) and "opaque" or "cutout"
end

local function footing(def)
	local slip, bounce = read.number(def.groups.slippery, 0), math.abs(read.number(def.groups.bouncy, 0))
	local resistance = def.liquidtype == "none" and read.number(def.move_resistance, 0) or 0
	local can_jump = read.number(def.groups.disable_jump, 0) == 0
	return (slip > 0 or bounce > 0 or resistance > 0 or not can_jump) and {
		grip = read.int(100 / (math.max(slip, 0) + 1), 1, 1, 100), bounce = read.int(bounce, 0, 0, 255),
		pace = read.int(100 / (1 + math.max(resistance, 0) / 2), 1, 1, 100), allows_jumping = can_jump,
	} or nil
end

-- A tool digs a group at one level, so the two make one group for the engine.
local function dig_key(group, level)
	return group .. "/" .. level
end

-- Without a sound for digging, a node takes one by the name of a group that it is dug by.
local function sounds(def, dug)
	local given, found = table.merge({}, type(def.sounds) == "table" and def.sounds or {}), {gains = {}}
	for _, group in ipairs(given.dig == nil and table.sorted_keys(dug) or {}) do
		given.dig = given.dig or def.groups[group] and media.has_sound("default_dig_" .. group) and {name = "default_dig_" .. group, gain = 0.5}
	end
	for index, names in ipairs({{"step", "footstep"}, {"dig", "dug"}, {"place", "place"}, {"hit", "dig"}}) do
		local spec = type(given[names[2]]) == "table" and given[names[2]] or {name = given[names[2]]}
		found[names[1]], found.gains[index] = text(spec.name), read.moderate(spec.gain, 1)
	end
	return found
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
	local groups = {}
	local level = read.int(def.groups.level, 0)
	-- So that a door which visitors may use can swing.
	groups[USE_GROUP] = def.on_rightclick and 1 or nil
	for group, rating in pairs(def.groups) do
		rating = type(group) == "string" and read.int(rating, 0) or 0
		if rating ~= 0 and def.diggable and dug[group] then
			groups[dig_key(group, level)], dug[group][level] = rating, true
		end
	end
	return {
		name = name, groups = groups, waving = WAVING[def.waving], blend = blend(def), footing = footing(def),
		light = def.paramtype ~= "light" and "blocked" or def.sunlight_propagates and "clear" or "dimmed",
		glow = read.int(def.light_source, 0, 0, core.LIGHT_MAX), liquid = liquid_of(def),
		solid = def.walkable and true or false, pointable = def.pointable and true or false,
		climbable = def.climbable and true or false, replaceable = def.buildable_to and true or false,
		usable = (def.on_rightclick or def.on_construct or def.on_receive_fields or def.after_place_node) ~= nil,
		sounds = sounds(def, dug), is_plain_liquid = read.int(def.groups.water, 0) == 0,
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
	local caps, image = caps_of(def), pictures.of_item(def, "inventory")
	local scale = type(def.wield_scale) == "table" and def.wield_scale or {}
	local is_node = def.type == "node" and name ~= "air" and name ~= "ignore"
	if name == "" then
		caps = table.merge({dig_immediate = {times = tools.IMMEDIATE_TIMES, maxlevel = math.huge}}, caps)
	end
	return {
		name = name, look = is_node and not image and "node" or {picture = image or ""}, digs = dig_rules(caps, dug),
		stack_max = read.int(def.stack_max, 99, 1, 65535), uses = def.type == "tool" and 65535 or 0,
		held_picture = pictures.of_item(def, "wield"), held_scale = {read.moderate(scale.x, 1), read.moderate(scale.y, 1), read.moderate(scale.z, 1)},
		-- What the client cannot place, it uses. No node has the name "#".
		places = is_node and name or nil, places_on = {def.node_placement_prediction == "" and "#" or nil}, use_seconds = 0,
		glow = read.int(def.light_source, 0, 0, core.LIGHT_MAX), hidden = true, groups = {[STRIKE_GROUP] = def.on_use and 1 or nil},
	}
end

-- Puts each node into the groups of those that connect to it.
local function add_joins(nodes)
	local by_name, is_done = {}, {}
	for _, it in ipairs(nodes) do
		by_name[it[1].name] = rawget(registry.nodes, it[1].name) and it[1]
	end
	for name in pairs(by_name) do
		local group, wanted = joins(name, registry.nodes[name])
		if group and not is_done[group] then
			is_done[group] = true
			for _, id in ipairs(type(wanted) == "table" and content.matching(wanted) or {}) do
				local other = content.names[id]
				local it = by_name[other] or {groups = {}}
				it.groups[group] = joinable_sides(rawget(registry.nodes, other) or {})
			end
			for other, it in pairs(type(wanted) == "function" and by_name or {}) do
				it.groups[group] = wanted(registry.nodes[other]) and 63 or nil
			end
		end
	end
end

-- Returns the nodes, the items, and the names of the nodes that have an `on_construct`.
function definitions.export()
	local nodes, items, constructed, dug = {}, {}, {}, {dig_immediate = {[0] = true}}
	for _, def in pairs(registry.items) do
		for group in pairs(caps_of(def)) do
			dug[group] = {[0] = true}
		end
	end
	for index, name in ipairs(content.all_names()) do
		local def = rawget(registry.nodes, name)
		-- A node that was unregistered after its id was given out must still take that id.
		if index > 2 and (def or index > content.stored_count) then
			nodes[#nodes + 1] = {node(name, def or core.nodedef_default, dug), node_look(name, def or core.nodedef_default)}
			constructed[#constructed + 1] = def and def.on_construct and name or nil
		end
	end
	add_joins(nodes)
	for index, name in ipairs(table.sorted_keys(registry.items)) do
		items[index] = item(name, registry.items[name], dug)
	end
	return nodes, items, constructed
end

return definitions
