-- What punching and digging a node do by default, and what it drops.

local callbacks, read, stacks = import("base/callbacks"), import("base/read"), import("items/stack")
local drops, guard, is_barred = import("items/drops"), import("base/guard"), import("map/nodes").is_barred
local ItemStack, nodes, name_of = stacks.ItemStack, import("items/registry").nodes, import("items/placing").name_of

callbacks.define("on_punchnode", "on_punchnodes")
callbacks.define("on_dignode", "on_dignodes")

function core.node_punch(pos, node, puncher, pointed)
	for _, run in ipairs(core.registered_on_punchnodes) do
		callbacks.call(run, vector.copy(pos), table.copy(node), puncher, pointed and table.copy_with_metatables(pointed))
	end
end

function core.handle_node_drops(pos, items, digger)
	local inventory = digger and digger:get_inventory()
	for _, item in pairs(items) do
		local left = inventory and inventory:add_item("main", item) or ItemStack(item)
		if not left:is_empty() then
			drops.scatter(pos, left)
		end
	end
end

local function wear_out(tool, digger, pos, node, def)
	local tool_def = tool:get_definition()
	local params = core.get_dig_params(def and def.groups or {}, tool:get_tool_capabilities(), tool:get_wear())
	if tool_def.after_use then
		tool = tool_def.after_use(tool, digger, node, params) or tool
	elseif not core.is_creative_enabled(name_of(digger)) then
		tool:add_wear(params.wear)
		if tool:is_empty() and tool_def.sound and tool_def.sound.breaks then
			core.sound_play(tool_def.sound.breaks, {pos = pos, gain = 0.5}, true)
		end
	end
	digger:set_wielded_item(tool)
end

function core.node_dig(pos, node, digger)
	local def, name = nodes[node.name], name_of(digger)
	if def and (not def.diggable or def.can_dig and not def.can_dig(vector.copy(pos), digger)) then
		return false
	elseif core.is_protected(pos, name) then
		core.log("action", name .. " tried to dig " .. node.name .. " at the protected " .. core.pos_to_string(pos))
		core.record_protection_violation(pos, name)
		return false
	elseif is_barred(pos) then
		-- A machine digs in its owner's name, but a stranger has set it off. The node would stay, and still give its drops.
		return false
	end
	local tool = digger and digger:get_wielded_item()
	local items = core.get_node_drops(node, tool and tool:get_name(), tool and ItemStack(tool), digger, vector.copy(pos))
	if tool then
		wear_out(tool, digger, pos, node, def)
	end
	items = drops.preserve_metadata(pos, node, items)
	core.handle_node_drops(pos, items, digger)
	local metadata = def and def.after_dig_node and core.get_meta(pos):to_table()
	core.remove_node(pos)
	if def and def.sounds and def.sounds.dug and name ~= "" then
		core.sound_play(def.sounds.dug, {pos = pos, exclude_player = name}, true)
	end
	if metadata then
		guard.call(def.mod_origin, "after_dig_node", def.after_dig_node, vector.copy(pos), table.copy(node), metadata, digger)
	end
	for _, run in ipairs(core.registered_on_dignodes) do
		callbacks.call(run, vector.copy(pos), table.copy(node), digger)
	end
	return true
end

local function act_on(callback, pos, actor, pointed)
	pos = vec(read.node_pos(pos))
	local node = core.get_node(pos)
	local def = nodes[node.name] or core.nodedef_default
	return node.name ~= "ignore" and def[callback] ~= nil and def[callback](pos, node, actor, pointed) ~= false
end

function core.dig_node(pos, digger)
	return act_on("on_dig", pos, digger)
end

function core.punch_node(pos, puncher)
	return act_on("on_punch", pos, puncher, {type = "nothing"})
end
