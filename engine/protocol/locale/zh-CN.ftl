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
end-flood = 你的客户端发送的数据远超本服务器的上限。
end-kicked = 管理员已将你移出服务器。
end-kicked-for = 管理员已将你移出服务器：{ $reason }

## 聊天

chat-said = <{ $player }> { $text }
chat-too-fast = 发送太快了，请稍后再试。
player-joined = { $player } 加入了游戏。
player-left = { $player } 离开了游戏。
inventory-full = 物品栏已满。
form-notice = 通知

death-fall = { $player } 从高处摔落而死。
death-drowned = { $player } 溺水而死。
death-node = { $player } 死于{ $node }。
death-other = { $player } 死了。

## 登录

end-password-needed = 名字 { $player } 已在此注册，请输入密码。
end-password-wrong = 这不是 { $player } 的密码。
end-register = 此服务器不接受访客。请设置密码来注册名字 { $player }。
end-no-registration = 此服务器不开放注册，请向管理员申请账号。
end-too-many-attempts = 尝试次数过多，请几分钟后再试。
end-crowded-address = 此服务器每个地址最多允许 { $max } 个连接。
end-name-reserved = 名字 { $player } 已被保留，请换一个。
end-player-reserved = 这个世界为在 Luanti 中名叫 { $player } 的玩家保留了该名字。如果是你，请让管理员先为你设置密码，再把它从 world.toml 的 reserved_players 中删除；否则请换一个名字。
end-not-allowed = { $player } 不在此服务器的白名单中。
end-banned = { $time ->
        [forever] 你已被此服务器封禁。
       *[other] 你已被此服务器封禁，剩余 { $time }。
    }{ $reason }
end-replaced = 你已在别处登录。
end-logged-out = 你已退出登录。
end-content-differs = 你的游戏内容与服务器在以下方面不一致：{ $parts }。
end-not-admitted = 房主没有让你进入。
password-length = 密码长度须为 { $min } 到 { $max } 个字符。
password-done = 已设置 { $player } 的密码，下次登录时需要输入
password-made-up = { $player } 的密码现在是 { $password }
password-needs-old = 请输入旧密码、一个空格和新密码。
password-old-wrong = 开头不是你的旧密码。请输入旧密码、一个空格和新密码。
password-own = 请用 password 命令修改自己的密码，它需要旧密码。
password-not-timed = 定时命令不能生成密码，因为其回答会写入日志。
account-unknown = { $player } 不在线，也未注册。
account-list = { $count ->
        [0] 没有账号
       *[other] { $count } 个账号：{ $names }
    }
privileges-are = { $count ->
        [0] { $player } 没有任何权限
       *[other] { $player } 拥有权限 { $names }
    }
privilege-lacking = 这需要“{ $privilege }”权限。
privilege-outranked = { $player } 的权限比你高。
allow-list-on = { $count ->
        [0] 白名单已启用，但为空
       *[other] 白名单已启用：{ $names }
    }
allow-list-off = { $count ->
        [0] 白名单为空
       *[other] 白名单：{ $names }
    }；设置 accounts.allow_list 后才会生效
ban-is = { $target } 已被封禁，{ $time ->
        [forever] 直到解除。
       *[other] 剩余 { $time }。
    }{ $reason }
mute-is = { $target } 已被禁言，{ $time ->
        [forever] 直到解除。
       *[other] 剩余 { $time }。
    }{ $reason }
sanction-none = 没有
sanction-none-for = 没有针对 { $target } 的记录。
sanction-unknown-name = 警告：没有名为 { $player } 的账号或玩家。{ $suggested ->
    [0] {""}
   *[other] 你是指 { $suggestion } 吗？
}
ban-loopback = 那是服务器本机，不能封禁。
ban-bad-target = “{ $word }”既不是玩家名，也不是地址或 192.0.2.0/24 这样的地址段。

## 交谈

chat-observer = [观战] <{ $player }> { $text }
chat-team = [队伍] <{ $player }> { $text }
chat-whisper-from = { $player } 悄悄说：{ $text }
chat-whisper-to = 对 { $player } 说：{ $text }
chat-observers-apart = 比赛期间观战者不能与选手交谈。
chat-muted = { $time ->
        [forever] 你已被禁言。
       *[other] 你已被禁言，剩余 { $time }。
    }{ $reason }
ignore-list = { $count ->
        [0] 你没有屏蔽任何人
       *[other] 你屏蔽了 { $names }
    }
ignore-full = 最多可屏蔽 { $max } 名玩家。

## 房间

