-- Lua entities: making, stepping, saving and removing them.
--
-- A world is saved as it is in one tick, so an entity's `staticdata` must keep up with the items that it takes and
-- gives. It is asked for at the end of the tick in which that may have happened, and otherwise every few seconds.

local read, native, guard = import("base/read"), import("base/native"), import("base/guard")
local active, motion, properties = import("objects/active"), import("objects/motion"), import("objects/properties")
local inventories, package = import("items/inventory"), import("base/package")
local registry, clock = import("items/registry"), import("server/clock")
local of_entity, tell = active.methods_for("kind"), motion.tell

local SAVE_TICKS = 200
local STRAY_TICKS = 10
local CLEARED_ROW = "objects/cleared_at"
local AXES = {[0] = "x", "y", "z"}

local entities = {}
core.registered_entities = {}
-- `all` may still have some that are gone. `seen` has those that mods have looked into since items last moved.
local all, unsaved, seen, writes_seen = {}, {}, {}, 0
local ticks, save_cursor = 0, 0

function core.register_entity(name, prototype)
	name = registry.check_name(name)
	prototype.name, prototype.__index, prototype.mod_origin = name, prototype, package.origin()
	core.registered_entities[name] = prototype
end

-- Has it saved at the end of this tick.
function entities.touch(object)
	unsaved[object] = object and object.kind and true
end

-- Mods tidy up in `get_staticdata`, as if the entity were leaving. So unless it is, its fields are put back afterwards.
local function save(object, is_leaving)
	local entity, data = object.entity, object.staticdata or ""
	object.is_unsaved = false
	if not object.properties.static_save then
		return host.save_object(object.id, nil, 0, "", {0, 0, 0})
	elseif entity and entity.get_staticdata then
		local fields = not is_leaving and table.merge({}, entity)
		object.must_stay = not is_leaving
		local is_done, result = guard.call(entity.mod_origin, object.kind .. " get_staticdata", entity.get_staticdata, entity)
		object.must_stay = false
		for key in pairs(fields and entity or {}) do
			entity[key] = fields[key]
		end
		table.merge(entity, fields or {})
		data = not is_done and data or (type(result) == "string" or type(result) == "number") and tostring(result) or ""
	end
	if not object.is_gone then
		object.staticdata = data
		host.save_object(object.id, data, object.hp, object.guid, {read.point(object.rotation)})
	end
end

local function deactivate(object, is_removed)
	if object.is_leaving then
		return
	end
	object.is_leaving = true
	if is_removed then
		motion.detach_all(object)
	end
	tell(object, "on_deactivate", is_removed)
	if not is_removed then
		save(object, true)
		motion.detach_all(object)
	end
	host.deactivate_object(object.id, is_removed or object.is_doomed or not object.properties.static_save)
	core.luaentities[object.id] = nil
	active.remove(object)
end

function of_entity.remove(object)
	if not object.must_stay then
		object.is_doomed = true
		deactivate(object, true)
	end
end
entities.remove = of_entity.remove

function of_entity.get_luaentity(object)
	seen[object] = true
	return object.entity
end

function of_entity.get_entity_name(object)
	return object.kind
end

