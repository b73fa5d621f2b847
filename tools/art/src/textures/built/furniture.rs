//! What stands in a home, and fire.

use crate::{
    palette::*,
    sprite::{EDGE, Sprite},
    textures::{
        land::wood::PLANKS,
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let planks = Sprite::drawn(&[WOOD], PLANKS);
    let bench = Sprite::drawn(&[WOOD, EARTH], BENCH);
    let masonry = Sprite::drawn(&[STONE], MASONRY);
    let furnace = masonry.clone().stamp(&[STONE, SLATE], HEARTH, &[(2, 3)]);
    let lit = |frame| furnace.clone().stamp(&[FIRE, GOLD], EMBERS[frame as usize], &[(4, 9)]);
    let chest = Sprite::drawn(&[WOOD, SLATE], CHEST);
    let beds = dyes()
        .map(|(dye, ramp)| (format!("{dye}_"), ramp))
        .into_iter()
        .chain([(String::new(), DENIM)]);
    let beds = Vec::from_iter(beds.flat_map(|(prefix, ramp)| bed(&prefix, ramp, &planks)));
    let halves = [("left", 0), ("right", 16)].into_iter().flat_map(|(half, start)| {
        // The edges stay, and the middle is stretched across both halves.
        let widened = |one: &Sprite| {
            Sprite::from_fn(|x, y| {
                one.get(
                    match start + x {
                        at @ ..6 => at,
                        at @ 26.. => at - 16,
                        at => 6 + at % 4,
                    },
                    y,
                )
            })
        };
        let (lock, left) =
            if start == 0 { ("544 43a 43a 332", 13) } else { ("443 a32 a32 221", 0) };
        let front = widened(&chest).stamp(&[GOLD, SLATE], lock, &[(left, 4)]);
        [
            ("", front),
            ("_side", widened(&chest)),
            ("_top", widened(&Sprite::drawn(&[WOOD, SLATE], CHEST_TOP))),
        ]
        .map(|(face, sprite)| (format!("chest_{half}{face}"), sprite))
    });
    let double_chest = Vec::from_iter(halves);
    named([
        ("workbench_top", Sprite::drawn(&[WOOD, IRON], BENCH_TOP)),
        ("workbench", bench.clone().stamp(&[IRON, RED], SAW, &[(3, 5)])),
        ("workbench_side", bench.stamp(&[IRON, WOOD], HAMMER_AND_CHISEL, &[(4, 5)])),
        ("furnace_top", masonry.clone().stamp(&[STONE, SLATE], FLUE, &[(4, 4)])),
        ("furnace_side", masonry),
        ("furnace_lit", Sprite::animated(EMBERS.len() as i32, lit)),
        ("furnace", furnace),
        ("chest_top", Sprite::drawn(&[WOOD, SLATE], CHEST_TOP)),
        ("chest", chest.clone().stamp(&[GOLD, SLATE], LOCK, &[(6, 4)])),
        ("chest_side", chest.clone()),
        ("bed_head_side", planks.clone().stamp(&[CHALK], &linen(6), &[(0, 5)])),
        ("door_item", Sprite::icon(&[WOOD, GOLD, FROST], DOOR_ITEM)),
        ("sign_item", Sprite::icon(&[WOOD], &format!("{BOARD} {}", "......31 ".repeat(4)))),
        (
            "sign",
            planks.stamp(
                &[WOOD],
                &format!("55555555555554 {} 42222222222222", "54444444444442 ".repeat(7)),
                &[(1, 1)],
            ),
        ),
        ("trapdoor", Sprite::drawn(&[WOOD, IRON], TRAPDOOR)),
        (
            "powder_keg",
            staves().stamp(&[SLATE], HOOP, &[(0, 1), (0, 13)]).stamp(
                &[FIRE, GOLD],
                BURST,
                &[(4, 4)],
            ),
        ),
        ("powder_keg_top", Sprite::drawn(&[RED, SLATE, SAND], KEG_TOP)),
        ("fire", Sprite::animated(FIRE_FRAMES, fire)),
    ])
    .into_iter()
    .chain(beds)
    .chain(double_chest)
    .collect()
}

fn linen(rows: usize) -> String {
    "4444544444454444 ".repeat(rows)
}

fn bed(prefix: &str, cloth: Ramp, planks: &Sprite) -> [Texture; 5] {
    let quilt = Sprite::drawn(&[cloth, SAND], &QUILT.repeat(2));
    let side = planks.clone().stamp(&[cloth, SAND], HEM, &[(0, 7), (8, 7)]);
    let sheet = quilt.clone().stamp(&[CHALK], &linen(12), &[(0, 0)]);
    [
        ("head_top", sheet.stamp(&[CHALK, WOOD], PILLOW, &[(0, 0)])),
        ("top", quilt),
        ("head_front", side.clone().stamp(&[CHALK], "555555555555 444444444444", &[(2, 5)])),
        ("side", side),
        ("item", Sprite::icon(&[cloth, WOOD, CHALK], BED_ITEM)),
    ]
    .map(|(part, sprite)| (format!("{prefix}bed_{part}"), sprite))
}

fn staves() -> Sprite {
    Sprite::drawn(&[RED], &"3221322132213221 ".repeat(16))
}

const FIRE_FRAMES: i32 = 8;

/// Tongues that rise and fall in turn, and sway more towards their tips.
fn fire(frame: i32) -> Sprite {
    const RISE: [i32; FIRE_FRAMES as usize] = [0, 1, 2, 3, 4, 2, 0, -1];
    const SWAY: [i32; FIRE_FRAMES as usize] = [0, 1, 1, 0, 0, -1, -1, 0];
    const HEAT: [Colour; 6] = [FIRE[2], FIRE[3], FIRE[4], FIRE[5], GOLD[4], GOLD[5]];
    Sprite::from_fn(|x, y| {
        let height = EDGE - 1 - y;
        let tongues = [(3, 8, 0), (8, 12, 3), (12, 7, 6)].map(|(middle, tall, lag)| {
            let beat = |by: i32| (frame + lag - by).rem_euclid(FIRE_FRAMES) as usize;
            let sway = if height > 3 { SWAY[beat(height / 2)] } else { 0 };
            tall + RISE[beat(0)] - height - 3 * (x - middle - sway).abs()
        });
        let depth = tongues.into_iter().fold(2 - height, i32::max);
        if depth > 0 { HEAT[(depth as usize / 2).min(HEAT.len() - 1)] } else { CLEAR }
    })
}

const EMBERS: [&str; 3] = [
    "..3..2.. .242.33. 234e4442 34efee43 24e44e42",
    "....3... .2.343.2 334ee433 34effe43 2e44e442",
    ".2...3.. .33.243. 24434e42 3eeeffe3 244e44e2",
];

const BENCH: &str = "
    5555455555545554
    4444444344444443
    2222222222222221
    431aaaaaaaaaa431
    431bbcbbbbcbb431
    431bccbcbccbc431
    421bccbcbccbc431
    431bccbcbccbc421
    431bcbbcbccbc431
    431bccbcbcbbc431
    431bccbcbccbc431
    431bccbcbccbc431
    4314444444444431
    4212222222222421
    431aaaaaaaaaa431
    320bbbbbbbbbb320";

const BENCH_TOP: &str = "
    ed555554555555ed
    db444444444443db
    5411111111111143
    5415541554155143
    5415441544154143
    5411111111111143
    4415541554155143
    5415441544154143
    5414431443144142
    5411111111111143
    5415541554155143
    5415441544154143
    5411111111111143
    5444443444444443
    ed333333333323ed
    db222222222222db";

const SAW: &str = "
    .......edc
    4555544d.c
    3444433dcb
    .3.33322
    ...2.2.2";

const HAMMER_AND_CHISEL: &str = "
    45543..f
    33221..e
    ..f....d
    ..e....4
    ..e....3
    ..d....2";

const MASONRY: &str = "
    5555555455555554
    4444444344444443
    1111111011111110
    4443044444304444
    4332043333204333
    3322032232203222
    0000000000000000
    4444443044444430
    4333332043343320
    3223222032222220
    0000000000000000
    4443044444304444
    4332043433204333
    3222032222203222
    5555455555554554
    2222222122222221";

const HEARTH: &str = "
    ...455554
    ..4abbbba3
    ..32222221
    ...555544
    .554aaaa443
    54aaaaaaaa32
    54aaaaaaaa32
    43aaaaaaaa21
    54aabaabaa32
    43abbcbbba21
    43bccbccbb21";

const FLUE: &str = "
    55555554
    5aaaaaa2
    5acacab2
    5acacab2
    5acacab2
    5acacab2
    5abbbbb2
    42222221";

const CHEST: &str = "
    feeeeeeeeeeeeeed
    e45f54555455e44c
    e34d44434444d33c
    e23d33333233d22c
    e11c11111111c11c
    baaaaaaaaaaaaaaa
    e44e44544444e44c
    e33f33333433f33c
    e22d22222222d22c
    e11c11111111c11c
    e44d44444544d44c
    e33d34333333d33c
    e22f22222222f22c
    e23d22322222d22c
    e11c11111111c11c
    dccccccccccccccb";

const CHEST_TOP: &str = "
    feeeeeeeeeeeeeed
    e45e54555455e44c
    e34f44434444f33c
    e33d33333233d33c
    e11c11111111c11c
    e44d44544444d44c
    e33d33333433d33c
    e33d23333333d32c
    e11c11111111c11c
    e44d44444544d44c
    e33d34333333d33c
    e32d33333323d33c
    e11c11111111c11c
    e44f44454444f44c
    e33d33333333d33c
    dccccccccccccccb";

const LOCK: &str = "
    5443
    4332
    4aa2
    43a2
    .21";

const QUILT: &str = "
    2334433223344332
    3345543333455433
    345ee543345ee543
    45effe5445effe54
    34deed4334deed43
    334dd433334dd433
    2334433223344332
    2223322222233222";

const HEM: &str = "
    44444444
    33333333
    e3e3e3e3
    22222222";

const PILLOW: &str = "
    effeeeffffeeeffe
    ddddddcddddddddc
    2222222222222222
    3255555555555423
    3255555555555423
    3255544444555423
    3255555555555423
    3255555555554423
    3244444444444323
    3322222222222233";

const BED_ITEM: &str = "
    fe
    ed
    edFFE........e
    edEED4554554ed
    edDD34444444ed
    edCC33333333ed
    edeeeeeeeeeeed
    dcccccccccccdc
    db..........db";

pub(super) const DOOR_ITEM: &str = "
    55555554
    4EF33FE2
    4DD33DD2
    43333332
    4EF33ED2
    4DD33DC2
    43333332
    433333e2
    411111c2
    41343342
    41343342
    41343342
    43444442
    21111111";

const BOARD: &str = "
    55555555555554
    54444444444442
    54121141211442
    54444444444432
    54211214112442
    54444434444442
    54112411444442
    43444444443332
    22222222222221";

pub(super) const TRAPDOOR: &str = "
    4555545555554553
    4333333333333331
    dc11111431111131
    cb1....431...431
    431....431...431
    431....431...431
    4314444431444431
    4333333333333ed1
    4333233333233cb1
    4311111431111131
    431....431...431
    431....431...431
    dc1....431...431
    cb14444431444431
    4333333333323331
    2111111111111110";

const HOOP: &str = "
    4454444544445444
    2222222222222222";

const BURST: &str = "
    ...e...4
    .4.ee.e
    ..efffe
    eeffffe4
    .4effffe
    ..efffe
    .e.4e.e
    4...e";

const KEG_TOP: &str = "
    eeeeeeeeeeeeeeed
    ec11111111111ccb
    e13321332133211b
    e13321332133212b
    e13321332133212b
    e133213FE133212b
    e13321bbaE33212b
    e1332babbaD3212b
    e1332baEFab3212b
    e13321baab33212b
    e13321332133212b
    e13321332133212b
    e13321332133212b
    e13321332133212b
    ec22212221222ccb
    dbbbbbbbbbbbbbba";
