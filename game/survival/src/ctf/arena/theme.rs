//! What an island is made of. The names are those of nodes, without `loam:`.

pub(super) struct Theme {
    /// The second lies in patches.
    pub(super) turf: [&'static str; 2],
    pub(super) soil: &'static str,
    /// In layers, as cliffs show it.
    pub(super) rock: [&'static str; 2],
    pub(super) beach: &'static str,
    pub(super) trail: &'static str,
    /// A slab, for where a trail climbs.
    pub(super) step: &'static str,
    /// For the keeps, and with the second for ruins.
    pub(super) masonry: [&'static str; 2],
    pub(super) log: &'static str,
    pub(super) planks: &'static str,
    pub(super) saplings: &'static [&'static str],
    /// In place of the trees' own.
    pub(super) leaves: Option<&'static str>,
    /// In each half.
    pub(super) trees: u32,
    pub(super) plants: &'static [&'static str],
    pub(super) plant_percent: u8,
    pub(super) tint: [u8; 3],
}

const MEADOW: Theme = Theme {
    turf: ["grass_block"; 2],
    soil: "dirt",
    rock: ["stone", "slate"],
    beach: "sand",
    trail: "gravel",
    step: "cobblestone_slab",
    masonry: ["stone_bricks", "mossy_cobblestone"],
    log: "log",
    planks: "planks",
    saplings: &["sapling", "sapling", "birch_sapling"],
    leaves: None,
    trees: 9,
    plants: &[
        "short_grass",
        "short_grass",
        "short_grass",
        "tall_grass",
        "poppy",
        "buttercup",
        "daisy",
    ],
    plant_percent: 14,
    tint: [134, 132, 120],
};

pub(super) const THEMES: [Theme; 5] = [
    MEADOW,
    Theme {
        turf: ["grass_block", "forest_floor"],
        rock: ["granite", "stone"],
        masonry: ["stone_bricks", "cobblestone"],
        saplings: &["amber_sapling", "amber_sapling", "golden_sapling"],
        plants: &["short_grass", "fern", "dry_grass", "short_grass", "red_mushroom"],
        tint: [164, 128, 112],
        ..MEADOW
    },
    Theme {
        rock: ["marble", "stone"],
        masonry: ["marble", "stone_bricks"],
        log: "cherry_log",
        planks: "cherry_planks",
        saplings: &["cherry_sapling", "cherry_sapling", "cherry_sapling", "birch_sapling"],
        trees: 8,
        plants: &["short_grass", "short_grass", "short_grass", "lavender", "cornflower", "daisy"],
        tint: [136, 136, 130],
        ..MEADOW
    },
    Theme {
        turf: ["sand", "grass_block"],
        soil: "sandstone",
        rock: ["red_sandstone", "sandstone"],
        trail: "red_sandstone",
        step: "sandstone_slab",
        masonry: ["sandstone", "red_sandstone"],
        log: "palm_log",
        planks: "palm_planks",
        saplings: &["palm_sapling", "palm_sapling", "acacia_sapling"],
        plants: &["dry_grass", "dry_grass", "dead_bush"],
        plant_percent: 4,
        tint: [170, 138, 120],
        ..MEADOW
    },
    Theme {
        turf: ["snowy_dirt", "snow"],
        rock: ["slate", "stone"],
        beach: "gravel",
        trail: "cobblestone",
        masonry: ["stone_bricks", "cobblestone"],
        log: "pine_log",
        planks: "pine_planks",
        saplings: &["pine_sapling"],
        leaves: Some("snowy_pine_leaves"),
        trees: 10,
        plants: &["dead_bush", "dry_grass"],
        plant_percent: 2,
        tint: [130, 130, 144],
        ..MEADOW
    },
];
