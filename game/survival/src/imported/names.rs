//! What stands in for the names of Minetest Game, and for others by their words.
//!
//! Each table is lines of a stand-in and what it stands in for. The first line that fits counts.

/// Whole names, without their mod.
pub(super) const NODES: &str = "
    air: apple_mark boom cloud gunpowder_burning
    door_top: hidden
    grass_block: dirt_with_grass dirt_with_grass_footsteps dirt_with_dry_grass dry_dirt_with_dry_grass permafrost_with_moss
    forest_floor: dirt_with_rainforest_litter dirt_with_coniferous_litter
    snowy_dirt: dirt_with_snow
    snow_layer: snow
    snow: snowblock
    coal_ore: stone_with_coal
    copper_ore: stone_with_copper stone_with_tin
    iron_ore: stone_with_iron
    gold_ore: stone_with_gold
    diamond_ore: stone_with_diamond
    spark_ore: stone_with_mese
    red_sandstone: desert_stone desert_stone_block desert_stonebrick desert_cobble
    sand: sand_with_kelp
    stone_bricks: stone_block
    mossy_cobblestone: mossycobble
    gold_block: mese
    pink_coral: coral_pink coral_brown coral_cyan
    furnace_lit: furnace_active
    bed: bed_bottom fancy_bed_bottom
    bed_head: bed_top fancy_bed_top
    chest: bookshelf shelf bones
    tall_grass: junglegrass grass_3 grass_4 grass_5
    short_grass: grass_1 grass_2
    poppy: rose tulip tulip_black
    buttercup: dandelion_yellow chrysanthemum_green
    daisy: dandelion_white cotton_wild
    cornflower: geranium
    lavender: viola
    red_mushroom: mushroom_red apple
    brown_mushroom: mushroom_brown
    glowcap: firefly_bottle
    wheat_0: wheat_1 wheat_2 seed_wheat seed_cotton
    wheat_1: wheat_3 wheat_4 cotton_1 cotton_2 cotton_3 cotton_4
    wheat_2: wheat_5 wheat_6 wheat_7 cotton_5 cotton_6 cotton_7
    wheat_3: wheat_8 cotton_8
    wire: gunpowder";

/// Parts of a name. Several that are joined by `+` must all be in it.
pub(super) const NODE_WORDS: &str = "
    air: firefly butterfly
    chest: shulker_box
    water_flowing: water+flowing
    water_source: water+source
    lava_flowing: lava+flowing
    lava_source: lava+source
    lily_pad: waterlily
    trapdoor_open: trapdoor+open
    trapdoor: trapdoor
    door_top: door+_t_
    door: door_ _door
    bed_head: bed_+_top
    bed: bed_+_bottom
    button: button
    pressure_plate: pressure_plate
    coal_ore: with_coal coal_ore
    copper_ore: with_copper copper_ore
    iron_ore: with_iron iron_ore
    gold_ore: with_gold gold_ore
    diamond_ore: with_diamond diamond_ore
    spark_ore: with_redstone
    sandstone_stairs: stair+sandstone
    cobblestone_stairs: stair+cobble
    stone_brick_stairs: stair+stone stair+obsidian stair+block stair+ice stair+glass
    brick_stairs: stair+brick
    thatch_stairs: stair+straw roof shingle
    plank_stairs: stair chair
    sandstone_slab: slab+sandstone
    cobblestone_slab: slab+cobble
    stone_brick_slab: slab+stone slab+obsidian slab+block slab+ice slab+glass
    brick_slab: slab+brick
    thatch_slab: slab+straw
    plank_slab: slab
    blue_wool: light_blue
    lamp: lamp lantern light glow
    fence_gate_open: gate+open
    fence_gate: gate_ _gate
    fence: fence walls: _post
    glass_pane: pane_ _pane xpanes: window
    powered_rail: powerrail brakerail
    rail: rail
    torch: torch candle
    ladder: ladder :vine
    sign: sign
    chest: chest barrel
    furnace: furnace oven
    workbench: workbench table
    powder_keg: tnt
    fire: flame fire:
    farmland_wet: soil+wet
    farmland: soil
    birch_sapling: aspen+sapling
    pine_sapling: pine+sapling
    acacia_sapling: acacia+sapling
    jungle_sapling: jungle+sapling
    sapling: sapling seedling
    birch_leaves: aspen+leaves birch+leaves
    pine_leaves: needles
    acacia_leaves: acacia+leaves
    jungle_leaves: jungle+leaves
    leaves: leaves leaf hedge
    birch_log: aspen+tree birch+trunk
    pine_log: pine+tree
    acacia_log: acacia+tree
    jungle_log: jungle+tree
    log: tree trunk _log _stem
    birch_planks: aspen+wood
    pine_planks: pine+wood
    acacia_planks: acacia+wood
    jungle_planks: jungle+wood
    planks: wood plank
    white_wool: wool+white wool:grey
    black_wool: wool+black wool+grey
    red_wool: wool+red
    orange_wool: wool+orange wool+brown
    yellow_wool: wool+yellow
    green_wool: wool+green
    blue_wool: wool+blue wool+cyan
    purple_wool: wool+violet wool+magenta
    pink_wool: wool+pink
    white_wool: wool cloth carpet
    glass: glass bottle
    obsidian: obsidian bedrock
    gold_coral: coral
    cactus: cactus
    reeds: papyrus reed bamboo
    dead_bush: shrub
    fern: fern
    dirt: dirt permafrost _path podzol mycelium
    dry_grass: dry_grass marram
    short_grass: grass
    poppy: flower
    brown_mushroom: mushroom
    thatch: straw hay
    sandstone: sandstone
    sand: sand
    gravel: gravel
    cobblestone: cobble
    stone_bricks: stone+brick
    bricks: brick
    clay: clay
    snow: snow
    ice: :ice _ice
    marble: marble diorite
    granite: granite
    coal_block: coal
    copper_block: copper bronze
    gold_block: gold
    diamond_block: diamond
    iron_block: steel iron :tin metal
    stone: stone rock andesite slate tuff";

