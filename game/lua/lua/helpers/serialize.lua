-- Values as Lua text: for storing, and for people to read.

local format = string.format

local KEYWORDS = table.words([[and break do else elseif end false for function goto if in local nil not or repeat
	return then true until while]])
-- Lua cannot read constructors that are nested much deeper, so such a table is made on its own.
local DEPTH_MAX = 100

local function is_name(key)
	return type(key) == "string" and string.find(key, "^[%a_][%w_]*$") and not KEYWORDS[key]
end

local function number_text(number)
	if math.isfinite(number) then
		local short = format("%.14g", number)
		return tonumber(short) == number and short or format("%.17g", number)
	end
	return number ~= number and "0/0" or number > 0 and "1/0" or "-1/0"
end

-- The tables that cannot be written where they stand, in the order in which they were met.
local function find_shared(root)
	local seen, shared = {}, {}
	local function visit(value, depth)
		if type(value) ~= "table" then
			return
		elseif (seen[value] or depth % DEPTH_MAX == 0) and not shared[value] then
			shared[#shared + 1] = value
			shared[value] = #shared
		end
		if not seen[value] then
			seen[value] = true
			for key, member in next, value do
				visit(key, depth + 1)
				visit(member, depth + 1)
			end
		end
	end
	visit(root, 1)
	return shared
end

function core.serialize(root)
	local shared, out = find_shared(root), buffer.new()
	local function write(value)
		local kind = type(value)
		if kind == "string" then
			out:putf("%q", value)
		elseif kind == "number" then
			out:put(number_text(value))
		elseif kind == "boolean" or kind == "nil" then
			out:put(tostring(value))
		elseif kind == "function" then
			-- Bytecode is never loaded, so it reads as nil.
			import("base/log").missing("functions in core.serialize")
			out:put("nil")
		elseif kind ~= "table" then
			error("a " .. kind .. " cannot be serialized", 0)
		elseif shared[value] then
			out:put("_[", shared[value], "]")
		else
			local count, separator = 0, ""
			out:put("{")
			while rawget(value, count + 1) ~= nil do
				out:put(separator)
				count, separator = count + 1, ","
				write(value[count])
			end
			for key, member in next, value do
				if type(key) ~= "number" or key < 1 or key > count or key % 1 ~= 0 then
					if is_name(key) then
						out:put(separator, key, "=")
					else
						out:put(separator, "[")
						write(key)
						out:put("]=")
					end
					write(member)
					separator = ","
				end
			end
			out:put("}")
		end
	end
	if shared[1] then
		out:put("local _={};for i=1,", #shared, " do _[i]={} end;")
	end
	for number, value in ipairs(shared) do
		for key, member in next, value do
			out:put("_[", number, "][")
			write(key)
			out:put("]=")
			write(member)
			out:put(";")
		end
	end
	out:put("return ")
	write(root)
	return out:get()
end

local function nothing() end

function core.deserialize(text)
	if type(text) ~= "string" then
		return nil, "a " .. type(text) .. " cannot be deserialized"
	end
	local chunk, cause = load(text, nil, "t", {inf = math.huge, nan = 0 / 0, loadstring = nothing})
	if not chunk then
		return nil, cause
	end
	local is_done, value = pcall(chunk)
	if is_done then
		return value
	end
	return nil, value
end

local function simple_text(value)
	local kind = type(value)
	return kind == "string" and format("%q", value)
		or kind == "number" and (math.isfinite(value) and number_text(value) or tostring(value))
		or (kind == "boolean" or kind == "nil") and tostring(value)
		or "<" .. tostring(value) .. ">"
end

function G.dump(root, indent)
	indent = indent or "\t"
	local seen, line_end = {}, indent == "" and "" or "\n"
	local function show(value, margin)
		if type(value) ~= "table" then
			return simple_text(value)
		elseif seen[value] then
			return "<the table shown before>"
		end
		seen[value] = true
		local inner, named, count = margin .. indent, {}, 0
		while rawget(value, count + 1) ~= nil do
			count = count + 1
		end
		for key, member in pairs(value) do
			if type(key) ~= "number" or key < 1 or key > count or key % 1 ~= 0 then
				named[#named + 1] = (is_name(key) and key or "[" .. show(key, inner) .. "]") .. " = " .. show(member, inner)
			end
		end
		table.sort(named)
		for index = 1, count do
			named[#named + 1] = show(value[index], inner)
		end
		local lines = table.concat(named, "," .. line_end .. inner)
		return named[1] and "{" .. line_end .. inner .. lines .. "," .. line_end .. margin .. "}" or "{}"
	end
	return show(root, "")
end

function G.dump2(value, name, dumped)
	name, dumped = name or "_", dumped or {}
	if type(value) ~= "table" or dumped[value] then
		return name .. " = " .. (dumped[value] or simple_text(value)) .. "\n"
	end
	dumped[value] = name
	local lines = {name .. " = {}\n"}
	for key, member in pairs(value) do
		lines[#lines + 1] = G.dump2(member, name .. "[" .. (dumped[key] or simple_text(key)) .. "]", dumped)
	end
	return table.concat(lines)
end
