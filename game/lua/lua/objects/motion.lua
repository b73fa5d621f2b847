-- Where objects are, how they move and turn, and what they are attached to.

local read, native, active = import("base/read"), import("base/native"), import("objects/active")
local guard, looks = import("base/guard"), import("objects/looks")
local any, of_entity = active.methods_for("id"), active.methods_for("kind")
local set_vector, get_vector, point = native.set_vector, active.vector, read.point

local motion = {}

function any.get_pos(object)
	return vec(active.position(object))
end

local function finite_point(pos)
	local x, y, z = point(pos)
	if not math.isfinite(x + y + z) then
		error("a position is of finite numbers", 3)
	end
	return x, y, z
end

function any.set_pos(object, pos)
	local x, y, z = finite_point(pos)
	if object.kind and not object.parent then
		set_vector(object.id, native.POSITION, x, y, z)
	elseif not object.parent then
		host.teleport(object.id, x, y, z)
	end
end
any.move_to = any.set_pos

function any.add_pos(object, offset)
	any.set_pos(object, vec(active.position(object)) + vec(point(offset)))
end

function any.get_velocity(object)
	return vec(get_vector(object, native.VELOCITY))
end

function any.add_velocity(object, change)
	local x, y, z = finite_point(change)
	if object.name then
		return host.push(object.id, read.moderate(x), read.moderate(y), read.moderate(z))
	end
	local x2, y2, z2 = get_vector(object, native.VELOCITY)
	set_vector(object.id, native.VELOCITY, x + x2, y + y2, z + z2)
end

function of_entity.set_velocity(object, velocity)
	set_vector(object.id, native.VELOCITY, point(velocity))
end

function of_entity.set_acceleration(object, acceleration)
	set_vector(object.id, native.ACCELERATION, point(acceleration))
end

function of_entity.get_acceleration(object)
	return vec(get_vector(object, native.ACCELERATION))
end

function motion.turn(object, x, y, z)
	local rotation = object.rotation
	if x ~= rotation.x or z ~= rotation.z then
		looks.pose(object)
	end
	rotation.x, rotation.y, rotation.z = x, y, z
	set_vector(object.id, native.LOOK, y, 0, 0)
end

function of_entity.set_rotation(object, rotation)
	motion.turn(object, finite_point(rotation))
end

function of_entity.get_rotation(object)
	return vec(point(object.rotation))
end

function of_entity.set_yaw(object, yaw)
	motion.turn(object, 0, math.isfinite(yaw) and yaw + 0 or error("a yaw is a finite number", 3), 0)
end

function of_entity.get_yaw(object)
	return object.rotation.y
end

function motion.face_movement(object, seconds)
	local x, _, z = get_vector(object, native.VELOCITY)
	if math.abs(x) > 0.0001 or math.abs(z) > 0.0001 then
		local it, rotation = object.properties, object.rotation
		local wanted = math.atan2(z, x) + math.rad(it.automatic_face_movement_dir)
		local turn, limit = (wanted - rotation.y + math.pi) % (2 * math.pi) - math.pi, math.rad(it.automatic_face_movement_max_rotation_per_sec) * seconds
		motion.turn(object, rotation.x, (rotation.y + (limit > 0 and math.max(-limit, math.min(limit, turn)) or turn)) % (2 * math.pi), rotation.z)
	end
end

-- Runs one of an entity's own callbacks, if it has that. Returns as `guard.call` does.
function motion.tell(object, callback, ...)
	local entity = object.entity
	local run = entity and entity[callback]
	if run then
		return guard.call(entity.mod_origin, object.kind .. " " .. callback, run, entity, ...)
	end
	return true
end

local function set_parent(object, parent)
	object.parent, object.needs_movement = parent, true
	looks.pose(object)
	looks.restyle_family(object)
	if object.kind then
		host.set_parent(object.id, parent and parent.id)
	end
end

function any.set_detach(object)
	local parent = object.parent
	if parent then
		table.remove(parent.children, table.indexof(parent.children, object))
		set_parent(object, nil)
		motion.tell(object, "on_detach", parent.ref)
		motion.tell(parent, "on_detach_child", object.ref)
	end
end

function any.set_attach(object, parent_ref, bone, position, rotation, is_visible)
	local parent = active.of(parent_ref)
	if parent == object then
		error("an object cannot be attached to itself", 3)
	elseif object.parent ~= parent and parent then
		any.set_detach(object)
	end
	local ancestor = parent
	while ancestor and ancestor ~= object do
		ancestor = ancestor.parent
	end
	if not parent or ancestor or parent.is_gone or object.is_gone then
		return
	end
	object.attachment = {bone or "", vec(point(position or {})), vec(point(rotation or {})), is_visible == true}
	looks.pose(object)
	if not object.parent then
		table.insert(parent.children, object)
		set_parent(object, parent)
		motion.tell(parent, "on_attach_child", object.ref)
	end
end

function any.get_attach(object)
	local it = object.attachment
	if object.parent then
		return object.parent.ref, it[1], vec(point(it[2])), vec(point(it[3])), it[4]
	end
end

function any.get_children(object)
	local refs = {}
	for index, child in ipairs(object.children) do
		refs[index] = child.ref
	end
	return refs
end

function motion.detach_all(object)
	for _, child in ipairs({unpack(object.children)}) do
		any.set_detach(child)
	end
	any.set_detach(object)
end

return motion
