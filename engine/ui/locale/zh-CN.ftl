## Buttons

button-back = 返回
button-cancel = 取消
button-done = 完成
button-ok = 确定

## The title screen

title-motto = 向下挖掘，向上建造，走向远方。
title-version = Loam { $version }
title-play = 开始游戏
title-join = 加入服务器
title-quit = 退出

## Worlds

worlds-title = 你的世界
worlds-none = 还没有世界。创建一个，它会保存在这里。
worlds-play = 进入世界
worlds-new = 新建世界
worlds-rename = 重命名
worlds-delete = 删除
worlds-damaged = 无法读取该世界的描述文件
worlds-played-now = 刚刚玩过
worlds-played-minutes = { $count } 分钟前玩过
worlds-played-hours = { $count } 小时前玩过
worlds-played-days = { $count } 天前玩过
worlds-default-name = { $number ->
    [1] 我的天地
   *[other] 我的天地 { $number }
}
worlds-name = 名称
worlds-create = 创建
worlds-more = 更多
worlds-less = 收起
worlds-seed = 种子
worlds-seed-hint = 数字或文字，留空则随机
worlds-mode = 模式
worlds-terrain = 地形
worlds-terrain-hills = 山川与海洋
worlds-terrain-flat = 平坦
import-title = 导入世界
import-none = 没有找到 Luanti 或 Minetest 的世界。请在下方输入世界所在的文件夹。
import-folder = 文件夹
import-hint = 或输入含有 world.mt 的文件夹
import-note = 请先在 Luanti 中关闭该世界。导入的是副本，原世界保持不变。副本沿用原来的游戏和模组；若使用替代品，则改用 Loam 自带的游戏。
import-start = 导入
import-stand-ins = 使用替代品
import-lacks-game = 该世界无法沿用原来的游戏：{ $cause }
import-renamed = 改用这个游戏
import-other-game = 使用此游戏
import-keep-installed = 请保留它的游戏和模组，否则世界将无法打开。
import-who = 你在这个世界中是谁？这个选择会被保留。
import-new-player = 新玩家
import-offer = 请安装缺少的内容后重新导入，或改用 Loam 自带的游戏，其中的方块和物品将由替代品代替。
worlds-difficulty = 难度
worlds-peaceful = 和平
worlds-easy = 简单
worlds-normal = 普通
worlds-hard = 困难
worlds-keep-inventory = 死亡不掉落
worlds-details = 详情
worlds-copy-seed = 复制种子
worlds-copy = 复制世界
worlds-copy-name = { $name }（副本）
worlds-back-up = 立即备份
worlds-restore = 恢复为新世界
worlds-restored-name = { $name }（已恢复）
worlds-no-backups = 还没有备份。
worlds-backup = 备份 { $number }
worlds-daily-backup = 每日备份 { $number }
worlds-made-now = 刚刚创建
worlds-made-minutes = { $count } 分钟前创建
worlds-made-hours = { $count } 小时前创建
worlds-made-days = { $count } 天前创建
worlds-delete-title = 要删除这个世界吗？
worlds-delete-warning = “{ $name }”、其中建造的一切及其备份都将被删除，且无法撤销。
worlds-keep = 保留
worlds-delete-for-good = 永久删除
mode-survival = 生存
mode-spectator = 旁观
mode-creative = 创造
mode-ctf = 夺旗

## Luanti's games, mods and texture packs

