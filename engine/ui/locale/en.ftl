## Buttons

button-back = Back
button-cancel = Cancel
button-done = Done
button-ok = OK

## The title screen

title-motto = Dig in. Build up. Wander far.
title-version = Loam { $version }
title-play = Play
title-join = Join a server
title-quit = Quit

## Worlds

worlds-title = Your worlds
worlds-none = No worlds yet. Make one, and it will be kept here.
worlds-play = Play
worlds-new = New world
worlds-rename = Rename
worlds-delete = Delete
worlds-damaged = Its description cannot be read
worlds-played-now = Played just now
worlds-played-minutes = { $count ->
    [one] Played a minute ago
   *[other] Played { $count } minutes ago
}
worlds-played-hours = { $count ->
    [one] Played an hour ago
   *[other] Played { $count } hours ago
}
worlds-played-days = { $count ->
    [one] Played a day ago
   *[other] Played { $count } days ago
}
worlds-default-name = { $number ->
    [1] My world
   *[other] My world { $number }
}
worlds-name = Name
worlds-create = Create
worlds-more = More
worlds-less = Less
worlds-seed = Seed
worlds-seed-hint = Random, or a number or text
worlds-mode = Mode
worlds-terrain = Terrain
worlds-terrain-hills = Hills and seas
worlds-terrain-flat = Flat
import-title = Import a world
import-none = No Luanti or Minetest worlds were found. Type a world's folder below.
import-folder = Folder
import-hint = Another, with world.mt in it
import-note = Close the world in Luanti first. It is copied, and stays as it is. The copy keeps its game and mods, or with stand-ins is played in Loam's game.
import-start = Import
import-stand-ins = Use stand-ins
import-lacks-game = The world cannot go on under its own game: { $cause }
import-renamed = Play it with
import-other-game = Use this game
import-keep-installed = Its game and mods must stay installed, or it will not open.
import-who = Who are you in this world? The choice is kept.
import-new-player = a new player
import-offer = Install what is missing and import it again, or play it in Loam's game, with stand-ins for its nodes and items.
worlds-difficulty = Difficulty
worlds-peaceful = Peaceful
worlds-easy = Easy
worlds-normal = Normal
worlds-hard = Hard
worlds-keep-inventory = Keep items on death
worlds-details = Details
worlds-copy-seed = Copy the seed
worlds-copy = Copy the world
worlds-copy-name = { $name } (copy)
worlds-back-up = Back up now
worlds-restore = Restore as a new world
worlds-restored-name = { $name } (restored)
worlds-no-backups = No backups yet.
worlds-backup = Backup { $number }
worlds-daily-backup = Daily backup { $number }
worlds-made-now = Made just now
worlds-made-minutes = { $count ->
    [one] Made a minute ago
   *[other] Made { $count } minutes ago
}
worlds-made-hours = { $count ->
    [one] Made an hour ago
   *[other] Made { $count } hours ago
}
worlds-made-days = { $count ->
    [one] Made a day ago
   *[other] Made { $count } days ago
}
worlds-delete-title = Delete this world?
worlds-delete-warning = “{ $name }”, everything built in it and its backups will be gone. This cannot be undone.
worlds-keep = Keep it
worlds-delete-for-good = Delete for good
mode-survival = Survival
mode-spectator = Spectator
mode-creative = Creative
mode-ctf = Capture the flag

## Luanti's games, mods and texture packs

