-- Hashes, compression, JSON and pictures.

local read = import("base/read")

for _, name in ipairs({"sha1", "sha256"}) do
	core[name] = function(data, is_raw)
		local hash = host[name](data)
		return is_raw and hash or (string.gsub(hash, ".", function(byte)
			return bit.tohex(string.byte(byte), 2)
		end))
	end
end

core.encode_base64 = host.encode_base64

function core.decode_base64(text)
	local digits, padding = string.match(text, "^([^=]*)(=?=?)$")
	return digits and (padding == "" or #text % 4 == 0) and host.decode_base64(digits) or nil
end

local function is_zstd(method)
	return method == "zstd" or method ~= nil and method ~= "deflate" and error("no such compression: " .. method, 3)
end

function core.compress(data, method, level)
	return host.compress(data, is_zstd(method), read.int(level))
end

function core.decompress(data, method)
	return host.decompress(data, is_zstd(method))
end

function core.parse_json(text, null, returns_error)
	local is_done, result = pcall(host.parse_json, read.string(text, "JSON"), null)
	if is_done then
		return result
	elseif returns_error then
		return nil, result
	end
	core.log("error", "the JSON cannot be read: " .. result)
	return nil
end

function core.write_json(value, is_styled)
	local is_done, result = pcall(host.write_json, value, is_styled and true or false)
	if is_done then
		return result
	end
	return nil, result
end

function core.encode_png(width, height, pixels)
	if type(pixels) == "table" then
		local bytes = {}
		for index, spec in ipairs(pixels) do
			bytes[index] = core.colorspec_to_bytes(spec)
		end
		pixels = table.concat(bytes)
	end
	return host.encode_png(width, height, pixels)
end

local seconds = import("base/native").seconds

function core.get_us_time()
	return math.floor(seconds() * 1e6)
end
