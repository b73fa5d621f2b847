-- Getting and setting nodes, their light, their levels and their timers.

local native, read, content = import("base/native"), import("base/read"), import("map/content")
local guard, clock = import("base/guard"), import("server/clock")
local defs, names, id_of, node_pos = import("items/registry").nodes, content.names, content.id, read.node_pos
local get_node, get_content, set_node = native.get_node, native.get_content, native.set_node
local band, rshift, floor = bit.band, bit.rshift, math.floor

-- `on_set` is told of each node that is set while mods work on a new chunk.
local nodes = {on_set = false}

local function unpacked(packed)
	return {name = names[band(packed, 0xffff)] or "unknown", param1 = rshift(packed, 24), param2 = band(rshift(packed, 16), 255)}
end
nodes.unpacked = unpacked

function core.get_node(pos)
	local packed = get_node(node_pos(pos))
	return unpacked(packed < 0 and content.IGNORE or packed)
end

function core.get_node_or_nil(pos)
	local packed = get_node(node_pos(pos))
	return packed >= 0 and unpacked(packed) or nil
end

function core.get_node_raw(x, y, z)
	local packed = get_node(floor(x + 0.5), floor(y + 0.5), floor(z + 0.5))
	if packed < 0 then
		return content.IGNORE + content.SHIFT, 0, 0, false
	end
	return band(packed, 0xffff) + content.SHIFT, rshift(packed, 24), band(rshift(packed, 16), 255), true
end

-- The definition and `param2`, or nil where nothing is loaded or the node is unknown.
function nodes.def_at(x, y, z)
	local packed = get_content(x, y, z)
	return packed >= 0 and defs[names[band(packed, 0xffff)]] or nil, rshift(packed, 16)
end

local function put(x, y, z, id, param2, keeps_metadata)
	local is_set = id ~= content.IGNORE and set_node(x, y, z, id, param2, keeps_metadata)
	if is_set and nodes.on_set then
		nodes.on_set(x, y, z, id, param2)
	end
	return is_set
end

local function read_node(node)
	local id = id_of(node.name)
	if node.param1 and node.param1 ~= 0 and defs[node.name] and defs[node.name].paramtype ~= "light" then
		import("base/log").missing("storing param1")
	end
	return id, band(floor(node.param2 or 0), 255)
end

local function replace(x, y, z, id, param2)
	local packed = get_content(x, y, z)
	if packed < 0 then
		return false
	end
	local old = defs[names[band(packed, 0xffff)]]
	local old_node = old and old.after_destruct and unpacked(get_node(x, y, z))
	if old and old.on_destruct then
		old.on_destruct(vec(x, y, z))
	end
	if not put(x, y, z, id, param2, false) then
		return false
	end
	if old_node then
		old.after_destruct(vec(x, y, z), old_node)
	end
	local new = defs[names[id]]
	if new and new.on_construct then
		new.on_construct(vec(x, y, z))
	end
	return true
end

function core.set_node(pos, node)
	local x, y, z = node_pos(pos)
	return replace(x, y, z, read_node(node))
end
core.add_node = core.set_node

function core.remove_node(pos)
	local x, y, z = node_pos(pos)
	return replace(x, y, z, content.AIR, 0)
end

local function swap_node(pos, node)
	local x, y, z = node_pos(pos)
	local id, param2 = read_node(node)
	return put(x, y, z, id, param2, true)
end
core.swap_node = swap_node

for name, set in pairs({bulk_set_node = core.set_node, bulk_swap_node = swap_node}) do
	core[name] = function(list, node)
		local is_all_set = true
		for index = 1, #list do
			is_all_set = set(list[index], node) and is_all_set
		end
		return is_all_set
	end
end

-- Light

local function blend(day, night, time)
	local ratio = floor(1000 * core.time_to_day_night_ratio(time or clock.time_of_day()) + 0.5)
	return floor((day * ratio + night * (1000 - ratio)) / 1000)
end

