-- Nodes, tools and other items, and their aliases.

local package = import("base/package")

local registry = {
	-- The nodes' names, in the order of their registration.
	node_order = {},
	-- Functions that are told the name of each new alias.
	alias_watchers = {},
	-- The oldest item strings begin with one of these, so no item can be called so.
	OLD_KINDS = table.words("CraftItem MBOItem MaterialItem MaterialItem2 MaterialItem3 NodeItem ToolItem craft node tool"),
}
local aliases = {}
core.registered_aliases = aliases

local THROUGH_ALIASES = {
	__index = function(defs, name)
		return rawget(defs, aliases[name])
	end,
}
for _, kind in ipairs({"items", "nodes", "craftitems", "tools"}) do
	core["registered_" .. kind] = setmetatable({}, THROUGH_ALIASES)
end
registry.items, registry.nodes = core.registered_items, core.registered_nodes
local TABLES = {node = core.registered_nodes, craft = core.registered_craftitems, tool = core.registered_tools}
local DEFAULTS = {node = "nodedef", craft = "craftitemdef", tool = "tooldef", none = "noneitemdef"}

-- Gives a definition the defaults of its type, and puts it into the tables of that type alone.
function registry.insert(name, def)
	setmetatable(def, {__index = core[DEFAULTS[def.type] .. "_default"]})
	for kind, defs in pairs(TABLES) do
		defs[name] = kind == def.type and def or nil
	end
end

-- Mods may replace the function later.
local function through_core(name)
	return function(...)
		return core[name](...)
	end
end

local function defaults(kind, stack_max, own)
	return table.merge({
		type = kind, description = "", groups = {}, inventory_image = "", wield_image = "", wield_scale = vec(1, 1, 1),
		stack_max = stack_max, liquids_pointable = false,
		on_place = through_core("item_place"), on_pickup = through_core("item_pickup"),
		on_drop = kind ~= "none" and through_core("item_drop") or nil,
		on_secondary_use = kind ~= "node" and through_core("item_secondary_use") or nil,
	}, own or {})
end

function registry.set_defaults(stack_max)
	core.craftitemdef_default, core.tooldef_default = defaults("craft", stack_max), defaults("tool", 1)
	core.noneitemdef_default = defaults("none", stack_max)
	core.nodedef_default = defaults("node", stack_max, {
		on_punch = through_core("node_punch"), on_dig = through_core("node_dig"),
		drawtype = "normal", visual_scale = 1, post_effect_color = {a = 0, r = 0, g = 0, b = 0},
		paramtype = "none", paramtype2 = "none", is_ground_content = true, sunlight_propagates = false,
		walkable = true, pointable = true, diggable = true, climbable = false, buildable_to = false, floodable = false,
		usable = false, liquidtype = "none", liquid_alternative_flowing = "", liquid_alternative_source = "",
		liquid_viscosity = 0, drowning = 0, light_source = 0, damage_per_second = 0, selection_box = {type = "regular"},
		legacy_facedir_simple = false, legacy_wallmounted = false,
	})
end

-- A name is "mod:thing" of the mod that is loading, or anything after a colon.
function registry.check_name(name)
	if type(name) ~= "string" then
		error("a name is a string, not " .. type(name), 3)
	elseif string.sub(name, 1, 1) == ":" then
		return string.sub(name, 2)
	end
	local mod, thing = string.match(name, "^([^:]*):(.*)$")
	if package.loading and mod ~= package.loading then
		error("the name " .. name .. " must begin with \"" .. package.loading .. ":\" or \":\"", 3)
	elseif not thing or string.find(thing, "[^%w_]") then
		error("the name " .. name .. " may only have letters, digits and _ after its mod's name", 3)
	end
	return name
end

local function check_node(name, def)
	if def.drawtype == "nodebox" and not def.selection_box then
		def.selection_box = def.node_box
	elseif def.drawtype == "fencelike" and not def.selection_box then
		def.selection_box = {type = "fixed", fixed = {-1 / 8, -1 / 2, -1 / 8, 1 / 8, 1 / 2, 1 / 8}}
	end
	if def.light_source and def.light_source > core.LIGHT_MAX then
		def.light_source = core.LIGHT_MAX
		core.log("warning", "the light_source of " .. name .. " is more than " .. core.LIGHT_MAX)
	end
	if def.liquidtype == "flowing" then
		def.paramtype2 = "flowingliquid"
	end
end

-- A tool that does not say how long it lasts as a weapon lasts as long as it does digging.
local function check_tool(def)
	local capabilities = def.tool_capabilities
	for _, cap in pairs(capabilities and not capabilities.punch_attack_uses and capabilities.groupcaps or {}) do
		if (cap.uses or 0) ~= 0 and (cap.maxlevel or 0) >= 1 then
			capabilities.punch_attack_uses = cap.uses * 3 ^ (cap.maxlevel - 1)
			break
		end
	end
