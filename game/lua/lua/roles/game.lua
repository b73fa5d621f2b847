-- The entries of the game's own state, which `src/game` calls.

local open = import("roles/common")

local MODULES = [[
	server/clock map/light map/protection map/search map/raycast map/path map/schematics items/held_meta items/crafting items/digging
	items/using objects/damage players/actions server/storage server/sounds server/particles
]]
for name in string.gmatch(MODULES, "%S+") do
	import(name)
end
local guard, callbacks, package = import("base/guard"), import("base/callbacks"), import("base/package")
local clock, jobs, chat, control = import("server/clock"), import("server/jobs"), import("server/chat"), import("server/control")
local content, nodes, blocks = import("map/content"), import("map/nodes"), import("map/blocks")
local modifiers, liquids, volumes = import("map/modifiers"), import("map/liquids"), import("map/volume")
local mapgen_settings, chunks, media = import("mapgen/settings"), import("mapgen/chunk"), import("server/media")
local active, entities, registry = import("objects/active"), import("objects/entities"), import("items/registry")
local sessions, actions, health = import("players/sessions"), import("players/actions"), import("players/health")
local forms, moves, privileges = import("players/forms"), import("players/moves"), import("players/privileges")
local read, settings, transfer = import("base/read"), import("base/settings"), import("base/transfer")
local looks, speech, deferred = import("objects/looks"), import("players/speech"), import("server/deferred")

callbacks.define("globalstep", "globalsteps")
callbacks.define("on_generated", "on_generateds")
callbacks.define("on_mods_loaded", "on_mods_loaded")
callbacks.define("on_shutdown", "on_shutdown")

-- `overlay` is there if the mods lie over another game.
local entries, overlay = {}, nil

local function add_own_content()
	registry.set_defaults(settings.number("default_stack_max", 99))
	registry.add_own_items()
	privileges.add_own()
	import("objects/item_entity")()
	import("objects/falling_entity")()
	import("server/commands")()
	import("map/falling").watch_players()
end

-- The entries for what befalls a player, and is not their doing.
local BEFALLING = table.words("left fell harmed hurt killed respawned lost_form")

-- A player whom a mod has turned away is in the room until the tick ends, and can do nothing.
local function for_player(name, run)
	return function(id, ...)
		local player = active.by_id[id]
		if not player then
			return name == "said" or nil
		elseif name == "moved" or name == "submitted" or name == "closed_form" then
			-- The form may be that of a cart or a mount, which keeps the items in its `staticdata`.
			entities.touch(player.clicked or {})
			entities.touch(player.parent or {})
		end
		deferred.begin(not BEFALLING[name] and player)
		return run(player, ...)
	end
end

local function finish(...)
	entities.save_changed()
	return ...
end

local function as_entry(run)
	return function(...)
		guard.is_inside = false
		deferred.begin(nil)
		return finish(run(...))
	end
end

local function lay_over_game(given)
	overlay = import("overlay/init")
	overlay.open(given)
	privileges.add_earlier_players(given.player_names)
	given.player_names = nil
	for name, run in pairs(overlay.entries) do
		entries[name] = as_entry(run)
	end
	for name, run in pairs(overlay.player_entries) do
		entries[name] = as_entry(for_player(name, run))
	end
end

-- `Registered` of `src/game/loading.rs`.
local function export()
	content.assign_rest()
	jobs.mapgen_settings = mapgen_settings.keep()
	local registered = {aliases = {}, media = media.at_start, has_mapgen_scripts = jobs.scripts.mapgen[1] ~= nil}
	package.is_loaded = true
	registered.nodes, registered.items, registered.constructed = import("server/definitions").export()
	registered.liquids, registered.floodable, registered.guarded = liquids.export()
	registered.abms, registered.lbms = modifiers.export_abms(), modifiers.export_lbms(package.given.game_time)
	registered.plan = import("mapgen/plan").make()
	local spawn = core.settings:get_pos("static_spawnpoint")
	registered.spawn = spawn and {read.node_pos(spawn)}
	for name, original in pairs(core.registered_aliases) do
		registered.aliases[name] = type(original) == "string" and original or nil
	end
	if overlay then
		overlay.export(registered)
	else
		import("items/crafting").warn_of_unknown_items()
	end
	if registered.has_mapgen_scripts then
		jobs.make_snapshot()
	end
	return registered
