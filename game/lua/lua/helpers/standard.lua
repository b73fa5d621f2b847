-- What Luanti adds to `string`, `table` and `math`.

local floor, ceil, find, sub = math.floor, math.ceil, string.find, string.sub

local function add(library, name, value)
	G[library][name], getfenv(1)[library][name] = value, value
end

add("math", "hypot", function(x, y)
	return math.sqrt(x * x + y * y)
end)

add("math", "sign", function(number, tolerance)
	tolerance = tolerance or 0
	return number > tolerance and 1 or number < -tolerance and -1 or 0
end)

add("math", "factorial", function(number)
	assert(number % 1 == 0 and number >= 0, "a factorial takes a whole number from 0")
	local product = 1
	for factor = 2, math.min(number, 171) do
		product = product * factor
	end
	return product
end)

add("math", "round", function(number)
	local whole = number < 0 and ceil(number) or floor(number)
	local rest = number - whole
	return rest >= 0.5 and whole + 1 or rest <= -0.5 and whole - 1 or whole + 0
end)

add("math", "isfinite", function(number)
	return number - number == 0
end)

add("string", "split", function(text, separator, includes_empty, splits_left, is_pattern)
	separator, splits_left = separator or ",", splits_left or -1
	assert(separator ~= "", "the separator is empty")
	local parts, start = {}, 1
	repeat
		local first, last = find(text, separator, start, not is_pattern)
		local is_last = not first or splits_left == 0 or last < first
		local part = sub(text, start, is_last and -1 or first - 1)
		if includes_empty or part ~= "" then
			parts[#parts + 1], splits_left = part, splits_left - 1
		end
		start = is_last or last + 1
	until is_last
	return parts
end)

add("string", "trim", function(text)
	local first = find(text, "%S")
	return first and string.match(text, ".*%S", first) or ""
end)

for name, value in pairs(import("helpers/pack")) do
	add("string", name, value)
end

local function copy(value, seen, keeps_metatables)
	if type(value) ~= "table" then
		return value
	elseif not seen[value] then
		local made = {}
		seen[value] = made
		for key, member in pairs(value) do
			made[copy(key, seen, keeps_metatables)] = copy(member, seen, keeps_metatables)
		end
		setmetatable(made, keeps_metatables and getmetatable(value) or nil)
	end
	return seen[value]
end

add("table", "copy", function(original)
	if type(original) ~= "table" then
		error("table.copy takes a table, not " .. type(original), 2)
	end
	return copy(original, {}, false)
end)

add("table", "copy_with_metatables", function(original)
	return copy(original, {}, true)
end)

add("table", "indexof", function(list, wanted)
	for index, value in ipairs(list) do
		if value == wanted then
			return index
		end
	end
	return -1
end)

add("table", "keyof", function(values, wanted)
	for key, value in pairs(values) do
		if value == wanted then
			return key
		end
	end
	return nil
end)

add("table", "insert_all", function(list, others)
	return table.move(others, 1, #others, #list + 1, list)
end)

add("table", "key_value_swap", function(values)
	local keys = {}
	for key, value in pairs(values) do
		keys[value] = key
	end
	return keys
end)

add("table", "shuffle", function(list, first, last, random)
	first, random = first or 1, random or math.random
	for index = last or #list, first + 1, -1 do
		local other = random(first, index)
		list[index], list[other] = list[other], list[index]
	end
end)

-- The rest is for our own use.

function table.sorted_keys(values)
	local keys = {}
	for key in pairs(values) do
		keys[#keys + 1] = key
	end
	table.sort(keys)
	return keys
end

function table.merge(into, values)
	for key, value in pairs(values) do
		into[key] = value
	end
	return into
end

function table.pack(...)
	return {n = select("#", ...), ...}
end

-- A set of the words in the text.
function table.words(text)
	local words = {}
	for word in string.gmatch(text, "%S+") do
		words[word] = true
	end
	return words
end
