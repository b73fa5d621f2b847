//! Rails, and what is ridden.

use crate::{
    palette::*,
    sprite::{EDGE, Sprite},
    textures::texture::{Texture, named},
};

/// How far from a tile's edge the two rails begin. Each is two pixels wide.
const RAILS: [i32; 2] = [2, 12];

pub(crate) fn all() -> Vec<Texture> {
    let powered = |core: Ramp| {
        track(GOLD, |x, y| (x, y)).stamp(&[core], "32 43 54 43", &[(7, 0), (7, 4), (7, 8), (7, 12)])
    };
    // Bent about the corner at the south-east.
    let bent = |x: i32, y: i32| {
        let (across, down) = (15.5 - x as f32, 15.5 - y as f32);
        (
            EDGE - 1 - across.hypot(down) as i32,
            (down.atan2(across) / std::f32::consts::FRAC_PI_2 * EDGE as f32) as i32,
        )
    };
    let riser = Sprite::from_fn(|x, _| {
        if RAILS.iter().any(|it| (0..2).contains(&(x - it))) { IRON[1] } else { CLEAR }
    });
    named([
        ("rail", track(IRON, |x, y| (x, y))),
        ("rail_curve", track(IRON, bent)),
        ("powered_rail", powered(shades(SLATE, [0, 1, 2, 3, 4, 5]))),
        ("powered_rail_on", powered(SPARK)),
        ("rail_edge", Sprite::filled(CLEAR)),
        ("rail_riser", riser),
        ("boat_item", Sprite::icon(&[WOOD, EARTH], BOAT)),
        ("minecart_item", Sprite::icon(&[IRON, SLATE], CART)),
        ("saddle", Sprite::icon(&[BROWN, IRON, RED], SADDLE)),
    ])
}

/// `place` says how far across and along the track a pixel is.
fn track(metal: Ramp, place: impl Fn(i32, i32) -> (i32, i32)) -> Sprite {
    Sprite::from_fn(|x, y| {
        let (across, along) = place(x, y);
        match RAILS.iter().map(|it| across - it).find(|it| (0..2).contains(it)) {
            Some(edge) => metal[3 - edge as usize],
            None if (1..EDGE - 1).contains(&across) && (1..3).contains(&(along % 4)) => {
                EARTH[5 - (along % 4) as usize]
            }
            None => CLEAR,
        }
    })
}

const BOAT: &str = "
    .......d
    ......d......5
    55....d.....54
    4bbbbdbbbbbb43
    45555d55555543
    .333d33333332
    .2ee222222221
    ..ee11111111";

const CART: &str = "
    55555555555554
    4bbbbbbbbbbbb2
    45444444444432
    .433333333321
    .4.33333333.1
    .322222222221
    ..1dd1111dd1
    ..dfcd..dfcd
    ...cc....cc";

const SADDLE: &str = "
    54........54
    443.......43
    4443....4432
    .4444444432
    DD33333332DD
    DCD22322DDCC
    CCCCC2CCCCCB
    .BBBB1BBBBB
    .....1
    ....ded
    ....c.c
    ....ccc";
