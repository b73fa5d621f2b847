-- Copies values between Lua states, and the values that all states share. Mods never see the packed form, so the
-- bytecode in it is what LuaJIT made of their text.

local transfer = {}
local metatables, metatable_names = {}, {}
-- For each class whose instances can be copied: how to get the state of one, and how one is packed and unpacked.
local classes = {}

function core.register_portable_metatable(name, metatable)
	assert(type(name) == "string" and type(metatable) == "table", "this takes a name and a metatable")
	assert((metatables[name] or metatable) == metatable, "another metatable has the name " .. name)
	metatables[name], metatable_names[metatable] = metatable, name
end
core.register_async_metatable = core.register_portable_metatable
core.register_portable_metatable("__builtin:vector", import("helpers/vector").metatable)

function transfer.allow(name, state_of, pack, unpack)
	classes[name] = {state_of = state_of, pack = pack, unpack = unpack}
end

local function pack_instance(instance)
	for name, class in pairs(classes) do
		if class.state_of(instance) then
			return {class = name, state = class.pack(class.state_of(instance))}
		end
	end
	error("this " .. type(instance) .. " cannot be passed to another environment", 0)
end

-- Tables, functions and userdata are numbered, and referred to as {number}. With `is_data`, the last two become `true`.
function transfer.pack(root, is_data)
	local numbers, found, records = {}, {}, {}
	local function refer(value)
		local kind = type(value)
		if kind == "nil" or kind == "boolean" or kind == "number" or kind == "string" then
			return value
		elseif is_data and kind ~= "table" then
			return true
		elseif not numbers[value] then
			found[#found + 1] = value
			numbers[value] = {#found}
		end
		return numbers[value]
	end
	local packed_root = refer(root)
	for number, value in ipairs(found) do
		if type(value) == "table" then
			local record, count = {metatable = metatable_names[debug.getmetatable(value)]}, 0
			for key, member in next, value do
				record[count + 1], record[count + 2], count = refer(key), refer(member), count + 2
			end
			records[number] = record
		else
			records[number] = type(value) == "function" and {code = string.dump(value)} or pack_instance(value)
		end
	end
	return buffer.encode({root = packed_root, records = records})
end

function transfer.unpack(text)
	local packed, values = buffer.decode(text), {}
	for number, record in ipairs(packed.records) do
		values[number] = record.code and assert(load(record.code, "=async", "b", G))
			or record.class and classes[record.class].unpack(record.state)
			or {}
	end
	local function resolve(value)
		return type(value) == "table" and values[value[1]] or value
	end
	for number, record in ipairs(packed.records) do
		for index = 1, #record, 2 do
			values[number][resolve(record[index])] = resolve(record[index + 1])
		end
		if record.metatable then
			setmetatable(values[number], metatables[record.metatable])
		end
	end
	return resolve(packed.root)
end

local function pack_shared(value)
	return value ~= nil and transfer.pack(value) or nil
end

function core.ipc_get(key)
	local packed = host.ipc_get(key)
	if packed then
		return transfer.unpack(packed)
	end
	return nil
end

function core.ipc_set(key, value)
	host.ipc_set(key, pack_shared(value), false)
end

function core.ipc_cas(key, old, new)
	return type(old) ~= "table" and host.ipc_set(key, pack_shared(new), true, pack_shared(old))
end

function core.ipc_poll(key, timeout_ms)
	return host.ipc_wait(key, import("base/read").int(timeout_ms, 0, 0))
end

function core.serialize_roundtrip(value)
	return transfer.unpack(transfer.pack(value))
end

return transfer
