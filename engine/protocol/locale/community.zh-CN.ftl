help-home = 传送到你设置的家。
help-homes = 列出你的家。
help-sethome = 把你所站的位置设为家。
help-delhome = 删除你的一个家。
help-spawn = 传送到出生点。
help-back = 回到上一次传送前的位置。
help-warp = 列出传送点，或传送到其中之一。
help-setwarp = 设置一个传送点，供所有人或某个角色使用。
help-delwarp = 删除一个传送点。
help-tpa = 请求传送到某位玩家身边。
help-tpaccept = 同意某位玩家传送到你身边。
help-tpdeny = 拒绝某位玩家传送到你身边。
help-kit = 列出礼包，或领取一个。
help-setkit = 把你携带的物品设为礼包，可领取一次（once）或每隔一段时间（如 12h）领取一次，供所有人或某个角色使用。
help-delkit = 删除一个礼包。
help-lock = 锁住你指向的箱子或门，只有你和你列出的玩家能用。“lock public”则向所有人开放。
help-unlock = 取下你指向的箱子或门上的锁。
help-livemap = 在服务器的网页地图上显示或隐藏你。
help-mail = 查看你的邮件，或给可能不在线的玩家留言。
help-seen = 查看某玩家上次在线的时间。
help-skin = 禁止某玩家使用自己的皮肤，或重新允许。
help-role = 列出、查看和修改可用“grant”授予玩家的角色。
help-region = 查看和修改区域：带有所有者、成员和标志的长方体。
help-player = 查看或修改某玩家的物品和位置，即使对方不在线。
help-pregen = 在后台生成地形，或查看进度。

community-off = 这里已关闭“{ $word }”。

teleport-begun = { $seconds ->
    [0] 正在传送。
   *[other] 请站着别动 { $seconds } 秒。
}
teleport-disturbed = 你移动了或受了伤，传送已取消。
teleport-too-soon = { $time } 后才能再次传送。
teleport-unsafe = 那里没有安全的落脚处。
teleport-barred = 你不能进入那个地方。
back-none = 没有可以返回的位置。
home-set = 你的家“{ $name }”已设在这里。
home-unknown = 你没有叫“{ $name }”的家。
home-list = { $count ->
    [0] 你还没有家。在想安家的地方输入 /sethome。
   *[other] 你的家：{ $names }
}
home-too-many = 你最多可以有 { $max } 个家。请移动或删除其中之一：{ $names }
warp-set = 传送点“{ $name }”已设置。
warp-unknown = 没有叫“{ $name }”的传送点。输入 /warp 查看列表。
warp-list = { $count ->
    [0] 没有传送点。
   *[other] 传送点：{ $names }
}
warp-too-many = 一个世界最多有 { $max } 个传送点。
tpa-sent = 已向 { $player } 发出请求，对方有两分钟时间答复。
tpa-asked = { $player } 想传送到你身边。请输入 /tpaccept 或 /tpdeny。
tpa-which = { $count ->
    [0] 没有这样的请求。
   *[other] 有多人发出了请求。请指定其中之一：{ $names }
}
tpa-accepted = { $player } 同意了。
tpa-denied = { $player } 拒绝了。
tpa-welcomed = { $player } 可以过来了。
tpa-turned-down = 你拒绝了 { $player }。

kit-list = { $count ->
    [0] 没有礼包。
   *[other] 礼包：{ $names }
}
kit-unknown = 没有叫“{ $name }”的礼包。输入 /kit 查看列表。
kit-given = 你领取了礼包“{ $name }”。
kit-taken = 这个礼包只能领取一次。
kit-too-soon = { $time } 后才能再次领取这个礼包。
kit-no-room = 你的物品栏放不下整个礼包。
kit-empty = 请先带上礼包里要放的物品。
kit-too-many = 一个世界最多有 { $max } 个礼包。
kit-set = 礼包“{ $name }”就是你携带的这 { $count } 组物品。

lock-set = 已上锁，可使用者：{ $names }
lock-public = 现在所有人都能使用它。
lock-removed = 它现在没有锁了。
lock-nothing = 请指向箱子、门，或其他能打开或操作的东西。
lock-not-yours = 你无权给它上锁或开锁。

livemap-shown = 网页地图会显示你的位置。
livemap-hidden = 网页地图不会显示你。
skin-refused = 你在这个服务器上不能使用自己的皮肤。

