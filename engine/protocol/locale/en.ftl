## Why a connection ended

end-closed = The connection was closed.
end-shutdown = The server has shut down.
end-timed-out = The connection timed out.
end-no-answer = No server answered at that address.
end-failed = The connection failed: { $cause }
end-key-changed = This server's key is not the one that it had before. Its operator may have set it up anew, or someone may be posing as it. It was { $pinned } and is now { $found }.
end-version = This client speaks protocol { $client }, and the server speaks protocol { $server }.
end-name-taken = { $player } is already playing here.
end-full = The server is full: it takes { $max } players.
end-login-stalled = The login made no progress.
end-record-damaged = Your saved data cannot be read. It has been left as it is; ask the operator to look at the server's log.
end-bad-message = The server could not accept a message: { $cause }.
end-server-fault = The server sent something that cannot be right: { $cause }.
end-too-slow = Your connection could not keep up.
end-kicked = An operator has removed you from the server.
end-kicked-for = An operator has removed you from the server: { $reason }

## Chat

chat-said = <{ $player }> { $text }
chat-too-fast = That was too fast. Wait a moment and send it again.
player-joined = { $player } joined.
player-left = { $player } left.
room-save-failed = The server cannot save. What you do now may be lost; tell its operator.
room-overdrawn = The world is frozen, because too many changes could not be saved. It goes on once saving works.
room-resumed = Saving has caught up, and the world goes on.
inventory-full = Your inventory is full.
form-notice = Notice

death-fall = { $player } fell too far.
death-drowned = { $player } drowned.
death-node = { $player } perished in { $node }.
death-other = { $player } died.

## Reading a command

command-unknown = There is no command "{ $word }". Try help.
command-forbidden = Only operators may use "{ $word }". An operator can allow it by typing "op { $player }" at the server's console.
command-unexpected = "{ $word }" does not fit there.
command-incomplete = The command is not complete.
command-missing = { $argument } is missing.
command-usage = Usage: { $usage }
command-needs-player = Name the player.
command-bad-choice = "{ $word }" is not one of: { $choices }.
command-bad-integer = "{ $word }" is not a whole number from { $low } to { $high }.
command-bad-number = "{ $word }" is not a number from { $low } to { $high }.
command-bad-coordinate = "{ $word }" is not a coordinate, such as 12, -3 or ~2.
command-outside-world = "{ $word }" is outside the world, which reaches 30000000 each way and 32000 up and down.
command-bad-node = There is no node "{ $word }".
command-bad-item = There is no item "{ $word }".
command-bad-player = Nobody here is called "{ $word }".
command-bad-texture = There is no texture "{ $word }".
command-bad-sound = There is no sound "{ $word }".
command-bad-rule = There is no rule "{ $word }".
command-bad-creature = There is no creature "{ $word }".
command-bad-colour = "{ $word }" is not a colour, such as ff9a50.
command-done = done

## Answers

setnode-done = set { $pos } to { $name }
setnode-damaged = The block at { $pos } is damaged on disk, and cannot be changed.
fill-done = filled { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }
fill-too-large = That is { $count } nodes, and fill takes up to { $max }.
forceload-added = keeping { $count ->
        [one] 1 block
       *[other] { $count } blocks
    } loaded
forceload-removed = released { $count ->
        [one] 1 area
       *[other] { $count } areas
    }
forceload-list = { $count ->
        [0] nothing is force-loaded
       *[other] force-loaded: { $areas }
    }
forceload-too-large = At most { $blocks } blocks in { $areas } areas can be force-loaded.
time-is = it is { $clock }, tick { $ticks } of the day; the world is { $age } ticks old
weather-is = the weather is { $kind }
difficulty-is = the difficulty is { $kind }
schedule-done = scheduled for game time { $time }
schedule-full = At most { $max } commands can be scheduled.
tp-done = moved { $player } to { $pos }
give-done = gave { $player } { $count } × { $item }
give-full = { $player } has no room for that.
clear-done = emptied the inventory of { $player }
health-is = { $player } has { $health } health
push-done = pushed { $player }
speed-done = { $player } moves at { $percent }% speed
ability-done = { $ability } is { $state } for { $player }
playsound-done = playing sound { $id }
stopsound-done = stopped { $count ->
        [one] 1 sound
       *[other] { $count } sounds
    }
spawner-added = added spawner { $id }
figure-crowded = There are too many entities there already.
figure-cleared = removed { $count ->
        [one] 1 figure
       *[other] { $count } figures
    }
players-list = { $count ->
        [0] 0 players
        [one] 1 player: { $names }
       *[other] { $count } players: { $names }
    }
seed-is = the seed is { $seed }
op-done = { $player } may use every command until they leave
deop-done = { $player } may no longer use operators' commands
tick-query = rate { $rate } ticks a second, { $state }; tick time mean { $mean } ms, p50 { $p50 } ms, p95 { $p95 } ms, p99 { $p99 } ms
tick-running = running
tick-frozen = frozen
tick-freeze-done = the world is frozen
tick-unfreeze-done = the world is running
tick-not-frozen = Only a frozen world can be stepped. Use "tick freeze" first.
tick-step-done = stepped { $count ->
        [one] 1 tick
       *[other] { $count } ticks
    }
tick-sprint-done = ran { $count } ticks in { $ms } ms, { $each } ms each
tick-rate-done = the rate is { $rate } ticks a second
save-done = saved
save-failed = Saving failed: { $cause }
stop-done = stopping

## Help

help-list = Commands: { $names }. For more, type help and a command.
help-about = { $name }: { $about }
help-ability = Grants a player an ability, or takes it away.
help-clear = Empties a player's inventory.
help-damage = Takes health from a player, even an invulnerable one.
help-deop = Takes operators' commands away from a player.
help-figure = Puts up a standing figure, or removes all that are loaded.
help-fill = Sets every node of a box.
help-forceload = Keeps an area loaded with nobody near. The areas are saved with the world.
help-form = Shows a player a notice, or closes their form.
help-getnode = Prints a node's name, param2 and light.
help-give = Gives items to a player.
help-heal = Restores a player's health.
help-help = Lists the commands, or explains one.
help-hud = Adds, changes or removes something on everyone's screen. X and Y run from 0 to 1.
help-kick = Disconnects a player.
help-kill = Takes all of a player's health, or removes loaded creatures.
help-op = Lets a player use every command until they leave.
help-particle = Shows one particle.
help-players = Lists who is here.
help-playsound = Plays a sound to everyone, at a place, or on a player.
help-push = Adds to a player's speed, in nodes a second.
help-save = Saves everything, and answers once it is safely on disk.
help-say = Speaks to everyone.
help-seed = Prints the world's seed.
help-setnode = Sets one node.
help-sky = Changes the sky, the clouds, the fog or the daylight until the server stops.
help-spawner = Adds or removes a source of particles.
help-speed = Makes a player faster or slower.
help-stats = Prints the room's figures as JSON, or starts measuring ticks afresh.
help-stop = Saves and stops the server.
help-stopsound = Fades out one sound, or all.
help-tick = Shows how long ticks take, or freezes, steps or speeds up the world.
help-time = Tells or sets the time of day. A day is 24000 ticks from midnight.
help-title = Shows large words to everyone for a moment.
help-tp = Moves a player to a place or to another player.
help-difficulty = Tells or sets the difficulty.
help-gamerule = Lists the rules, or tells or sets one.
help-schedule = Runs a command after so many ticks, with the rights of the console. It is saved with the world.
help-weather = Tells or sets the weather.
