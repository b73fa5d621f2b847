-- Random numbers that follow from a seed as Luanti's do, and the system's.

local class, read = import("base/class"), import("base/read")
local tobit = bit.tobit

local pseudo, wrap_pseudo, unwrap_pseudo = class("PseudoRandom")

local function low_bits(number)
	return tobit(ffi.cast("int32_t", ffi.cast("int64_t", number)))
end

function G.PseudoRandom(seed)
	return wrap_pseudo({state = low_bits(assert(tonumber(seed), "a seed is a number"))})
end

function pseudo:next(least, most)
	local generator = unwrap_pseudo(self)
	least, most = read.int(least, 0), read.int(most, 32767)
	if most < least or most - least > 6553 and most - least ~= 32767 then
		error("PseudoRandom cannot give numbers from " .. least .. " to " .. most, 2)
	end
	local state = tobit(generator.state * 1103515245LL + 12345)
	generator.state = state
	return bit.band((state - math.fmod(state, 65536)) / 65536, 32767) % (most - least + 1) + least
end

function pseudo:get_state()
	return unwrap_pseudo(self).state
end

local pcg, wrap_pcg, unwrap_pcg = class("PcgRandom")

-- The generator is its state and its increment.
local function draw(generator)
	local old = generator[0]
	generator[0] = old * 6364136223846793005ULL + generator[1]
	local mixed = tobit(bit.rshift(bit.bxor(bit.rshift(old, 18), old), 27))
	return bit.ror(mixed, tobit(bit.rshift(old, 59))) % 2 ^ 32
end

local function draw_between(generator, least, most)
	if most < least then
		error("PcgRandom cannot give numbers from " .. least .. " to " .. most, 3)
	end
	local count = most - least + 1
	local drawn
	repeat
		drawn = draw(generator)
	until drawn >= 2 ^ 32 % count
	return drawn % count + least
end

local function unsigned(number)
	number = assert(tonumber(number), "a seed is a number")
	return ffi.cast("uint64_t", number < 0 and ffi.cast("int64_t", number) or number)
end

function G.PcgRandom(seed, sequence)
	local generator = ffi.new("uint64_t[2]", 0, (sequence and unsigned(sequence) or 0xda3e39cb94b95bdbULL) * 2 + 1)
	draw(generator)
	generator[0] = generator[0] + unsigned(seed)
	draw(generator)
	return wrap_pcg({generator})
end

function pcg:next(least, most)
	return draw_between(unwrap_pcg(self)[1], read.int(least, -2 ^ 31), read.int(most, 2 ^ 31 - 1))
end

function pcg:rand_normal_dist(least, most, trials)
	local sum = 0
	trials = read.int(trials, 6, 1)
	for _ = 1, trials do
		sum = sum + pcg.next(self, least, most)
	end
	return math.round(sum / trials)
end

function pcg:get_state()
	local generator = unwrap_pcg(self)[1]
	return bit.tohex(generator[0]) .. bit.tohex(generator[1])
end

function pcg:set_state(text)
	local generator = unwrap_pcg(self)[1]
	assert(#text == 32 and not string.find(text, "%X"), "a PcgRandom's state is 32 hexadecimal digits")
	for index = 0, 1 do
		local high, low = string.match(text, "(........)(........)", 16 * index + 1)
		generator[index] = bit.lshift(unsigned(tonumber(high, 16)), 32) + tonumber(low, 16)
	end
end

local secure, wrap_secure = class("SecureRandom")

function G.SecureRandom()
	return wrap_secure({})
end

function secure.next_bytes(_, count)
	return host.random_bytes(read.int(count, 1, 0, 2048))
end
