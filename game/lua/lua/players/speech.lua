-- Texts and stacks as one player is shown them.

local registry, stacks, read = import("items/registry"), import("items/stack"), import("base/read")
local pictures, translation = import("server/pictures"), import("helpers/translation")

-- So many items are named in one message.
local TITLES_PER_EVENT = 500

local speech = {}

-- Luanti's code for a locale such as "pt_BR". Most of its languages have no country.
function speech.language_of(locale)
	local WITH_COUNTRY = table.words("pt_BR zh_CN zh_TW ms_Arab sr_Cyrl sr_Latn es_US")
	local language = string.match(locale, "^%l*")
	return WITH_COUNTRY[locale] and locale or language == "zh" and (locale == "zh_HK" and "zh_TW" or "zh_CN") or language
end

-- Colours stay.
function speech.translate(language, text)
	return string.find(text, "\27", 1, true) and translation.translate(language ~= "" and language or "en", text) or text
end

-- The engine's `Text`.
function speech.text(player, text)
	return host.text(speech.translate(player.language, tostring(text)))
end

-- The fields that make the engine show a stack with this name and metadata.
function speech.stack_fields(language, name, meta)
	local def, fields = registry.items[name], {}
	local colour, index = core.colorspec_to_table(meta.color), read.int(meta.palette_index, nil, 0, 255)
	fields["#title"] = meta.description and host.title_field(speech.translate(language, meta.description))
	if def and (colour or index or meta.inventory_image or meta.inventory_overlay or meta.wield_image) then
		local look = table.merge(table.merge({}, def), meta)
		fields["#picture"] = pictures.of_item(look, "inventory", colour, index)
		fields["#held_picture"] = pictures.of_item(look, "wield", colour, index)
		fields["#param2"] = index and tostring(index)
	end
	fields["#acts_as"] = core.registered_aliases[name]
	return fields
end

-- The engine's `Stack` for an item string, or nil if it is empty.
function speech.stack(language, item)
	local is_read, stack = pcall(stacks.ItemStack, item)
	local it = is_read and stack:to_table()
	if not it then
		return nil
	end
	local fields = speech.stack_fields(language, it.name, it.meta or {})
	for key, value in pairs(fields) do
		fields[key] = host.bytes(value)
	end
	return {name = it.name, count = it.count, wear = it.wear, fields = fields}
end

local titles = {}

-- Whether clients are told the item's description.
function speech.has_title(_)
	return true
end

function speech.send_titles(player)
	local events = titles[player.language] or {}
	for _, name in ipairs(titles[player.language] and {} or table.sorted_keys(registry.items)) do
		local description = registry.items[name].description
		if speech.has_title(name) then
			events[#events + 1] = (not events[1] or #events[#events] == TITLES_PER_EVENT) and {} or nil
			table.insert(events[#events], {name, speech.text(player, type(description) == "string" and description ~= "" and description or name)})
		end
	end
	titles[player.language] = events
	for _, event in ipairs(events) do
		host.show(player.id, {Titles = event})
	end
end

return speech
