-- `ItemStack`. Its state is {name, count, wear, fields}, where `fields` is false or a table that is never changed, so
-- that copies can share it.

local read, tools, registry = import("base/read"), import("items/tools"), import("items/registry")
local items, aliases = registry.items, core.registered_aliases
local match, find, sub, min = string.match, string.find, string.sub, math.min

local stacks = {}

local function are_fields_equal(a, b)
	if a == b or not a or not b then
		return a == b
	end
	for key, value in pairs(a) do
		if b[key] ~= value then
			return false
		end
	end
	for key in pairs(b) do
		if not a[key] then
			return false
		end
	end
	return true
end

local state_of
local function equals(self, other)
	local a, b = state_of(self), state_of(other)
	return b ~= nil and a.name == b.name and a.count == b.count and a.wear == b.wear and are_fields_equal(a.fields, b.fields)
end

local methods, wrap, unwrap
methods, wrap, unwrap, state_of = import("base/class")("ItemStack", {
	__eq = equals,
	__tostring = function(self)
		return 'ItemStack("' .. methods.to_string(self) .. '")'
	end,
})
methods.equals = equals

local function make(name, count, wear, fields)
	if name == "" or count <= 0 then
		return {name = "", count = 0, wear = 0, fields = false}
	end
	return {name = name, count = count, wear = wear, fields = fields}
end

local function clear(stack)
	stack.name, stack.count, stack.wear, stack.fields = "", 0, 0, false
end

local function def_of(stack)
	return rawget(items, stack.name) or items.unknown
end

function stacks.max(stack)
	return def_of(stack).stack_max
end

-- Item strings

local ESCAPES = {b = "\b", f = "\f", n = "\n", r = "\r", t = "\t"}
local ESCAPED = {['"'] = '\\"', ["\\"] = "\\\\"}
for letter, character in pairs(ESCAPES) do
	ESCAPED[character] = "\\" .. letter
end

-- As in JSON, but for bytes.
local function quote_if_needed(text)
	if not find(text, '[%c%s"\127-\255]') then
		return text
	end
	return '"' .. string.gsub(text, '[%c"\\\127-\255]', function(character)
		return ESCAPED[character] or string.format("\\u%04x", string.byte(character))
	end) .. '"'
end

