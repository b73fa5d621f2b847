help-home = Takes you to a home that you have set.
help-homes = Lists your homes.
help-sethome = Makes the place where you stand a home.
help-delhome = Forgets one of your homes.
help-spawn = Takes you to the spawn point.
help-back = Takes you to where you last teleported from.
help-warp = Lists the warps, or takes you to one.
help-setwarp = Names a place for everybody to warp to, or only for one role.
help-delwarp = Removes a warp.
help-tpa = Asks a player whether you may teleport to them.
help-tpaccept = Lets a player who has asked teleport to you.
help-tpdeny = Turns down a player who has asked to teleport to you.
help-kit = Lists the kits, or takes one.
help-setkit = Makes what you carry a kit, to be taken once or once in a time such as 12h, by everybody or by one role.
help-delkit = Removes a kit.
help-lock = Locks the chest or door that you point at, for yourself and the players that you name. "lock public" opens it to everybody.
help-unlock = Takes the lock off the chest or door that you point at.
help-livemap = Shows you on the server's map in the browser, or hides you.
help-mail = Shows your mail, or sends a message to a player who may be away.
help-seen = Tells when a player was last here.
help-skin = Refuses a player a skin of their own, or allows it again.
help-role = Lists, shows and changes the roles that "grant" gives to players.
help-region = Shows and changes regions: boxes with owners, members and flags.
help-player = Shows or changes what a player has and where they are, even if they are away.
help-pregen = Generates land in the background, or tells how far that has got.

community-off = "{ $word }" is turned off here.

teleport-begun = { $seconds ->
    [0] Teleporting.
    [1] Stand still for a second.
   *[other] Stand still for { $seconds } seconds.
}
teleport-disturbed = You moved or were hurt, so you stay here.
teleport-too-soon = You can teleport again in { $time }.
teleport-unsafe = There is no safe place to stand there.
teleport-barred = You may not enter that place.
back-none = You have nowhere to go back to.
home-set = Your home "{ $name }" is here.
home-unknown = You have no home called "{ $name }".
home-list = { $count ->
    [0] You have no home. Type /sethome where you want one.
   *[other] Your homes: { $names }
}
home-too-many = { $max ->
    [1] You can have one home. Move it with /sethome { $names }
   *[other] You can have { $max } homes. Move or delete one of: { $names }
}
warp-set = The warp "{ $name }" is set.
warp-unknown = There is no warp called "{ $name }". /warp lists them.
warp-list = { $count ->
    [0] There are no warps.
   *[other] Warps: { $names }
}
warp-too-many = A world can have { $max } warps.
tpa-sent = You have asked { $player }, who has two minutes to answer.
tpa-asked = { $player } would like to teleport to you. Type /tpaccept or /tpdeny.
tpa-which = { $count ->
    [0] No such request is waiting.
   *[other] Several have asked. Name one of: { $names }
}
tpa-accepted = { $player } has agreed.
tpa-denied = { $player } has said no.
tpa-welcomed = { $player } may come.
tpa-turned-down = You have turned { $player } down.

kit-list = { $count ->
    [0] There are no kits.
   *[other] Kits: { $names }
}
kit-unknown = There is no kit called "{ $name }". /kit lists them.
kit-given = You have taken the kit "{ $name }".
kit-taken = That kit can be taken only once.
kit-too-soon = You can take that kit again in { $time }.
kit-no-room = You have no room for the whole kit.
kit-empty = Carry what the kit is to hold.
kit-too-many = A world can have { $max } kits.
kit-set = { $count ->
    [1] The kit "{ $name }" is the one stack that you carry.
   *[other] The kit "{ $name }" is the { $count } stacks that you carry.
}

lock-set = Locked for: { $names }
lock-public = Everybody can use this now.
lock-removed = This has no lock now.
lock-nothing = Point at a chest, a door, or something else that can be opened or worked.
lock-not-yours = That is not yours to lock or unlock.

livemap-shown = The map in the browser shows where you are.
livemap-hidden = The map in the browser does not show you.
skin-refused = You cannot wear a skin of your own on this server.