function core.get_node_light(pos, time)
	local x, y, z = node_pos(pos)
	local light = native.get_light(x, y, z)
	if light < 0 then
		return get_content(x, y, z) >= 0 and 0 or nil
	end
	return blend(math.max(band(light, 15), rshift(light, 4)), rshift(light, 4), time)
end

function core.get_natural_light(pos, time)
	local x, y, z = node_pos(pos)
	local light = native.get_light(x, y, z)
	return light >= 0 and blend(band(light, 15), 0, time) or get_content(x, y, z) >= 0 and 0 or nil
end

function core.get_artificial_light(param1)
	return floor(param1 / 16)
end

-- Light is always right, so all that is left of this is loading.
function core.fix_light(first, second)
	return host.load_area(read.corners(first, second))
end

-- Levels

local function level_max(def)
	if def.liquidtype == "flowing" or def.paramtype2 == "flowingliquid" then
		return 7
	end
	return (def.paramtype2 == "leveled" or (def.leveled or 0) > 0) and (def.leveled_max or 127) or 0
end

function nodes.level(def, param2)
	if def.liquidtype == "source" then
		return 8
	elseif def.liquidtype == "flowing" or def.paramtype2 == "flowingliquid" then
		return param2 % 8
	end
	return def.paramtype2 == "leveled" and param2 % 128 > 0 and param2 % 128 or math.min(def.leveled or 0, level_max(def))
end

function core.get_node_max_level(pos)
	local def = nodes.def_at(node_pos(pos))
	return def and level_max(def) or 0
end

function core.get_node_level(pos)
	local def, param2 = nodes.def_at(node_pos(pos))
	return def and nodes.level(def, param2) or 0
end

function core.set_node_level(pos, level)
	local def, param2 = nodes.def_at(node_pos(pos))
	level = read.int(level, 1)
	if def and def.liquidtype ~= "none" then
		local name = level <= 0 and "air" or level >= 8 and def.liquid_alternative_source or def.liquid_alternative_flowing
		swap_node(pos, {name = name, param2 = level > 0 and level < 8 and param2 - param2 % 8 + level or 0})
		return math.max(level - 8, 0)
	elseif def and def.paramtype2 == "leveled" then
		local kept = math.max(0, math.min(level, level_max(def)))
		swap_node(pos, {name = def.name, param2 = param2 - param2 % 128 + kept})
		return level - kept
	end
	return 0
end

function core.add_node_level(pos, level)
	return core.set_node_level(pos, core.get_node_level(pos) + (level or 1))
end

-- Timers

local timer, wrap_timer, unwrap_timer = import("base/class")("NodeTimerRef")

function core.get_node_timer(pos)
	return wrap_timer({node_pos(pos)})
end

function timer:set(timeout_s, elapsed_s)
	local at = unwrap_timer(self)
	host.set_timer(at[1], at[2], at[3], tonumber(timeout_s) or error("a timeout is a number", 2), elapsed_s or 0)
end

function timer:start(timeout_s)
	timer.set(self, timeout_s, 0)
end

function timer:stop()
	timer.set(self, 0, 0)
end

function timer:get_timeout()
	return (host.get_timer(unpack(unwrap_timer(self))))
end

function timer:get_elapsed()
	return (select(2, host.get_timer(unpack(unwrap_timer(self)))))
end

function timer:is_started()
	return timer.get_timeout(self) > 0
end

function nodes.timer_ended(x, y, z, elapsed_s, timeout_s)
	local def = nodes.def_at(x, y, z)
	if def and def.on_timer then
		local node = unpacked(get_node(x, y, z))
		if select(2, guard.call(def.mod_origin, "on_timer", def.on_timer, vec(x, y, z), elapsed_s, node, timeout_s)) then
			host.set_timer(x, y, z, timeout_s, 0)
		end
	end
end

function nodes.constructed(x, y, z)
	local def = nodes.def_at(x, y, z)
	if def and def.on_construct then
		guard.call(def.mod_origin, "on_construct", def.on_construct, vec(x, y, z))
	end
end

return nodes