worlds-own-game = Built in
worlds-mods = Mods
worlds-mods-and-settings = Mods and settings
worlds-mods-on = { $count ->
    [0] Choose…
    [one] 1 mod…
   *[other] { $count } mods…
}
worlds-no-generator = This game asks for terrain that Loam cannot make. It gets v7's instead.
worlds-generator-hills = Hills and seas (v7)
worlds-generator-valleys = Valleys
worlds-generator-carpathian = Carpathian
worlds-generator-singlenode = Empty (singlenode)
setup-mods = Mods ({ $count } on)
setup-no-mods = No mods are installed. Get some under Content, in the main menu.
setup-cannot-run = Needs other mods
setup-brings = Turns on as well: { $names }
setup-missing = Needs mods that are neither in this game nor installed: { $names }
setup-lost = This world uses mods that are not installed: { $names }
setup-drop-lost = Turn them off
setup-filter = Find a setting
setup-no-settings = There are no such settings.
setup-on = On
setup-off = Off
setup-reset = Reset
setup-number = A number
setup-whole-number = A whole number
setup-between = { $number } from { $least } to { $most }
setup-at-least = { $number }, at least { $least }
content-title = Content
content-installed = Installed
content-online = ContentDB
content-file = From a file
content-none = No games, mods or texture packs are installed. Search ContentDB for some.
content-any-kind = Anything
content-game = Game
content-mod = Mod
content-textures = Texture pack
content-author = By { $names }
content-licence = Licence: { $licence }
content-no-licence = Licence: not known
content-needs = Needs: { $names }
content-folder = Folder: { $names }
content-not-own = It is in one of Luanti's folders, which Loam leaves alone.
content-broken = Has a fault
content-in-use = In use
content-use = Use
content-stop-using = Stop using
content-words-hint = Leave empty for the most popular
content-search = Search
content-not-asked = Search Luanti's games, mods and texture packs at { $server }. Nothing is sent until you do.
content-nothing-found = Nothing was found.
content-install = Install
content-reinstall = Install again
content-update = Check for updates
content-file-about = Install a game, a mod or a texture pack from a zip or a folder.
content-path-hint = ~/Downloads/mesecons.zip
content-file-note = It is copied, and takes the place of an installed one with the same name.
content-asking = Asking ContentDB…
content-downloading = Downloading…
content-unpacking = Unpacking…
content-removing = Removing…
content-proposal = { $count ->
    [one] Download this package?
   *[other] Download these { $count } packages?
}
content-download = Download
content-unmet = Also needed: { $name }, which ContentDB does not have.
content-unmet-game = Also needed: { $name }, which is part of the game { $game }.
content-remove = Remove
content-remove-title = Remove this package?
content-remove-warning = “{ $title }” will be deleted from this computer.
content-remove-used = “{ $title }” will be deleted from this computer. These worlds need it: { $worlds }.
report-installed = Installed: { $titles }
report-installed-beside = Installed: { $titles }. What was there before had changes of yours, and is now in { $kept }
report-registered = The name { $name } is now yours on this server. This computer will remember the login.
report-up-to-date = Everything that came from ContentDB is up to date.
report-content-failed = That did not work, and nothing was changed: { $cause }

## Servers

servers-none = Servers that you join or save are listed here.
servers-address = Address
servers-address-hint = example.org, or an invitation
servers-name = Your name
servers-bad-name = A name has 1 to 20 letters (A to Z), digits, _ or -.
servers-join = Join
servers-save = Save
servers-forget = Forget
servers-refresh = Refresh
servers-asking = Asking…
servers-nearby = On your network
servers-players = { $count } / { $most } players
servers-link = v{ $version } · { $ms } ms

## Waiting, endings and reports

wait-opening = Opening the world
wait-connecting = Connecting
wait-replay = Opening the replay
wait-travelling = Getting the map ready
wait-destination = On the way to { $world }
wait-content = Loading the game
wait-land = Laying out the land
wait-importing = Importing the world
wait-copying = Copying and checking the world…
wait-saving = Saving the world
wait-host = Waiting for the host to let you in
ended-title = Disconnected
ended-reconnect = Reconnect
ended-to-menu = Back to the menu
ended-key-title = Is this the same server?
ended-key-warning = Trust the new key only if the server's operator tells you that it was changed.
ended-trust = Trust the new key
report-title = Something went wrong
report-good-title = Done
report-imported = “{ $world }” is now one of your worlds.
report-invitation-unanswered = Your friend's game did not answer. Ask them to play that world, choose Open to friends, and send a new invitation.
report-import-failed = The world was not imported: { $cause }
report-picture-saved = Screenshot saved as { $path }
report-replay-saved = Replay saved as { $path }
report-replay-foreign = { $file } is not a Loam replay.
report-replay-newer = { $file } was saved by a newer Loam. Update the game to watch it.
report-replay-unreadable = The replay { $file } cannot be played: { $cause }
report-bad-invitation = That invitation is cut short, or is from another version of Loam. Ask for it again.
report-view-shrunk = The graphics card is out of memory, so the view range is { $range } nodes for now.
report-not-advertised = Your game will not be listed on the local network, but friends can join by its address. ({ $cause })
report-unreadable = A file cannot be read, so it is left as it is and changes to it will not be kept. Mend or remove it, then start Loam again.

    { $cause }
