-- What the place key does with an item by default.

local callbacks, positions = import("base/callbacks"), import("helpers/positions")
local falling, settings, read, guard = import("map/falling"), import("base/settings"), import("base/read"), import("base/guard")
local ItemStack, nodes = import("items/stack").ItemStack, import("items/registry").nodes

callbacks.define("on_placenode", "on_placenodes")

local placing = {}

-- An actor may be nil, an entity, or a table that a mod has made to look like a player.
function placing.name_of(actor)
	return actor and actor:get_player_name() or ""
end
local name_of = placing.name_of

function core.is_creative_enabled()
	return settings.is_on("creative_mode")
end

function core.get_pointed_thing_position(pointed, is_above)
	if pointed.type == "node" then
		return is_above and pointed.above or pointed.under
	end
	return pointed.type == "object" and pointed.ref and pointed.ref:get_pos() or nil
end

function core.pointed_thing_to_face_pos(player, pointed)
	local under, above = pointed.under, pointed.above
	local axis = under.x ~= above.x and "x" or under.y ~= above.y and "y" or under.z ~= above.z and "z"
	if not axis then
		return vector.copy(under)
	end
	local eye, look = vector.copy(player:get_pos()), player:get_look_dir()
	eye.y = eye.y + player:get_properties().eye_height + player:get_eye_offset().y / 10
	local plane = (under[axis] + above[axis]) / 2
	local found = eye + vector.multiply(look, look[axis] ~= 0 and (plane - eye[axis]) / look[axis] or 0)
	found[axis] = plane
	return found
end

local function placed_param2(def, stack, placer, pointed)
	local turning, param2 = positions.turning(def), 0
	local from = placer and placer:get_pos()
	if def.place_param2 then
		param2 = def.place_param2
	elseif turning == "wallmounted" then
		param2 = core.dir_to_wallmounted(vector.subtract(pointed.under, pointed.above))
		local away = def.wallmounted_rotate_vertical and param2 <= 1 and from and vector.subtract(pointed.above, from)
		if away and core.dir_to_fourdir(away) % 2 == (def.drawtype == "torchlike" and 0 or 1) then
			param2 = param2 + 6
		end
	elseif from and (turning == "facedir" or turning == "4dir") then
		param2 = core.dir_to_facedir(vector.subtract(pointed.above, from))
	end
	local step, colour = positions.COLOUR_STEPS[def.paramtype2], tonumber(stack:get_meta():get("palette_index"))
	return step and colour and not def.place_param2 and colour - colour % step + param2 % step or param2
end

local function copy_pointed(pointed)
	return {type = pointed.type, under = vector.copy(pointed.under), above = vector.copy(pointed.above)}
end

function core.item_place_node(stack, placer, pointed, param2, skips_after_place)
	local def, name = stack:get_definition(), name_of(placer)
	if def.type ~= "node" or pointed.type ~= "node" then
		return stack, nil
	end
	local under, above = core.get_node_or_nil(pointed.under), core.get_node_or_nil(pointed.above)
	local function yields(node)
		return nodes[node.name] and nodes[node.name].buildable_to
	end
	if not under or not above or not yields(under) and not yields(above) then
		return stack, nil
	end
	local pos, old = vector.copy(yields(under) and pointed.under or pointed.above), yields(under) and under or above
	if core.is_protected(pos, name) then
		core.log("action", name .. " tried to place " .. def.name .. " at the protected " .. core.pos_to_string(pos))
		core.record_protection_violation(pos, name)
		return stack, nil
	end
	local new = {name = def.name, param1 = 0, param2 = param2 or placed_param2(def, stack, placer, pointed)}
	if not falling.is_held(pos, new) then
		return stack, nil
	end
	if core.add_node(pos, new) == false then
		return stack, nil
	end
	if def.sounds and def.sounds.place and name ~= "" then
		core.sound_play(def.sounds.place, {pos = pos, exclude_player = name}, true)
	end
	local is_kept = def.after_place_node and not skips_after_place
		and select(2, guard.call(def.mod_origin, "after_place_node", def.after_place_node, vector.copy(pos), placer, stack, copy_pointed(pointed)))
	for _, run in ipairs(core.registered_on_placenodes) do
		local _, keeps = callbacks.call(run, vector.copy(pos), table.copy(new), placer, table.copy(old), stack, copy_pointed(pointed))
		is_kept = is_kept or keeps
	end
	if not is_kept then
		stack:take_item()
	end
	return stack, pos
end

function core.item_place_object(stack, _, pointed)
	local pos = core.get_pointed_thing_position(pointed, true)
	if pos then
		core.add_item(pos, stack:take_item())
	end
	return stack
end

function core.item_place(stack, placer, pointed, param2)
	if pointed.type == "node" and placer and not placer:get_player_control().sneak then
		local node = core.get_node(pointed.under)
		local def = nodes[node.name]
		if def and def.on_rightclick then
			return def.on_rightclick(pointed.under, node, placer, stack, pointed) or stack, nil
		end
	end
	if stack:get_definition().type == "node" then
		return core.item_place_node(stack, placer, pointed, param2)
	end
	return stack, nil
end

function core.item_secondary_use(stack)
	return stack
end

-- The `facedir` for each quarter of the compass in which the placer looks.
local ON_WALL, ON_CEILING = {[0] = 9, 18, 7, 12}, {[0] = 20, 23, 22, 21}

function core.rotate_and_place(stack, placer, pointed, is_endless, flags, skips_after_place)
	flags = flags or {}
	local under = core.get_node_or_nil(pointed.under)
	if not under then
		return nil
	end
	local is_replaced = nodes[under.name] and nodes[under.name].buildable_to
	local rise = is_replaced and 1 or pointed.above.y - pointed.under.y
	local side = rise == 0 and ON_WALL or rise < 0 and ON_CEILING
	if flags.force_floor or flags.force_ceiling or flags.force_wall then
		side = not flags.force_floor and (flags.force_ceiling and ON_CEILING or ON_WALL)
	elseif flags.invert_wall then
		side = side ~= ON_WALL and ON_WALL
	end
	local facing = placer and core.dir_to_facedir(placer:get_look_dir()) or 0
	facing = flags.force_facedir and side ~= ON_WALL and 0 or facing
	local param2, before = side and side[facing] or facing, ItemStack(stack)
	local left = core.item_place_node(stack, placer, pointed, param2, skips_after_place)
	return is_endless and before or left
end

function core.rotate_node(stack, placer, pointed)
	local flags = {invert_wall = placer and placer:get_player_control().sneak}
	return core.rotate_and_place(stack, placer, pointed, core.is_creative_enabled(name_of(placer)), flags, true)
end

function core.place_node(pos, node, placer)
	local stack, above = ItemStack(node.name), vec(read.node_pos(pos))
	if not core.get_node_or_nil(above) then
		return false
	end
	stack:get_definition().on_place(stack, placer, {type = "node", above = above, under = above:offset(0, -1, 0)})
	return true
end

return placing
