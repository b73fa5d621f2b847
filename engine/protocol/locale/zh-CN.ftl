## 连接结束的原因

end-closed = 连接已关闭。
end-shutdown = 服务器已关闭。
end-timed-out = 连接超时。
end-no-answer = 该地址上没有服务器应答。
end-failed = 连接失败：{ $cause }
end-key-changed = 此服务器的密钥与之前不同。可能是管理员重新搭建了服务器，也可能有人在冒充它。原密钥为 { $pinned }，现为 { $found }。
end-version = 此客户端使用协议 { $client }，而服务器使用协议 { $server }。
end-name-taken = { $player } 已在此服务器中。
end-full = 服务器已满：最多容纳 { $max } 名玩家。
end-login-stalled = 登录长时间没有进展。
end-record-damaged = 无法读取你的存档数据。数据已原样保留，请让管理员查看服务器日志。
end-bad-message = 服务器无法接受一条消息：{ $cause }。
end-server-fault = 服务器发送了错误的内容：{ $cause }。
end-too-slow = 你的网络连接跟不上服务器。
end-kicked = 管理员已将你移出服务器。
end-kicked-for = 管理员已将你移出服务器：{ $reason }

## 聊天

chat-said = <{ $player }> { $text }
chat-too-fast = 发送太快了，请稍后再试。
player-joined = { $player } 加入了游戏。
player-left = { $player } 离开了游戏。
room-save-failed = 服务器无法保存。你现在的改动可能会丢失，请告知管理员。
room-overdrawn = 未能保存的改动过多，世界已冻结。保存恢复后将继续运行。
room-resumed = 保存已恢复，世界继续运行。
inventory-full = 物品栏已满。
form-notice = 通知

death-fall = { $player } 从高处摔落而死。
death-drowned = { $player } 溺水而死。
death-node = { $player } 死于{ $node }。
death-other = { $player } 死了。

## 解析命令

command-unknown = 没有“{ $word }”这个命令。请试试 help。
command-forbidden = 只有管理员才能使用“{ $word }”。管理员可在服务器控制台输入“op { $player }”来授权。
command-unexpected = “{ $word }”不应出现在这里。
command-incomplete = 命令不完整。
command-missing = 缺少 { $argument }。
command-usage = 用法：{ $usage }
command-needs-player = 请指定玩家。
command-bad-choice = “{ $word }”不是以下之一：{ $choices }。
command-bad-integer = “{ $word }”不是 { $low } 到 { $high } 之间的整数。
command-bad-number = “{ $word }”不是 { $low } 到 { $high } 之间的数。
command-bad-coordinate = “{ $word }”不是坐标，坐标形如 12、-3 或 ~2。
command-outside-world = “{ $word }”超出了世界范围：水平各 30000000 格，上下各 32000 格。
command-bad-node = 没有“{ $word }”这种方块。
command-bad-item = 没有“{ $word }”这种物品。
command-bad-player = 这里没有名为“{ $word }”的玩家。
command-bad-texture = 没有“{ $word }”这张贴图。
command-bad-sound = 没有“{ $word }”这个声音。
command-bad-rule = 没有“{ $word }”这条规则。
command-bad-creature = 没有“{ $word }”这种生物。
command-bad-colour = “{ $word }”不是颜色，颜色形如 ff9a50。
command-done = 完成

## 回答

setnode-done = 已将 { $pos } 设为 { $name }
setnode-damaged = { $pos } 所在的区块在磁盘上已损坏，无法修改。
fill-done = 已填充 { $count } 个方块
fill-too-large = 共 { $count } 个方块，而 fill 最多处理 { $max } 个。
forceload-added = 已保持加载 { $count } 个区块
forceload-removed = 已释放 { $count } 个区域
forceload-list = { $count ->
        [0] 没有强制加载的区域
       *[other] 强制加载：{ $areas }
    }