report-not-saved = A file could not be written: { $cause }
report-world-failed = There is a problem with the world: { $cause }
report-world-in-use = That world is open in another game or server. Close it there first.
report-bad-address = That is not an address. Try one such as example.org, 192.0.2.7:30100 or [::1]:30100.
report-network-failed = The network cannot be used: { $cause }

## In a world

pause-title = Paused
pause-title-online = Menu
pause-goes-on = The game goes on while you are here.
pause-resume = Back to the game
pause-resume-replay = Back to the replay
pause-room = Room and people
pause-save-replay = Save a replay
pause-replay-coming = Fetching the replay: { $percent }%
pause-open-to-friends = Open to friends
friends-title = Invite friends
friends-nearby = Friends on your network find this game under Join a server, at { $address }.
friends-router-not-asked = For friends elsewhere, your router must open a port. It closes again when you leave the world.
friends-router-asking = Asking the router…
friends-router-mapped = Friends anywhere can reach you, at { $address }.
friends-router-silent = No router offers to open a port. Turn on UPnP or NAT-PMP in its settings.
friends-router-refused = The router would not open a port. It may forbid that, or be behind another router.
friends-router-behind = Your router is behind another, perhaps your provider's ({ $address }), so only IPv6 can reach you. Forward the port there too, ask your provider for a public address, or let a friend host.
friends-forward = Or forward UDP port { $port } to { $address } by hand, and give friends your public address.
friends-ask-router = Ask the router
friends-ask-again = Ask again
friends-invitation = Whoever has the invitation can join without asking, until you leave the world.
friends-copied = Copied. Friends open the link, or paste it under Join a server.
friends-copy = Copy the invitation
pause-to-lobby = To the lobby
pause-save-and-leave = Save and leave
pause-leave = Leave the server
pause-quit = Quit Loam
pause-knock-new = { $player } ({ $address }) asks to join
pause-knock-known = Somebody ({ $address }) asks to join as { $player }, and would get their things
pause-knock-admit = Let in
pause-knock-refuse = Turn away
died-title = You died
died-respawn = Respawn
chat-hint = Say something, or type / for commands
chat-hint-short = Say something
hint-walk = Walk
hud-gained = +{ $count } { $item }
hud-inventory-full = Your inventory is full
hud-needs-tool = Needs: { $tool }
hud-cannot-dig = This cannot be dug
hud-waypoint = { $name }, { $distance } m
hud-players = { $count ->
    [one] 1 player
   *[other] { $count } players
}
hud-latency = { $ms } ms
palette-search = Search
palette-nothing = Nothing matches
palette-bin = Bin
palette-bin-hint = Put a stack here to discard it
craft-take = Click to make it; Shift-click to make all
book-title = Recipes
book-several = { $count } × { $item }
book-missing = Missing: { $count } × { $item }
book-or-alike = { $item } or the like
book-needs-workbench = Needs a workbench
book-makes-other = Your materials make { $item } instead
book-loaded = Already put in
book-supply = Click to put it in
book-click = Click to lay it out
slot-condition = Condition: { $percent }%

## Logging in

signin-log-in = Log in
signin-log-in-about = The name { $name } is registered on this server. If it is yours, give its password.
signin-register = Register
signin-register-about = Choose a password, and the name { $name } will be yours on this server.
signin-password = Password
signin-repeat = Once more
signin-wrong = That was not the password.
signin-length = At least { $count } characters. Use one that you use nowhere else.
signin-differ = The two are not the same.
signin-remembered = This computer remembers the login, but never the password.
signin-log-out = Log out
signin-log-out-warning = Every computer that remembers your login on this server will ask for the password again.

## The lobby

