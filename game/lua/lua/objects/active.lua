-- The objects that are active, players among them, and the class `ObjectRef`.
--
-- An object is a table with its `id` in the engine, its `ref`, `properties`, `armour`, `hp` and `children`. A player's
-- has their `name`. An entity's has its `kind`, its `rotation`, and the mod's own table as `entity`.

local read, native = import("base/read"), import("base/native")
local methods, wrap = import("base/class")("ObjectRef")

-- `states` has the object of each valid ref.
local by_id, states = {}, {}
local active = {by_id = by_id, methods = methods}
core.object_refs, core.objects_by_guid, core.luaentities = {}, {}, {}

function active.add(object)
	object.ref, object.children, object.armour = wrap({}), {}, {fleshy = 100}
	states[object.ref] = object
	by_id[object.id], core.object_refs[object.id], core.objects_by_guid[object.guid] = object, object.ref, object.ref
end

function active.remove(object)
	states[object.ref], object.is_gone = nil, true
	by_id[object.id], core.object_refs[object.id], core.objects_by_guid[object.guid] = nil, nil, nil
end

-- Nil unless it is a valid ObjectRef.
function active.of(ref)
	return states[ref]
end

-- Returns a table. A function that is put into it becomes a method, which is given the object. It does nothing for an
-- object that is gone, or that lacks the field `needed`.
function active.methods_for(needed)
	return setmetatable({}, {
		__newindex = function(own, name, run)
			rawset(own, name, run)
			methods[name] = function(self, ...)
				local object = states[self]
				if object and object[needed] then
					return run(object, ...)
				elseif type(self) ~= "userdata" then
					error("ObjectRef expected, got " .. type(self), 2)
				end
			end
		end,
	})
end

function methods:is_valid()
	return states[self] ~= nil
end

function methods:is_player()
	return states[self] ~= nil and states[self].name ~= nil
end

function methods:get_player_name()
	return states[self] and states[self].name or ""
end

local out = ffi.new("double[3]")

-- One of the vectors that `base/native` names, as three numbers.
function active.vector(object, which)
	if native.get_vector(object.id, which, out) then
		return out[0], out[1], out[2]
	end
	return 0, 0, 0
end

function active.position(object)
	while object.parent do
		object = object.parent
	end
	return active.vector(object, native.POSITION)
end

local function find(...)
	local found = {}
	for _, id in ipairs(host.find_objects(...)) do
		found[#found + 1] = by_id[id]
	end
	return found
end

function active.in_area(first, second)
	local x, y, z = read.point(first)
	local x2, y2, z2 = read.point(second)
	return find(math.min(x, x2), math.min(y, y2), math.min(z, z2), math.max(x, x2), math.max(y, y2), math.max(z, z2))
end

local function refs(found)
	for index, object in ipairs(found) do
		found[index] = object.ref
	end
	return found
end

function core.get_objects_in_area(first, second)
	return refs(active.in_area(first, second))
end

function core.get_objects_inside_radius(centre, radius)
	local x, y, z = read.point(centre)
	return refs(find(x - radius, y - radius, z - radius, x + radius, y + radius, z + radius, radius + 0))
end

for _, name in ipairs({"objects_in_area", "objects_inside_radius"}) do
	core[name] = function(...)
		local found, index = core["get_" .. name](...), 0
		return function()
			repeat
				index = index + 1
			until not found[index] or states[found[index]]
			return found[index]
		end
	end
end

return active
