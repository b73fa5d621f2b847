-- Reads the mods' translations for one language. An entry's text has its arguments as @1 and so on, and @ as @@.

local gsub, match = string.gsub, string.match

local function read_tr(text, domain, entries)
	local function unescape(part)
		return (gsub(part, "@([=n\n])", {["="] = "=", n = "\n", ["\n"] = "\n"}))
	end
	-- What is escaped is hidden for a moment, so that it ends neither a line nor its left side.
	local hidden, shown = {["@@"] = "\1", ["@="] = "\2", ["@\n"] = "\3"}, {["\1"] = "@@", ["\2"] = "=", ["\3"] = "\n"}
	for line in string.gmatch(gsub(text, "@[@=\n]", hidden), "[^\n]+") do
		domain = match(line, "^#%s*textdomain:%s*(%S+)") or domain
		local original, translated = match(line, "^([^#=][^=]*)=(.+)$")
		if original then
			entries[domain .. "\0" .. gsub(unescape(original), "[\1-\3]", shown)] = {(gsub(unescape(translated), "[\1-\3]", shown))}
		end
	end
end

-- Turns the C expression of `Plural-Forms` into a function of the count.
local function plural_rule(expression)
	local LEVELS = {"||", "&&", "== !=", "<= >= < >", "+ -", "* / %"}
	local OPERATIONS = {
		["||"] = "a ~= 0 or b ~= 0", ["&&"] = "a ~= 0 and b ~= 0", ["!="] = "a ~= b", ["/"] = "(a - a % b) / b",
	}
	local rest, choice = gsub(expression, "%s", ""), nil
	local function take(token)
		local is_next = string.sub(rest, 1, #token) == token
		rest = is_next and string.sub(rest, #token + 1) or rest
		return is_next
	end
	local function parse(level)
		if level > #LEVELS then
			if take("(") then
				local inner = choice()
				take(")")
				return inner
			elseif take("!") then
				local inner = parse(level)
				return function(n) return inner(n) == 0 and 1 or 0 end
			end
			local word = match(rest, "^%w*")
			take(word)
			return function(n) return tonumber(word) or n end
		end
		local left = parse(level + 1)
		repeat
			local is_found = false
			for operator in string.gmatch(LEVELS[level], "%S+") do
				if take(operator) then
					local code = "local a, b = ... return " .. (OPERATIONS[operator] or "a " .. operator .. " b")
					local operate, first, second = load(code, "=plural", "t", {}), left, parse(level + 1)
					left, is_found = function(n)
						local result = operate(first(n), second(n))
						return result == true and 1 or result or 0
					end, true
				end
			end
		until not is_found
		return left
	end
	function choice()
		local condition = parse(1)
		if not take("?") then
			return condition
		end
		local yes, _, no = choice(), take(":"), choice()
		return function(n) return condition(n) ~= 0 and yes(n) or no(n) end
	end
	return choice()
end

local function read_po(text, domain, entries)
	local entry, field, rule = {}, nil, nil
	local function finish()
		rule = entry.msgid == "" and plural_rule(match(entry.msgstr or "", "plural=([^;]+)") or "n != 1") or rule
		local forms = {entry.msgstr or entry["msgstr[0]"], rule = rule}
		while entry["msgstr[" .. #forms .. "]"] do
			forms[#forms + 1] = entry["msgstr[" .. #forms .. "]"]
		end
		for _, original in ipairs(not entry.is_fuzzy and (forms[1] or "") ~= "" and {entry.msgid, entry.msgid_plural} or {}) do
			entries[(entry.msgctxt or domain) .. "\0" .. original] = forms
		end
		entry = {}
	end
	for line in string.gmatch(text, "[^\n]+") do
		local name, quoted = match(line, '^%s*([%w_%[%]]*)%s*"(.*)"%s*$')
		if (entry.msgstr or entry["msgstr[0]"]) and (name == "msgid" or name == "msgctxt" or match(line, "^#")) then
			finish()
		end
		entry.is_fuzzy = entry.is_fuzzy or match(line, "^#,.*fuzzy")
		field = name ~= "" and name or field
		if quoted and field then
			entry[field] = (entry[field] or "") .. gsub(quoted, "\\(.)", {n = "\n", t = "\t", ['"'] = '"', ["\\"] = "\\"})
		end
	end
	finish()
end

local READERS = {tr = read_tr, po = read_po}
local catalogues = {}

local function read_language(language)
	local entries = {}
	for _, mod in ipairs(language ~= "" and import("base/package").given.package.mods or {}) do
		for _, name in ipairs(host.list_dir(mod.dir .. "/locale", false)) do
			local domain, found, extension = match(name, "^(.*)%.([^.]+)%.(%a+)$")
			local file = found == language and READERS[extension] and io.open(host.check_path(mod.dir .. "/locale/" .. name, false))
			if file then
				READERS[extension](gsub(gsub(file:read("*a"), "^\239\187\191", ""), "\r", ""), domain, entries)
				file:close()
			elseif found == language and extension == "mo" then
				import("base/log").missing("translations in .mo files")
			end
		end
	end
	return entries
end

-- Returns a function from a domain, a text and perhaps a count to the translation.
return function(language)
	local entries = catalogues[language] or read_language(language)
	catalogues[language] = entries
	return function(domain, text, count)
		local forms = entries[domain .. "\0" .. text]
		return forms and forms[count and forms.rule and forms.rule(count) + 1 or 1]
	end
end
