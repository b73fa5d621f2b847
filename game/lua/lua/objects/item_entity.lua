-- `__builtin:item`: a dropped stack. Games extend it, and use its fields and methods by these names.

local ItemStack, defs = import("items/stack").ItemStack, import("items/registry").nodes
local settings, active, entities = import("base/settings"), import("objects/active"), import("objects/entities")

local NAME = "__builtin:item"
local MERGE_RADIUS = 1
local WAYS_OUT = {vec(1, 0, 0), vec(-1, 0, 0), vec(0, 0, 1), vec(0, 0, -1), vec(0, 1, 0)}

local item = {
	initial_properties = {
		hp_max = 1, physical = true, collide_with_objects = false, collisionbox = {-0.3, -0.3, -0.3, 0.3, 0.3, 0.3},
		visual = "wielditem", visual_size = {x = 0.4, y = 0.4}, textures = {""}, is_visible = false,
	},
	itemstring = "", age = 0, moving_state = true, physical_state = true,
}
local lifetime_s, gravity

function item:set_item(given)
	local stack = ItemStack(given or self.itemstring)
	self.itemstring = stack:to_string()
	entities.touch(active.of(self.object) or {})
	if stack:is_empty() then
		return
	end
	local size = 0.2 + 0.1 * (math.min(stack:get_count() / stack:get_stack_max(), 1)) ^ (1 / 3)
	self._collisionbox = {-size, -size, -size, size, size, size}
	self.object:set_properties({
		is_visible = true, visual = "wielditem", textures = {stack:is_known() and stack:get_name() or "unknown"},
		visual_size = {x = size, y = size}, collisionbox = self._collisionbox, automatic_rotate = 0.1 * math.pi / size,
		wield_item = self.itemstring, glow = math.round((stack:get_definition().light_source or 0) / 2),
		infotext = stack:get_description(),
	})
end

function item:get_staticdata()
	return core.serialize({itemstring = self.itemstring, age = self.age, dropped_by = self.dropped_by})
end

function item:on_activate(data, missed_s)
	local saved = string.sub(data, 1, 6) == "return" and core.deserialize(data) or {itemstring = data}
	self.itemstring, self.age, self.dropped_by = saved.itemstring, (saved.age or 0) + missed_s, saved.dropped_by
	self.object:set_armor_groups({immortal = 1})
	self.object:set_velocity(vec(0, 2, 0))
	self.object:set_acceleration(vec(0, -gravity, 0))
	self._collisionbox = item.initial_properties.collisionbox
	self:set_item()
end

function item:try_merge_with(own, object, entity)
	local other = ItemStack(entity.itemstring)
	if entity == self or own:is_empty() or other:is_empty() or not own:item_fits(other) then
		return false
	end
	local pos = self.object:get_pos()
	self.object:move_to(pos + (object:get_pos() - pos) * (other:get_count() / (own:get_count() + other:get_count())))
	own:add_item(other)
	self.age, entity.itemstring = 0, ""
	self:set_item(own)
	object:remove()
	return true
end

local function set_physical(self, is_physical)
	if self.physical_state ~= is_physical then
		self.physical_state = is_physical
		self.object:set_properties({physical = is_physical})
		self.object:set_velocity(vec(0, 0, 0))
		self.object:set_acceleration(vec(0, is_physical and -gravity or 0, 0))
	end
end

function item:enable_physics()
	set_physical(self, true)
end

function item:disable_physics()
	set_physical(self, false)
end

local function is_whole_cube(pos)
	local def = defs[core.get_node(pos).name]
	return def and def.walkable and (def.collision_box or def.node_box or {type = "regular"}).type == "regular"
end

-- An item that a node has been put onto leaves it by a free side. Returns whether it is doing so.
local function leave_solid(self, pos)
	if not is_whole_cube(pos) then
		if self.force_out then
			self.force_out = nil
			self:enable_physics()
		end
		return false
	end
	for _, way in ipairs(self.force_out and {} or WAYS_OUT) do
		local node = core.get_node(pos + way)
		if node.name ~= "ignore" and (way.y > 0 or defs[node.name] and not defs[node.name].walkable) then
			self.force_out = way * 3
			self:disable_physics()
			self.object:set_velocity(self.force_out)
			break
		end
	end
	return self.force_out ~= nil
end

-- Returns whether it goes on moving.
local function rub_on_ground(self, seconds, moved)
	local slipperiness, velocity = 0, self.object:get_velocity()
	for _, collision in ipairs(moved.collisions) do
		if collision.axis == "y" and collision.node_pos then
			slipperiness = core.get_item_group(core.get_node(collision.node_pos).name, "slippery")
		end
	end
	local is_sliding = slipperiness ~= 0 and math.max(math.abs(velocity.x), math.abs(velocity.z)) > 0.1
	self.object:set_velocity(velocity * (is_sliding and 1 - math.min(4 / (slipperiness + 4) * seconds, 1) or 0))
	return is_sliding
end

function item:on_step(seconds, moved)
	self.age = self.age + seconds
	if lifetime_s > 0 and self.age > lifetime_s then
		self.itemstring = ""
		return self.object:remove()
	end
	local pos = self.object:get_pos()
	if not pos or leave_solid(self, pos) or not self.physical_state or not moved then
		return
	end
	local was_moving = self.moving_state
	self.moving_state = not moved.touching_ground or rub_on_ground(self, seconds, moved)
	if was_moving and not self.moving_state then
		local own = ItemStack(self.itemstring)
		for object in core.objects_inside_radius(pos, own:get_free_space() > 0 and MERGE_RADIUS or 0) do
			local entity = object:get_luaentity()
			if entity and entity.name == NAME then
				self:try_merge_with(own, object, entity)
			end
		end
	end
end

function item:on_punch(puncher, ...)
	local stack = ItemStack(self.itemstring)
	local left = stack:is_empty() and stack
		or stack:get_definition().on_pickup(stack, puncher, {type = "object", ref = self.object}, ...)
	if left and ItemStack(left):is_empty() then
		self.itemstring = ""
		self.object:remove()
	elseif left then
		self:set_item(left)
	end
end

function core.spawn_item(pos, given)
	local stack = ItemStack(given)
	local object = core.add_entity(pos, NAME)
	if object then
		object:get_luaentity():set_item(stack:to_string())
	end
	return object
end

function core.add_item(pos, given)
	local stack = ItemStack(given)
	return not stack:is_empty() and stack:is_known() and core.spawn_item(pos, stack:to_string()) or nil
end

return function()
	lifetime_s, gravity = settings.number("item_entity_ttl", 900), settings.number("movement_gravity", 9.81)
	core.register_entity(":" .. NAME, item)
end
