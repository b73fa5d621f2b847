-- Lays the API over another game, which keeps its own land, clock, commands and dropped items.

local active, chat, clock = import("objects/active"), import("server/chat"), import("server/clock")
local base, damage, drops = import("overlay/content"), import("objects/damage"), import("items/drops")
local nodes, stacks, mapgen = import("map/nodes"), import("items/stack"), import("mapgen/registry")

-- The commands of `server/commands` that the game has no counterpart of. The others are there only for mods to override.
local KEPT_COMMANDS = table.words("grant revoke grantme revokeme privs haspriv mods spawnentity clearobjects")

local overlay = {entries = {}, player_entries = table.merge(import("overlay/players"), import("overlay/actions"))}

local function hand_over(stack, pos, velocity)
	local it = stacks.read(stack)
	host.drop_stack({pos.x, pos.y, pos.z}, {velocity.x, velocity.y, velocity.z}, it.name, it.count, it.wear, it.fields)
end

-- A mod gets an object to aim, which becomes one of the game's dropped items at its first step.
local function use_dropped_items_of_game()
	local item, spawn_item = core.registered_entities["__builtin:item"], core.spawn_item
	function item:on_step()
		local stack, pos, velocity = self.itemstring, self.object:get_pos(), self.object:get_velocity()
		self.itemstring = ""
		self.object:remove()
		hand_over(stack, pos, velocity)
	end
	function core.spawn_item(pos, stack)
		local object = spawn_item(pos, stack)
		if not object then
			-- As in another dimension. Mods take nil to mean that they still have the stack.
			local gone = {id = 0, guid = ""}
			hand_over(stack, vector.copy(pos), vector.zero())
			active.add(gone)
			active.remove(gone)
			object = gone.ref
		end
		return object
	end
end

local function spare_creative_players()
	local handle_node_drops = core.handle_node_drops
	function core.handle_node_drops(pos, items, digger)
		if not (digger and core.is_creative_enabled(digger:get_player_name())) then
			handle_node_drops(pos, items, digger)
		end
	end
	core.register_on_placenode(function(_, _, placer)
		return placer and core.is_creative_enabled(placer:get_player_name())
	end)
end

-- Explains a mod's command, and otherwise lists them before the game's own help does.
local function help(name, topic)
	local def, names = core.registered_chatcommands[topic], {}
	if def and not chat.dormant[def.func] then
		return true, "/" .. topic .. " " .. def.params .. ": " .. def.description
	end
	for _, key in ipairs(topic == "" and table.sorted_keys(core.registered_chatcommands) or {}) do
		def = core.registered_chatcommands[key]
		names[#names + 1] = key ~= "help" and not chat.dormant[def.func] and core.check_player_privs(name, def.privs) and key or nil
	end
	if names[1] then
		core.chat_send_player(name, "Commands of mods: " .. table.concat(names, ", "))
	end
	return chat.PASS
end

-- Call this when the API's own content is there, and before any mod loads.
function overlay.open(given)
	base.register(given.base)
	given.base, clock.follows_engine = nil, true
	core.set_mapgen_setting("mg_name", "singlenode", true)
	for name, def in pairs(core.registered_chatcommands) do
		chat.dormant[def.func] = not KEPT_COMMANDS[name] or nil
	end
	core.override_chatcommand("help", {func = help})
	use_dropped_items_of_game()
	spare_creative_players()
end

overlay.export = base.export

-- Puts the mods' ores and decorations into a chunk that the game has made.
function overlay.dress_chunk()
	if mapgen.ores[1] or mapgen.decorations[1] then
		local manip = core.get_mapgen_object("voxelmanip")
		core.generate_ores(manip)
		core.generate_decorations(manip)
		manip:write_to_map()
	end
end

-- An arrow or a blast has hit a mod's entity.
function overlay.entries.wounded(id, amount, by)
	return active.by_id[id] and damage.punch(active.by_id[id], active.by_id[by], nil, {damage_groups = {fleshy = amount}})
end

-- The game has broken a mod's node, as a piston does.
function overlay.entries.broken(at, id, param2)
	for _, item in pairs(core.get_node_drops(nodes.unpacked(id + param2 * 65536), "")) do
		drops.scatter(vec(unpack(at)), item)
	end
end

return overlay