room-none = 你不在任何房间里。
room-none-console = 控制台所在的房间已关闭。请使用“room join”或“room create”。
room-unknown = 没有名为“{ $room }”的房间。
room-bad-name = 房间需要名字，且不能以 # 开头。
room-name-taken = 已经有名为“{ $room }”的房间了。
room-too-many = 此服务器的房间已达上限 { $max } 个。
room-too-many-own = 你最多可开 { $max } 个房间，请先关闭一个。
room-busy = 房间正在换图或关闭，请稍候。
room-not-owner = 只有房主才能这样做。
room-of-server = 这是服务器自己的房间，没有房主。
room-leave-first = 请先离开当前房间。
room-already-in = 你已经在“{ $room }”里了。
room-barred = 你已被请出“{ $room }”，暂时不能回去。
room-full = “{ $room }”已满。
room-no-observers = “{ $room }”不允许观战。
room-needs-password = “{ $room }”需要密码。
room-wrong-password = 这不是“{ $room }”的密码。
room-kicked = 你已被请出“{ $room }”。
room-new-owner = { $player } 现在是房主。
room-closed = 房间“{ $room }”已关闭。
room-crashed = 房间“{ $room }”崩溃了。世界保持在上次保存时的状态。
room-failed = 无法打开世界，房间“{ $room }”已关闭。
room-console-in = 控制台现在位于房间 { $room }
room-is = #{ $id } { $room }：{ $mode }，地图 { $map }，玩家 { $players }，观战 { $observers }，房主 { $owner }，{ $state }
room-list-empty = 没有房间
room-state-running = 运行中
room-state-suspended = 已挂起
room-state-travelling = 换图中
room-not-world-owner = 只有这个世界的所有者才能允许旁观。
follow-not-observer = 只有观战者才能跟随玩家。

## 席位

seat-no-match = 此房间的模式没有席位。
seat-unknown = 没有 { $seat } 号席位。
seat-none = 你没有席位。
seat-taken = 该席位已有人。
seat-not-yours = 那不是你的席位，你也不是房主。
seat-not-observer = { $player } 已经有席位了。
seat-bad-choice = 此模式没有这样的队伍、颜色或阵营。
seat-too-late = 比赛已经开始。
seat-no-opponents = 至少两支队伍要有玩家或电脑玩家。
seat-is = { $seat }：{ $player }，队伍 { $team }，颜色 { $colour }，阵营 { $faction }{ $state ->
        [ready] ，已准备
        [away] ，已掉线
       *[other] {""}
    }
match-begun = 比赛开始。

## 地图与回放

travel-begun = 房间即将前往 { $world }。
travel-arrived = 房间已到达 { $world }。
travel-failed = 房间无法前往 { $world }，留在原处。
travel-done = 已到达 { $world }，用时 { $ms } 毫秒
travel-done-arena = 已到达新生成的竞技场 { $world }，用时 { $ms } 毫秒
travel-last = 房间位于 { $world }；上次换图用时：{ $steps }
travel-unknown = 没有名为“{ $world }”的世界。要创建它，请指定种子或模式，例如“{ $world }?seed=1”。
room-world-missing = 它的世界“{ $world }”不见了。请放回该世界后重启。恢复备份后，数据文件夹之外的世界位于 elsewhere/ 中。
travel-bad-name = “{ $world }”不能作为世界名。请使用最多 32 个字母、数字、- 和 _。
travel-bad-option = “{ $word }”不合适。请写成 世界?mode=名称&seed=文本&max_players=数字，每项最多一次，数字须大于 0。
travel-no-cause = 未能完成：世界可能正在使用中，或种子不同。原因见服务器日志。
preload-done = 下一张地图已就绪
rotation-list = { $count ->
        [0] 没有地图轮换
       *[other] 接下来：{ $names }
    }
rotation-full = 轮换最多包含 { $max } 张地图。
world-list = 世界：{ $worlds }；模板：{ $templates }
world-name-taken = 你已有名为“{ $world }”的世界。请选它作为地图，或换个名字。
world-too-many-own = 你在此最多可有 { $max } 个世界。请使用其中之一，或用“/world delete 名称”删除一个。
world-too-many = 此服务器不能再容纳新的世界。
world-not-yours = 你没有名为“{ $world }”的世界。服务器自己的世界须删除其文件夹。
world-in-use = 有房间正在使用或即将前往“{ $world }”。
replay-none = 这里没有任何录像。
replay-none-yet = 暂时没有回放。比赛结束或房间换图之后才会有。
replay-of-last-map = 这张地图的回放要等比赛结束或房间离开后才能获取。在此之前只能获取上一张地图的回放（如果有）。
replay-busy = 正在生成或发送回放，请稍候。
replay-no-file = 只有控制台能指定文件。你的回放会保存在你自己的电脑上。
replay-saved = 已保存 { $file }
replay-failed = 无法保存回放：{ $cause }
replay-private = 回放会显示一切，因此持久世界的回放仅供其所有者和管理员使用。

## 解析命令

