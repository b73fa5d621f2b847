room-save-failed = The server cannot save. What you do now may be lost; tell its operator.
room-overdrawn = The world is frozen, because too many changes could not be saved. It goes on once saving works.
room-resumed = Saving has caught up, and the world goes on.
save-done = saved
save-throwaway = this world is a throwaway, and nothing of it is kept
save-failed = Saving failed: { $cause }

help-history = Tells who changed the node or chest that you point at or name, or what a player did, or what was done in an area.
help-rollback = Previews undoing what a player did, or what was done in an area, in the last TIME (such as 30m or 2d). Confirm does it; undo takes a rollback back.
help-claim = Claims the plot of 16 by 16 nodes that you stand in, and RADIUS more each way. Only you and those you share with can build or open things there.
audit-off = This world keeps no audit log.
audit-busy = Too many questions are being put to the audit log; try again shortly.
audit-too-large = That area touches { $count } blocks, and the limit is { $max }.
audit-unreadable = { $cause }; loam-world check tells more.
history-needs-node = Point at a node, or give its position.
history-none = The audit log has nothing on that.
history-more = There is more on page { $page }.
history-placed = { $age } ago, { $who } placed { $new } at { $pos }
history-removed = { $age } ago, { $who } removed { $old } at { $pos }{ $held ->
        [0] {""}
       *[other] , with { $held } items in it
    }
history-replaced = { $age } ago, { $who } replaced { $old } by { $new } at { $pos }{ $held ->
        [0] {""}
       *[other] , with { $held } items in it
    }
history-turned = { $age } ago, { $who } turned or used { $old } at { $pos }
history-took = { $age } ago, { $who } took { $count } { $item } from { $pos } ({ $slot })
history-put = { $age } ago, { $who } put { $count } { $item } into { $pos } ({ $slot })
history-swapped = { $age } ago, { $who } swapped { $old } for { $new } at { $pos } ({ $slot })
history-wrote = { $age } ago, { $who } changed { $key } from "{ $old }" to "{ $new }" at { $pos }
rollback-bad-time = "{ $word }" is not a length of time, such as 90s, 30m, 12h or 2d.
rollback-unknown = { $count ->
        [0] There has been no rollback in this world.
       *[other] This world's rollbacks are numbered 1 to { $count }.
    }
rollback-too-many = That would have to read more than { $max } changes. Take a shorter time or a smaller area.
rollback-nothing = There is nothing to undo.{ $left ->
        [0] {""}
       *[other] {" "}Changes that stay because others have built on them: { $left }.
    }
rollback-preview = That would undo changes at { $count ->
        [one] 1 place
       *[other] { $count } places
    } within { $area }. Nodes replaced: { $nodes }. Whoever dug a node keeps what it dropped.
rollback-left = Changes that stay because others have built on them: { $left }.
rollback-makes = It would put { $count } items back into containers: { $items }. They are taken from whoever took them; only what is not found is made anew.
rollback-destroys = It would take { $count } items out of containers: { $items }. They go back to whoever put them in; what has no room there is destroyed.
rollback-ask = Nothing has changed yet. To go ahead: rollback confirm
rollback-no-preview = Preview a rollback first, and confirm it within five minutes.
rollback-done = Rollback { $number } is done at { $count ->
        [one] 1 place
       *[other] { $count } places
    }{ $missed ->
        [0] {""}
       *[other] , and left { $missed } that changed meanwhile
    }{ $taken ->
        [0] {""}
       *[other] ; items taken back from players: { $taken }
    }{ $given ->
        [0] {""}
       *[other] ; items given back to players: { $given }
    }{ $made ->
        [0] {""}
       *[other] ; items made: { $made }
    }{ $destroyed ->
        [0] {""}
       *[other] ; items destroyed: { $destroyed }
    }. To take it back: rollback undo { $number }
claim-bars = This land is claimed by { $owner }.
claim-bars-spawn = The land around the spawn is protected.
claim-needs-player = Only a player who is in the world can do that.
claim-off = Land cannot be claimed here.
claim-common = This land must stay open to everybody.
claim-taken = { $owner } has claimed { $area }.
claim-near-spawn = Land within { $nodes } nodes of the spawn cannot be claimed.
claim-too-many = That would make { $count } plots, and you can have { $max }.
claim-too-many-friends = You can share with up to { $max } players.
claim-world-full = This world has as many claims as it can hold.
claim-done = { $area } is yours. You have { $count } of { $max } plots.
claim-none = { $owner } has no claim there.
claim-released = { $count ->
        [one] 1 plot is
       *[other] { $count } plots are
    } free again.
claim-shared = { $count ->
        [0] You share your land with nobody.
       *[other] You share your land with { $names }.
    }
claim-info = { $area } is claimed by { $owner }.
claim-info-free = Nobody has claimed { $area }.
claim-list = { $owner } has { $plots ->
        [0] no plots
        [one] 1 plot ({ $areas })
       *[other] { $plots } plots ({ $areas })
    }, and shares with { $count ->
        [0] nobody
       *[other] { $names }
    }.
claim-locked = { $owner } has locked this.
