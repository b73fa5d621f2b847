-- Mod storage, which is saved with the world in the same tick.

local package = import("base/package")

local _, wrap = import("items/meta")("StorageRef", {
	get = function(prefix, key)
		return host.get_row(prefix .. key)
	end,
	set = function(prefix, key, value)
		host.set_row(prefix .. key, value ~= "" and value or nil)
	end,
	all = host.get_rows,
})

local storages = {}

function core.get_mod_storage()
	local mod = package.loading
	if mod then
		storages[mod] = storages[mod] or wrap("mod/" .. mod .. "/")
	end
	return storages[mod]
end