/// Mods of Minetest Game whose names are all nodes, but for those in [`ITEMS`] and the tools.
pub(super) const NODE_MODS: [&str; 11] = [
    "default", "beds", "carts", "doors", "flowers", "stairs", "tnt", "vessels", "walls", "wool",
    "xpanes",
];

pub(super) const ITEMS: &str = "
    apple: apple blueberries
    coal: coal_lump
    arrow: arrow
    raw_beef: beef
    cooked_beef: cooked_beef
    raw_iron: iron_lump raw_iron
    raw_copper: copper_lump tin_lump
    raw_gold: gold_lump
    iron_ingot: steel_ingot iron_ingot screwdriver
    copper_ingot: copper_ingot bronze_ingot tin_ingot
    gold_ingot: gold_ingot key skeleton_key
    diamond: diamond
    spark_dust: mese_crystal mese_crystal_fragment
    flint: flint obsidian_shard
    clay_lump: clay_lump
    brick: clay_brick
    stick: stick
    snowball: snow
    bread: bread
    wheat: wheat flour
    wheat_seeds: seed_wheat seed_cotton
    string: string cotton bug_net
    bucket: bucket_empty
    water_bucket: bucket_water bucket_river_water
    lava_bucket: bucket_lava
    fire_striker: flint_and_steel
    blast_powder: gunpowder tnt_stick
    boat: boat
    minecart: cart
    book: book book_written
    paper: paper
    compass: mapping_kit binoculars";

pub(super) const ITEM_WORDS: &str = "
    chest: shulker_box
    white_dye: dye:white dye:grey
    black_dye: dye:black dye:dark_grey
    red_dye: dye:red
    orange_dye: dye:orange dye:brown
    yellow_dye: dye:yellow
    green_dye: dye+green
    blue_dye: dye:blue dye:cyan
    purple_dye: dye:violet dye:magenta
    pink_dye: dye:pink";

/// A tool's name has one of each.
pub(super) const TOOLS: &str = "
    pickaxe: :pick
    axe: :axe
    shovel: :shovel
    sword: :sword
    hoe: :hoe";

pub(super) const TOOL_STUFFS: &str = "
    wood: wood
    stone: stone
    diamond: diamond mese mithril
    iron: _";
