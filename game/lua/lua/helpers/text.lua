-- Escaping and taking apart text.

local gsub, match = string.gsub, string.match

function core.is_yes(value)
	value = string.lower(tostring(value))
	return value == "y" or value == "yes" or value == "true" or (tonumber(value) or 0) ~= 0
end

function core.is_nan(number)
	return number ~= number
end

function core.formspec_escape(text)
	return text and (gsub(text, "[\\%[%];,$]", "\\%0"))
end

function core.hypertext_escape(text)
	return text and (gsub(text, "[\\<>]", "\\%0"))
end

function core.urlencode(text)
	return (gsub(text, "[^%w._~-]", function(character)
		return string.format("%%%02X", string.byte(character))
	end))
end

function core.wrap_text(text, limit, as_table)
	local lines = {}
	for word in string.gmatch(#text > limit and text or "", "%S+") do
		local last = lines[#lines]
		if last and #last + 1 + #word <= limit then
			lines[#lines] = last .. " " .. word
		else
			lines[#lines + 1] = word
		end
	end
	lines[1] = lines[1] or text
	return as_table and lines or table.concat(lines, "\n")
end

function core.explode_table_event(text)
	local kind, row, column = match(text or "", "^%s*(%u+):(%-?%d+):(%-?%d+)%s*$")
	return {type = kind or "INV", row = tonumber(row) or 0, column = tonumber(column) or 0}
end

function core.explode_textlist_event(text)
	local kind, index = match(text or "", "^%s*(%u+):(%-?%d+)%s*$")
	return {type = kind or "INV", index = tonumber(index) or 0}
end

function core.explode_scrollbar_event(text)
	local event = core.explode_textlist_event(text)
	return {type = event.type, value = event.index}
end

function core.inventorycube(top, left, right)
	return "[inventorycube" .. gsub("{" .. top .. "{" .. (left or top) .. "{" .. (right or top), "%^", "&")
end

function core.string_to_privs(text, separator)
	local privileges = {}
	for _, name in ipairs(string.split(text, separator)) do
		privileges[string.trim(name)] = true
	end
	return privileges
end

function core.privs_to_string(privileges, separator)
	local names = {}
	for name, is_held in pairs(privileges) do
		names[#names + 1] = is_held and name or nil
	end
	table.sort(names)
	return table.concat(names, separator or ",")
end

function core.is_valid_player_name(name)
	return type(name) == "string" and #name <= 20 and string.find(name, "^[%w_-]+$") ~= nil
end
