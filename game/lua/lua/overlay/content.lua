-- The nodes, items and recipes of the game that the mods lie over, and what mods have added to them.

local read, registry, content = import("base/read"), import("items/registry"), import("map/content")
local crafting, log, stacks = import("items/crafting"), import("base/log"), import("items/stack")
local items, plain = registry.items, import("helpers/translation").plain

local OWNER = "loam"
local TICKS_PER_SECOND = 20
-- The game's tools dig nodes of every `level`. Luanti divides a time by the levels to spare, and multiplies the uses by three for each.
local LEVELS = 3
local MAPGEN_ALIASES = {
	stone = "stone", cobble = "cobblestone", water_source = "water_source", river_water_source = "water_source", lava_source = "lava_source",
}

-- `defs` has the game's definitions, by name.
local base = {defs = {}}
local recipe_count, grid_recipe_count = 0, 0

local function capabilities(item)
	local caps = {}
	for _, rule in ipairs(item.digs) do
		local times = {}
		for rating, seconds in ipairs(rule.seconds) do
			times[rating] = seconds * LEVELS
		end
		caps[rule.group] = {times = times, maxlevel = LEVELS, uses = math.ceil(item.uses / 3 ^ LEVELS)}
	end
	return {full_punch_interval = 0.3, punch_attack_uses = item.uses, groupcaps = caps, damage_groups = {fleshy = item.groups.damage or 1}}
end

local function add_item(item)
	local is_tool = item.digs[1] or item.groups.damage
	local def = table.merge(item.node or {}, {
		type = item.node and "node" or item.uses > 0 and "tool" or "craft", description = item.description, groups = item.groups,
		inventory_image = item.picture, stack_max = item.stack_max, tool_capabilities = is_tool and capabilities(item) or nil,
		drop = item.node and item.groups.not_in_creative_inventory and "" or nil,
	})
	if item.name == "" then
		return core.override_item("", {tool_capabilities = def.tool_capabilities})
	end
	core.register_item(":" .. item.name, def)
	base.defs[item.name], def.mod_origin = def, OWNER
	if (item.groups.fuel or 0) > 0 then
		core.register_craft({type = "fuel", recipe = item.name, burntime = item.groups.fuel / TICKS_PER_SECOND})
	end
end

local function add_recipe(recipe)
	local rows = {}
	for index, input in ipairs(recipe.width > 0 and recipe.inputs or {}) do
		local row = math.ceil(index / recipe.width)
		rows[row] = table.insert_all(rows[row] or {}, {input})
	end
	local output = recipe.output .. " " .. recipe.count
	core.register_craft({type = rows[1] and "shaped" or "shapeless", output = output, recipe = rows[1] and rows or recipe.inputs})
end

-- Takes `Base` of `src/game/overlay/content.rs`.
function base.register(given)
	-- These come first, so that a recipe's number is its index in the game.
	for _, recipe in ipairs(given.recipes) do
		add_recipe(recipe)
	end
	for _, item in ipairs(given.items) do
		add_item(item)
	end
	for input, output in pairs(given.smelting) do
		core.register_craft({type = "cooking", output = output, recipe = input, cooktime = 10})
	end
	recipe_count, grid_recipe_count = #crafting.all(), #given.recipes
	for alias, name in pairs(MAPGEN_ALIASES) do
		core.register_alias("mapgen_" .. alias, base.defs["loam:" .. name] and "loam:" .. name or "air")
	end
end

local BUILT_IN = table.merge(table.words("air ignore unknown"), {[""] = true})

-- Whether the rules for the node or the item are the game's. They are for one that nobody defines, too.
function base.owns(name)
	return base.defs[name] ~= nil or BUILT_IN[name] or rawget(items, name) == nil
end

local function plain_group(key)
	return string.match(key, "^(.*)/%-?%d+$") or key
end

-- Nodes are dug by the game's rules, in which a level asks for a tier of tool.
local function adapt_node(node)
	local def, groups = items[node.name] or core.nodedef_default, {}
	for key, rating in pairs(node.groups) do
		groups[plain_group(key)] = rating
	end
	local level = read.int(def.groups.level, 0, 0, LEVELS)
	groups.needs_tier, groups.flammable = level > 0 and level + 1 or nil, read.int(def.groups.flammable, nil, 0)
	node.groups = groups
end

