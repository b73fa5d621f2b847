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
end-flood = Your client sent far more than this server takes.
end-kicked = An operator has removed you from the server.
end-kicked-for = An operator has removed you from the server: { $reason }

## Chat

chat-said = <{ $player }> { $text }
chat-too-fast = That was too fast. Wait a moment and send it again.
player-joined = { $player } joined.
player-left = { $player } left.
inventory-full = Your inventory is full.
form-notice = Notice

death-fall = { $player } fell too far.
death-drowned = { $player } drowned.
death-node = { $player } perished in { $node }.
death-other = { $player } died.

## Logging in

end-password-needed = The name { $player } is registered here. Give its password.
end-password-wrong = That is not the password of { $player }.
end-register = This server has no guests. Choose a password to register the name { $player }.
end-no-registration = This server takes no new accounts by itself. Ask its operator for one.
end-too-many-attempts = There have been too many attempts. Try again in a few minutes.
end-crowded-address = This server takes { $max } connections from one address.
end-name-reserved = The name { $player } is reserved. Choose another.
end-player-reserved = This world keeps { $player } for the player who had that name in Luanti. If that is you, ask whoever runs it to set your password, and then to take the name out of reserved_players in world.toml. Otherwise choose another name.
end-not-allowed = { $player } is not on this server's allow-list.
end-banned = { $time ->
        [forever] You are banned from this server.
       *[other] You are banned from this server for another { $time }.
    } { $reason }
end-replaced = You have logged in from somewhere else.
end-logged-out = You have been logged out.
end-content-differs = Your copy of the game's content differs from the server's in: { $parts }.
end-not-admitted = The host has not let you in.
password-length = A password has { $min } to { $max } characters.
password-done = the password of { $player } is set, and is needed at the next login
password-made-up = the password of { $player } is now { $password }
password-needs-old = Type your old password, a space, and the new one.
password-old-wrong = That does not begin with your old password. Type it, a space, and the new one.
password-own = Change your own with the command "password", which asks for the old one.
password-not-timed = A scheduled command cannot make up a password, since its answer goes into the log.
account-unknown = { $player } is neither here nor registered.
account-list = { $count ->
        [0] 0 accounts
        [one] 1 account: { $names }
       *[other] { $count } accounts: { $names }
    }
privileges-are = { $count ->
        [0] { $player } has no privileges
       *[other] { $player } has the privileges { $names }
    }
privilege-lacking = That needs the privilege "{ $privilege }".
privilege-outranked = { $player } has more privileges than you.
allow-list-on = { $count ->
        [0] the allow-list is in force, and empty
       *[other] the allow-list is in force: { $names }
    }
allow-list-off = { $count ->
        [0] the allow-list is empty
       *[other] the allow-list is: { $names }
    }; it is not in force until accounts.allow_list is set
ban-is = { $target } is banned { $time ->
        [forever] until that is lifted.
       *[other] for { $time }.
    } { $reason }
mute-is = { $target } is muted { $time ->
        [forever] until that is lifted.
       *[other] for { $time }.
    } { $reason }
sanction-none = there are none
sanction-none-for = There is none for { $target }.
sanction-unknown-name = Warning: no account or player is called { $player }.{ $suggested ->
    [0] {""}
   *[other] {" "}Did you mean { $suggestion }?
}
ban-loopback = That is the server's own machine, which cannot be banned.
ban-bad-target = "{ $word }" is neither a player's name, nor an address, nor a range such as 192.0.2.0/24.

## Talking

chat-observer = [observers] <{ $player }> { $text }
chat-team = [team] <{ $player }> { $text }
chat-whisper-from = { $player } whispers: { $text }
chat-whisper-to = to { $player }: { $text }
chat-observers-apart = Observers cannot talk to players during a match.
chat-muted = { $time ->
        [forever] You are muted.
       *[other] You are muted for another { $time }.
    } { $reason }
ignore-list = { $count ->
        [0] you ignore nobody
       *[other] you ignore { $names }
    }
ignore-full = You can ignore up to { $max } players.

## Rooms

