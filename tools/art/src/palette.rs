//! Every colour of the game. Ramps run from a cool shade to a warm light.

use image::Rgba;

pub(crate) type Colour = Rgba<u8>;
pub(crate) type Ramp = [Colour; 6];

pub(crate) const CLEAR: Colour = Rgba([0; 4]);

pub(crate) const SLATE: Ramp = ramp([0x1b1a26, 0x2a2a38, 0x3a3b4b, 0x484a5a, 0x575a69, 0x6e7280]);
pub(crate) const STONE: Ramp = ramp([0x4f515e, 0x63656f, 0x73757c, 0x7e8085, 0x8d8e8f, 0xa5a5a0]);
pub(crate) const GRANITE: Ramp = ramp([0x5c4a50, 0x7a6061, 0x8e706c, 0x9e7f77, 0xae9084, 0xc6ad9c]);
pub(crate) const CHALK: Ramp = ramp([0x9c9eab, 0xb6b7be, 0xcbcbcc, 0xdbdad6, 0xe9e7df, 0xfbf9f0]);
pub(crate) const FROST: Ramp = ramp([0x7aa8d6, 0x93bde4, 0xb0d1ee, 0xd8e5f4, 0xe6eff9, 0xf6faff]);
pub(crate) const EARTH: Ramp = ramp([0x3f2e29, 0x573c2f, 0x6c4c36, 0x7c593d, 0x8c6846, 0xa17d55]);
pub(crate) const WOOD: Ramp = ramp([0x5f422c, 0x805b37, 0x9c7545, 0xae8750, 0xbf995d, 0xd3b174]);
pub(crate) const SAND: Ramp = ramp([0xa58a62, 0xbfa574, 0xd2bc87, 0xdbc792, 0xe4d39f, 0xf0e3b8]);
pub(crate) const RUST: Ramp = ramp([0x63322e, 0x844235, 0xa0563e, 0xb46a48, 0xc68157, 0xdda171]);
pub(crate) const GREEN: Ramp = ramp([0x27502f, 0x366936, 0x4a823b, 0x589040, 0x69a047, 0x8bba58]);
pub(crate) const PINE: Ramp = ramp([0x1f4039, 0x2a5542, 0x366a49, 0x467e52, 0x5c945c, 0x7dac6c]);
pub(crate) const OLIVE: Ramp = ramp([0x3a5229, 0x506c2e, 0x688534, 0x7f9b3c, 0x99b148, 0xbac964]);
pub(crate) const GOLD: Ramp = ramp([0x7a4a1c, 0xb0701e, 0xd99a26, 0xefc03a, 0xf9dd66, 0xfff4b8]);
pub(crate) const FIRE: Ramp = ramp([0x6e2418, 0xa53a1a, 0xd0561c, 0xea7a24, 0xf7a335, 0xffd462]);
pub(crate) const RED: Ramp = ramp([0x5a1a2a, 0x842230, 0xa92f36, 0xc2403d, 0xd95a4c, 0xf08c74]);
pub(crate) const PINK: Ramp = ramp([0x8a4668, 0xb8668b, 0xd685a3, 0xe6a1b8, 0xf2bdcb, 0xfcdfe2]);
pub(crate) const VIOLET: Ramp = ramp([0x2a1c44, 0x452c6e, 0x634098, 0x7e57b4, 0x9f79d0, 0xd0b4ee]);
pub(crate) const BLUE: Ramp = ramp([0x1c2f66, 0x24508f, 0x2b6cb0, 0x337dbe, 0x4b98d0, 0x8ccbea]);
pub(crate) const TEAL: Ramp = ramp([0x14505c, 0x1a7880, 0x25a3a4, 0x4ccbc0, 0x8ae8d8, 0xdafff4]);
pub(crate) const LIME: Ramp = ramp([0x3c6a1e, 0x558c24, 0x70ad2c, 0x8ac43a, 0xa8d955, 0xd2ef8c]);
pub(crate) const SKY: Ramp = ramp([0x2f6a9e, 0x3f88bf, 0x57a6d9, 0x72bde6, 0x99d3f0, 0xd0edfa]);
pub(crate) const MAGENTA: Ramp = ramp([0x571a5c, 0x80257f, 0xa6339e, 0xc24ab5, 0xd972cc, 0xefaee4]);
pub(crate) const DENIM: Ramp = ramp([0x232c4a, 0x2f3d63, 0x3b5080, 0x49649a, 0x5d7cb2, 0x86a2cc]);
pub(crate) const IRON: Ramp = ramp([0x4a4e60, 0x747a8c, 0x9aa1af, 0xbcc2cb, 0xdadee2, 0xf8faf8]);
pub(crate) const COPPER: Ramp = ramp([0x63301f, 0x934626, 0xbb6234, 0xd97f45, 0xeda066, 0xfbcd9c]);
pub(crate) const SPARK: Ramp = ramp([0x0c4a66, 0x0f7fa8, 0x14b4dc, 0x3fe0f8, 0x9cf6ff, 0xeaffff]);
pub(crate) const CINDER: Ramp = ramp([0x3a1c20, 0x52262a, 0x683230, 0x783c36, 0x8a4a3e, 0xa2604a]);
pub(crate) const MOON: Ramp = ramp([0x8d8a9c, 0xa9a8b2, 0xc0c1c0, 0xcfd1c6, 0xdddfcf, 0xeef0dc]);

