## The world border

border-none = There is no world border. Its centre would be x { $x }, z { $z }.
border-stands = The world border is { $width } wide, around x { $x }, z { $z }.
border-grows = The world border is { $width } wide, around x { $x }, z { $z }, and grows to { $goal } in { $seconds } s.
border-shrinks = The world border is { $width } wide, around x { $x }, z { $z }, and shrinks to { $goal } in { $seconds } s.
border-needs-width = There is no world border yet. Begin with: worldborder set WIDTH
border-bad-width = That would make the border { $width } wide, and it can be from 1 to { $max }.
border-damage = The world border takes { $health } health a second for each node beyond a margin of { $nodes }.
border-warning = The world border warns within { $nodes } nodes, and those whom it will reach in { $seconds } s.
border-bars = That is beyond the world border.
border-beyond = You are { $count ->
        [one] 1 node
       *[other] { $count } nodes
    } beyond the world border. Go back!
death-border = { $player } strayed beyond the world border.
help-worldborder = Shows, sets or moves the wall around the world.

## Selections

select-none = Nothing is selected.
select-first = First corner: { $pos }
select-second = Second corner: { $pos }
select-box = { $from } to { $to }: { $size }, { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }
select-needed = Mark two corners first, with a wand or with select.
select-too-small = That would leave nothing of the selection.
help-select = Marks the box that fill, replace, clone and structure save work on.

## Edits

edit-too-large = That is { $count } nodes, and { $command } takes up to { $max }.
edit-outside-world = That would reach { $pos }, which is outside the world.
edit-progress = Working… { $percent }%
edit-counts = { $made ->
        [0] {""}
       *[other] ; items made: { $made }
    }{ $destroyed ->
        [0] {""}
       *[other] ; items destroyed: { $destroyed }
    }{ $left ->
        [0] {""}
       *[other] ; places left, which have changed since: { $left }
    }{ $crowded ->
        [0] {""}
       *[other] ; containers left, since too much lies about for them to spill: { $crowded }
    }
fill-done = filled { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ; that is too much to undo
    }
replace-done = replaced { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ; that is too much to undo
    }
paste-done = placed at { $area }, changing { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }{ $unknown ->
        [0] {""}
       *[other] ; unknown here, and left out: { $names }
    }{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ; that is too much to undo
    }
undo-done = undid { $edits ->
        [one] 1 edit
       *[other] { $edits } edits
    }, changing { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }{ edit-counts }
redo-done = redid { $edits ->
        [one] 1 edit
       *[other] { $edits } edits
    }, changing { $count ->
        [one] 1 node
       *[other] { $count } nodes
    }{ edit-counts }
undo-nothing = You have no edit to undo.
redo-nothing = You have no edit to redo.
help-fill = Sets every node of a box, or of the selection.
help-replace = Turns one kind of node into another, in a box or in the selection.
help-clone = Copies a box or the selection, turned clockwise if you like. X Y Z is the copy's lowest corner.
help-undo = Takes back your last fill, replace, clone or structure place.
help-redo = Takes back your last undo.

## Structures

structure-saved = saved { $name } ({ $size }) as { $file }
structure-deleted = deleted { $name }
structure-list = { $count ->
        [0] No structure has been saved.
        [one] 1 structure:
       *[other] { $count } structures:
    }
structure-bad-name = A structure's name is 1 to { $max } letters, digits, _ and -.
structure-unknown = There is no structure "{ $name }". Try: structure list
structure-exists = There is a structure "{ $name }" already. Delete it first, or choose another name.
structure-full = The server keeps up to { $max } structures. Delete one first.
structure-failed = That did not work: { $cause }
structure-busy = Too many structures are being read or written. Try again in a moment.
help-structure = Saves a box or the selection under a name, and places it again, in any world of the server.