worlds-own-game = 内置游戏
worlds-mods = 模组
worlds-mods-and-settings = 模组与设置
worlds-mods-on = { $count ->
    [0] 选择…
   *[other] { $count } 个模组…
}
worlds-no-generator = Loam 无法生成该游戏要求的地形，将改用 v7 地形。
worlds-generator-hills = 山川与海洋（v7）
worlds-generator-valleys = 河谷（valleys）
worlds-generator-carpathian = 群山（carpathian）
worlds-generator-singlenode = 虚空（singlenode）
setup-mods = 模组（已启用 { $count } 个）
setup-no-mods = 还没有安装模组。可以在主菜单的“内容”中获取。
setup-cannot-run = 缺少依赖
setup-brings = 会同时启用：{ $names }
setup-missing = 需要以下模组，但该游戏不包含，也没有安装：{ $names }
setup-lost = 该世界使用了未安装的模组：{ $names }
setup-drop-lost = 停用这些模组
setup-filter = 查找设置
setup-no-settings = 没有这样的设置。
setup-on = 开
setup-off = 关
setup-reset = 重置
setup-number = 数字
setup-whole-number = 整数
setup-between = { $least } 到 { $most } 之间的{ $number }
setup-at-least = 不小于 { $least } 的{ $number }
content-title = 内容
content-installed = 已安装
content-online = ContentDB
content-file = 从文件安装
content-none = 还没有安装游戏、模组或材质包。可以到 ContentDB 搜索。
content-any-kind = 全部
content-game = 游戏
content-mod = 模组
content-textures = 材质包
content-author = 作者：{ $names }
content-licence = 许可证：{ $licence }
content-no-licence = 许可证：未知
content-needs = 依赖：{ $names }
content-folder = 文件夹： { $names }
content-not-own = 它位于 Luanti 的文件夹中，Loam 不会改动那里。
content-broken = 有错误
content-in-use = 使用中
content-use = 使用
content-stop-using = 停止使用
content-words-hint = 留空则列出最热门的内容
content-search = 搜索
content-not-asked = 在 { $server } 搜索 Luanti 的游戏、模组和材质包。搜索之前不会发送任何数据。
content-nothing-found = 没有找到任何内容。
content-install = 安装
content-reinstall = 重新安装
content-update = 检查更新
content-file-about = 从 zip 文件或文件夹安装游戏、模组或材质包。
content-path-hint = ~/Downloads/mesecons.zip
content-file-note = 安装的是副本，并会替换已安装的同名内容。
content-asking = 正在查询 ContentDB…
content-downloading = 正在下载…
content-unpacking = 正在解压…
content-removing = 正在移除…
content-proposal = 要下载这 { $count } 项内容吗？
content-download = 下载
content-unmet = 还需要 { $name }，但 ContentDB 上没有。
content-unmet-game = 还需要 { $name }，它是游戏 { $game } 的一部分。
content-remove = 移除
content-remove-title = 要移除这项内容吗？
content-remove-warning = “{ $title }”将从这台电脑上删除。
content-remove-used = “{ $title }”将从这台电脑上删除。以下世界需要它：{ $worlds }。
report-installed = 已安装：{ $titles }
report-installed-beside = 已安装：{ $titles }。原有内容含有你的改动，现已移至 { $kept }
report-registered = 名字 { $name } 已在此服务器注册。这台电脑会记住登录。
report-up-to-date = 来自 ContentDB 的内容都已是最新版本。
report-content-failed = 操作失败，没有做任何改动：{ $cause }

## Servers

servers-none = 加入过或保存过的服务器会列在这里。
servers-address = 地址
servers-address-hint = example.org 或邀请链接
servers-name = 你的名字
servers-bad-name = 名字由 1 至 20 个英文字母、数字、_ 或 - 组成。
servers-join = 加入
servers-save = 保存
servers-forget = 移除
servers-refresh = 刷新
servers-asking = 正在查询…
servers-nearby = 局域网
servers-players = { $count } / { $most } 名玩家
servers-link = v{ $version } · { $ms } 毫秒

## Waiting, endings and reports

wait-opening = 正在打开世界
wait-connecting = 正在连接
wait-replay = 正在打开回放
wait-travelling = 正在准备地图
wait-destination = 正在前往 { $world }
wait-content = 正在加载游戏内容
wait-land = 正在铺开大地
wait-importing = 正在导入世界
wait-copying = 正在复制并校验世界…
wait-saving = 正在保存世界
wait-host = 正在等待房主让你进入
ended-title = 连接已断开
ended-reconnect = 重新连接
ended-to-menu = 返回主菜单
ended-key-title = 这还是同一台服务器吗？
ended-key-warning = 只有在服务器管理员确认更换过密钥时，才应信任新密钥。
ended-trust = 信任新密钥
report-title = 出了点问题
report-good-title = 完成
report-imported = “{ $world }”已加入你的世界。
report-invitation-unanswered = 朋友的游戏没有回应。请让对方进入那个世界，向朋友开放，再发一份新的邀请。
report-import-failed = 未能导入世界：{ $cause }
report-picture-saved = 截图已保存到 { $path }
report-replay-saved = 回放已保存到 { $path }
report-replay-foreign = { $file } 不是 Loam 回放文件。
report-replay-newer = { $file } 由更新版本的 Loam 保存，请更新游戏后再观看。
report-replay-unreadable = 无法播放回放 { $file }：{ $cause }
report-bad-invitation = 此邀请不完整，或来自其他版本的 Loam。请重新索取。
report-view-shrunk = 显存不足，视距暂时改为 { $range } 格。
report-not-advertised = 你的游戏不会显示在局域网列表中，但朋友仍可通过地址加入。（{ $cause }）
report-unreadable = 有一个文件无法读取。它将保持原样，相关更改不会保存。请修复或删除该文件，然后重新启动 Loam。

    { $cause }
