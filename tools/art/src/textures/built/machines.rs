//! Whole nodes that a circuit drives or is driven by.

use crate::{
    palette::*,
    sprite::Sprite,
    textures::{
        built::circuits::plate,
        texture::{Texture, named},
    },
};

pub(crate) fn all() -> Vec<Texture> {
    let rivets = [(2, 2), (12, 2), (2, 12), (12, 12)];
    let casing = plate(shades(STONE, [0, 0, 1, 2, 4, 5])).stamp(&[COPPER], "42 20", &rivets);
    let boards = Sprite::drawn(&[WOOD], &BOARD.repeat(4));
    let face = boards.clone().stamp(&[IRON], "432 321 210", &[(0, 0), (13, 0), (0, 13), (13, 13)]);
    let on_casing =
        |ramps: &[Ramp], pattern, corner| casing.clone().stamp(ramps, pattern, &[(corner, corner)]);
    let lamp = |glass| Sprite::drawn(&[glass, COPPER], LAMP);
    let iron = shades(IRON, [0, 0, 1, 1, 2, 3]);
    let mut textures = named([
        ("power_block", Sprite::drawn(&[SPARK, COPPER], CELL)),
        ("signal_lamp", lamp(shades(DENIM, [0, 0, 0, 1, 2, 3]))),
        ("signal_lamp_on", lamp(shades(GOLD, [2, 3, 3, 4, 5, 5]))),
        ("sticky_piston", face.clone().stamp(&[FIRE, GOLD], RESIN, &[(3, 3)])),
        ("piston", face.stamp(&[IRON], "4443 4321 4221 3110", &[(6, 6)])),
        ("piston_inside", on_casing(&[SLATE], SOCKET, 4)),
        ("dispenser", on_casing(&[SLATE, COPPER], MUZZLE, 4)),
        ("observer", on_casing(&[SLATE, SPARK], EYE, 3)),
        ("observer_back", on_casing(&[COPPER], STUD, 5)),
        ("observer_back_on", on_casing(&[shades(SPARK, [1, 2, 3, 4, 5, 5])], STUD, 5)),
        ("hopper", plate(iron).stamp(&[iron], "0000000000000000 4444444444444444", &[(0, 5)])),
        (
            "hopper_top",
            plate(iron).stamp(&[SLATE], &"333333333333 ".repeat(12), &[(2, 2)]).stamp(
                &[SLATE],
                SOCKET,
                &[(4, 4)],
            ),
        ),
        ("hopper_item", Sprite::icon(&[IRON, SLATE], FUNNEL)),
        ("casing", casing.clone()),
    ]);
    let ram = casing.clone().stamp(&[IRON, SLATE], &"a32a ".repeat(9), &[(6, 4)]);
    let ram = Sprite::from_fn(|x, y| if y < 4 { boards.get(x, y) } else { ram.get(x, y) });
    // Each of the four sides needs the picture pointing another way.
    for (name, mut side) in [("piston", ram), ("observer", on_casing(&[COPPER], ARROW, 4))] {
        for way in ["up", "right", "down", "left"] {
            textures.push((format!("{name}_{way}"), side.clone()));
            side = side.turned();
        }
    }
    textures
}

const BOARD: &str = "
    4454444445544444
    3333233333333233
    3233333323333333
    1111111111111110";

const CELL: &str = "
    feeeeeeeeeeeeeed
    ecb1111111111cba
    eba2222223322baa
    e12222223542221a
    e12222235422221a
    e12222354222221a
    e12223554222221a
    e12235555554221a
    e12244445543221a
    e12222235432221a
    e12222354322221a
    e12223543222221a
    e12223432222221a
    ecb2222222222cba
    eba1111111111baa
    daaaaaaaaaaaaaaa";

const LAMP: &str = "
    eddddddddddddddc
    dc22222cb22222ba
    d234433cb334432a
    d245443cb344432a
    d24444cddb44432a
    d2344c4554b4332a
    d233c455554b332a
    dcccd555555dccca
    dbbbd555555dbbba
    d233c455554b332a
    d2344c4554b4332a
    d23444cbbb44432a
    d234443cb344432a
    d233333cb333332a
    db22222cb22222aa
    caaaaaaaaaaaaaaa";

const RESIN: &str = "
    ...dddc...
    .ddeeedcc.
    .defeddc4.
    ddeedddcc4
    dedddddcc4
    cddddecc44
    .cddcccc4.
    .cccccc44.
    ..c44c44..
    ..4...4...";

const SOCKET: &str = "00000002 01111113 01000013 01000013 01000013 01000013 01111113 23333334";
const MUZZLE: &str = "..eeed.. .e0000c. e001100b e011110b e011110b d001100b .c0000a. ..bbba..";
const EYE: &str = "
    ..........
    ...0000...
    .00122100.
    0122dd2210
    012dfed210
    012d00d210
    0122dd2210
    .00122100.
    ...0000...";
const STUD: &str = ".4443. 454332 443332 433321 333221 .2211.";
const ARROW: &str = "...43... ..4332.. .433322. 43.32.21 ...32... ...32... ...32... ...21...";

const FUNNEL: &str = "
    444444444443
    4bbbbbbbbbb1
    433333333331
    322222222210
    ..32222210
    ..32222210
    ...322210
    ....3210
    ....3210
    ....2110";