end

-- The oldest way of giving a furnace's recipes.
local function add_old_recipes(name, def)
	if (def.cookresult_itemstring or "") ~= "" then
		core.register_craft({type = "cooking", output = def.cookresult_itemstring, recipe = name, cooktime = def.furnace_cooktime})
	end
	if (def.furnace_burntime or -1) >= 0 then
		core.register_craft({type = "fuel", recipe = name, burntime = def.furnace_burntime})
	end
end

local function refuse_after_loading(what)
	if package.is_loaded then
		error(what .. " only works while mods load", 3)
	end
end

function core.register_item(name, def)
	refuse_after_loading("registering an item")
	name = registry.check_name(name)
	if type(def) ~= "table" or not DEFAULTS[def.type] then
		error("the definition of " .. name .. " is no table, or has no known type", 2)
	elseif getmetatable(def) and rawget(def, "name") and def.name ~= name then
		-- Each item keeps its own name, although a mod has used one table for two.
		def = table.merge({}, def)
	end
	def.name, def.mod_origin = name, package.loading or "??"
	if def.type == "node" then
		check_node(name, def)
		registry.node_order[#registry.node_order + 1] = name
	elseif def.type == "tool" then
		check_tool(def)
	end
	if def.type ~= "node" and not def.inventory_image then
		def.inventory_image = def.image
	end
	add_old_recipes(name, def)
	registry.insert(name, def)
	core.registered_items[name], aliases[name] = def, nil
end

for name, kind in pairs({node = "node", craftitem = "craft", tool = "tool"}) do
	core["register_" .. name] = function(item, def)
		if type(def) ~= "table" then
			error("the definition of " .. tostring(item) .. " is a table, not " .. type(def), 2)
		end
		def.type = kind
		if kind == "tool" then
			def.stack_max = 1
		end
		core.register_item(item, def)
	end
end

function core.unregister_item(name)
	if not core.registered_items[name] then
		return core.log("warning", "there is no item " .. tostring(name) .. " to unregister")
	end
	for _, defs in pairs(TABLES) do
		defs[name] = nil
	end
	core.registered_items[name] = nil
end

function core.override_item(name, changes, removed)
	local def = core.registered_items[name]
	if not def then
		error("there is no item " .. tostring(name) .. " to override", 2)
	elseif changes.name ~= nil and changes.name ~= def.name or changes.type ~= nil and changes.type ~= def.type then
		error("the name and the type of " .. name .. " cannot be overridden", 2)
	end
	table.merge(def, changes)
	for _, field in ipairs(removed or {}) do
		def[field] = nil
	end
end

function core.register_alias(name, original)
	if core.registered_items[name] then
		return core.log("info", "the alias " .. name .. " is left out, since it names an item already")
	end
	aliases[name] = original
	for _, tell in ipairs(registry.alias_watchers) do
		tell(name)
	end
end

function core.register_alias_force(name, original)
	if core.registered_items[name] then
		core.unregister_item(name)
	end
	core.register_alias(name, original)
end

function core.get_item_group(name, group)
	local def = core.registered_items[name]
	return def and def.groups and def.groups[group] or 0
end
core.get_node_group = core.get_item_group

local rail_groups, rail_group_count = {}, 0

function core.raillike_group(name)
	if not rail_groups[name] then
		rail_group_count = rail_group_count + 1
		rail_groups[name] = rail_group_count
	end
	return rail_groups[name]
end

function registry.add_own_items()
	local function hidden(def)
		return table.merge(def, {groups = {not_in_creative_inventory = 1}})
	end
	local function nothing(name, description, def)
		core.register_node(":" .. name, hidden(table.merge(def, {
			description = description, inventory_image = name .. ".png", wield_image = name .. ".png", drawtype = "airlike",
			walkable = false, pointable = false, diggable = false, buildable_to = true, air_equivalent = true, drop = "",
		})))
	end
	nothing("air", "Air", {paramtype = "light", sunlight_propagates = true, floodable = true})
	nothing("ignore", "Ignore", {node_placement_prediction = "", on_place = function() return "" end})
	core.register_item(":unknown", hidden({
		type = "none", description = "Unknown Item", inventory_image = "unknown_item.png", diggable = true,
		on_drop = through_core("item_drop"),
	}))
	core.register_item(":", hidden({type = "none", wield_image = "wieldhand.png"}))
	for kind in pairs(registry.OLD_KINDS) do
		aliases[kind] = ""
	end
end

return registry