rooms-title = Lobby
rooms-none = There are no rooms yet. Make one.
rooms-no-match = No room passes these filters.
rooms-search = Room, map or owner
rooms-any-mode = Any mode
rooms-with-space = Has space
rooms-without-password = No password
rooms-seating = Seating
rooms-playing = Under way
rooms-observers = { $count } observing
rooms-observe = Observe
rooms-new = New room
rooms-default-name = { $owner }'s room
rooms-map = Map
rooms-new-map = A new map
rooms-limit = Player limit
rooms-no-limit = As the server allows
rooms-password-hint = None: anyone may join
rooms-allow-observers = Allow observers
rooms-door-title = This room is locked
rooms-door-about = “{ $name }” asks for a password.
rooms-refused-title = The server says

## People in the lobby or a room

people-whisper = Whisper
people-ignore = Ignore
people-unignore = Unignore
people-notices = Notices
people-ignored = { $name } (ignored)
people-moderator = { $name } (mod)
people-guest = { $name } (guest)
people-owner = { $name } (owner)
people-observers = Observers
people-follow = Follow
people-kick = Kick
people-hand-over = Make owner
people-close = Close the room
people-close-warning = Everyone in it goes back to the lobby, and a match that is being played ends.
journey-title = Change the map
journey-map-hint = Its name
journey-known-maps = Or choose one
journey-about = Everyone in the room comes along. A new name makes a new map.
journey-bad-signs = The signs ?, & and = cannot be used here.
journey-own-mode = The map's own
journey-go = Travel

## Seats

seats-title = Seats
seats-seating = Seats are being taken
seats-needs-rivals = The match needs someone in each of two teams.
seats-needs-rivals-owner = Wait for others to take a seat, or play against computers.
seats-ready-count = { $count } of { $all } ready. The match starts when everyone is.
seats-starting = The match starts in { $seconds }
seats-playing = The match is under way. A seat can still be handed to an observer.
seats-over = Next map in { $seconds }
seats-team = Team
seats-player = Player and colour
seats-faction = Faction
seats-colour = Colour: { $colour }
seats-random = Random
seats-random-about = A faction is a starting kit. Random draws one when the match starts.
seats-nobody = Nobody
seats-computer = Computer
seats-away = { $name } (away)
seats-take = Sit here
seats-take-about = Click to take this seat.
seats-stand-up = Stand up
seats-menu-title = Who takes seat { $number }?
seats-give = Or click an observer to hand it to them.
seats-no-observers = Nobody else is observing.
seats-ready = Ready
seats-not-ready = Not ready
seats-play-computers = Play against computers
seats-fill = Fill with computers
seats-start = Start now
seats-look-around = Look around

## Observing and replays

watch-flying = Observing: free camera
watch-following = Following { $name }
watch-follow = Follow a player
watch-next = Next player
watch-previous = Previous player
watch-let-go = Fly freely
watch-use-bar = Use the bar
watch-skip = Skip
watch-speed = Speed
replays-title = Replays
replays-none = No replays yet. In a game, choose “Save a replay” in the menu.
replays-play = Play
replays-pause = Pause
replays-again = Again
replays-speed = { $factor }×
replays-size = { $mib } MiB
replays-saved-minutes = { $count ->
    [0] Saved just now
    [one] Saved a minute ago
   *[other] Saved { $count } minutes ago
}
replays-saved-hours = { $count ->
    [one] Saved an hour ago
   *[other] Saved { $count } hours ago
}
replays-saved-days = { $count ->
    [one] Saved a day ago
   *[other] Saved { $count } days ago
}
replays-delete-title = Delete this replay?
replays-delete-warning = “{ $name }” will be gone. This cannot be undone.

## The debug screen

debug-position = At { $at } in block { $block }, facing { $heading }
debug-north = north (+z)
debug-west = west (-x)
debug-south = south (-z)
debug-east = east (+x)
debug-light = Sky light { $sky }, lamp light { $lamp }, time { $time }
debug-aim = Aiming at { $name } ({ $id }) at { $at }
debug-no-aim = Aiming at nothing
map-hint = Drag to move, and scroll to zoom. Right-click or Enter sets a waypoint.
map-death = You died here
map-waypoint = Waypoint
map-name = Name
map-save = Save
map-delete = Delete
map-cancel = Cancel

debug-gpu = GPU: { $main } ms for the world, { $shadows } ms for shadows
debug-gpu-untimed = GPU: no times
debug-drawing = { $fps } frames a second, { $calls } draw calls, { $quads } quads
debug-blocks = { $drawn } of { $held } blocks drawn, view range { $range }
debug-memory = Map { $map } MiB, graphics { $gpu } MiB
debug-traffic = In { $received } KiB/s, out { $sent } KiB/s, round trip { $ms } ms
debug-frame = Frame { $mean } ms, worst { $worst }
debug-tick = Tick { $mean } ms, worst { $worst }