// Skin, then hair.
pub(crate) const FAIR: Ramp = ramp([0x8c5248, 0xbd6f62, 0xe3ab8c, 0xf2c3a0, 0xf8d2b2, 0xfde6cc]);
pub(crate) const GOLDEN: Ramp = ramp([0x84503c, 0xb86c58, 0xdcab7c, 0xebc192, 0xf3d0a4, 0xfae2bc]);
pub(crate) const TAN: Ramp = ramp([0x633828, 0x8f4e3a, 0xb87e52, 0xcb9362, 0xd9a572, 0xe8bd8c]);
pub(crate) const BROWN: Ramp = ramp([0x46261e, 0x6b362a, 0x8e5a3a, 0xa26b45, 0xb37c52, 0xc89466]);
pub(crate) const DEEP: Ramp = ramp([0x331c1a, 0x502626, 0x6a412e, 0x7c4e36, 0x8f5e41, 0xa67452]);
pub(crate) const BLUSH: Ramp = ramp([0xf0a08e; 6]);
pub(crate) const RAVEN: Ramp = ramp([0x15121c, 0x1e1a27, 0x292434, 0x342e42, 0x463f58, 0x5f5875]);
pub(crate) const GINGER: Ramp = ramp([0x5e2619, 0x83361d, 0xa64a22, 0xc05f2a, 0xd77a38, 0xeb9c52]);
pub(crate) const FLAXEN: Ramp = ramp([0x86602e, 0xab8340, 0xcba555, 0xe0bf6c, 0xeed588, 0xf9e9b0]);

const fn ramp(hex: [u32; 6]) -> Ramp {
    let mut ramp = [CLEAR; 6];
    let mut shade = 0;
    while shade < ramp.len() {
        ramp[shade] = Rgba((hex[shade] << 8 | 0xff).to_be_bytes());
        shade += 1;
    }
    ramp
}

/// Another choice of six shades from the same ramp.
pub(crate) fn shades(ramp: Ramp, picks: [usize; 6]) -> Ramp {
    picks.map(|shade| ramp[shade])
}

pub(crate) fn with_alpha(Rgba([r, g, b, _]): Colour, alpha: u8) -> Colour {
    Rgba([r, g, b, alpha])
}

pub(crate) fn dyes() -> [(&'static str, Ramp); 16] {
    [
        ("white", CHALK),
        ("silver", shades(IRON, [0, 1, 2, 2, 3, 4])),
        ("grey", shades(STONE, [0, 0, 1, 1, 2, 3])),
        ("black", shades(SLATE, [0, 0, 0, 1, 2, 3])),
        ("brown", EARTH),
        ("red", RED),
        ("orange", FIRE),
        ("yellow", GOLD),
        ("lime", LIME),
        ("green", GREEN),
        ("teal", TEAL),
        ("sky", SKY),
        ("blue", BLUE),
        ("purple", VIOLET),
        ("magenta", MAGENTA),
        ("pink", PINK),
    ]
}