mail-none = You have no mail.
mail-letter = From { $player }, { $time } ago: { $text }
mail-sent = { $player } will get your message.
mail-full = { $player } has too much unread mail.
mail-waiting = { $count ->
    [1] You have a new message. Type /mail to read it.
   *[other] You have { $count } new messages. Type /mail to read them.
}
mail-cleared = { $count ->
    [1] Deleted the one message that you had read.
   *[other] Deleted { $count } messages that you had read.
}
seen-online = { $player } is online.
seen-ago = { $player } was last here { $time } ago.
seen-never = No visit of { $player } is on record.
seen-address = Last address: { $address }
ban-no-address = No address of { $player } is on record.
ban-is-by = { ban-is } (by { $by }, { $ago } ago)
mute-is-by = { mute-is } (by { $by }, { $ago } ago)

roles-are = Roles of { $player }: { $names }
role-list = Roles: { $names }
role-is = Role { $role }. Inherits: { $inherits }. Commands: { $commands }. Limits: { $limits }. Prefix: { $prefix }. Colour: { $colour }.
role-deleted = The role "{ $role }" is deleted, and nobody has it any more.
role-exists = There is a role "{ $role }" already.
role-too-many = A server can have { $max } roles, each with { $max } commands.
role-circle = "{ $role }" cannot inherit from "{ $other }", which has all of "{ $role }" already.
role-is-privilege = "{ $role }" is a privilege, and cannot be deleted.
role-not-held = You can only give or take a role that you have, and you do not have "{ $role }".
role-no-command = No command begins with "{ $command }".
role-lacks-command = "{ $command }" is not among the commands of "{ $role }".
role-all-powerful = Whoever has "{ $command }" can take every right, so it needs the privilege "server".

claim-done-for = { $area } belongs to { $owner }, who has { $count } of { $max } plots.
claim-flags = The flags of your land: { $flags }
region-is = Region { $region }: { $area }, priority { $priority }. Owners: { $owners }. Members: { $members }. Flags: { $flags }.
region-list = { $pages ->
    [0] There are no regions.
    [1] Regions: { $names }
   *[other] { $count } regions, page { $page } of { $pages }: { $names }
}
region-bars = This land belongs to the region "{ $region }".
region-no-fighting = Players cannot fight here.
region-unknown = You know of no region called "{ $region }".
region-none-here = There is no region here.
region-exists = There is a region "{ $region }" already.
region-removed = The region "{ $region }" is gone.
region-not-yours = Only an owner of "{ $region }" can do that.
region-needs-owner = Only a moderator can change a region's first owner. To give a region up, remove it.
region-too-many = You can have { $max } regions.
region-too-large = Your regions would cover { $ground } nodes of ground, and can cover { $max }.
region-too-many-people = A region can list { $max } players and roles.
region-world-full = This world has as many regions as it can hold.
region-spawn-set = { $nodes ->
    [0] The spawn has no region now, unless the setting save.spawn_protection gives it one.
   *[other] The spawn's region reaches { $nodes } nodes each way, unless save.spawn_protection is set.
}
region-spawn-fixed = That region moves with the spawn point. "region spawn RADIUS" sets its size.
region-shown = Regions are drawn: yours in green, the server's in blue, and others' in orange. Type that again to stop.
region-hidden = Regions are no longer drawn.

player-unknown = { $player } has never played in this world.
player-is-here = { $player } is at { $pos }, with health { $health }.
player-is-away = { $player } is away, and left at { $pos }, with health { $health }.
player-taken = Took { $count } × { $item } from { $player }.
player-not-in-backup = Backup { $backup } has nothing of { $player } in this world.
player-restored = { $player } has what they had in backup { $backup }. Anything listed below is what that has replaced.

pregen-idle = No land is being generated ahead.
pregen-running = Generating: { $done } of { $count } chunks, with at least { $time } to go.
pregen-too-large = That is { $count } chunks, and one run takes up to { $max }.

mods-overworld-only = A mod's nodes can be placed only in the overworld.
pregen-busy = Land is being generated already. Wait for that, or use "pregen stop".
