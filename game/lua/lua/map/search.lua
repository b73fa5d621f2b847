-- Finding nodes.

local read, content = import("base/read"), import("map/content")
local names = content.names

-- Mods may make up lists without end, so the sets are forgotten when there are this many.
local SETS_MAX = 4096
local sets, set_count = {}, 0

local function set_of(wanted)
	local key = type(wanted) == "table" and table.concat(wanted, " ") or wanted or ""
	if not sets[key] then
		if set_count == SETS_MAX then
			sets, set_count = {}, 0
		end
		sets[key] = {ids = content.matching(wanted), engine = host.new_node_set(content.matching_stored(wanted))}
		set_count = set_count + 1
	end
	return sets[key]
end

-- Calls `visit(pos, name)` for each.
local function find(first, second, set, needs_air_above, visit)
	local packed = host.find_in(read.corners(first, second), set.engine, needs_air_above)
	local numbers = ffi.cast("const int32_t *", packed)
	for at = 0, #packed / 4 - 1, 4 do
		visit(vec(numbers[at], numbers[at + 1], numbers[at + 2]), names[numbers[at + 3]])
	end
	-- The pointer does not keep the string alive.
	return packed
end

function core.find_nodes_in_area(first, second, wanted, is_grouped)
	local set, found, counts, count = set_of(wanted), {}, {}, 0
	if is_grouped then
		find(first, second, set, false, function(pos, name)
			local list = found[name] or {}
			found[name], list[#list + 1] = list, pos
		end)
		return found
	end
	for _, id in ipairs(set.ids) do
		counts[names[id]] = 0
	end
	find(first, second, set, false, function(pos, name)
		count = count + 1
		found[count], counts[name] = pos, (counts[name] or 0) + 1
	end)
	return found, counts
end

function core.find_nodes_in_area_under_air(first, second, wanted)
	local found = {}
	find(first, second, set_of(wanted), true, function(pos)
		found[#found + 1] = pos
	end)
	return found
end

function core.find_node_near(pos, radius, wanted, includes_centre)
	local x, y, z = read.node_pos(pos)
	x, y, z = host.find_near(x, y, z, read.int(radius, 0), set_of(wanted).engine, includes_centre and true or false)
	return x and vec(x, y, z)
end

function core.find_nodes_with_meta(first, second)
	return import("map/blocks").positions(host.find_metadata(read.corners(first, second)), 1)
end
