-- Protected places. By default these are Loam's regions, claims and locks.

local callbacks, read = import("base/callbacks"), import("base/read")
local CONSOLE = import("players/privileges").CONSOLE

callbacks.define("on_protection_violation", "on_protection_violation")

function core.is_protected(pos, name)
	local x, y, z = read.node_pos(pos)
	return name ~= CONSOLE and host.is_claimed(x, y, z, name or "")
end

function core.record_protection_violation(pos, name)
	callbacks.run(core.registered_on_protection_violation, pos, name)
end

function core.is_area_protected(first, second, name, interval)
	local low, high = vector.sort(first, second)
	local function stops(axis)
		local length, found = high[axis] - low[axis], {}
		local steps = math.ceil(length / math.max(interval or 4, 1))
		for step = 0, steps do
			found[step + 1] = math.floor(low[axis] + length * step / math.max(steps, 1) + 0.5)
		end
		return found
	end
	local xs, ys = stops("x"), stops("y")
	for _, z in ipairs(stops("z")) do
		for _, y in ipairs(ys) do
			for _, x in ipairs(xs) do
				if core.is_protected(vec(x, y, z), name) then
					return vec(x, y, z)
				end
			end
		end
	end
	return false
end
