## 世界边界

border-none = 当前没有世界边界。它的中心将是 x { $x }，z { $z }。
border-stands = 世界边界宽 { $width }，中心为 x { $x }，z { $z }。
border-grows = 世界边界宽 { $width }，中心为 x { $x }，z { $z }，将在 { $seconds } 秒内扩大到 { $goal }。
border-shrinks = 世界边界宽 { $width }，中心为 x { $x }，z { $z }，将在 { $seconds } 秒内缩小到 { $goal }。
border-needs-width = 还没有世界边界。请先输入：worldborder set WIDTH
border-bad-width = 这会使边界宽度变为 { $width }，而宽度只能是 1 到 { $max }。
border-damage = 越过世界边界 { $nodes } 格之后，每多一格，每秒损失 { $health } 点生命。
border-warning = 距世界边界 { $nodes } 格以内，或边界将在 { $seconds } 秒内到达时，会发出警告。
border-bars = 那里在世界边界之外。
border-beyond = 你已越过世界边界 { $count } 格，快回去！
death-border = { $player } 迷失在世界边界之外。
help-worldborder = 查看、设置或移动围住世界的边界。

## 选区

select-none = 当前没有选区。
select-first = 第一个角：{ $pos }
select-second = 第二个角：{ $pos }
select-box = { $from } 到 { $to }：{ $size }，共 { $count } 个方块
select-needed = 请先用魔杖或 select 标出两个角。
select-too-small = 这样选区就不剩什么了。
help-select = 标出 fill、replace、clone 和 structure save 所作用的长方体。

## 编辑

edit-too-large = 共 { $count } 个方块，而 { $command } 最多处理 { $max } 个。
edit-outside-world = 这会延伸到 { $pos }，已在世界之外。
edit-progress = 处理中… { $percent }%
edit-counts = { $made ->
        [0] {""}
       *[other] ；新增物品：{ $made }
    }{ $destroyed ->
        [0] {""}
       *[other] ；销毁物品：{ $destroyed }
    }{ $left ->
        [0] {""}
       *[other] ；因此后已被改动而保留的位置：{ $left }
    }{ $crowded ->
        [0] {""}
       *[other] ；因地上物品过多、无处掉落而保留的容器：{ $crowded }
    }
fill-done = 已填充 { $count } 个方块{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ；改动太大，无法撤销
    }
replace-done = 已替换 { $count } 个方块{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ；改动太大，无法撤销
    }
paste-done = 已放置在 { $area }，改变了 { $count } 个方块{ $unknown ->
        [0] {""}
       *[other] ；以下方块在此未定义，已略过：{ $names }
    }{ edit-counts }{ $lost ->
        [0] {""}
       *[other] ；改动太大，无法撤销
    }
undo-done = 已撤销 { $edits } 次编辑，改变了 { $count } 个方块{ edit-counts }
redo-done = 已重做 { $edits } 次编辑，改变了 { $count } 个方块{ edit-counts }
undo-nothing = 没有可撤销的编辑。
redo-nothing = 没有可重做的编辑。
help-fill = 设置一个长方体或选区内的所有方块。
help-replace = 在一个长方体或选区内，把一种方块换成另一种。
help-clone = 复制一个长方体或选区，可顺时针旋转。X Y Z 是副本坐标最小的角。
help-undo = 撤销你上一次的 fill、replace、clone 或 structure place。
help-redo = 重做你上一次撤销的编辑。

## 结构

structure-saved = 已将 { $name }（{ $size }）保存为 { $file }
structure-deleted = 已删除 { $name }
structure-list = { $count ->
        [0] 还没有保存任何结构。
       *[other] { $count } 个结构：
    }
structure-bad-name = 结构的名称由 1 到 { $max } 个文字、数字、_ 或 - 组成。
structure-unknown = 没有名为“{ $name }”的结构。试试：structure list
structure-exists = 已有名为“{ $name }”的结构。请先删除它，或换一个名称。
structure-full = 服务器最多保存 { $max } 个结构。请先删除一个。
structure-failed = 操作失败：{ $cause }
structure-busy = 正在读写的结构太多，请稍后再试。
help-structure = 把一个长方体或选区按名称保存，之后可放置到服务器的任何世界中。
