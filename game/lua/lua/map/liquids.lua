-- What mods have to say about liquids, which the engine moves.

local read, guard, callbacks = import("base/read"), import("base/guard"), import("base/callbacks")
local content, native, nodes = import("map/content"), import("base/native"), import("map/nodes")
local settings, defs = import("base/settings"), import("items/registry").nodes

callbacks.define("on_liquid_transformed", "on_liquid_transformed")

local liquids = {}
local waited_s, interval_s = 0, 1

function core.transforming_liquid_add(pos)
	host.wake_liquid(read.node_pos(pos))
end

-- Returns the liquids, the nodes that they flood, and those of them that are asked first.
function liquids.export()
	local exported, floodable, guarded = {}, {}, {}
	for index, name in ipairs(content.all_names()) do
		local def, id = rawget(defs, name), index - 1
		if def and (def.liquidtype == "source" or def.liquidtype == "flowing") then
			local flowing = content.find(def.liquid_alternative_flowing)
			exported[#exported + 1] = {
				id = id, source = content.find(def.liquid_alternative_source) or id, flowing = flowing or id,
				is_source = def.liquidtype == "source", range = flowing and read.int(def.liquid_range, 8, 0, 8) or 0,
				viscosity = read.int(def.liquid_viscosity, 0, 0, 15), renews = def.liquid_renewable ~= false,
			}
		elseif def and def.floodable then
			floodable[#floodable + 1], guarded[#guarded + 1] = id, def.on_flood and id or nil
		end
	end
	interval_s = settings.number("liquid_update", 1)
	return exported, floodable, guarded
end

local function node_in(flat, at)
	return vec(flat[at], flat[at + 1], flat[at + 2]), nodes.unpacked(flat[at + 3] + flat[at + 4] * 65536)
end

function liquids.step(seconds)
	waited_s = waited_s + seconds
	local begins_round = waited_s > interval_s - seconds / 2
	waited_s = begins_round and 0 or waited_s
	local floods, changes = host.flow(begins_round, core.registered_on_liquid_transformed[1] ~= nil)
	for at = 1, #floods, 5 do
		local pos, new = node_in(floods, at)
		local def = nodes.def_at(pos.x, pos.y, pos.z)
		if def and def.floodable and def.on_flood then
			local is_done, is_refused = guard.call(def.mod_origin, "on_flood", def.on_flood, pos, core.get_node(pos), new)
			if is_done and not is_refused then
				native.set_node(floods[at], floods[at + 1], floods[at + 2], floods[at + 3], floods[at + 4], false)
			end
		end
	end
	if changes and changes[1] then
		local places, old_nodes = {}, {}
		for at = 1, #changes, 5 do
			places[#places + 1], old_nodes[#old_nodes + 1] = node_in(changes, at)
		end
		callbacks.run(core.registered_on_liquid_transformed, places, old_nodes)
	end
end

return liquids
