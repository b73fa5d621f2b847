-- The `AreaStore` class.

local read = import("base/read")
local methods, wrap, unwrap = import("base/class")("AreaStore")

local ID_MAX = 2 ^ 32 - 2
local AREA_FORMAT = ">hhhhhhs2"

function G.AreaStore()
	return wrap({index = host.new_areas(), areas = {}, next_id = 0})
end

local function describe(area, has_corners, has_data)
	if not has_corners and not has_data then
		return true
	end
	local it = area.corners
	return {
		min = has_corners and vec(it[1], it[2], it[3]) or nil,
		max = has_corners and vec(it[4], it[5], it[6]) or nil,
		data = has_data and area.data or nil,
	}
end

function methods:get_area(id, has_corners, has_data)
	local area = unwrap(self).areas[id]
	return area and describe(area, has_corners ~= false, has_data)
end

function methods:get_areas_in_area(first, second, accepts_overlap, has_corners, has_data)
	local store, corners, found = unwrap(self), read.corners(first, second), {}
	for _, id in ipairs(host.find_areas(store.index, corners)) do
		local area, is_inside = store.areas[id], true
		for axis = 1, 3 do
			is_inside = is_inside and area.corners[axis] >= corners[axis] and area.corners[axis + 3] <= corners[axis + 3]
		end
		found[id] = (accepts_overlap or is_inside) and describe(area, has_corners ~= false, has_data) or nil
	end
	return found
end

function methods:get_areas_for_pos(pos, has_corners, has_data)
	return methods.get_areas_in_area(self, pos, pos, true, has_corners, has_data)
end

function methods:insert_area(first, second, data, id)
	local store = unwrap(self)
	while not id and store.areas[store.next_id] do
		store.next_id = store.next_id + 1
	end
	id = read.int(id, store.next_id, -1, ID_MAX + 1)
	if store.areas[id] or id < 0 or id > ID_MAX then
		return nil
	end
	store.areas[id] = {corners = read.corners(first, second), data = read.string(data, "an area's data")}
	host.insert_area(store.index, id, store.areas[id].corners)
	return id
end

function methods:remove_area(id)
	local store = unwrap(self)
	local area = store.areas[id]
	if area then
		store.areas[id], store.next_id = nil, math.min(store.next_id, id)
	end
	return area ~= nil and host.remove_area(store.index, id, area.corners)
end

-- These two only tune Luanti's index. Ours needs neither.
function methods.reserve() end
function methods.set_cache_params() end

-- A version, a count, the areas, and then their ids.
function methods:to_string()
	local areas = unwrap(self).areas
	local ids, parts = table.sorted_keys(areas), {}
	for index, id in ipairs(ids) do
		local it = areas[id].corners
		parts[index] = string.pack(AREA_FORMAT, it[1], it[2], it[3], it[4], it[5], it[6], areas[id].data)
		parts[#ids + index] = string.pack(">I4", id)
	end
	return string.pack(">BH", 0, #ids) .. table.concat(parts, "", 1, 2 * #ids)
end

function methods:from_string(text)
	local is_done, cause = pcall(function()
		local _, count, at = string.unpack(">BH", text)
		local areas = {}
		for index = 1, count do
			areas[index] = {string.unpack(AREA_FORMAT, text, at)}
			at = areas[index][8]
		end
		for index, it in ipairs(areas) do
			local id = at <= #text and string.unpack(">I4", text, at + 4 * (index - 1)) or nil
			methods.insert_area(self, vec(it[1], it[2], it[3]), vec(it[4], it[5], it[6]), it[7], id)
		end
	end)
	return is_done, cause
end

function methods:to_file(path)
	return host.replace_file(path, methods.to_string(self))
end

function methods:from_file(path)
	local file, cause = io.open(host.check_path(path, false), "rb")
	if not file then
		return false, cause
	end
	local text = file:read("*a")
	file:close()
	return methods.from_string(self, text)
end
