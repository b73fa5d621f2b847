## Selectors and arguments

selector-unknown = "{ $word }" is not a selector: @s, @p, @a, @r or @e.
selector-unclosed = "{ $word }" must end with ].
selector-bad-option = A selector has no option "{ $word }". It takes type, name, tag, scores, distance, x, y, z, dx, dy, dz, sort and limit.
selector-bad-value = "{ $word }" does not fit { $key }. Write it as in { $key }={ $like }.
selector-none = The selector finds nobody.
selector-several = The selector finds { $count }, where only one fits. Add limit=1.
command-mixed-coordinates = "{ $word }" does not fit: either all three coordinates begin with ^, or none does.
command-bad-range = "{ $word }" is not a range of whole numbers, such as 3, 1..5, 10.. or ..0.
command-bad-label = "{ $word }" is not a name of up to { $max } letters, digits, _, - and dots.
command-more = and { $count } more
message-bad-gap = "{ $word }" is not {"{name SELECTOR}"}, {"{score HOLDER OBJECTIVE}"} or, at the start, {"{key KEY}"}.
execute-true = the condition holds: { $count }
execute-untrue = The condition does not hold.
kill-removed = removed { $player }

## Scores and tags

objective-unknown = There is no objective "{ $word }". Make it with "scoreboard add".
scoreboard-full = A world has up to { $max } objectives.
scoreboard-list = { $count ->
        [0] there are no objectives
       *[other] objectives: { $names }
    }
scoreboard-scores = { $count ->
        [0] nobody has a score
       *[other] the best of { $count }: { $scores }
    }
score-is = { $player } has { $score } { $objective }
score-none = { $player } has no score in { $objective }.
score-full = A world keeps up to { $max } scores.
score-by-zero = A score cannot be divided by zero.
tag-added = { $player } has the tag { $tag }
tag-removed = { $player } does not have the tag { $tag }
tag-list = { $count ->
        [0] { $player } has no tags
       *[other] { $player } has the tags { $names }
    }
tag-full = An entity has up to { $max } tags.
random-is = rolled { $number }

## Functions

function-done = ran { $name }, with the result { $result }
function-list = { $count ->
        [0] there are no functions; they are files in functions/ that end in .loamfn
        [one] 1 function: { $names }
       *[other] { $count } functions: { $names }
    }
function-unknown = There is no function "{ $word }".
function-faulty = The function "{ $word }" has an error, which reload names.
function-barred = This "{ $word }" reaches beyond the world, and cannot be used in a function or after execute.
function-too-deep = Functions have called each other { $max } deep, and were stopped.
function-too-long = This has run for { $max } steps, and was stopped.
function-bad-tag = "{ $word }" is not a function's tag: @load or @tick, alone on a line.
function-line-long = A command has up to { $max } characters.
function-lines-many = A function has up to { $max } lines.
function-bad-name = "{ $name }" cannot name a function, because it has a space in it.
function-twice = { $file } is the function "{ $name }" already. Letter case does not count.
function-not-file = This is not a file.
function-not-utf8 = The file must be UTF-8.
function-file-large = A function has up to { $each } KiB, and all together { $all } KiB.
function-files-many = A world's functions and packs have up to { $max } files and folders.
function-folder-deep = Folders of functions lie up to { $max } deep.
function-faults-many = Further errors in functions are not reported until the next reload.
return-outside = Only a function can return.
schedule-cleared = { $count ->
        [0] it was not scheduled
       *[other] it is no longer scheduled
    }
reload-functions = loaded { $count ->
        [one] 1 function
       *[other] { $count } functions
    }
reload-functions-failed = The functions stay as they were, because of { $count ->
        [one] 1 fault:
       *[other] { $count } faults:
    }

## Help

help-execute = Runs a command as others, elsewhere or on a condition, or stores its result. Clauses can be chained.
help-function = Runs a file of commands from the world's or a pack's functions folder, or lists them.
help-hint = Shows a few words above a player's hotbar for a moment.
help-message = Puts a line in a player's chat.
help-random = Rolls a whole number, for "execute store".
help-return = Ends a function, with a result.
help-score = Tells or changes scores. A holder is a selector or any name; one that begins with # is kept off the sidebar.
help-scoreboard = Makes, clears, removes and lists objectives, and shows one on everyone's screen.
help-tag = Adds, removes or lists the tags of players and other entities.
dimension-unknown = There is no dimension called { $word }. There are: { $names }.
