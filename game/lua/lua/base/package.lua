-- The game, its mods and the world, as the engine has found them.

local guard = import("base/guard")

-- `given` is `Given` of `src/game/loading.rs`, and `loading` the name of the mod whose `init.lua` is running.
local package = {given = nil, loading = nil, is_loaded = false}
local dirs = {}

function package.set(given)
	package.given = given
	for _, mod in ipairs(given.package.mods) do
		dirs[mod.name] = mod.dir
	end
end

-- Who is responsible for what is registered now.
function package.origin()
	return package.loading or guard.mod
end

function core.get_current_modname()
	return package.loading
end

function core.get_modpath(name)
	return dirs[name]
end

function core.get_modnames()
	local names = {}
	for name in pairs(dirs) do
		names[#names + 1] = name
	end
	table.sort(names)
	return names
end

function core.get_worldpath()
	return package.given.package.world_dir
end

function core.get_game_info()
	local dir, about = package.given.package.dir, package.given.package.about
	local id = string.gsub(string.match(dir or "loam", "[^/\\]*$"), "_game$", "")
	return {id = id, path = dir or core.get_worldpath(), title = about.title or about.name or id, author = about.author or ""}
end

-- Mods write nowhere but in their world, so this folder is not shared between worlds.
function core.get_mod_data_path()
	if not package.loading then
		return nil
	end
	local path = core.get_worldpath() .. "/mod_data/" .. package.loading
	host.make_dir(path)
	return path
end

function core.get_builtin_path()
	import("base/log").missing("core.get_builtin_path")
	return core.get_worldpath() .. "/builtin/"
end

function core.request_insecure_environment()
	return nil
end

function core.request_http_api()
	import("base/log").missing("core.request_http_api")
	return nil
end

core.path_exists, core.mkdir, core.cpdir, core.mvdir = host.path_exists, host.make_dir, host.copy_dir, host.move_dir
core.safe_file_write = host.replace_file

function core.rmdir(path, is_recursive)
	return host.remove_dir(path, is_recursive == true)
end

function core.get_dir_list(path, wants_dirs)
	return host.list_dir(path, wants_dirs)
end

function core.global_exists(name)
	return rawget(G, name) ~= nil
end

return package