room-none = You are in no room.
room-none-console = The console's room has closed. Use "room join" or "room create".
room-unknown = There is no room "{ $room }".
room-bad-name = A room needs a name, which does not begin with #.
room-name-taken = There is a room called "{ $room }" already.
room-too-many = This server has all the { $max } rooms that it takes.
room-too-many-own = You can have { $max } rooms open. Close one first.
room-busy = The room is changing its map or closing. Wait a moment.
room-not-owner = Only the room's owner can do that.
room-of-server = This is one of the server's own rooms, which have no owner.
room-leave-first = Leave your room first.
room-already-in = You are in "{ $room }" already.
room-barred = You were sent out of "{ $room }", and cannot go back just yet.
room-full = "{ $room }" is full.
room-no-observers = "{ $room }" does not allow observers.
room-needs-password = "{ $room }" needs a password.
room-wrong-password = That is not the password of "{ $room }".
room-kicked = You have been sent out of "{ $room }".
room-new-owner = { $player } now owns the room.
room-closed = The room "{ $room }" has closed.
room-crashed = The room "{ $room }" has crashed. Its world is as it was at its last save.
room-failed = The room "{ $room }" has closed, because its world could not be opened.
room-console-in = the console is in the room { $room }
room-is = #{ $id } { $room }: { $mode } on { $map }, players { $players }, observers { $observers }, owner { $owner }, { $state }
room-list-empty = there are no rooms
room-state-running = running
room-state-suspended = suspended
room-state-travelling = travelling
room-not-world-owner = Only the owner of this world can open it to observers.
follow-not-observer = Only an observer can follow a player.

## Seats

seat-no-match = This room's mode has no seats.
seat-unknown = There is no seat { $seat }.
seat-none = You have no seat.
seat-taken = That seat is taken.
seat-not-yours = That is not your seat, and you do not own the room.
seat-not-observer = { $player } has a seat already.
seat-bad-choice = This mode has no such team, colour or faction.
seat-too-late = The match has begun.
seat-no-opponents = Two teams must have a player, or a computer player.
seat-is = { $seat }: { $player }, team { $team }, colour { $colour }, faction { $faction }{ $state ->
        [ready] , ready
        [away] , away
       *[other] {""}
    }
match-begun = The match has begun.

## Maps and replays

travel-begun = The room is going to { $world }.
travel-arrived = The room has arrived in { $world }.
travel-failed = The room could not go to { $world }, and stays where it is.
travel-done = arrived in { $world } after { $ms } ms
travel-done-arena = arrived in { $world }, a new arena, after { $ms } ms
travel-last = the room is in { $world }; its last travel took: { $steps }
travel-unknown = There is no world "{ $world }". To make it, give it a seed or a mode, as in "{ $world }?seed=1".
room-world-missing = Its world "{ $world }" is missing. Put that back, and restart. A restored backup has a world from outside the data folder in elsewhere/.
travel-bad-name = "{ $world }" cannot name a world. Use up to 32 letters, digits, - and _.
travel-bad-option = "{ $word }" does not fit. Write WORLD?mode=NAME&seed=TEXT&max_players=NUMBER, each option at most once and the number above 0.
travel-no-cause = That did not work: the world may be in use, or have another seed. The server's log says why.
preload-done = the next map is ready
rotation-list = { $count ->
        [0] there is no rotation
       *[other] next: { $names }
    }
rotation-full = A rotation has up to { $max } maps.
world-list = worlds: { $worlds }; templates: { $templates }
world-name-taken = You have a world called "{ $world }" already. Choose it as the map, or use another name.
world-too-many-own = You can have { $max } worlds here. Use one of them, or delete one with "/world delete NAME".
world-too-many = This server takes no more worlds.
world-not-yours = You have no world "{ $world }". The server's own worlds are deleted by removing their folder.
world-in-use = A room has "{ $world }", or is going there.
replay-none = Nothing has been recorded here.
replay-none-yet = There is no replay to be had yet. One is there when a match is over, or after the room has left a map.
replay-of-last-map = This map's replay is there once its match is over, or the room has left it. Until then you get the last map's, if there is one.
replay-busy = A replay is being made or sent already. Wait a moment.
replay-no-file = Only the console can name a file. Your replay is saved on your own machine.
replay-saved = saved { $file }
replay-failed = The replay could not be saved: { $cause }
replay-private = A replay shows everything, so that of a lasting world is only for its owner and for moderators.

