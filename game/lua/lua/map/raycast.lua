-- Rays through nodes and objects.

local read, native, content = import("base/read"), import("base/native"), import("map/content")
local boxes, nodes, objects = import("map/boxes"), import("map/nodes"), import("objects/active")
local methods, wrap, unwrap
methods, wrap, unwrap = import("base/class")("Raycast", {__call = function(self) return methods.next(self) end})

local NODES_MAX = 200000
-- So far from its position can an object be hit.
local OBJECT_REACH = 5

-- Returns an iterator over the nodes that the line from `from` by `span` passes, each with the share of the way.
local function walk(from, span)
	local at, next_share, left = {}, {}, 0
	for axis = 1, 3 do
		at[axis] = math.floor(from[axis] + 0.5)
		next_share[axis] = span[axis] == 0 and math.huge or (at[axis] + math.sign(span[axis]) / 2 - from[axis]) / span[axis]
		left = left + math.abs(math.floor(from[axis] + span[axis] + 0.5) - at[axis])
	end
	left = left == left and math.min(left, NODES_MAX) + 1 or 0
	local is_first = true
	return function()
		local share = 0
		if left == 0 then
			return nil
		elseif not is_first then
			local axis = next_share[1] < next_share[2] and 1 or 2
			axis = next_share[3] < next_share[axis] and 3 or axis
			share, at[axis] = next_share[axis], at[axis] + math.sign(span[axis])
			next_share[axis] = share + 1 / math.abs(span[axis])
		end
		is_first, left = false, left - 1
		return at[1], at[2], at[3], share
	end
end

local function line(first, second)
	local x, y, z = read.point(first)
	local x2, y2, z2 = read.point(second)
	return {x, y, z}, {x2 - x, y2 - y, z2 - z}
end

function core.line_of_sight(first, second)
	for x, y, z in walk(line(first, second)) do
		if bit.band(native.get_content(x, y, z), 0xffff) ~= content.AIR then
			return false, vec(x, y, z)
		end
	end
	return true
end

-- The share of the way at which the line enters the box around `centre`, and the normal there, which is zero inside.
local function enter(from, span, box, centre)
	local first, last, normal = 0, 1, vec(0, 0, 0)
	for axis = 1, 3 do
		local low, high = centre[axis] + box[axis] - from[axis], centre[axis] + box[axis + 3] - from[axis]
		if span[axis] ~= 0 then
			local near, far = math.min(low / span[axis], high / span[axis]), math.max(low / span[axis], high / span[axis])
			if near > first then
				first, normal = near, vec(0, 0, 0)
				normal[axis] = -math.sign(span[axis])
			end
			last = math.min(last, far)
		elseif low > 0 or high < 0 then
			return nil
		end
	end
	return first <= last and first or nil, normal
end

local function pointability(rules, name, groups, own)
	if not rules then
		return own
	elseif rules[name] ~= nil then
		return rules[name]
	end
	local found
	for group, rating in pairs(groups) do
		local rule = rating ~= 0 and rules["group:" .. group]
		if rating ~= 0 and rule ~= nil and found ~= true and (found == nil or rule ~= "blocking") then
			found = rule
		end
	end
	if found == nil then
		return own
	end
	return found
end

local function add_hit(ray, share, normal, how, pointed)
	local from, span = ray.from, ray.span
	pointed.intersection_normal = normal
	pointed.intersection_point = vec(from[1] + span[1] * share, from[2] + span[2] * share, from[3] + span[3] * share)
	local index = #ray.hits + 1
	while index > 1 and ray.hits[index - 1].share <= share do
		index = index - 1
	end
	table.insert(ray.hits, index, {share = share, pointed = pointed, blocks = how == "blocking"})
end

local function try_node(ray, x, y, z)
	local key = core.hash_node_position(vec(x, y, z))
	if ray.tried[key] then
		return
	end
	ray.tried[key] = true
	local def, param2 = nodes.def_at(x, y, z)
	def = def or native.get_content(x, y, z) >= 0 and core.nodedef_default
	local how = def and pointability(ray.rules.nodes, def.name, def.groups, ray.meets_liquids and def.liquidtype ~= "none" or def.pointable)
	local best, best_normal, best_index
	for index, box in ipairs(how and boxes.of(def, "selection_box", param2, x, y, z) or {}) do
		local share, normal = enter(ray.from, ray.span, box, {x, y, z})
		if share and (not best or share < best) then
			best, best_normal, best_index = share, normal, index
		end
	end
	if best then
		add_hit(ray, best, best_normal, how, {type = "node", under = vec(x, y, z), above = vec(x, y, z) + best_normal, box_id = best_index})
	end
end

local function try_object(ray, object)
	local properties = object.properties
	local how = properties.is_visible and pointability(ray.rules.objects, object.kind, object.armour, properties.pointable)
	local centre, box = {objects.position(object)}, properties.selectionbox
	if not how or not centre[1] then
		return
	end
	local from, span, rotation = ray.from, ray.span, box.rotate and object.rotation
	local axes = rotation and {vec(1, 0, 0):rotate(rotation), vec(0, 1, 0):rotate(rotation), vec(0, 0, 1):rotate(rotation)}
	if axes then
		local offset, way = vec(unpack(from)) - vec(unpack(centre)), vec(unpack(span))
		from, span, centre = {}, {}, {0, 0, 0}
		for axis = 1, 3 do
			from[axis], span[axis] = offset:dot(axes[axis]), way:dot(axes[axis])
		end
	end
	local share, normal = enter(from, span, box, centre)
	if share then
		normal = axes and axes[1] * normal.x + axes[2] * normal.y + axes[3] * normal.z or normal
		add_hit(ray, share, normal, how, {type = "object", ref = object.ref, box_id = 1})
	end
end

function G.Raycast(first, second, meets_objects, meets_liquids, rules)
	local from, span = line(first, second)
	-- The nearest hit is last.
	local ray = {from = from, span = span, hits = {}, tried = {}, rules = rules or {}, meets_liquids = meets_liquids, reached = 0}
	ray.next_node, ray.meets_objects = walk(from, span), meets_objects ~= false
	return wrap(ray)
end
core.raycast = G.Raycast

function methods:next()
	local ray = unwrap(self)
	if ray.meets_objects then
		local low, high = vector.sort(vec(unpack(ray.from)), vec(unpack(ray.from)) + vec(unpack(ray.span)))
		for _, object in ipairs(objects.in_area(low:subtract(OBJECT_REACH), high:add(OBJECT_REACH))) do
			try_object(ray, object)
		end
		ray.meets_objects = false
	end
	while ray.reached <= 1 and not (ray.hits[1] and ray.hits[#ray.hits].share < ray.reached) do
		local x, y, z, share = ray.next_node()
		ray.reached = share or math.huge
		if x then
			try_node(ray, x, y, z)
			-- A box may reach into the node above its own, as a door's does.
			local below = nodes.def_at(x, y - 1, z)
			if below and below.selection_box.type == "fixed" then
				try_node(ray, x, y - 1, z)
			end
		end
	end
	local hit = table.remove(ray.hits)
	if hit and hit.blocks then
		ray.hits, ray.reached = {}, math.huge
	elseif hit and hit.pointed.ref and not objects.of(hit.pointed.ref) then
		return methods.next(self)
	end
	return hit and not hit.blocks and hit.pointed or nil
end