command-unknown = 没有“{ $word }”这个命令。请试试 help。
command-forbidden = “{ $word }”在此需要“{ $privilege }”权限，可由管理员授予。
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
command-bad-node = 没有名为“{ $word }”的节点。{ $suggested ->
    [0] {""}
   *[other] 你是指 { $suggestion } 吗？
}
command-bad-item = 没有名为“{ $word }”的物品。{ $suggested ->
    [0] {""}
   *[other] 你是指 { $suggestion } 吗？
}
command-bad-player = 这里没有名为“{ $word }”的玩家。
command-bad-texture = 没有“{ $word }”这张贴图。
command-bad-sound = 没有“{ $word }”这个声音。
command-bad-rule = 没有“{ $word }”这条规则。
command-bad-creature = 没有“{ $word }”这种生物。
command-bad-colour = “{ $word }”不是颜色，颜色形如 ff9a50。
command-needs-client = 只有玩家才能这样做。
command-needs-world = 请等进入世界之后再试。
command-called-off = 房间已离开该世界，命令已取消。
command-bad-name = “{ $word }”不是玩家名。
command-bad-time = “{ $word }”不是时长，时长形如 30m、12h 或 7d。
command-done = 完成
command-cancelled = 该命令已被取消。已完成的部分会保留，可用 undo 撤销编辑。

## 回答

setnode-done = 已将 { $pos } 设为 { $name }
setnode-damaged = { $pos } 所在的区块在磁盘上已损坏，无法修改。
forceload-added = 已保持加载 { $count } 个区块
forceload-removed = 已释放 { $count } 个区域
forceload-list = { $count ->
        [0] 没有强制加载的区域
       *[other] 强制加载：{ $areas }
    }
setspawn-done = 新玩家的出生点已设为 { $place }
setspawn-elsewhere = 出生点必须位于主世界。
forceload-too-large = 最多可强制加载 { $areas } 个区域、{ $blocks } 个区块。
time-is = 现在是 { $clock }，当天第 { $ticks } 刻；世界已运行 { $age } 刻
weather-is = 天气为 { $kind }
difficulty-is = 难度为 { $kind }
schedule-done = 已安排在游戏时间 { $time } 执行
schedule-full = 最多可安排 { $max } 条命令。
schedule-secret-lost = 一条定时命令无法运行。它含有密码，因此保存在数据文件夹中：{ $cause }
tp-done = 已将 { $player } 传送到 { $pos }
tp-other-dimension = 只有玩家可以被传送到其他维度。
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
tick-query = 每秒 { $rate } 刻，{ $state }；每刻耗时平均 { $mean } 毫秒，p50 { $p50 } 毫秒，p95 { $p95 } 毫秒，p99 { $p99 } 毫秒
tick-running = 运行中
tick-frozen = 已冻结
tick-freeze-done = 世界已冻结
tick-unfreeze-done = 世界正在运行
tick-not-frozen = 只有冻结的世界才能单步运行。请先使用“tick freeze”。
tick-step-done = 已单步运行 { $count } 刻
tick-sprint-done = 用 { $ms } 毫秒运行了 { $count } 刻，每刻 { $each } 毫秒
tick-rate-done = 速率为每秒 { $rate } 刻
profile-started = 正在分析；用“profile stop”结束
profile-running = 已经在分析了。
profile-not-running = 没有正在进行的分析。请使用“profile start”。
profile-no-file = 只有控制台能指定文件。
profile-failed = 无法写入 { $file }：{ $cause }
profile-saved = 已保存 { $file }，共 { $count } 刻
profile-phases = 每刻最耗时的阶段：{ $costs }
profile-blocks = 每刻最耗时的区块：{ $costs }
profile-entities = 每刻最耗时的实体：{ $costs }
profile-functions = 每刻最耗时的函数：{ $costs }
stop-done = 正在停止
backup-done = 备份 { $id } 位于 { $folder }：共 { $mib } MiB，其中 { $new } MiB 为新增
backup-behind = 备份 { $id } 位于 { $folder }，但缺少以下无法保存的房间的最新更改：{ $rooms }。
backup-failed = 备份失败：{ $cause }
backup-busy = 已有太多备份在等待。
backup-no-folder = 只有控制台可以指定文件夹。省略它即可使用服务器自己的文件夹。
backup-flawed = 备份 { $id } 已存入 { $folder }，但并不完整：{ $flaws }。最后的完好副本会保留。
backup-vanishes = 不会在 { $folder } 中备份：服务的临时文件夹会在其停止时被删除。请指定其他文件夹。
backup-in-world = 不会在 { $folder } 中备份：那会把密钥和账号放进世界的文件夹。请指定其他文件夹。
reload-unchanged = 已重新加载；设置没有变化
reload-applied = 已应用：{ $keys }
reload-later = 将应用于此后打开的世界：{ $keys }
reload-restart = 需要重启：{ $keys }
reload-failed = 未作任何更改：{ $cause }

