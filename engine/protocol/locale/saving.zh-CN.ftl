room-save-failed = 服务器无法保存。你现在的改动可能会丢失，请告知管理员。
room-overdrawn = 未能保存的改动过多，世界已冻结。保存恢复后将继续运行。
room-resumed = 保存已恢复，世界继续运行。
save-done = 已保存
save-throwaway = 这是临时世界，不会保存任何内容
save-failed = 保存失败：{ $cause }

help-history = 查看是谁改动了你指向或指定的方块或箱子，或某位玩家做过什么，或某个区域内发生过什么。
help-rollback = 预览撤销某位玩家或某个区域在最近 TIME（如 30m 或 2d）内的改动。confirm 执行，undo 撤回一次回滚。
help-claim = 认领你所在的 16×16 地块，以及向四周各延伸 RADIUS 个地块。只有你和你分享的玩家能在那里建造或打开东西。
audit-off = 这个世界不保存审计日志。
audit-busy = 审计日志的查询过多，请稍后再试。
audit-too-large = 该区域涉及 { $count } 个区块，上限是 { $max }。
audit-unreadable = { $cause }；详情请运行 loam-world check。
history-needs-node = 请指向一个方块，或给出它的坐标。
history-none = 审计日志中没有相关记录。
history-more = 第 { $page } 页还有更多。
history-placed = { $age } 前，{ $who } 在 { $pos } 放置了 { $new }
history-removed = { $age } 前，{ $who } 在 { $pos } 移除了 { $old }{ $held ->
        [0] {""}
       *[other] ，其中有 { $held } 件物品
    }
history-replaced = { $age } 前，{ $who } 在 { $pos } 把 { $old } 换成了 { $new }{ $held ->
        [0] {""}
       *[other] ，其中有 { $held } 件物品
    }
history-turned = { $age } 前，{ $who } 在 { $pos } 转动或使用了 { $old }
history-took = { $age } 前，{ $who } 从 { $pos } 取出了 { $count } 个 { $item }（{ $slot }）
history-put = { $age } 前，{ $who } 向 { $pos } 放入了 { $count } 个 { $item }（{ $slot }）
history-swapped = { $age } 前，{ $who } 在 { $pos } 用 { $new } 换走了 { $old }（{ $slot }）
history-wrote = { $age } 前，{ $who } 在 { $pos } 把 { $key } 从“{ $old }”改为“{ $new }”
rollback-bad-time = “{ $word }”不是时长，时长形如 90s、30m、12h 或 2d。
rollback-unknown = { $count ->
        [0] 这个世界还没有回滚过。
       *[other] 这个世界的回滚编号为 1 到 { $count }。
    }
rollback-too-many = 需要读取的改动超过 { $max } 条。请缩短时间或缩小区域。
rollback-nothing = 没有可撤销的改动。{ $left ->
        [0] {""}
       *[other] 有 { $left } 条改动因他人已在其上建造而保留。
    }
rollback-preview = 将撤销 { $area } 内 { $count } 处的改动，替换 { $nodes } 个方块。挖掘者仍保留已得到的掉落物。
rollback-left = 有 { $left } 条改动因他人已在其上建造而保留。
rollback-makes = 将向容器放回 { $count } 件物品：{ $items }。这些物品会从取走者那里收回；只有找不到的才会重新生成。
rollback-destroys = 将从容器中取出 { $count } 件物品：{ $items }。这些物品会还给放入者；放不下的将被销毁。
rollback-ask = 尚未做任何改动。如要执行：rollback confirm
rollback-no-preview = 请先预览回滚，并在五分钟内确认。
rollback-done = 回滚 { $number } 已在 { $count } 处完成{ $missed ->
        [0] {""}
       *[other] ，另有 { $missed } 处因期间发生变化而保留
    }{ $taken ->
        [0] {""}
       *[other] ；从玩家处收回物品：{ $taken }
    }{ $given ->
        [0] {""}
       *[other] ；归还玩家物品：{ $given }
    }{ $made ->
        [0] {""}
       *[other] ；新增物品：{ $made }
    }{ $destroyed ->
        [0] {""}
       *[other] ；销毁物品：{ $destroyed }
    }。如要撤回：rollback undo { $number }
claim-bars = 这块地已被 { $owner } 认领。
claim-bars-spawn = 出生点周围的土地受到保护。
claim-needs-player = 只有身在世界中的玩家才能这样做。
claim-off = 这里不能认领土地。
claim-common = 这片土地必须对所有人开放。
claim-taken = { $owner } 已认领 { $area }。
claim-near-spawn = 距出生点 { $nodes } 格以内的土地不能认领。
claim-too-many = 这样你将有 { $count } 个地块，而上限是 { $max }。
claim-too-many-friends = 最多只能与 { $max } 位玩家分享。
claim-world-full = 这个世界的认领数已达上限。
claim-done = { $area } 现在属于你。你已有 { $count } 个地块，上限是 { $max }。
claim-none = { $owner } 在那里没有认领的土地。
claim-released = 已放弃 { $count } 个地块。
claim-shared = { $count ->
        [0] 你没有与任何人分享土地。
       *[other] 你与 { $names } 分享土地。
    }
claim-info = { $area } 已被 { $owner } 认领。
claim-info-free = { $area } 无人认领。
claim-list = { $owner } { $plots ->
        [0] 没有地块
       *[other] 有 { $plots } 个地块（{ $areas }）
    }，{ $count ->
        [0] 未与任何人分享
       *[other] 与 { $names } 分享
    }。
claim-locked = { $owner } 已将其上锁。
