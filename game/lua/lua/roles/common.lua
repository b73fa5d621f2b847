-- What every Lua state has.

local MODULES = [[
	helpers/standard helpers/vector base/log base/guard base/package base/version helpers/text helpers/serialize
	helpers/positions helpers/voxel_area helpers/colours helpers/codecs helpers/translation helpers/random helpers/noise
	helpers/area_store base/settings items/registry items/tools items/stack map/content map/voxel_manip
]]
for name in string.gmatch(MODULES, "%S+") do
	import(name)
end

-- Returns a function that takes `Given`.
return function(given)
	import("base/package").set(given)
	import("base/settings").open(given)
	import("map/content").open(given.node_names)
	math.randomseed(string.unpack("I6", host.random_bytes(6)))
end