## 帮助

help-list = 命令：{ $names }。输入 help 加命令名可查看详情。
help-about = { $name }：{ $about }
help-ability = 授予或收回玩家的一项能力。
help-clear = 清空玩家的物品栏。
help-damage = 扣除玩家的生命值，对无敌的玩家也有效。
help-deop = 收回玩家常规之外的全部权限。
help-figure = 放置一个站立的人偶，或移除所有已加载的人偶。
help-forceload = 让区域在无人时也保持加载。这些区域随世界保存。
help-form = 向玩家显示通知，或关闭其窗口。
help-getnode = 显示方块的名称、param2 和光照。
help-give = 给予玩家物品。
help-heal = 恢复玩家的生命值。
help-help = 列出命令，或说明某个命令。
help-hud = 在所有人的屏幕上添加、修改或移除元素。X 和 Y 取 0 到 1。
help-kick = 断开玩家的连接。
help-kill = 扣除玩家的全部生命值，或移除已加载的实体。
help-op = 授予玩家全部权限。访客的权限在离开后失效。
help-particle = 显示一个粒子。
help-players = 列出此房间世界中的玩家。
help-playsound = 向所有人、在某处或在某玩家身上播放声音。
help-push = 给玩家增加速度，单位为格每秒。
help-save = 保存全部内容，安全写入磁盘后作答。
help-say = 向服务器上的所有人发言。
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
help-title = 向所有人或选中的玩家短暂显示大字标题。
help-tp = 将玩家或其他实体传送到某处或另一个实体身边。
help-difficulty = 查看或设置难度。
help-gamerule = 列出规则，或查看、设置某条规则。
help-schedule = 在若干刻后运行函数；管理员还可以以控制台权限执行任意命令。它随世界保存。
help-weather = 查看或设置天气。
help-account = 列出账号、创建账号或设置其密码、为其生成密码、撤销其已记住的登录，或删除账号。
help-allow = 查看或修改白名单。
help-backup = 在游戏继续进行的同时备份所有世界和账户。
help-ban = 禁止某个名字、地址或地址段进入，时长如 30m、12h 或 7d，或直到解除。
help-ban-address = 封禁某玩家当前的地址。
help-bans = 列出封禁。
help-follow = 让观战者跟随一名玩家。
help-grant = 授予玩家一项权限。
help-ignore = 屏蔽某玩家的聊天和私信，或列出已屏蔽的人。
help-lobby = 离开房间，回到大厅。
help-logout = 退出，并让所有设备重新要求输入密码。
help-match = 不论是否全员准备，立即开始比赛。
help-motd = 显示今日消息。
help-mute = 禁言玩家，可指定时长如 30m，否则直到解除。
help-mutes = 列出禁言。
help-password = 修改密码：先输入旧密码，再输入新密码。访客只需输入新密码即可注册。
help-preload = 预先打开目的地，使换图更快。
help-setspawn = 移动新玩家和没有床的玩家的出生点。
help-profile = 记录耗时，写出可用 Perfetto 打开的跟踪文件，并列出最耗时的阶段、区块和实体。
help-privileges = 显示玩家的权限。
help-ready = 表示你已准备好，或取消准备。
help-reload = 重新读取设置和函数，应用可以应用的部分，并列出其余部分。
help-replay = 将房间当前或上一张地图的录像保存为回放。
help-revoke = 收回玩家的一项权限。
help-room = 列出、创建、进入、修改和关闭房间。“room join”也可移动控制台。
help-rotation = 查看或修改房间的地图轮换，或前往下一张。
help-seat = 查看或修改比赛席位。
help-team = 向你的队伍发言。
help-tell = 向任意位置的一名玩家发送私信。
help-travel = 带房间前往 世界?mode=名称&seed=文本&max_players=数字，或显示上次换图的用时。
help-unban = 解除封禁。
help-unignore = 取消屏蔽某玩家。
help-unmute = 解除禁言。
help-who = 列出服务器上的所有人及其房间和延迟。
help-world = 列出你可用的世界和模板，或删除玩家创建的世界。
help-admit = 在自己的游戏中：让请求加入的人进入。
help-refuse = 在自己的游戏中：拒绝请求加入的人。
help-cancel = 取消你正在运行或等待的命令，例如耗时的编辑；加上 all 则取消本房间所有人的命令。
path-no-home = { $path } 以未知的主目录开头。请给出完整路径。
knock-new = { $player }（{ $address }）请求加入。按 Escape 答复。
knock-known = 有人（{ $address }）请求以曾在此游玩的 { $player } 的身份加入。按 Escape 答复。
knock-none = 没有人请求以 { $player } 的身份加入。
records-unstored = 此更改已生效，但尚未存储；若服务器现在停止，它将丢失。
cancel-done = 已取消 { $count } 条命令
