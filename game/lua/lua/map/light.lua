-- The light at a place.

local native, read, clock = import("base/native"), import("base/read"), import("server/clock")
local get_content, node_pos, band, rshift, floor = native.get_content, read.node_pos, bit.band, bit.rshift, math.floor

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
