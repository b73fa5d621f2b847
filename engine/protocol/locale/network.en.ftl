end-moved = You have gone on at another server of this network.
end-out-of-touch = This server cannot reach the rest of its network. Try again in a moment.
network-cannot-follow = That room is on another server, which this program cannot go to.
network-unreachable = The server that has the room "{ $room }" does not answer.
room-behind = This world is saved on one machine only, for now. Tell the operator if that lasts.
room-frozen = The world is frozen, because its server cannot reach the rest of its network. It goes on by itself.
room-on-server = The room { $room } is on the server { $server }; use the console there.
room-is-on = { $room }: { $mode } on { $map }, players { $players }, observers { $observers }, owner { $owner }, on { $server }
room-is-opening = { $room }: opening
room-is-stuck = { $room }: not open: { $cause }
room-no-server = no server can open it
room-opened-on = arrived in { $world } on { $server } after { $ms } ms
help-cluster = Shows the network of servers, moves a room to another server, or empties a server for an upgrade.
cluster-off = This server is in no network; see the setting cluster.etcd.
cluster-is = { $servers ->
        [one] 1 server
       *[other] { $servers } servers
    }, { $rooms ->
        [one] 1 room
       *[other] { $rooms } rooms
    }, { $players ->
        [one] 1 player
       *[other] { $players } players
    }; this is { $server }
cluster-server = { $server } at { $address }, version { $version }: players { $players }, rooms { $rooms }
cluster-server-draining = { $server } at { $address }, version { $version }: players { $players }, rooms { $rooms }, draining
cluster-pinned = The world of the room { $room } is kept on the server { $server } alone.
cluster-draining = The server { $server } is being drained; use cluster undrain first.
cluster-moved = the room { $room } is on { $server }, after { $ms } ms
cluster-alone = No other server could take over from { $server }.
cluster-drained = { $server } has no rooms and no players, and can be stopped
cluster-not-drained = { $server } still has { $players } players, and these rooms: { $rooms }. Draining goes on. A match moves once it is over, a copy of a template once it is empty, and a world that is not in the store never. A room also waits for a server that has its mods.
cluster-unfinished = That has not finished yet; cluster status shows how far it has come.
cluster-behind = The room { $room } cannot move until its world is in the store again.
cluster-later = The room { $room } moves as soon as it can: a match once it is over, a copy of a template once it is empty, and a world once it is in the store.
room-is-waiting = { $room }: not open: only the server { $server } has its world
world-not-yours-in-network = You have no world "{ $world }". The network's own worlds are deleted from a console.
cluster-lacks-mods = The server { $server } lacks mods of the room { $room }: { $mods }. Copy them into its worldmods/ first.
cluster-mods-off = The room { $room } is on { $server }, with these mods off: { $mods }. Copy them into its worldmods/, and open or move the room again.