-- Returns the word at `at`, and where the next may begin.
local function next_word(text, at)
	local word, after = match(text, '^ *([^ "][^ ]*)()', at)
	at = not word and match(text, '^ *"()', at)
	if not at then
		return word, after or #text + 1
	end
	local parts = {}
	while true do
		local plain, mark, code = match(text, '^([^"\\]*)(.?)(.?)', at)
		parts[#parts + 1], at = plain, at + #plain + 1
		if mark ~= "\\" then
			return table.concat(parts), at
		end
		local digits = code == "u" and match(text, "^%x%x%x%x", at + 1)
		parts[#parts + 1] = digits and string.char(tonumber(digits, 16) % 256) or ESCAPES[code] or code
		at = at + (digits and 5 or 1)
	end
end

local function parse_fields(text)
	if sub(text, 1, 1) ~= "\1" then
		return text ~= "" and {[""] = text}
	end
	local fields = false
	for key, value in string.gmatch(sub(text, 2), "([^\2]*)\2([^\3]+)\3?") do
		fields = fields or {}
		fields[string.gsub(key, "^.*\3", "")] = value
	end
	return fields
end

local function parse(text)
	local name, count, wear, fields = text, 1, 0, false
	local space = find(text, " ", 1, true)
	local plain_count = space and tonumber(sub(text, space + 1))
	if plain_count and string.byte(text) ~= 34 then
		name, count = sub(text, 1, space - 1), read.int(plain_count, 0) % 65536
	elseif space or string.byte(text) == 34 then
		local word, at
		name, at = next_word(text, 1)
		if registry.OLD_KINDS[name] then
			name, at = next_word(text, at)
		end
		word, at = next_word(text, at)
		count = word and read.int(match(word, "^%-?%d+"), 0) % 65536 or 1
		word, at = next_word(text, at)
		wear = read.int(word, 0) % 65536
		fields = parse_fields(next_word(text, at) or "")
	end
	name = aliases[name] or name or ""
	local def = rawget(items, name)
	return make(name, def and def.type == "tool" and min(count, 1) or count, wear, fields)
end

function stacks.to_string(stack)
	local text = quote_if_needed(stack.name)
	if stack.fields then
		local parts = {"\1"}
		for index, key in ipairs(table.sorted_keys(stack.fields)) do
			parts[index + 1] = key .. "\2" .. stack.fields[key] .. "\3"
		end
		return text .. " " .. stack.count .. " " .. stack.wear .. " " .. quote_if_needed(table.concat(parts))
	end
	return stack.wear ~= 0 and text .. " " .. stack.count .. " " .. stack.wear
		or stack.count > 1 and text .. " " .. stack.count
		or text
end

-- Metadata

local function set_field(stack, key, value)
	local fields = stack.fields and table.merge({}, stack.fields) or {}
	-- These bytes separate the fields in an item string.
	value = string.gsub(value, "[\1-\3]", "")
	fields[string.gsub(key, "[\1-\3]", "")] = value ~= "" and value or nil
	stack.fields = next(fields) ~= nil and fields
end

local function get_field(stack, key)
	return stack.fields and stack.fields[key] or nil
end

local function all_fields(stack)
	return table.merge({}, stack.fields or {})
end

local meta, wrap_meta = import("items/meta")("ItemStackMetaRef", {get = get_field, set = set_field, all = all_fields})

-- In JSON an array begins at rating 0.
function meta:set_tool_capabilities(given)
	local capabilities = given and tools.complete(given)
	for _, cap in pairs(capabilities and capabilities.groupcaps or {}) do
		local times = {}
		for rating, time in pairs(cap.times) do
			times[math.max(rating, 0) + 1] = time
		end
		cap.times = times
	end
	meta.set_string(self, "tool_capabilities", capabilities and assert(core.write_json(capabilities)) or "")
end

local function wear_bar(params)
	if params == nil then
		return nil
	elseif type(params) ~= "table" or not params.color_stops then
		params = {color_stops = {[0] = params}}
	end
	local stops = {}
	for at, colour in pairs(params.color_stops) do
		stops[tonumber(at)] = core.colorspec_to_table(colour)
	end
	return {blend = params.blend or "constant", color_stops = stops}
end

function meta:set_wear_bar_params(given)
	local params, stops = wear_bar(given), {}
	for at, colour in pairs(params and params.color_stops or {}) do
		stops[tostring(at)] = string.lower(core.colorspec_to_colorstring(colour))
	end
	meta.set_string(self, "wear_color", params and core.write_json({blend = params.blend, color_stops = stops}) or "")
end

-- The class

-- A new state for any form of an item.
function stacks.read(item)
	local kind = type(item)
	if kind == "string" then
		return parse(item)
	elseif item == nil then
		return make("", 0)
	elseif kind == "table" then
		local name = item.name and read.string(item.name, "an item's name") or ""
		local stack = make(aliases[name] or name, read.int(item.count, 1) % 65536, read.int(item.wear, 0) % 65536, false)
		if stack.count > 0 then
			stack.count = def_of(stack).type == "tool" and 1 or stack.count
			stack.fields = parse_fields(type(item.metadata) == "string" and item.metadata or "")
			for key, value in pairs(type(item.meta) == "table" and item.meta or {}) do
				set_field(stack, tostring(key), tostring(value))
			end
		end
		return stack
	end
	local other = state_of(item)
	if not other then
		return kind == "number" and parse(tostring(item)) or error("an item is an ItemStack, a string or a table, not " .. kind, 3)
	end
	return {name = other.name, count = other.count, wear = other.wear, fields = other.fields}
end
local read_item = stacks.read

function stacks.is_item(value)
	return state_of(value) ~= nil or type(value) == "string" or type(value) == "table"
end

-- From what the engine holds.
function stacks.new(name, count, wear, fields)
	return wrap(make(aliases[name] or name, count, wear, fields))
end

function stacks.ItemStack(item)
	return wrap(read_item(item))
end
G.ItemStack = stacks.ItemStack

function methods:is_empty()
	return unwrap(self).count == 0
end

function methods:get_name()
	return unwrap(self).name
end

function methods:set_name(name)
	local stack = unwrap(self)
	stack.name = read.string(name, "an item's name")
	return stack.name ~= "" and stack.count > 0 or clear(stack) or false
end

function methods:get_count()
	return unwrap(self).count
end

function methods:set_count(count)
	local stack = unwrap(self)
	stack.count = read.int(count) or error("a count is a number", 2)
	return stack.count > 0 and stack.count <= 65535 or clear(stack) or false
end

function methods:get_wear()
	return unwrap(self).wear
end

function methods:set_wear(wear)
	local stack = unwrap(self)
	stack.wear = read.int(wear, nil, 0) or error("wear is a number", 2)
	return stack.wear <= 65535 or clear(stack) or false
end

function methods:add_wear(amount)
	local stack = unwrap(self)
	if def_of(stack).type ~= "tool" then
		return false
	end
	methods.set_wear(self, stack.wear + read.int(amount, 0))
	return true
end

function methods:add_wear_by_uses(uses)
	return methods.add_wear(self, core.get_tool_wear_after_use(uses, unwrap(self).wear))
end

function methods:get_meta()
	return wrap_meta(unwrap(self))
end

function methods:get_metadata()
	return get_field(unwrap(self), "") or ""
end

function methods:set_metadata(text)
	set_field(unwrap(self), "", read.string(text, "metadata"))
	return true
end

function methods:get_description()
	local stack = unwrap(self)
	local text = get_field(stack, "description") or def_of(stack).description
	return text ~= "" and text or stack.name
end

function methods:get_short_description()
	local stack = unwrap(self)
	local text = get_field(stack, "short_description") or def_of(stack).short_description
	return text ~= "" and text or match(methods.get_description(self), "^[^\n]*")
end

function methods:clear()
	clear(unwrap(self))
	return true
end

function methods:replace(item)
	table.merge(unwrap(self), read_item(item))
	return true
end

function methods:to_string()
	local stack = unwrap(self)
	return stack.count > 0 and stacks.to_string(stack) or ""
end

function methods:to_table()
	local stack = unwrap(self)
	local metadata = get_field(stack, "") or ""
	return stack.count > 0
		and {name = stack.name, count = stack.count, wear = stack.wear, metadata = metadata, meta = all_fields(stack)}
		or nil
end

function methods:get_stack_max()
	return stacks.max(unwrap(self))
end

function methods:get_free_space()
	local stack = unwrap(self)
	return math.max(stacks.max(stack) - stack.count, 0)
end

function methods:is_known()
	return items[unwrap(self).name] ~= nil
end

function methods:get_definition()
	return items[unwrap(self).name] or items.unknown
end

-- Its own, which must not be changed, or nil.
function stacks.capabilities(instance)
	local stack = unwrap(instance)
	local text = get_field(stack, "tool_capabilities")
	local own = text and core.parse_json(text, nil, true)
	if type(own) ~= "table" then
		return def_of(stack).tool_capabilities
	end
	for _, cap in pairs(own.groupcaps or {}) do
		local times = {}
		for index, time in pairs(cap.times or {}) do
			times[index - 1] = time
		end
		cap.times = times
	end
	return own
end

function methods:get_tool_capabilities()
	return tools.complete(stacks.capabilities(self) or items[""].tool_capabilities or {})
end

function methods:get_wear_bar_params()
	local stack = unwrap(self)
	local text = get_field(stack, "wear_color")
	return wear_bar(text and core.parse_json(text, nil, true) or def_of(stack).wear_color)
end

-- How many of `other` can be put onto `stack`.
local function room(stack, other)
	if stack.count == 0 then
		return other.count
	elseif stack.name ~= other.name or stack.wear ~= other.wear or not are_fields_equal(stack.fields, other.fields) then
		return 0
	end
	return min(other.count, math.max(stacks.max(stack) - stack.count, 0))
end

function methods:add_item(item)
	local stack, other = unwrap(self), read_item(item)
	local moved = room(stack, other)
	if moved > 0 then
		stack.name, stack.count, stack.wear, stack.fields = other.name, stack.count + moved, other.wear, other.fields
	end
	return wrap(make(other.name, other.count - moved, other.wear, other.fields))
end

function methods:item_fits(item)
	local other = read_item(item)
	return room(unwrap(self), other) == other.count
end

function methods:peek_item(count)
	local stack = unwrap(self)
	count = read.int(count, 1)
	return wrap(make(stack.name, count < 0 and stack.count or min(count, stack.count), stack.wear, stack.fields))
end

function methods:take_item(count)
	local stack, taken = unwrap(self), methods.peek_item(self, count)
	stack.count = stack.count - state_of(taken).count
	if stack.count == 0 then
		clear(stack)
	end
	return taken
end

local function with_field(item, key, value)
	local stack = read_item(item)
	set_field(stack, key, value)
	return stacks.to_string(stack)
end

function core.itemstring_with_palette(item, index)
	return with_field(item, "palette_index", tostring(read.int(index, 0)))
end

function core.itemstring_with_color(item, colour)
	return with_field(item, "color", colour)
end

import("base/transfer").allow("ItemStack", state_of, function(stack) return stack end, wrap)

return stacks
