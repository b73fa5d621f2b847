-- Recipes, and finding the one for a grid.
--
-- A recipe is filed under its method, its number of inputs, and the first by name of its inputs that are no group. So
-- a grid is tried against the recipes of at most one key for each of its items, and those made of groups alone.

local read, stacks, registry = import("base/read"), import("items/stack"), import("items/registry")
local package = import("base/package")
local ItemStack, items, aliases = stacks.ItemStack, registry.items, core.registered_aliases

local METHODS = {shaped = "normal", shapeless = "normal", toolrepair = "normal", cooking = "cooking", fuel = "fuel"}

local recipes, by_output = {}, {}
-- What is filed, how many of `recipes` that covers, and the names that a new alias would put out of date.
local filed, filed_count, mentioned = {}, 0, {}

local function forget_filing()
	filed, filed_count, mentioned = {}, 0, {}
end
table.insert(registry.alias_watchers, function(name)
	return mentioned[name] and forget_filing()
end)

local function item_name(item)
	return stacks.read(item).name
end

-- A recipe stays under its output's name when that later becomes an alias.
local function making(item)
	return by_output[type(item) == "string" and string.match(item, "^%S+")] or by_output[item_name(item)] or {}
end

-- The groups that an input asks for, or false.
local wanted_groups = setmetatable({}, {
	__index = function(known, input)
		local groups = string.match(input, "^group:(.*)")
		known[input] = groups and string.split(groups) or false
		return known[input]
	end,
})

local function accepts(input, name)
	local groups = wanted_groups[input]
	if input == name or not groups then
		return input == name
	end
	local own = name ~= "" and items[name] and items[name].groups
	for _, group in ipairs(groups) do
		if not own or (own[group] or 0) == 0 then
			return false
		end
	end
	return true
end

