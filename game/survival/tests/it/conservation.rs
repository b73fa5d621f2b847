//! Whatever builders and machines do, items change only as an answer says, and no half of anything is left.

use loam_voxel::{Face, NodePos, Region};

use crate::rig::Rig;

/// No node drops it.
const GEM: &str = "loam:diamond";
const KEEP: &str = "forceload add -16 0 -16 15 31 15";
const THINGS: [&str; 13] = [
    "chest",
    "chest",
    "hopper",
    "hopper",
    "door",
    "bed",
    "rail",
    "wire",
    "power_block",
    "piston",
    "sticky_piston",
    "stone",
    "air",
];

/// Around the corner of four blocks.
fn place(rng: &mut fastrand::Rng) -> [i32; 3] {
    [rng.i32(-3..3), rng.i32(9..12), rng.i32(-3..3)]
}

fn words([x, y, z]: [i32; 3]) -> String {
    format!("{x} {y} {z}")
}

/// How many more items the answers say that there are.
fn owned_up(replies: &[String]) -> i64 {
    let number = |reply: &str, words| {
        reply.split_once(words)?.1.split([';', '.']).next()?.parse::<i64>().ok()
    };
    replies
        .iter()
        .map(|it| {
            number(it, "items made: ").unwrap_or(0) - number(it, "items destroyed: ").unwrap_or(0)
        })
        .sum()
}

/// Answers count all kinds of item together, and hoppers would take in what blasts and pistons break.
fn meadow_where_nothing_drops() -> Rig {
    let rig = Rig::meadow();
    let drops = rig.dir.path().join("packs/p/content/drops");
    std::fs::create_dir_all(&drops).expect("it can be made");
    let nothing = crate::content::CATALOG.nodes.iter().map(|it| format!("{:?} = []\n", it.name));
    std::fs::write(drops.join("none.toml"), String::from_iter(nothing)).expect("it can be written");
    rig
}

fn halves(rig: &mut Rig) -> Vec<String> {
    let world = &*rig.world();
    let name = |pos| {
        world.terrain().def_at(pos).name.trim_start_matches("loam:").trim_start_matches("sticky_")
    };
    let is_whole = |&pos: &NodePos| {
        let (param2, def) = (world.node(pos).param2, world.terrain().def_at(pos));
        let (head, front) =
            (Face::SIDES[usize::from(param2 & 3)], def.rotation(param2).face(Face::North));
        let (side, others): (_, &[_]) = match name(pos) {
            "door" => (Face::Up, &["door_top"]),
            "door_top" => (Face::Down, &["door"]),
            "bed" => (head, &["bed_head"]),
            "bed_head" => (head.opposite(), &["bed"]),
            "piston_out" => (front, &["piston_head", "moving"]),
            "piston_head" => (front.opposite(), &["piston_out"]),
            _ => return true,
        };
        others.contains(&name(pos.neighbour(side)))
    };
    let near = Region::between(NodePos::new(-15, 5, -15), NodePos::new(14, 25, 14));
    near.nodes().filter(|pos| !is_whole(pos)).map(|pos| format!("{} at {pos}", name(pos))).collect()
}

#[test]
fn random_edits_machines_blasts_and_restarts_keep_the_books() {
    let seeds = std::env::var("LOAM_SEEDS").map_or(4, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let (mut rig, mut rng) = (meadow_where_nothing_drops(), fastrand::Rng::with_seed(seed));
        rig.order("fill -15 8 -15 14 8 14 obsidian; structure save thing 0 9 0 0 9 0");
        // With no history, that floor stays.
        let (mut rig, mut expected, mut story) = (rig.restart_unloading(), 0, Vec::new());
        for _ in 0..120 {
            let [at, from, to] = [(); 3].map(|()| place(&mut rng));
            let (spot, area, turn) =
                (words(at), format!("{} {}", words(from), words(to)), 90 * rng.u32(..4));
            let thing = THINGS[rng.usize(..THINGS.len())];
            let line = match rng.u8(..40) {
                0..16 => {
                    // A player is refused a door or a bed that has no room, and `setnode` is not.
                    let turn = rng.u8(..4);
                    let other = NodePos(at.into()).neighbour(if thing == "door" {
                        Face::Up
                    } else {
                        Face::SIDES[usize::from(turn)]
                    });
                    let is_single =
                        ["door", "bed"].contains(&thing) && rig.name_at(other.0.into()) != "air";
                    format!(
                        "setnode {spot} air; setnode {spot} {} {turn}",
                        if is_single { "chest" } else { thing }
                    )
                }
                16..18 => {
                    format!("fill {area} {}", ["air", "stone", "rail", "hopper"][rng.usize(..4)])
                }
                18..22 => {
                    format!("clone {area} {spot} {turn} {}", ["air", "noair"][rng.usize(..2)])
                }
                22 => format!("structure delete thing; structure save thing {area}"),
                23..25 => format!("structure place thing {spot} {turn}"),
                25..30 => format!("undo {}", rng.u8(1..3)),
                30..32 => "redo".to_owned(),
                32..35 => format!("rollback area {area} 1d; rollback confirm"),
                35 => "rollback undo; rollback confirm".to_owned(),
                36 => format!(
                    "setnode {spot} powder_keg; setnode {} power_block; tick sprint 100",
                    words([at[0], at[1] + 1, at[2]])
                ),
                37 => {
                    rig.order("forceload clear; tick sprint 100");
                    KEEP.to_owned()
                }
                38 => {
                    rig = rig.restart_unloading();
                    KEEP.to_owned()
                }
                _ => "tick sprint 30".to_owned(),
            };
            let replies = rig.replies_to(&line);
            rig.until("the land is back", 100, |rig| {
                rig.world().is_active(NodePos::new(-16, 0, -16))
                    && rig.world().is_active(NodePos::new(15, 31, 15))
            });
            story.push(format!("{line}: {replies:?}"));
            expected += owned_up(&replies);
            assert_eq!(rig.total(GEM), expected, "seed {seed}: {story:#?}");
            if ["chest", "hopper"].contains(&&*rig.name_at(at))
                && rig.world().metadata(NodePos(at.into())).is_none()
            {
                let count = rng.u16(1..=64);
                rig.stock(at, GEM, count);
                expected += i64::from(count);
            }
            rig.run(rng.u32(..6));
            assert_eq!(halves(&mut rig), [""; 0], "seed {seed}: {story:#?}");
        }
    }
}
