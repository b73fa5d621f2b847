-- What the async and the mapgen environment have in common: a copy of the game's definitions, and their scripts.

local open, guard, package = import("roles/common"), import("base/guard"), import("base/package")
local registry = import("items/registry")

for _, name in ipairs({"item", "node", "craftitem", "tool", "alias", "alias_force"}) do
	core["register_" .. name] = nil
end
core.override_item, core.unregister_item = nil, nil

-- Returns a function that takes the packed snapshot, and one that is given it before the scripts run.
return function(packed, prepare)
	local snapshot = import("base/transfer").unpack(packed)
	open(snapshot.given)
	for name, values in pairs(snapshot.core) do
		core[name] = core[name] and table.merge(core[name], values) or values
	end
	for name, def in pairs(core.registered_items) do
		registry.insert(name, def)
	end
	package.is_loaded = true
	if prepare then
		prepare(snapshot)
	end
	for _, script in ipairs(snapshot.scripts[role]) do
		package.loading = script.mod
		local failure = guard.load(script.mod, G.dofile, script.path)
		package.loading = nil
		if failure then
			error(failure, 0)
		end
	end
end