## Reading a command

command-unknown = There is no command "{ $word }". Try help.
command-forbidden = "{ $word }" needs the privilege "{ $privilege }" here, which an operator can grant.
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
command-bad-node = There is no node "{ $word }".{ $suggested ->
    [0] {""}
   *[other] {" "}Did you mean { $suggestion }?
}
command-bad-item = There is no item "{ $word }".{ $suggested ->
    [0] {""}
   *[other] {" "}Did you mean { $suggestion }?
}
command-bad-player = Nobody here is called "{ $word }".
command-bad-texture = There is no texture "{ $word }".
command-bad-sound = There is no sound "{ $word }".
command-bad-rule = There is no rule "{ $word }".
command-bad-creature = There is no creature "{ $word }".
command-bad-colour = "{ $word }" is not a colour, such as ff9a50.
command-needs-client = Only a player can do that.
command-needs-world = Wait until you are in the world.
command-called-off = That was called off, because the room has left its world.
command-bad-name = "{ $word }" is not a player's name.
command-bad-time = "{ $word }" is not a length of time, such as 30m, 12h or 7d.
command-done = done
command-cancelled = That was called off. What it had done stays, and "undo" takes back an edit.

## Answers

setnode-done = set { $pos } to { $name }
setnode-damaged = The block at { $pos } is damaged on disk, and cannot be changed.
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
setspawn-done = newcomers now begin at { $place }
setspawn-elsewhere = The spawn point must be in the overworld.
forceload-too-large = At most { $blocks } blocks in { $areas } areas can be force-loaded.
time-is = it is { $clock }, tick { $ticks } of the day; the world is { $age } ticks old
weather-is = the weather is { $kind }
difficulty-is = the difficulty is { $kind }
schedule-done = scheduled for game time { $time }
schedule-full = At most { $max } commands can be scheduled.
schedule-secret-lost = A scheduled command cannot run. It held a password, and so was kept in the data folder: { $cause }
tp-done = moved { $player } to { $pos }
tp-other-dimension = Only a player can be taken to another dimension.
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
profile-started = profiling; "profile stop" ends it
profile-running = A profile is being taken already.
profile-not-running = No profile is being taken. Use "profile start".
profile-no-file = Only the console can name a file.
profile-failed = { $file } could not be written: { $cause }
profile-saved = saved { $file }, a trace of { $count } ticks
profile-phases = costliest phases, a tick: { $costs }
profile-blocks = costliest blocks, a tick: { $costs }
profile-entities = costliest entities, a tick: { $costs }
profile-functions = costliest functions, a tick: { $costs }
stop-done = stopping
backup-done = backup { $id } is in { $folder }: { $mib } MiB, of which { $new } MiB are new
backup-behind = Backup { $id } is in { $folder }, but lacks the last changes of rooms that could not save: { $rooms }.
backup-failed = The backup failed: { $cause }
backup-busy = Too many backups are waiting already.
backup-no-folder = Only the console can name a folder. Leave it out to use the server's own.
backup-flawed = Backup { $id } is in { $folder }, but is not whole: { $flaws }. The last sound copies stay.
backup-vanishes = No backup is made in { $folder }: a service's temporary folders are deleted when it stops. Name another folder.
backup-in-world = No backup is made in { $folder }: it would put the key and the accounts into the world's folder. Name another folder.
reload-unchanged = reloaded; no setting has changed
reload-applied = applied: { $keys }
reload-later = applied to worlds that open from now on: { $keys }
reload-restart = needs a restart: { $keys }
reload-failed = Nothing was changed: { $cause }

## Help

