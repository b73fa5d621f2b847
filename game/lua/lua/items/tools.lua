-- What a tool does to a node or an object, and how it wears.

local read = import("base/read")

local tools = {}

-- With every field there.
function tools.complete(given)
	local capabilities = {
		full_punch_interval = read.number(given.full_punch_interval, 1.4),
		max_drop_level = read.int(given.max_drop_level, 1),
		punch_attack_uses = read.int(given.punch_attack_uses, 0, 0, 65535),
		groupcaps = {},
		damage_groups = {},
	}
	for group, cap in pairs(given.groupcaps or {}) do
		local times = {}
		for rating, time in pairs(cap.times or {}) do
			times[tonumber(rating) or rating] = tonumber(time)
		end
		local uses = cap.uses or cap.maxwear and cap.maxwear ~= 0 and 1 / cap.maxwear
		capabilities.groupcaps[group] = {times = times, uses = read.int(uses, 20), maxlevel = read.int(cap.maxlevel, 1)}
	end
	for group, damage in pairs(given.damage_groups or {}) do
		capabilities.damage_groups[group] = read.int(damage, 0, -32768, 32767)
	end
	return capabilities
end

-- The last uses wear one more each, so that the tool breaks after exactly that many.
function core.get_tool_wear_after_use(uses, wear)
	if uses < 1 then
		return 0
	end
	uses = math.min(math.floor(uses), 65536)
	local step = math.floor(65536 / uses)
	return (wear or 0) >= (uses - 65536 % uses) * step and step + 1 or step
end

local IMMEDIATE_TIMES = {[2] = 0.5, [3] = 0}
tools.IMMEDIATE_TIMES = IMMEDIATE_TIMES

-- How long one of a tool's `groupcaps` takes, and how many levels better than the node it is.
function tools.dig_time(cap, rating, level)
	local lead, time = (cap.maxlevel or 1) - level, cap.times and cap.times[rating]
	return time and lead >= 0 and time / math.max(lead, 1) or nil, lead
end

function core.get_dig_params(groups, capabilities, wear)
	local caps = capabilities and capabilities.groupcaps or {}
	local best = {diggable = false, time = 0, wear = 0}
	if IMMEDIATE_TIMES[groups.dig_immediate] and not caps.dig_immediate then
		return {diggable = true, time = IMMEDIATE_TIMES[groups.dig_immediate], wear = 0}
	end
	for group, cap in pairs(caps) do
		local time, lead = tools.dig_time(cap, groups[group] or 0, groups.level or 0)
		if time and (not best.diggable or time < best.time) then
			local uses = math.min((cap.uses or 20) * 3 ^ lead, 65535)
			best = {diggable = true, time = time, wear = core.get_tool_wear_after_use(uses, wear)}
		end
	end
	return best
end

function core.get_hit_params(armour, capabilities, since_s, wear)
	local strength = math.max(0, math.min(1, (since_s or 1e6) / (capabilities.full_punch_interval or 1.4)))
	local damage = 0
	strength = strength == strength and strength or 1
	for group, amount in pairs(capabilities.damage_groups or {}) do
		damage = damage + amount * strength * (armour[group] or 0) / 100
	end
	return {
		hp = read.int(damage + (damage < 0 and -1e-6 or 1e-6), 0, -65535, 65535),
		wear = math.floor(core.get_tool_wear_after_use(capabilities.punch_attack_uses or 0, wear) * strength),
	}
end

return tools