-- An entity whose mod is missing stays as it was saved.
local function start(object, hp, missed_s)
	local prototype = core.registered_entities[object.kind]
	object.properties, object.hp = properties.new(false), hp or 1
	active.add(object)
	all[#all + 1] = object
	if not prototype then
		return properties.set(object, {nametag = object.kind}, true)
	end
	object.entity = setmetatable({object = object.ref}, prototype)
	object.on_step_name = object.kind .. " on_step"
	core.luaentities[object.id] = object.entity
	-- Older mods have their properties in the definition itself.
	properties.set(object, prototype)
	properties.set(object, prototype.initial_properties or {}, true)
	object.hp = hp or object.properties.hp_max
	motion.turn(object, read.point(object.rotation))
	if not tell(object, "on_activate", object.staticdata, missed_s) then
		-- Half started, it would save over what it has failed to read.
		object.entity, core.luaentities[object.id] = nil, nil
		object.is_doomed = object.is_new
	end
end

function core.add_entity(pos, kind, staticdata)
	local x, y, z = read.point(pos)
	kind = read.string(kind, "an entity's name")
	if not core.registered_entities[kind] then
		return core.log("error", "there is no entity " .. kind)
	end
	local id = host.spawn_object(kind, x, y, z)
	if not id then
		return nil
	end
	local guid = "@" .. host.encode_base64(host.random_bytes(16))
	local object = {id = id, kind = kind, guid = guid, rotation = vec(0, 0, 0), staticdata = read.string(staticdata or "", "staticdata")}
	object.is_new = true
	start(object, nil, 0)
	if object.is_doomed then
		of_entity.remove(object)
	elseif not object.is_gone and object.properties.static_save then
		save(object, true)
		entities.touch(object)
	end
	return not object.is_gone and object.ref or nil
end

function entities.activate(id)
	local saved = host.activate_object(id)
	if saved and (saved.is_transient or saved.saved_at < (tonumber(host.get_row(CLEARED_ROW)) or 0)) then
		host.deactivate_object(id, true)
	elseif saved then
		local object = {id = id, kind = saved.name, guid = saved.guid, rotation = vec(unpack(saved.rotation)), staticdata = saved.staticdata}
		start(object, math.max(saved.hp, 1), math.floor(math.max(clock.ticks - saved.saved_at, 0) * clock.TICK_S))
	end
end

function core.clear_objects()
	host.set_row(CLEARED_ROW, string.format("%d", clock.ticks))
	for index = 1, #all do
		of_entity.remove(all[index])
	end
end

local collisions = ffi.new("double[16]")

local function move_result(object)
	native.get_collisions(object.id, collisions)
	local result = {touching_ground = false, collides = false, standing_on_object = false, collisions = {}}
	for axis = 0, 2 do
		local at = 4 * axis
		if collisions[at] ~= 0 then
			local is_node = collisions[at] == 1
			local other = not is_node and active.by_id[collisions[at + 1]]
			local is_landing = axis == 1 and collisions[13] < 0
			result.collides, result.touching_ground = true, result.touching_ground or is_landing
			result.standing_on_object = result.standing_on_object or is_landing and not is_node
			result.collisions[#result.collisions + 1] = (is_node or other) and {
				type = is_node and "node" or "object", axis = AXES[axis], object = other and other.ref or nil,
				node_pos = is_node and vec(collisions[at + 1], collisions[at + 2], collisions[at + 3]) or nil,
				old_velocity = vec(collisions[12], collisions[13], collisions[14]),
				new_velocity = vec(active.vector(object, native.VELOCITY)), new_pos = vec(active.position(object)),
			} or nil
		end
	end
	return result
end

-- Whether a function can see its third argument, which is costly to make.
local takes_result = setmetatable({}, {
	__mode = "k",
	__index = function(known, run)
		local about = type(run) == "function" and debug.getinfo(run, "u")
		known[run] = not about or about.nparams > 2 or about.isvararg
		return known[run]
	end,
})

local function step_one(object, seconds)
	local entity, it = object.entity, object.properties
	if it.automatic_face_movement_dir then
		motion.face_movement(object, seconds)
	end
	local run = entity and entity.on_step
	if run then
		local writes = inventories.writes
		local result = it.physical and not object.parent and takes_result[run] and move_result(object) or nil
		guard.call(entity.mod_origin, object.on_step_name, run, entity, seconds, result)
		unsaved[object] = (writes ~= inventories.writes or object.is_unsaved) or unsaved[object]
	end
end

function entities.step(seconds)
	ticks = ticks + 1
	for _, id in ipairs(host.move_objects(seconds)) do
		deactivate(active.by_id[id] or {is_leaving = true}, true)
	end
	for index = 1, #all do
		if not all[index].is_gone then
			step_one(all[index], seconds)
		end
	end
	for id, is_there in pairs(ticks % STRAY_TICKS == 0 and host.stray_objects() or {}) do
		deactivate(active.by_id[id] or {is_leaving = true}, not is_there)
	end
	local count = 0
	for index = 1, #all do
		local object = all[index]
		all[index] = nil
		if not object.is_gone then
			count = count + 1
			all[count] = object
		end
	end
	local first = math.floor(save_cursor)
	save_cursor = save_cursor + count / SAVE_TICKS
	for index = first + 1, math.min(math.floor(save_cursor), count) do
		unsaved[all[index]] = all[index].properties.static_save or all[index].is_unsaved or nil
	end
	save_cursor = save_cursor < count and save_cursor or 0
end

-- Call this when a tick's callbacks have run.
function entities.save_changed()
	local due = writes_seen ~= inventories.writes and table.merge(unsaved, seen) or unsaved
	unsaved = {}
	for object in pairs(due) do
		if not object.is_gone then
			save(object, false)
		end
	end
	seen, writes_seen = {}, inventories.writes
end

function entities.deactivate_all()
	for index = 1, #all do
		deactivate(all[index], false)
	end
end

return entities
