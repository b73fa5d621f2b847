-- Puts work that a mod has put off down to the player whose command or click it follows from, so that regions hold
-- against it and the audit log names them.

local guard = import("base/guard")

-- A minute after the player has acted, what is put off yet again is the mod's own. Otherwise a loop that the first
-- click on a machine starts, and that then runs everybody's machines, would be that player's for good.
local CHAIN_TICKS_MAX = 1200

local deferred = {}
local actor, ticks = nil, 0

-- WorldEdit 0.6 would leave its edits to a globalstep, where nothing tells whose they are. It has a switch for that.
function deferred.mods_loaded()
	local worldedit = rawget(G, "worldedit")
	if type(worldedit) == "table" and rawget(worldedit, "ENABLE_QUEUE") then
		rawset(worldedit, "ENABLE_QUEUE", false)
	end
end

-- With no player, what follows is nobody's.
function deferred.begin(player)
	actor = player and {name = player.name, is_staff = host.bypasses_protection(player.id), last_tick = ticks + CHAIN_TICKS_MAX}
end

function deferred.step()
	ticks = ticks + 1
end

-- What to keep with work that is put off now, for `deferred.call`.
function deferred.actor()
	return actor and ticks <= actor.last_tick and actor or nil
end

-- As `guard.call`, from the step.
function deferred.call(kept_actor, ...)
	if not kept_actor then
		return guard.call(...)
	end
	actor = kept_actor
	host.act_for(actor.name, actor.is_staff)
	guard.call(...)
	actor = nil
	host.act_for()
end

return deferred
