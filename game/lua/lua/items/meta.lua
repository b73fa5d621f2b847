-- The methods that all kinds of metadata share.

local class, read = import("base/class"), import("base/read")

-- How to reach the fields of each instance of any of these classes, for `equals`.
local kinds = {}

-- `fields` has `get(state, key)`, `set(state, key, value)` with "" to remove, and `all(state)`, which returns a copy.
-- Returns what `base/class` does.
return function(name, fields)
	local get, set, all = fields.get, fields.set, fields.all
	local function equals(self, other)
		local found = {}
		for state_of, kind in pairs(kinds) do
			found[1] = found[1] or state_of(self) and kind.all(state_of(self))
			found[2] = found[2] or state_of(other) and kind.all(state_of(other))
		end
		assert(found[1] and found[2], "metadata can only be compared with metadata")
		for side = 1, 2 do
			for key, value in pairs(found[side]) do
				if found[3 - side][key] ~= value then
					return false
				end
			end
		end
		return true
	end
	local methods, wrap, unwrap, state_of = class(name, {__eq = equals})
	kinds[state_of], methods.equals = fields, equals

	-- A value of the form ${key} stands for that key's.
	local function resolved(self, key)
		local state = unwrap(self)
		local value = get(state, read.string(key, "a key"))
		for _ = 1, 2 do
			if not value or string.byte(value) ~= 36 then
				break
			end
			local other = string.match(value, "^%${(.*)}$")
			value = other and (get(state, other) or "") or value
		end
		return value
	end

	function methods:get(key)
		return resolved(self, key)
	end

	function methods:contains(key)
		return get(unwrap(self), read.string(key, "a key")) ~= nil
	end

	function methods:get_string(key)
		return resolved(self, key) or ""
	end

	function methods:get_int(key)
		local value = resolved(self, key)
		local number = tonumber(value or 0)
		return number and number % 1 == 0 and number or tonumber(string.match(value, "^%s*[-+]?%d+") or 0)
	end

	function methods:get_float(key)
		local value = resolved(self, key)
		return value and (tonumber(value) or tonumber(string.match(value, "^%s*[-+]?[%d.]+") or 0)) or 0
	end

	function methods:set_string(key, value)
		set(unwrap(self), read.string(key, "a key"), read.string(value or "", "a value"))
	end

	local function number(value)
		return tonumber(value) or error("a number is expected, not " .. type(value), 3)
	end

	function methods:set_int(key, value)
		set(unwrap(self), read.string(key, "a key"), string.format("%d", read.int(number(value), 0, -2 ^ 53, 2 ^ 53)))
	end

	function methods:set_float(key, value)
		set(unwrap(self), read.string(key, "a key"), string.format("%.17g", number(value)))
	end

	function methods:get_keys()
		return table.sorted_keys(all(unwrap(self)))
	end

	function methods:to_table()
		return {fields = all(unwrap(self))}
	end

	function methods:from_table(data)
		local state, new = unwrap(self), {}
		for key, value in pairs(type(data) == "table" and data.fields or {}) do
			new[read.string(key, "a key")] = type(value) ~= "boolean" and read.string(value, "a value") or nil
		end
		for key in pairs(all(state)) do
			new[key] = new[key] or ""
		end
		for key, value in pairs(new) do
			set(state, key, value)
		end
		return true
	end

	return methods, wrap, unwrap, state_of
end
