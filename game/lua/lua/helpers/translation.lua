-- Marks text for translation, and resolves the marks with the mods' `.tr` and `.po` files.

local gsub, match, sub, find = string.gsub, string.match, string.sub, string.find

local translation = {}

local function mark(opening, text, ...)
	text = tostring(text)
	local count, used = select("#", ...), 0
	if count > 0 or find(text, "@", 1, true) then
		local arguments = {...}
		text = gsub(text, "@(.)", function(code)
			local number = tonumber(code)
			if not number or number == 0 then
				return code == "n" and "\n" or code
			elseif number ~= used + 1 or number > count then
				error("the translated text uses @" .. number .. " out of order, or is not given it", 0)
			end
			used = number
			return "\27F" .. tostring(arguments[number]) .. "\27E"
		end)
	end
	return opening .. text .. "\27E"
end

function core.translate(domain, text, ...)
	return mark((domain or "") == "" and "\27T" or "\27(T@" .. domain .. ")", text, ...)
end

function core.translate_n(domain, singular, plural, count, ...)
	assert(count >= 0 and count % 1 == 0, "the count of a plural is a whole number from 0")
	return mark(string.format("\27(T@%s@%d)", domain or "", count), count == 1 and singular or plural, ...)
end

function core.get_translator(domain)
	local function translate(text, ...)
		return core.translate(domain or "", text, ...)
	end
	return translate, function(...)
		return core.translate_n(domain or "", ...)
	end
end

local function strip_escapes(text)
	return (gsub(gsub(text, "\27%([^)]*%)", ""), "\27.?", ""))
end
core.strip_escapes = strip_escapes

-- The text in the language that it was written in, as clients and the log can show it.
function translation.plain(text)
	return find(text, "\27", 1, true) and strip_escapes(text) or text
end

-- Returns the text from `at` to its end mark, where that ends, and its arguments, which stand as @1 and so on.
local function resolve(text, at, catalogue, is_template)
	local parts, arguments = {}, {}
	while at <= #text do
		local escape = find(text, "\27", at, true) or #text + 1
		parts[#parts + 1] = is_template and gsub(sub(text, at, escape - 1), "@", "@@") or sub(text, at, escape - 1)
		local code = match(text, "^%([^)]*%)", escape + 1) or sub(text, escape + 1, escape + 1)
		at = escape + 1 + #code
		if code == "E" or code == "" then
			break
		elseif code == "F" then
			arguments[#arguments + 1], at = resolve(text, at, catalogue, false)
			parts[#parts + 1] = is_template and "@" .. #arguments or arguments[#arguments]
		elseif code == "T" or sub(code, 1, 3) == "(T@" then
			local domain, count = match(code, "^%(T@([^@)]*)@?(%d*)%)$")
			local template, values
			template, at, values = resolve(text, at, catalogue, true)
			parts[#parts + 1] = gsub(catalogue(domain or "", template, tonumber(count)) or template, "@(.)", function(key)
				return values[tonumber(key)] or key
			end)
		else
			parts[#parts + 1] = "\27" .. code
		end
	end
	return table.concat(parts), at, arguments
end

function translation.translate(language, text)
	local catalogue, parts, at = import("helpers/catalogues")(language or ""), {}, 1
	while at <= #text do
		parts[#parts + 1], at = resolve(text, at, catalogue, false)
	end
	return table.concat(parts)
end
core.get_translated_string = translation.translate

return translation
