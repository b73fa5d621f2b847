-- `__builtin:falling_node`. Games extend it, and use its fields and methods by these names.

local ItemStack, defs = import("items/stack").ItemStack, import("items/registry").nodes
local active, entities, falling = import("objects/active"), import("objects/entities"), import("map/falling")

local node_entity = {
	initial_properties = {
		visual = "node", physical = true, is_visible = false, collide_with_objects = false,
		collisionbox = {-0.49, -0.5, -0.49, 0.49, 0.5, 0.49},
	},
	node = {}, meta = {}, floats = false,
}
local gravity

function node_entity:set_node(node, metadata)
	metadata = metadata or {}
	metadata = type(metadata.to_table) == "function" and metadata:to_table() or metadata
	for _, list in pairs(metadata.inventory or {}) do
		for index, item in pairs(list) do
			list[index] = ItemStack(item):to_string()
		end
	end
	node.param2 = node.param2 or 0
	self.node, self.meta, self.floats = node, metadata, core.get_item_group(node.name, "float") ~= 0
	entities.touch(active.of(self.object) or {})
	self.object:set_properties({is_visible = true, node = node, glow = defs[node.name] and defs[node.name].light_source})
end

function node_entity:get_staticdata()
	return core.serialize({node = self.node, meta = self.meta})
end

function node_entity:on_activate(data)
	self.object:set_armor_groups({immortal = 1})
	self.object:set_acceleration(vec(0, -gravity, 0))
	local saved = core.deserialize(data)
	if saved and saved.node and saved.node.name then
		self:set_node(saved.node, saved.meta)
	end
end

-- Lands on the node `below`, at `below_pos`. Returns whether it has become a node.
function node_entity:try_place(below_pos, below)
	local below_def, def = defs[below.name], defs[self.node.name]
	if def and below.name == self.node.name and def.paramtype2 == "leveled" then
		if core.add_node_level(below_pos, (self.node.level or 0) > 0 and self.node.level or def.leveled) == 0 then
			return true
		end
	elseif below_def and below_def.buildable_to and not (self.floats and below_def.liquidtype ~= "none") then
		core.remove_node(below_pos)
		self.is_still_falling = true
		return false
	end
	local pos = vector.offset(below_pos, 0, 1, 0)
	-- The node ahead of it in a column may have landed around it.
	while falling.is_solid(pos) do
		pos = pos:offset(0, 1, 0)
	end
	local old = core.get_node(pos)
	local old_def = defs[old.name]
	if not def or old.name == "ignore" then
		return false
	elseif old_def and not old_def.buildable_to then
		local dig = old_def.on_dig or core.node_dig
		if dig(pos, old, nil) == false or not (defs[core.get_node(pos).name] or {}).buildable_to then
			return false
		end
	end
	core.add_node(pos, self.node)
	if next(self.meta.fields or {}) or next(self.meta.inventory or {}) then
		core.get_meta(pos):from_table(self.meta)
	end
	if def.sounds and def.sounds.place then
		core.sound_play(def.sounds.place, {pos = pos}, true)
	end
	core.check_for_falling(pos)
	return true
end

local function drop_as_items(self, pos)
	for _, item in pairs(core.get_node_drops(self.node, "")) do
		core.add_item(pos, item)
	end
	for _, list in pairs(self.meta.inventory or {}) do
		for _, item in pairs(list) do
			core.add_item(pos, item)
		end
	end
end

function node_entity:on_step(_, moved)
	if not self.node.name then
		return self.object:remove()
	end
	local pos = self.object:get_pos()
	local below_pos = pos:offset(0, -0.7, 0):round()
	local below = core.get_node(below_pos)
	local is_afloat = self.floats and defs[below.name] and defs[below.name].liquidtype ~= "none"
		and not falling.gives_way(self.node, below_pos, below)
	if not is_afloat and not (moved and moved.touching_ground) then
		return
	end
	self.is_still_falling = nil
	if not self:try_place(below_pos, below) then
		if self.is_still_falling then
			return
		end
		drop_as_items(self, pos)
	end
	self.object:remove()
end

return function()
	gravity = import("base/settings").number("movement_gravity", 9.81)
	core.register_entity(":__builtin:falling_node", node_entity)
end