help-list = Commands: { $names }. For more, type help and a command.
help-about = { $name }: { $about }
help-ability = Grants a player an ability, or takes it away.
help-clear = Empties a player's inventory.
help-damage = Takes health from a player, even an invulnerable one.
help-deop = Takes from a player all privileges beyond the usual ones.
help-figure = Puts up a standing figure, or removes all that are loaded.
help-forceload = Keeps an area loaded with nobody near. The areas are saved with the world.
help-form = Shows a player a notice, or closes their form.
help-getnode = Prints a node's name, param2 and light.
help-give = Gives items to a player.
help-heal = Restores a player's health.
help-help = Lists the commands, or explains one.
help-hud = Adds, changes or removes something on everyone's screen. X and Y run from 0 to 1.
help-kick = Disconnects a player.
help-kill = Takes all of a player's health, or removes loaded entities.
help-op = Gives a player every privilege. A guest keeps them until they leave.
help-particle = Shows one particle.
help-players = Lists who is in the room's world.
help-playsound = Plays a sound to everyone, at a place, or on a player.
help-push = Adds to a player's speed, in nodes a second.
help-save = Saves everything, and answers once it is safely on disk.
help-say = Speaks to everyone on the server.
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
help-title = Shows large words for a moment, to everyone or to those selected.
help-tp = Moves players or other entities to a place, or to one of them.
help-difficulty = Tells or sets the difficulty.
help-gamerule = Lists the rules, or tells or sets one.
help-schedule = Runs a function after so many ticks; for operators, any command, with the rights of the console. It is saved with the world.
help-weather = Tells or sets the weather.
help-account = Lists accounts, makes one or sets its password, gives it a made-up password, revokes its remembered logins, or deletes it.
help-allow = Shows or changes the list of who may log in.
help-backup = Backs up every world and all accounts, while play goes on.
help-ban = Keeps a name, an address or a range of addresses out, for a time such as 30m, 12h or 7d, or until lifted.
help-ban-address = Bans the address from which a player is connected.
help-bans = Lists the bans.
help-follow = Makes an observer go along with a player.
help-grant = Gives a player a privilege.
help-ignore = Hides a player's chat and whispers from you, or lists whom you ignore.
help-lobby = Leaves your room for the lobby.
help-logout = Leaves, and makes every machine ask for your password again.
help-match = Starts the match, whether or not everyone is ready.
help-motd = Shows the message of the day.
help-mute = Keeps a player from talking, for a time such as 30m, or until lifted.
help-mutes = Lists the mutes.
help-password = Changes your password: type the old one, then the new. A guest types only a new one, and is registered.
help-preload = Opens a destination beforehand, so that travel there is quick.
help-setspawn = Moves the place where newcomers, and those with no bed, begin.
help-profile = Records what takes the time, writes a trace that Perfetto opens, and names the costliest phases, blocks and entities.
help-privileges = Shows what a player may do.
help-ready = Says that you are ready for the match, or no longer are.
help-reload = Reads the settings and the functions again, applies what it can, and names the rest.
help-replay = Saves the room's recording, or that of its last map, as a replay.
help-revoke = Takes a privilege from a player.
help-room = Lists, makes, enters, changes and closes rooms. "room join" also moves the console.
help-rotation = Shows or changes the maps that the room goes through, or goes on to the next.
help-seat = Shows or changes the seats of a match.
help-team = Speaks to your team.
help-tell = Whispers to one player, wherever they are.
help-travel = Takes the room to WORLD?mode=NAME&seed=TEXT&max_players=NUMBER, or shows how long the last travel took.
help-unban = Lifts a ban.
help-unignore = Shows a player's chat to you again.
help-unmute = Lifts a mute.
help-who = Lists everyone on the server, with their room and latency.
help-world = Lists the worlds and templates that you can use, or deletes a world that a player has made.
help-admit = In your own game: lets in somebody who asks to join.
help-refuse = In your own game: turns away somebody who asks to join.
help-cancel = Calls off your commands that are running or waiting, such as a long edit; with "all", everybody's in this room.
path-no-home = { $path } begins with a home folder that is not known here. Give the whole path.
knock-new = { $player } ({ $address }) asks to join. Press Escape to answer.
knock-known = Somebody ({ $address }) asks to join as { $player }, who has played here before. Press Escape to answer.
knock-none = Nobody asks to join as { $player }.
records-unstored = This is in force, but is not stored yet, and would be lost if the server stopped now.
cancel-done = { $count ->
    [0] no command was running
    [one] one command is called off
   *[other] { $count } commands are called off
}