## Settings

settings-title = Settings
settings-video = Video
settings-sound = Sound
settings-controls = Controls
settings-keys = Keys
settings-gamepad = Gamepad
settings-press-button = Press a button
settings-vsync = Vertical sync
settings-general = General
settings-view-range = View range
settings-far-range = Far land
settings-far-off = Off
settings-nodes = { $count } m
settings-field-of-view = Field of view
settings-degrees = { $count }°
settings-percent = { $count }%
settings-render-scale = Render scale
settings-brightness = Brightness
settings-preset = Graphics
settings-low = Low
settings-medium = Medium
settings-high = High
settings-other = Custom
settings-shadows = Sun shadows
settings-anti-aliasing = Anti-aliasing
settings-frame-cap = Frame cap
settings-frames = { $count ->
    [0] None
   *[other] { $count } a second
}
settings-fullscreen = Fullscreen
settings-volume = Volume
settings-effects = Effects
settings-music = Music
settings-minimap = Minimap
settings-coordinates = Coordinates
settings-captions = Captions for sounds
settings-sensitivity = Sensitivity
settings-invert-look = Invert up and down
settings-toggle-sneak = Sneak stays on
settings-toggle-sprint = Sprint stays on
settings-press-key = Press a key, or Esc to keep it
settings-unbound = No key
settings-reset-keys = Reset all
settings-language = Language
settings-system-language = As the system
settings-interface-scale = Interface size
settings-reduced-motion = Reduced motion
settings-skin = Skin
settings-skin-number = { $number } of { $count }
settings-own-skin = My own skin
report-skin-unusable = A skin of your own is a PNG file of 64 by 64 pixels. Drop one on this window, or save it as skin.png beside your settings. { $cause }
settings-skin-in-play = Your skin can be chosen here once you are in a world.

## Controls

control-forward = Walk forward
control-back = Walk back
control-left = Step left
control-right = Step right
control-jump = Jump
control-sneak = Sneak
control-sprint = Sprint
control-fly = Fly
control-dig = Dig
control-place = Place or use
control-pick = Pick what is aimed at
control-drop = Drop
control-inventory = Inventory
control-chat = Chat
control-command = Command
control-players = Player list
control-map = Map
control-zoom = Zoom
control-camera = Change camera
control-hide-hud = Hide the interface
control-screenshot = Screenshot
control-debug = Debug screen
control-fullscreen = Fullscreen
control-pause = Menu
control-next-slot = Next slot
control-previous-slot = Previous slot
control-slot = Slot { $number }
control-replay-pause = Replay: pause
control-replay-back = Replay: back 10 s
control-replay-forward = Replay: on 10 s
control-replay-slower = Replay: slower
control-replay-faster = Replay: faster

## Keys, by their codes. Any other goes by what is printed on it.

key-MouseLeft = Left click
key-MouseRight = Right click
key-MouseMiddle = Middle click
key-MouseBack = Mouse back
key-MouseForward = Mouse forward
key-WheelUp = Wheel up
key-WheelDown = Wheel down
key-Space = Space
key-Slash = /
key-ShiftLeft = Left Shift
key-ShiftRight = Right Shift
key-ControlLeft = Left Ctrl
key-ControlRight = Right Ctrl
key-AltLeft = Left Alt
key-AltRight = Right Alt
key-ArrowUp = Up arrow
key-ArrowDown = Down arrow
key-ArrowLeft = Left arrow
key-ArrowRight = Right arrow
key-PadSouth = A
key-PadEast = B
key-PadWest = X
key-PadNorth = Y
key-PadLeftBumper = Left bumper
key-PadRightBumper = Right bumper
key-PadLeftTrigger = Left trigger
key-PadRightTrigger = Right trigger
key-PadLeftStick = Left stick
key-PadRightStick = Right stick
key-PadDPadUp = D-pad up
key-PadDPadDown = D-pad down
key-PadDPadLeft = D-pad left
key-PadDPadRight = D-pad right
key-PadSelect = View