mail-none = 你没有邮件。
mail-letter = { $player }，{ $time } 前：{ $text }
mail-sent = { $player } 会收到你的留言。
mail-full = { $player } 的未读邮件太多了。
mail-waiting = 你有 { $count } 条新留言。输入 /mail 查看。
mail-cleared = 已删除 { $count } 条已读留言。
seen-online = { $player } 在线。
seen-ago = { $player } 上次在线是 { $time } 前。
seen-never = 没有 { $player } 的到访记录。
seen-address = 最近的地址：{ $address }
ban-no-address = 没有 { $player } 的地址记录。
ban-is-by = { ban-is }（{ $by }，{ $ago } 前）
mute-is-by = { mute-is }（{ $by }，{ $ago } 前）

roles-are = { $player } 的角色：{ $names }
role-list = 角色：{ $names }
role-is = 角色 { $role }。继承：{ $inherits }。命令：{ $commands }。上限：{ $limits }。前缀：{ $prefix }。颜色：{ $colour }。
role-deleted = 角色“{ $role }”已删除，不再有人拥有它。
role-exists = 已经有角色“{ $role }”了。
role-too-many = 一个服务器最多有 { $max } 个角色，每个角色最多有 { $max } 条命令。
role-circle = “{ $role }”不能继承“{ $other }”，因为后者已包含“{ $role }”。
role-is-privilege = “{ $role }”是权限，不能删除。
role-not-held = 你只能授予或收回自己拥有的角色，而你没有“{ $role }”。
role-no-command = 没有以“{ $command }”开头的命令。
role-lacks-command = “{ $role }”的命令中没有“{ $command }”。
role-all-powerful = 拥有“{ $command }”就能获得一切权限，因此它需要“server”权限。

claim-done-for = { $area } 现在属于 { $owner }，其已有 { $count } 个地块，上限是 { $max }。
claim-flags = 你的土地的标志：{ $flags }
region-is = 区域 { $region }：{ $area }，优先级 { $priority }。所有者：{ $owners }。成员：{ $members }。标志：{ $flags }。
region-list = { $pages ->
    [0] 没有区域。
    [1] 区域：{ $names }
   *[other] 共 { $count } 个区域，第 { $page }/{ $pages } 页：{ $names }
}
region-bars = 这块地属于区域“{ $region }”。
region-no-fighting = 玩家不能在这里互相攻击。
region-unknown = 你不知道有叫“{ $region }”的区域。
region-none-here = 这里没有区域。
region-exists = 已经有区域“{ $region }”了。
region-removed = 区域“{ $region }”已删除。
region-not-yours = 只有“{ $region }”的所有者才能这样做。
region-needs-owner = 只有管理员才能更换区域的第一所有者。若要放弃区域，请将其删除。
region-too-many = 你最多可以有 { $max } 个区域。
region-too-large = 你的区域将占地 { $ground } 格，而上限是 { $max } 格。
region-too-many-people = 一个区域最多可列出 { $max } 位玩家和角色。
region-world-full = 这个世界的区域数已达上限。
region-spawn-set = { $nodes ->
    [0] 出生点现在没有区域，除非设置了 save.spawn_protection。
   *[other] 出生点的区域向四周各延伸 { $nodes } 格，除非设置了 save.spawn_protection。
}
region-spawn-fixed = 这个区域随出生点移动。用“region spawn RADIUS”设置它的大小。
region-shown = 正在显示区域：你的为绿色，服务器的为蓝色，他人的为橙色。再输入一次即可关闭。
region-hidden = 不再显示区域。

player-unknown = { $player } 从未在这个世界里玩过。
player-is-here = { $player } 位于 { $pos }，生命值 { $health }。
player-is-away = { $player } 不在线，离开时位于 { $pos }，生命值 { $health }。
player-taken = 已从 { $player } 身上取走 { $count } × { $item }。
player-not-in-backup = 备份 { $backup } 中没有 { $player } 在这个世界的记录。
player-restored = { $player } 的物品已恢复为备份 { $backup } 中的状态。下面列出的（如有）是被替换掉的物品。

pregen-idle = 当前没有在预生成地形。
pregen-running = 正在生成：{ $done }/{ $count } 个区块，至少还需 { $time }。
pregen-too-large = 那有 { $count } 个区块，而一次最多生成 { $max } 个。

mods-overworld-only = 模组的方块只能放置在主世界。
pregen-busy = 已经在预生成地形。请等待完成，或使用“pregen stop”。