end

function entries.load(given)
	-- Nearly all that is made now lasts, and most code runs once, so collecting and compiling as in play would not pay.
	local pause = collectgarbage("setpause", 400)
	jit.opt.start("hotloop=4000", "hotexit=200")
	open(given)
	mapgen_settings.open(given)
	media.open(given.media_names)
	package.loading = "*builtin*"
	add_own_content()
	if given.base then
		lay_over_game(given)
	else
		import("objects/damage").knock_players_back()
	end
	local failure, registered
	for _, mod in ipairs(given.package.mods) do
		package.loading = mod.name
		failure = failure or guard.load(mod.name, G.dofile, mod.dir .. "/init.lua")
	end
	package.loading = nil
	deferred.mods_loaded()
	for _, run in ipairs(core.registered_on_mods_loaded) do
		failure = failure or guard.load(core.callback_origins[run].mod, run)
	end
	failure = failure or guard.load("*builtin*", function()
		registered = export()
	end)
	collectgarbage("setpause", pause)
	jit.opt.start("hotloop=56", "hotexit=10")
	return registered, failure
end

function entries.opened(ticks, day_time)
	clock.open(ticks, day_time)
	blocks.open()
end

function entries.ended()
	callbacks.run(core.registered_on_shutdown)
	entities.deactivate_all()
	sessions.has_ended = true
end

function entries.step(ticks, day_time, is_profiled)
	guard.is_profiled = is_profiled
	clock.step(ticks, day_time)
	deferred.step()
	control.step()
	guard.contain("emerging", blocks.step)
	guard.contain("async jobs", jobs.step)
	guard.contain("activating blocks", modifiers.wake_blocks, entities.activate)
	clock.run_due_jobs()
	callbacks.run(core.registered_globalsteps, clock.TICK_S)
	sessions.step(ticks)
	guard.contain("entities", entities.step, clock.TICK_S)
	modifiers.run_abms()
	guard.contain("liquids", liquids.step, clock.TICK_S)
	sessions.show(ticks)
	looks.tell_engine()
	local regenerated = blocks.regenerated
	blocks.regenerated = {}
	return regenerated[1] and regenerated
end

local function keep_chunk_in_step(x, y, z, id, param2)
	local volume = volumes.of_chunk
	local index = volume and volumes.index(volume, x, y, z)
	if index then
		volume.content[index], volume.param2[index], chunks.current.state.is_modified = id, param2, true
	end
end

function entries.generated(corner, saved)
	local chunk = chunks.begin(corner)
	chunk.custom = saved ~= "" and transfer.unpack(saved) or {}
	if overlay then
		guard.contain("adding ores", overlay.dress_chunk)
	end
	nodes.on_set = keep_chunk_in_step
	for _, run in ipairs(core.registered_on_generateds) do
		callbacks.call(run, vector.copy(chunk.low), vector.copy(chunk.high), chunk.seed)
	end
	nodes.on_set = false
	chunks.finish()
end

entries.constructed, entries.timer_ended, entries.joined = nodes.constructed, import("map/timers"), sessions.join

entries.account_deleted = privileges.delete

function entries.stack_fields(locale, name, meta)
	return speech.stack_fields(speech.language_of(locale), name, meta)
end

function entries.commanded(id, line)
	local player = active.by_id[id]
	if player or not id then
		deferred.begin(player)
		return chat.commanded(player and player.name or privileges.CONSOLE, line)
	end
end

local OF_PLAYERS = {
	left = sessions.leave, said = chat.said, fell = health.fall, closed_form = moves.close_form, submitted = forms.submitted,
	moved = moves.make, punched_node = actions.punched_node, dug = actions.dug, placed = actions.placed,
	struck = actions.struck, attacked = actions.attacked, clicked = actions.clicked,
	harmed = function(player, amount)
		health.set(player, player.hp - amount, {type = "set_hp", from = "engine"})
	end,
	killed = function(player)
		player.hp = 0
		callbacks.run(core.registered_on_dieplayers, player.ref, {type = "set_hp", from = "engine"})
	end,
	respawned = function(player)
		return player.hp == 0 and player.ref:respawn()
	end,
}
for name, run in pairs(OF_PLAYERS) do
	entries[name] = for_player(name, run)
end

for name, run in pairs(entries) do
	entries[name] = name == "load" and run or as_entry(run)
end

return entries
