-- ABMs and LBMs. The engine finds their nodes, and here their actions are run.

local read, guard, package = import("base/read"), import("base/guard"), import("base/package")
local content, native, nodes = import("map/content"), import("base/native"), import("map/nodes")
local registry, blocks = import("items/registry"), import("map/blocks")

local INTRODUCED_PREFIX = "lbm/"
-- What is left after so long waits for the next tick.
local ABM_SECONDS, WAKING_SECONDS = 0.02, 0.015

local modifiers = {}
-- In the engine's order.
local abms, lbms = {}, {}
core.registered_abms, core.registered_lbms = {}, {}

function core.register_abm(def)
	assert(type(def.action) == "function", "an ABM needs an action")
	def.mod_origin = package.origin()
	table.insert(core.registered_abms, def)
end

function core.register_lbm(def)
	registry.check_name(def.name)
	assert((type(def.action) == "function") ~= (type(def.bulk_action) == "function"), "an LBM needs an action or a bulk_action")
	def.mod_origin = package.origin()
	table.insert(core.registered_lbms, def)
end

local function optional_set(wanted)
	return wanted and next(read.list(wanted)) and content.matching_stored(wanted) or nil
end

function modifiers.export_abms()
	local exported = {}
	for _, def in pairs(core.registered_abms) do
		abms[#abms + 1] = {def = def, what = "ABM " .. tostring(def.label or read.list(def.nodenames)[1])}
		exported[#abms] = {
			nodes = content.matching_stored(def.nodenames), neighbours = optional_set(def.neighbors),
			without = optional_set(def.without_neighbors), interval_s = math.max(read.number(def.interval, 10), 0.001),
			chance = read.int(def.chance, 50, 1), heights = {read.int(def.min_y, -2 ^ 31), read.int(def.max_y, 2 ^ 31 - 1)},
			catches_up = def.catch_up ~= false,
		}
	end
	return exported
end

function modifiers.export_lbms(game_time)
	local exported, introduced, kept = {}, host.get_rows(INTRODUCED_PREFIX), {}
	for _, def in pairs(core.registered_lbms) do
		local name, ids = string.gsub(def.name, "^:", ""), content.matching_stored(def.nodenames)
		kept[name] = not def.run_at_every_load and (introduced[name] or string.format("%d", game_time)) or kept[name]
		lbms[#lbms + 1] = {def = def, what = "LBM " .. name, is_wanted = table.key_value_swap(ids)}
		exported[#lbms] = {nodes = ids, introduced_at = not def.run_at_every_load and tonumber(kept[name]) or nil}
	end
	for name in pairs(table.merge(introduced, kept)) do
		host.set_row(INTRODUCED_PREFIX .. name, kept[name])
	end
	return exported
end

-- An earlier action may have changed a node.
local function run_lbm(lbm, places, missed_s)
	local def, current = lbm.def, {}
	for _, pos in ipairs(places) do
		local packed = native.get_node(pos.x, pos.y, pos.z)
		if packed >= 0 and lbm.is_wanted[bit.band(packed, 0xffff)] then
			current[#current + 1] = pos
			if not def.bulk_action then
				guard.call(def.mod_origin, lbm.what, def.action, pos, nodes.unpacked(packed), missed_s)
			end
		end
	end
	if def.bulk_action and current[1] then
		guard.call(def.mod_origin, lbm.what, def.bulk_action, current, missed_s)
	end
end

function modifiers.wake_blocks(activate_entity)
	local deadline = native.seconds() + WAKING_SECONDS
	repeat
		local missed_s, due, entities = host.wake_block()
		for _, id in ipairs(entities or {}) do
			activate_entity(id)
		end
		for _, flat in ipairs(due or {}) do
			run_lbm(lbms[flat[1] + 1], blocks.positions(flat, 2), math.floor(missed_s))
		end
	until not missed_s or native.seconds() > deadline
end

function modifiers.run_abms()
	local deadline = native.seconds() + ABM_SECONDS
	repeat
		local picked, count, wider_count = host.next_abms()
		for at = 1, picked and #picked or 0, 4 do
			local index, x, y, z = picked[at], picked[at + 1], picked[at + 2], picked[at + 3]
			if native.abm_holds(index, x, y, z) then
				local abm, node = abms[index + 1], nodes.unpacked(native.get_node(x, y, z))
				guard.call(abm.def.mod_origin, abm.what, abm.def.action, vec(x, y, z), node, count, wider_count)
			end
		end
	until not picked or native.seconds() > deadline
end

return modifiers
