-- Colours, and the escape sequences that colour text.

local read = import("base/read")
local gsub, format = string.gsub, string.format

local function from_hex(digits)
	if #digits <= 4 then
		digits = gsub(digits, ".", "%0%0")
	end
	local r, g, b, a = string.match(digits, "^(%x%x)(%x%x)(%x%x)(%x?%x?)$")
	return r and #a ~= 1 and {r = tonumber(r, 16), g = tonumber(g, 16), b = tonumber(b, 16), a = tonumber(a, 16) or 255}
end

function core.colorspec_to_table(spec)
	if type(spec) == "table" then
		local colour = {}
		for channel, default in pairs({r = 0, g = 0, b = 0, a = 255}) do
			colour[channel] = read.int(spec[channel], default, 0, 255)
		end
		return colour
	elseif type(spec) == "number" then
		return from_hex(bit.tohex(bit.rol(spec, 8)))
	elseif type(spec) ~= "string" then
		return nil
	end
	local name, digits = string.match(spec, "^(%a*)#?(%x*)$")
	if name == "" then
		return string.sub(spec, 1, 1) == "#" and from_hex(digits) or nil
	end
	local rgb = name and #digits <= 2 and host.named_colour(name)
	local alpha = rgb and (#digits == 1 and digits .. digits or digits)
	return rgb and from_hex(format("%02x%02x%02x", rgb[1], rgb[2], rgb[3]) .. alpha) or nil
end

function core.rgba(r, g, b, a)
	return format("#%02X%02X%02X", r, g, b) .. (a and format("%02X", a) or "")
end

function core.colorspec_to_colorstring(spec)
	local colour = core.colorspec_to_table(spec)
	return colour and format("#%02X%02X%02X%02X", colour.r, colour.g, colour.b, colour.a)
end

function core.colorspec_to_bytes(spec)
	local colour = core.colorspec_to_table(spec)
	return colour and string.char(colour.r, colour.g, colour.b, colour.a)
end

function core.get_color_escape_sequence(colour)
	return "\27(c@" .. colour .. ")"
end

function core.get_background_escape_sequence(colour)
	return "\27(b@" .. colour .. ")"
end

function core.colorize(colour, text)
	local escape = core.get_color_escape_sequence(colour)
	local lines = table.concat(string.split(tostring(text), "\n", true), "\n" .. escape)
	return escape .. lines .. core.get_color_escape_sequence("#ffffff")
end

for name, kinds in pairs({foreground_colors = "c", background_colors = "b", colors = "[bc]"}) do
	core["strip_" .. name] = function(text)
		return (gsub(text, "\27%(" .. kinds .. "@[^)]+%)", ""))
	end
end
