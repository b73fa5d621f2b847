-- `string.pack`, `string.unpack` and `string.packsize`, as the manual of Lua 5.4 has them.

local sub, rep = string.sub, string.rep

local SIZES = {b = 1, h = 2, i = 4, l = 8, j = 8, t = 8, f = 4, d = 8, n = 8, s = 8, x = 1, z = 0}
local FLOATS = {f = "float", d = "double", n = "double"}
local scratch = ffi.new("union { float float_; double double_; int64_t whole; uint8_t bytes[8]; }")

-- Calls `visit(letter, size, padding, is_big_endian)` for each option, which returns how many bytes that has taken.
local function walk(format, offset, visit)
	local is_big, alignment_max, aligns_only = false, 1, false
	for letter, digits in string.gmatch(format, "(%S)(%d*)") do
		local size = tonumber(digits) or SIZES[string.lower(letter)]
		if letter == "<" or letter == ">" or letter == "=" then
			is_big = letter == ">"
		elseif letter == "!" then
			alignment_max = size or 8
		elseif letter == "X" then
			aligns_only = true
		else
			assert(size and string.find(letter, "[bBhHiIlLjJTfdnsczx]"), "invalid format option " .. letter)
			assert(not string.find(letter, "[iIs]") or size >= 1 and size <= 16, "integral size out of limits")
			local alignment = string.find(letter, "[czx]") and 1 or math.min(size, alignment_max)
			local padding = -offset % alignment
			offset = offset + padding + visit(aligns_only and "x" or letter, aligns_only and 0 or size, padding, is_big)
			aligns_only = false
		end
	end
	assert(not aligns_only, "invalid next option for option 'X'")
	return offset
end

local function is_signed(letter)
	return string.find(letter, "[bhilj]") ~= nil
end

local function encode(letter, size, value, is_big)
	value = assert(tonumber(value), "number expected")
	if FLOATS[letter] then
		scratch[FLOATS[letter] .. "_"] = value
	else
		local limit = 2 ^ (8 * size - (is_signed(letter) and 1 or 0))
		assert(value % 1 == 0, "number has no integer representation")
		assert(size >= 8 or value < limit and value >= (is_signed(letter) and -limit or 0), "integer overflow")
		scratch.whole = value
	end
	local bytes = ffi.string(scratch.bytes, math.min(size, 8)) .. rep(value < 0 and "\255" or "\0", size - 8)
	return is_big and string.reverse(bytes) or bytes
end

local function decode(letter, bytes, is_big)
	bytes = is_big and string.reverse(bytes) or bytes
	scratch.whole = is_signed(letter) and string.byte(bytes, -1) > 127 and -1 or 0
	ffi.copy(scratch.bytes, bytes, math.min(#bytes, 8))
	return tonumber(scratch[FLOATS[letter] and FLOATS[letter] .. "_" or "whole"])
end

local functions = {}

function functions.pack(format, ...)
	local values, taken, parts = {...}, 0, {}
	walk(format, 0, function(letter, size, padding, is_big)
		local part = rep("\0", size)
		if letter ~= "x" then
			taken = taken + 1
			local value = values[taken]
			if letter == "c" then
				assert(#value <= size, "string longer than given size")
				part = value .. rep("\0", size - #value)
			elseif letter == "z" then
				assert(not string.find(value, "\0", 1, true), "string contains zeros")
				part = value .. "\0"
			else
				part = letter == "s" and encode("I", size, #value, is_big) .. value or encode(letter, size, value, is_big)
			end
		end
		parts[#parts + 1] = rep("\0", padding) .. part
		return #part
	end)
	return table.concat(parts)
end

function functions.unpack(format, data, start)
	start = start or 1
	local at, values = start < 0 and #data + start + 1 or start, {}
	local function take(count)
		assert(at + count - 1 <= #data, "data string too short")
		at = at + count
		return sub(data, at - count, at - 1)
	end
	walk(format, at - 1, function(letter, size, padding, is_big)
		take(padding)
		local first, bytes = at, take(size)
		if letter == "z" then
			values[#values + 1] = sub(take(assert(string.find(data, "\0", at, true), "unfinished string") - at + 1), 1, -2)
		elseif letter == "s" then
			values[#values + 1] = take(decode("I", bytes, is_big))
		elseif letter ~= "x" then
			values[#values + 1] = letter == "c" and bytes or decode(letter, bytes, is_big)
		end
		return at - first
	end)
	values[#values + 1] = at
	return unpack(values)
end

function functions.packsize(format)
	return walk(format, 0, function(letter, size)
		assert(letter ~= "s" and letter ~= "z", "variable-length format")
		return size
	end)
end

return functions