report-not-saved = 无法写入文件：{ $cause }
report-world-failed = 世界出现问题：{ $cause }
report-world-in-use = 该世界已在另一个游戏或服务器中打开，请先在那里关闭它。
report-bad-address = 这不是有效的地址。格式示例：example.org、192.0.2.7:30100 或 [::1]:30100。
report-network-failed = 无法使用网络：{ $cause }

## In a world

pause-title = 已暂停
pause-title-online = 菜单
pause-goes-on = 打开菜单时游戏仍在继续。
pause-resume = 回到游戏
pause-resume-replay = 回到回放
pause-room = 房间与玩家
pause-save-replay = 保存回放
pause-replay-coming = 正在获取回放：{ $percent }%
pause-open-to-friends = 向朋友开放
friends-title = 邀请朋友
friends-nearby = 同一网络中的朋友可在“加入服务器”中找到此游戏，地址为 { $address }。
friends-router-not-asked = 要让其他地方的朋友加入，路由器需要开放一个端口。离开世界后端口会再次关闭。
friends-router-asking = 正在询问路由器…
friends-router-mapped = 任何地方的朋友都能通过 { $address } 连接到你。
friends-router-silent = 没有路由器提供端口映射。请在路由器设置中开启 UPnP 或 NAT-PMP。
friends-router-refused = 路由器拒绝开放端口。它可能禁止此操作，或位于另一台路由器之后。
friends-router-behind = 你的路由器位于另一台路由器之后，可能是运营商的（{ $address }），因此只能通过 IPv6 连接到你。请在那台路由器上也转发端口、向运营商申请公网地址，或让朋友来做主机。
friends-forward = 也可以手动把 UDP 端口 { $port } 转发到 { $address }，再把你的公网地址告诉朋友。
friends-ask-router = 询问路由器
friends-ask-again = 再次询问
friends-invitation = 在你离开世界之前，持有邀请的人无需申请即可加入。
friends-copied = 已复制。朋友可以打开链接，或将其粘贴到“加入服务器”中。
friends-copy = 复制邀请
pause-to-lobby = 前往大厅
pause-save-and-leave = 保存并离开
pause-leave = 离开服务器
pause-quit = 退出 Loam
pause-knock-new = { $player }（{ $address }）请求加入
pause-knock-known = 有人（{ $address }）请求以 { $player } 的身份加入，并将获得其物品
pause-knock-admit = 允许
pause-knock-refuse = 拒绝
died-title = 你倒下了
died-respawn = 重生
chat-hint = 说点什么，或输入 / 使用命令
chat-hint-short = 说点什么
hint-walk = 行走
hud-gained = +{ $count } { $item }
hud-inventory-full = 物品栏已满
hud-needs-tool = 需要：{ $tool }
hud-cannot-dig = 无法挖掘
hud-waypoint = { $name } { $distance } 米
hud-players = { $count } 名玩家
hud-latency = { $ms } 毫秒
palette-search = 搜索
palette-nothing = 没有匹配的物品
palette-bin = 垃圾桶
palette-bin-hint = 把物品放到这里即可销毁
craft-take = 点击合成；按住 Shift 点击全部合成
book-title = 配方
book-several = { $count } × { $item }
book-missing = 缺少：{ $count } × { $item }
book-or-alike = { $item }或同类物品
book-needs-workbench = 需要工作台
book-makes-other = 你的材料会做成{ $item }
book-loaded = 已经放入
book-supply = 点击放入
book-click = 点击摆放材料
slot-condition = 耐久：{ $percent }%

## Logging in

signin-log-in = 登录
signin-log-in-about = 名字 { $name } 已在此服务器注册。如果它属于你，请输入密码。
signin-register = 注册
signin-register-about = 设置一个密码，名字 { $name } 在此服务器上就归你所有。
signin-password = 密码
signin-repeat = 再输入一次
signin-wrong = 密码不正确。
signin-length = 至少 { $count } 个字符。请勿使用你在别处用过的密码。
signin-differ = 两次输入不一致。
signin-remembered = 这台电脑会记住登录状态，但不会保存密码。
signin-log-out = 退出登录
signin-log-out-warning = 所有记住了你在此服务器登录状态的电脑，都需要重新输入密码。

## The lobby