local function adapt_item(item)
	local def, rules = items[item.name], {}
	for _, rule in ipairs(item.digs) do
		rules[#rules + 1] = string.find(rule.group, "/0$") and {group = plain_group(rule.group), seconds = rule.seconds} or nil
	end
	local caps, tab = type(def.tool_capabilities) == "table" and def.tool_capabilities or {}, def.type == "node" and "building" or "materials"
	item.digs, item.uses = rules, def.type == "tool" and read.int(caps.punch_attack_uses, 0, 0, 65535) or 0
	for _, cap in pairs(caps.groupcaps or {}) do
		item.groups.tier = math.max(item.groups.tier or 0, read.int(cap.maxlevel, 1, 0, LEVELS) + 1)
	end
	item.groups.damage = read.int((caps.damage_groups or {}).fleshy, nil, 0)
	for group, rating in pairs(def.groups) do
		if type(group) == "string" and not string.find(group, "^#") then
			item.groups[group] = read.int(rating)
		end
	end
	item.hidden = read.int(def.groups.not_in_creative_inventory, 0) ~= 0 or def.description == ""
	item.groups["tab_" .. (def.type == "tool" and "gear" or tab)] = 1
end

-- What the engine's grid and furnace cannot do is left out, rather than done at a loss.
local function export_recipe(recipe, changes)
	local output, unknown = stacks.read(recipe.output), crafting.unknown_item(recipe)
	if unknown then
		return log.warn_once("a recipe for " .. (recipe.kind == "fuel" and "fuel" or recipe.output) .. " is left out: there is no item " .. unknown)
	elseif recipe.kind ~= "fuel" and output.count == 0 or not recipe.present[1] then
		return
	elseif recipe.replacements[1] or output.fields or recipe.kind == "cooking" and output.count > 1 then
		return log.warn_once("a recipe for " .. recipe.output .. " is left out: the game cannot give replacements, metadata or several cooked items")
	elseif recipe.method == "normal" then
		local shape = recipe.shape or {width = 0}
		local inputs = {unpack(recipe.shape or recipe.present)}
		return table.insert(changes.recipes, {output = output.name, count = output.count, width = math.min(shape.width, 255), inputs = inputs})
	end
	local input = recipe.present[1]
	for name in pairs(items[input] and {[input] = true} or items) do
		if crafting.accepts(input, name) and recipe.kind == "cooking" then
			changes.smelting[name] = output.name
		elseif crafting.accepts(input, name) then
			changes.fuels[name] = read.int(recipe.time * TICKS_PER_SECOND, 0, 0)
		end
	end
end

-- `Changes` of `src/game/overlay/content.rs`.
local function changes()
	local found, kept = {cleared = {}, recipes = {}, smelting = {}, fuels = {}, clicked = {}, striking = {}, used = {}}, {}
	for _, recipe in ipairs(crafting.all()) do
		kept[recipe.number] = true
		if recipe.number > recipe_count or recipe.kind == "cooking" then
			export_recipe(recipe, found)
		end
	end
	for number = 1, grid_recipe_count do
		found.cleared[#found.cleared + 1] = not kept[number] and number - 1 or nil
	end
	for name, def in pairs(base.defs) do
		if rawget(items, name) ~= def then
			error("a mod has replaced or removed " .. name .. ", which is the game's; core.override_item can give it callbacks", 0)
		end
		found.clicked[#found.clicked + 1] = def.on_rightclick and name or nil
		found.striking[#found.striking + 1] = def.on_use and name or nil
		found.used[#found.used + 1] = base.has_own_use(def) and name or nil
	end
	return found
end

-- Whether a mod has given one of the game's items something to do for the place key.
function base.has_own_use(def)
	return rawget(def, "on_place") or rawget(def, "on_secondary_use")
end

local function without(list, is_left_out)
	local kept = {}
	for _, it in ipairs(list) do
		kept[#kept + 1] = not is_left_out(it) and it or nil
	end
	return kept
end

-- Leaves only the mods' own in `Registered` of `src/game/loading.rs`.
function base.export(registered)
	registered.nodes = without(registered.nodes, function(it) return base.defs[it[1].name] end)
	registered.items = without(registered.items, function(it) return base.owns(it.name) end)
	registered.constructed = without(registered.constructed, base.owns)
	registered.liquids = without(registered.liquids, function(it) return base.owns(content.names[it.id]) end)
	registered.own_nodes, registered.changes, registered.spawn = {}, changes(), nil
	for index, it in ipairs(registered.nodes) do
		adapt_node(it[1])
		registered.own_nodes[index] = content.ids[it[1].name]
	end
	-- The console and the API name items from this file.
	local titles = {}
	for index, item in ipairs(registered.items) do
		local title = string.gsub(string.match(plain(tostring(items[item.name].description)), "^[^\r\n]*"), "[{}]", "")
		titles[index] = "item-" .. string.gsub(item.name, "[^%w_]", "-") .. " = " .. (string.find(title, "%S") and title or item.name) .. "\n"
		adapt_item(item)
	end
	registered.media["mods.en.ftl"] = titles[1] and host.valid_text(table.concat(titles))
	if registered.has_mapgen_scripts then
		registered.has_mapgen_scripts = false
		log.missing("core.register_mapgen_script on the bundled game")
	end
end

return base