forceload-too-large = 最多可强制加载 { $areas } 个区域、{ $blocks } 个区块。
time-is = 现在是 { $clock }，当天第 { $ticks } 刻；世界已运行 { $age } 刻
weather-is = 天气为 { $kind }
difficulty-is = 难度为 { $kind }
schedule-done = 已安排在游戏时间 { $time } 执行
schedule-full = 最多可安排 { $max } 条命令。
tp-done = 已将 { $player } 传送到 { $pos }
give-done = 已给予 { $player } { $count } × { $item }
give-full = { $player } 的物品栏已满。
clear-done = 已清空 { $player } 的物品栏
health-is = { $player } 的生命值为 { $health }
push-done = 已推动 { $player }
speed-done = { $player } 的移动速度为 { $percent }%
ability-done = { $player } 的 { $ability } 已设为 { $state }
playsound-done = 正在播放声音 { $id }
stopsound-done = 已停止 { $count } 个声音
spawner-added = 已添加粒子发生器 { $id }
figure-crowded = 那里的实体已经太多了。
figure-cleared = 已移除 { $count } 个人偶
players-list = { $count ->
        [0] 没有玩家
       *[other] { $count } 名玩家：{ $names }
    }
seed-is = 种子是 { $seed }
op-done = { $player } 在离开前可以使用所有命令
deop-done = { $player } 不能再使用管理员命令
tick-query = 每秒 { $rate } 刻，{ $state }；每刻耗时平均 { $mean } 毫秒，p50 { $p50 } 毫秒，p95 { $p95 } 毫秒，p99 { $p99 } 毫秒
tick-running = 运行中
tick-frozen = 已冻结
tick-freeze-done = 世界已冻结
tick-unfreeze-done = 世界正在运行
tick-not-frozen = 只有冻结的世界才能单步运行。请先使用“tick freeze”。
tick-step-done = 已单步运行 { $count } 刻
tick-sprint-done = 用 { $ms } 毫秒运行了 { $count } 刻，每刻 { $each } 毫秒
tick-rate-done = 速率为每秒 { $rate } 刻
save-done = 已保存
save-failed = 保存失败：{ $cause }
stop-done = 正在停止

## 帮助

help-list = 命令：{ $names }。输入 help 加命令名可查看详情。
help-about = { $name }：{ $about }
help-ability = 授予或收回玩家的一项能力。
help-clear = 清空玩家的物品栏。
help-damage = 扣除玩家的生命值，对无敌的玩家也有效。
help-deop = 收回玩家使用管理员命令的权限。
help-figure = 放置一个站立的人偶，或移除所有已加载的人偶。
help-fill = 设置一个长方体内的所有方块。
help-forceload = 让区域在无人时也保持加载。这些区域随世界保存。
help-form = 向玩家显示通知，或关闭其窗口。
help-getnode = 显示方块的名称、param2 和光照。
help-give = 给予玩家物品。
help-heal = 恢复玩家的生命值。
help-help = 列出命令，或说明某个命令。
help-hud = 在所有人的屏幕上添加、修改或移除元素。X 和 Y 取 0 到 1。
help-kick = 断开玩家的连接。
help-kill = 扣除玩家的全部生命值，或移除已加载的生物。
help-op = 允许玩家在离开前使用所有命令。
help-particle = 显示一个粒子。
help-players = 列出在线玩家。
help-playsound = 向所有人、在某处或在某玩家身上播放声音。
help-push = 给玩家增加速度，单位为格每秒。
help-save = 保存全部内容，安全写入磁盘后作答。
help-say = 向所有人发言。
help-seed = 显示世界的种子。
help-setnode = 设置一个方块。
help-sky = 改变天空、云、雾或日光，直到服务器停止。
help-spawner = 添加或移除粒子发生器。
help-speed = 让玩家变快或变慢。
help-stats = 以 JSON 显示房间的统计数据，或重新开始计时。
help-stop = 保存并停止服务器。
help-stopsound = 淡出一个或全部声音。
help-tick = 显示每刻耗时，或冻结、单步、加速世界。
help-time = 查看或设置时间。一天从午夜起共 24000 刻。
help-title = 向所有人短暂显示大字标题。
help-tp = 将玩家传送到某处或另一名玩家身边。
help-difficulty = 查看或设置难度。
help-gamerule = 列出规则，或查看、设置某条规则。
help-schedule = 在若干刻后以控制台权限执行命令。它随世界保存。
help-weather = 查看或设置天气。