rooms-title = 大厅
rooms-none = 还没有房间，创建一个吧。
rooms-no-match = 没有符合筛选条件的房间。
rooms-search = 房间、地图或房主
rooms-any-mode = 所有模式
rooms-with-space = 有空位
rooms-without-password = 无密码
rooms-seating = 等待入座
rooms-playing = 比赛中
rooms-observers = { $count } 人观战
rooms-observe = 观战
rooms-new = 新建房间
rooms-default-name = { $owner } 的房间
rooms-map = 地图
rooms-new-map = 新地图
rooms-limit = 人数上限
rooms-no-limit = 服务器默认
rooms-password-hint = 留空则任何人都可加入
rooms-allow-observers = 允许观战
rooms-door-title = 房间已上锁
rooms-door-about = 进入“{ $name }”需要密码。
rooms-refused-title = 服务器提示

## People in the lobby or a room

people-whisper = 私聊
people-ignore = 屏蔽
people-unignore = 取消屏蔽
people-notices = 通知
people-ignored = { $name }（已屏蔽）
people-moderator = { $name }（管理员）
people-guest = { $name }（访客）
people-owner = { $name }（房主）
people-observers = 观战者
people-follow = 跟随
people-kick = 踢出
people-hand-over = 转让房主
people-close = 关闭房间
people-close-warning = 房间里的所有人都会回到大厅，进行中的比赛也会结束。
journey-title = 更换地图
journey-map-hint = 地图名称
journey-known-maps = 或从中选择
journey-about = 房间里的所有人都会一同前往。输入新名称将创建新地图。
journey-bad-signs = 这里不能使用 ?、& 和 = 这几个符号。
journey-own-mode = 地图原有的模式
journey-go = 出发

## Seats

seats-title = 座位
seats-seating = 玩家正在入座
seats-needs-rivals = 至少两支队伍有人，比赛才能开始。
seats-needs-rivals-owner = 可以等其他人入座，也可以与电脑对战。
seats-ready-count = 已准备 { $count } / { $all }。所有人准备好后比赛开始。
seats-starting = 比赛将在 { $seconds } 秒后开始
seats-playing = 比赛进行中，仍可把座位让给观战者。
seats-over = { $seconds } 秒后进入下一张地图
seats-team = 队伍
seats-player = 玩家与颜色
seats-faction = 阵营
seats-colour = 颜色：{ $colour }
seats-random = 随机
seats-random-about = 阵营决定初始装备。选择“随机”将在比赛开始时抽取。
seats-nobody = 无人
seats-computer = 电脑
seats-away = { $name }（掉线）
seats-take = 坐在这里
seats-take-about = 点击即可坐到这个座位。
seats-stand-up = 离开座位
seats-menu-title = 谁坐 { $number } 号位？
seats-give = 或点击一名观战者，把座位让给对方。
seats-no-observers = 没有其他观战者。
seats-ready = 准备
seats-not-ready = 取消准备
seats-play-computers = 与电脑对战
seats-fill = 用电脑补满
seats-start = 立即开始
seats-look-around = 看看地图

## Observing and replays

watch-flying = 观战中：自由视角
watch-following = 正在跟随 { $name }
watch-follow = 跟随玩家
watch-next = 下一名玩家
watch-previous = 上一名玩家
watch-let-go = 自由飞行
watch-use-bar = 操作进度条
watch-skip = 快退或快进
watch-speed = 速度
replays-title = 回放
replays-none = 还没有回放。在游戏菜单中选择“保存回放”即可。
replays-play = 播放
replays-pause = 暂停
replays-again = 重播
replays-speed = { $factor }×
replays-size = { $mib } MiB
replays-saved-minutes = { $count ->
    [0] 刚刚保存
   *[other] { $count } 分钟前保存
}
replays-saved-hours = { $count } 小时前保存
replays-saved-days = { $count } 天前保存
replays-delete-title = 要删除这个回放吗？
replays-delete-warning = “{ $name }”将被删除，且无法恢复。

## The debug screen

debug-position = 位置 { $at }，区块 { $block }，朝向{ $heading }
debug-north = 北 (+z)
debug-west = 西 (-x)
debug-south = 南 (-z)
debug-east = 东 (+x)
debug-light = 天光 { $sky }，灯光 { $lamp }，时间 { $time }
debug-aim = 瞄准 { $name }（{ $id }），位于 { $at }
debug-no-aim = 未瞄准任何方块
map-hint = 拖动以移动，滚动以缩放。右键或回车键设置路标。
map-death = 死亡地点
map-waypoint = 路标
map-name = 名称
map-save = 保存
map-delete = 删除
map-cancel = 取消

debug-gpu = GPU：世界 { $main } 毫秒，阴影 { $shadows } 毫秒
debug-gpu-untimed = GPU：无计时
debug-drawing = 每秒 { $fps } 帧，{ $calls } 次绘制调用，{ $quads } 个四边形
debug-blocks = 已绘制 { $drawn } / { $held } 个区块，视距 { $range }
debug-memory = 地图 { $map } MiB，显存 { $gpu } MiB
debug-traffic = 接收 { $received } KiB/s，发送 { $sent } KiB/s，往返 { $ms } 毫秒
debug-frame = 帧 { $mean } 毫秒，最差 { $worst }
debug-tick = 刻 { $mean } 毫秒，最差 { $worst }