-- The names without the empty rows and columns around them, and the width of that.
local function trim(names, width)
	local left, right, top, bottom = math.huge, -1, math.huge, -1
	for index, name in ipairs(names) do
		if name ~= "" then
			local x, y = (index - 1) % width, math.floor((index - 1) / width)
			left, right, top, bottom = math.min(left, x), math.max(right, x), math.min(top, y), math.max(bottom, y)
		end
	end
	local shape = {width = right - left + 1}
	for y = top, bottom do
		for x = left, right do
			shape[#shape + 1] = names[y * width + x + 1] or ""
		end
	end
	return shape
end

local function without_gaps(names)
	local present = {}
	for _, name in ipairs(names) do
		present[#present + 1] = name ~= "" and name or nil
	end
	return present
end

local function file(recipe)
	local names, first, has_groups = {}, nil, false
	for index, input in ipairs(recipe.inputs) do
		local name = item_name(input)
		names[index], mentioned[name], mentioned[string.match(input, "^%S*")] = name, true, true
		has_groups = has_groups or wanted_groups[name] ~= false
		first = name ~= "" and not wanted_groups[name] and (not first or name < first) and name or first
	end
	recipe.names, recipe.present = names, without_gaps(names)
	recipe.shape = recipe.kind == "shaped" and trim(names, recipe.width)
	recipe.rank = recipe.kind == "toolrepair" and 0 or (recipe.shape and 3 or 1) + (has_groups and 0 or 1)
	local key = recipe.method .. (recipe.kind == "toolrepair" and 2 or #recipe.present) .. (first or "")
	filed[key] = filed[key] or {}
	table.insert(filed[key], recipe)
end

local function file_new()
	for number = filed_count + 1, #recipes do
		file(recipes[number])
	end
	filed_count = #recipes
end

-- Whether each input can be given a name of its own: Kuhn's matching.
local function can_pair(inputs, names)
	local taker = {}
	local function seat(input, tried)
		for index, name in ipairs(names) do
			if not tried[index] and accepts(inputs[input], name) then
				tried[index] = true
				if not taker[index] or seat(taker[index], tried) then
					taker[index] = input
					return true
				end
			end
		end
		return false
	end
	for input = 1, #inputs do
		if not seat(input, {}) then
			return false
		end
	end
	return true
end

local function repaired(recipe, grid)
	local a, b = unpack(grid.stacks)
	local def = items[a.name]
	if a.name ~= b.name or a.count + b.count ~= 2 or not def or def.type ~= "tool" or def.groups.disable_repair == 1 then
		return nil
	end
	local wear = math.floor(a.wear + b.wear - 65536 + recipe.additional_wear * 65536 + 0.5)
	return wear < 65536 and stacks.new(a.name, 1, math.max(wear, 0), a.fields) or nil
end

local function matches(recipe, grid)
	if recipe.kind == "toolrepair" then
		return repaired(recipe, grid) ~= nil
	elseif not recipe.shape then
		return can_pair(recipe.present, grid.present)
	end
	grid.shape = grid.shape or trim(grid.names, grid.width)
	for index, name in ipairs(grid.shape) do
		if not recipe.shape[index] or not accepts(recipe.shape[index], name) then
			return false
		end
	end
	return #recipe.shape == #grid.shape and recipe.shape.width == grid.shape.width
end

local function read_grid(given, width)
	local grid = {all = {}, stacks = {}, names = {}, width = math.max(width, 1)}
	for index = 1, table.maxn(given) do
		local stack = stacks.read(given[index])
		grid.all[index], grid.names[index] = stack, stack.name
		grid.stacks[#grid.stacks + 1] = stack.count > 0 and stack or nil
	end
	grid.present = without_gaps(grid.names)
	return grid
end

-- Calls `visit` with each recipe that may fit.
local function each_candidate(method, grid, visit)
	file_new()
	local tried = {}
	for index = 0, #grid.present > 0 and #grid.present or -1 do
		local name = grid.present[index] or ""
		for _, recipe in ipairs(not tried[name] and filed[method .. #grid.present .. name] or {}) do
			visit(recipe)
		end
		tried[name] = true
	end
end

local function find(method, grid)
	local best
	each_candidate(method, grid, function(recipe)
		local is_better = not best or recipe.rank > best.rank or recipe.rank == best.rank and recipe.number > best.number
		-- A recipe for an item that does not exist is passed over.
		if is_better and matches(recipe, grid) and (recipe.output == "" or items[item_name(recipe.output)]) then
			best = recipe
		end
	end)
	return best
end

function core.get_craft_result(input)
	local method, width = input.method or "normal", read.int(input.width, 1)
	local grid = read_grid(input.items or {}, width)
	local recipe = find(method, grid)
	local output = {item = ItemStack(recipe and recipe.output), time = recipe and recipe.time or 0, replacements = {}}
	output.item = recipe and recipe.kind == "toolrepair" and repaired(recipe, grid) or output.item
	local left, unused = {}, recipe and {unpack(recipe.replacements)}
	for index, stack in ipairs(grid.all) do
		left[index] = stacks.new(stack.name, stack.count - (recipe and 1 or 0), stack.wear, stack.fields)
		for number, pair in ipairs(stack.count > 0 and unused or {}) do
			if accepts(item_name(pair[1]), stack.name) then
				if stack.count == 1 then
					left[index] = ItemStack(pair[2])
				else
					table.insert(output.replacements, ItemStack(pair[2]))
				end
				table.remove(unused, number)
				break
			end
		end
	end
	return output, {method = method, width = width, items = left}
end

local function read_inputs(kind, given)
	if kind == "cooking" or kind == "fuel" then
		return {read.string(given, "the recipe of " .. kind)}, 3
	elseif type(given) ~= "table" then
		error("the recipe is a table, not " .. type(given), 3)
	end
	local inputs, width = {}, 0
	for number, row in ipairs(kind == "shaped" and given or {given}) do
		local count = 0
		for _, input in pairs(type(row) == "table" and row or error("a row of a recipe is a table", 3)) do
			inputs[#inputs + 1], count = type(input) == "string" and input or error("a recipe's input is a string", 3), count + 1
		end
		width = (number == 1 or count == width) and count or error("the rows of a recipe differ in length", 3)
	end
	return inputs, kind == "shaped" and width or 0
end

local registered_count = 0

function core.register_craft(def)
	local kind = def.type or "shaped"
	local recipe = {kind = kind, method = METHODS[kind], inputs = {}, width = 0, output = "", replacements = {}, mod = package.origin()}
	if not recipe.method then
		error("there is no kind of recipe " .. tostring(kind), 2)
	elseif kind == "toolrepair" then
		recipe.additional_wear = read.number(def.additional_wear, 0)
	else
		recipe.inputs, recipe.width = read_inputs(kind, def.recipe)
		recipe.output = kind ~= "fuel" and read.string(def.output, "a recipe's output") or ""
		recipe.time = kind == "cooking" and read.int(def.cooktime, 3) or kind == "fuel" and read.int(def.burntime, 1) or 0
	end
	for index, pair in ipairs(def.replacements or {}) do
		recipe.replacements[index] = {read.string(pair[1], "what is replaced"), read.string(pair[2], "a replacement")}
	end
	registered_count = registered_count + 1
	local name = item_name(recipe.output)
	recipe.number, recipes[#recipes + 1], by_output[name] = registered_count, recipe, by_output[name] or {}
	table.insert(by_output[name], recipe)
end

function core.clear_craft(def)
	local doomed, kind = {}, def.type or "shaped"
	if def.output and def.output ~= "" then
		for _, recipe in ipairs(making(def.output)) do
			doomed[recipe] = true
		end
	else
		local grid = read_grid(read_inputs(kind, def.recipe))
		each_candidate(METHODS[kind], grid, function(recipe)
			doomed[recipe] = recipe.kind ~= "toolrepair" and matches(recipe, grid) or nil
		end)
	end
	local function remove_doomed(list)
		for index = #list, 1, -1 do
			if doomed[list[index]] then
				table.remove(list, index)
			end
		end
	end
	if not next(doomed) then
		return false
	end
	file_new()
	remove_doomed(recipes)
	filed_count = #recipes
	for _, lists in ipairs({filed, by_output}) do
		for _, list in pairs(lists) do
			remove_doomed(list)
		end
	end
	return true
end

local function describe(recipe)
	local inputs = {}
	for index, name in ipairs(recipe.names) do
		inputs[index] = name ~= "" and name or nil
	end
	-- Luanti gives the time of a furnace's recipes as their width.
	local width = recipe.method == "normal" and recipe.width or recipe.time
	return {method = recipe.method, type = recipe.method, width = width, items = inputs, output = recipe.output}
end

function core.get_craft_recipe(item)
	file_new()
	local list = by_output[aliases[item] or item_name(item)]
	return list and list[1] and describe(list[#list]) or {width = 0}
end

function core.get_all_craft_recipes(item)
	file_new()
	local list, found = making(item), {}
	for index = #list, 1, -1 do
		found[#found + 1] = describe(list[index])
	end
	return found[1] and found or nil
end

local callbacks = import("base/callbacks")

for name, list in pairs({on_craft = "on_crafts", craft_predict = "craft_predicts"}) do
	callbacks.define(name, list)
	core[name] = function(stack, player, old_grid, inventory)
		for _, run in ipairs(core["registered_" .. list]) do
			stack = ItemStack(select(2, callbacks.call(run, stack, player, old_grid, inventory)) or stack)
		end
		return stack
	end
end

local function all()
	file_new()
	return recipes
end

-- The first name in one of `all` that is no item, if there is one.
local function unknown_item(recipe)
	for _, name in ipairs({item_name(recipe.output), unpack(recipe.present)}) do
		if not items[name] and not wanted_groups[name] then
			return name
		end
	end
	return nil
end

-- One line for each mod, since some have many recipes for the items of mods that are not there.
local function warn_of_unknown_items()
	local by_mod = {}
	for _, recipe in ipairs(all()) do
		local name = unknown_item(recipe)
		if name then
			by_mod[recipe.mod] = table.merge(by_mod[recipe.mod] or {}, {[name] = true})
		end
	end
	for _, mod in ipairs(table.sorted_keys(by_mod)) do
		core.log("warning", "mod " .. mod .. " has recipes with items that do not exist: " .. table.concat(table.sorted_keys(by_mod[mod]), ", "))
	end
end

return {accepts = accepts, all = all, unknown_item = unknown_item, warn_of_unknown_items = warn_of_unknown_items}
