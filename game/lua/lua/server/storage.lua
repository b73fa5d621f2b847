-- Mod storage, which is saved with the world in the same tick.

local package = import("base/package")

local _, wrap = import("items/meta")("StorageRef", {
	get = function(storage, key)
		return host.get_row(storage.prefix .. key)
	end,
	set = function(storage, key, value)
		host.set_row(storage.prefix .. key, value ~= "" and value or nil)
	end,
	all = function(storage)
		return host.get_rows(storage.prefix)
	end,
})

local storages = {}

function core.get_mod_storage()
	local mod = package.loading
	if mod then
		storages[mod] = storages[mod] or wrap({prefix = "mod/" .. mod .. "/"})
	end
	return storages[mod]
end