## Settings

settings-title = 设置
settings-video = 画面
settings-sound = 声音
settings-controls = 操作
settings-keys = 按键
settings-gamepad = 手柄
settings-press-button = 请按手柄按钮
settings-vsync = 垂直同步
settings-general = 通用
settings-view-range = 视距
settings-far-range = 远景
settings-far-off = 关闭
settings-nodes = { $count } 米
settings-field-of-view = 视野
settings-degrees = { $count }°
settings-percent = { $count }%
settings-render-scale = 渲染比例
settings-brightness = 亮度
settings-preset = 画质
settings-low = 低
settings-medium = 中
settings-high = 高
settings-other = 自定义
settings-shadows = 日光阴影
settings-anti-aliasing = 抗锯齿
settings-frame-cap = 帧率上限
settings-frames = { $count ->
    [0] 不限
   *[other] 每秒 { $count } 帧
}
settings-fullscreen = 全屏
settings-volume = 总音量
settings-effects = 音效
settings-music = 音乐
settings-minimap = 小地图
settings-coordinates = 坐标
settings-captions = 声音字幕
settings-sensitivity = 灵敏度
settings-invert-look = 上下视角反转
settings-toggle-sneak = 潜行改为切换
settings-toggle-sprint = 疾跑改为切换
settings-press-key = 请按键，按 Esc 取消
settings-unbound = 未绑定
settings-reset-keys = 全部重置
settings-language = 语言
settings-system-language = 跟随系统
settings-interface-scale = 界面大小
settings-reduced-motion = 减少动态效果
settings-skin = 皮肤
settings-skin-number = 第 { $number } 款，共 { $count } 款
settings-own-skin = 使用我自己的皮肤
report-skin-unusable = 自己的皮肤须是 64×64 像素的 PNG 文件。把它拖到这个窗口上，或以 skin.png 为名保存在设置文件旁边。{ $cause }
settings-skin-in-play = 进入世界后，可以在这里选择皮肤。

## Controls

control-forward = 前进
control-back = 后退
control-left = 向左
control-right = 向右
control-jump = 跳跃
control-sneak = 潜行
control-sprint = 疾跑
control-fly = 飞行
control-dig = 挖掘
control-place = 放置或使用
control-pick = 选取瞄准的方块
control-drop = 丢弃
control-inventory = 物品栏
control-chat = 聊天
control-command = 命令
control-players = 玩家列表
control-map = 地图
control-zoom = 放大
control-camera = 切换视角
control-hide-hud = 隐藏界面
control-screenshot = 截图
control-debug = 调试界面
control-fullscreen = 全屏
control-pause = 菜单
control-next-slot = 下一格
control-previous-slot = 上一格
control-slot = 第 { $number } 格
control-replay-pause = 回放：暂停
control-replay-back = 回放：后退 10 秒
control-replay-forward = 回放：前进 10 秒
control-replay-slower = 回放：减速
control-replay-faster = 回放：加速

## Keys, by their codes. Any other goes by what is printed on it.

key-MouseLeft = 鼠标左键
key-MouseRight = 鼠标右键
key-MouseMiddle = 鼠标中键
key-MouseBack = 鼠标后退键
key-MouseForward = 鼠标前进键
key-WheelUp = 滚轮向上
key-WheelDown = 滚轮向下
key-Space = 空格
key-Slash = /
key-ShiftLeft = 左 Shift
key-ShiftRight = 右 Shift
key-ControlLeft = 左 Ctrl
key-ControlRight = 右 Ctrl
key-AltLeft = 左 Alt
key-AltRight = 右 Alt
key-ArrowUp = 上方向键
key-ArrowDown = 下方向键
key-ArrowLeft = 左方向键
key-ArrowRight = 右方向键
key-PadSouth = A
key-PadEast = B
key-PadWest = X
key-PadNorth = Y
key-PadLeftBumper = 左肩键
key-PadRightBumper = 右肩键
key-PadLeftTrigger = 左扳机
key-PadRightTrigger = 右扳机
key-PadLeftStick = 按下左摇杆
key-PadRightStick = 按下右摇杆
key-PadDPadUp = 十字键上
key-PadDPadDown = 十字键下
key-PadDPadLeft = 十字键左
key-PadDPadRight = 十字键右
key-PadSelect = 视图键
