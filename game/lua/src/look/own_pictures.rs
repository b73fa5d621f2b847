//! Pictures that games expect of the engine. A game's own file of the same name takes their place.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage, imageops};

const HEART: &str =
    ".##...##. #oo#.#xx# #oxx#xxx# #xxxxxxx# #xxxxxxx# .#xxxxx#. ..#xxx#.. ...#x#... ....#....";
const BUBBLE: &str =
    "...###... .##xxx##. .#ooxxx#. #xoxxxxx# #xxxxxxx# #xxxxxxx# .#xxxxx#. .##xxx##. ...###...";
const HAND: &str = "..####.. .#oxxx#. .#oxxx#. .#oxxx#. .#oxxx#. .#oxxx#. .#oxxx#. .#oxxx#.";
const FIGURE: &str = "..oooo.. ..oooo.. ..oooo.. ..oooo.. xxxxxxxx xxxxxxxx xxxxxxxx xxxxxxxx oxxxxxxo oxxxxxxo ..####.. ..####.. ..####.. ..####.. ..####.. ..####..";
const QUESTION: &str =
    "######### #xxoooxx# #xoxxxox# #xxxxxox# #xxxooxx# #xxxoxxx# #xxxxxxx# #xxxoxxx# #########";
const NEXT: &str =
    "......... ..oo..... ...oo.... ....oo... .....oo.. ....oo... ...oo.... ..oo..... .........";
const END: &str =
    "......... .oo....o. ..oo...o. ...oo..o. ....oo.o. ...oo..o. ..oo...o. .oo....o. .........";
const CROSS: &str =
    "......... .oo...oo. .ooo.ooo. ..ooooo.. ...ooo... ..ooooo.. .ooo.ooo. .oo...oo. .........";
const PLUS: &str =
    "......... ....o.... ....o.... ....o.... .ooooooo. ....o.... ....o.... ....o.... .........";
const LENS: &str =
    "......... ..ooo.... .o...o... .o...o... .o...o... ..oooo... ......o.. .......o. .........";
const CYCLE: &str =
    "......... ...ooo.o. ..o...oo. .o...ooo. .o....... .o.....o. ..o...o.. ...ooo... .........";
const BOX: &str =
    "######### #xxxxxxx# #xxxxxox# #xxxxoox# #xoxooxx# #xoooxxx# #xxoxxxx# #xxxxxxx# #########";
const BLOCK: &str =
    "######### #xxxxxxx# #xxxxxxx# #xoxxoxx# #oooxooo# #ooooooo# #ooooooo# #ooooooo# #########";
const CRACKS: &str = "...... ...... ..#... ...#.. ...... ...... ...... .#..#. ..##.. ...#.. ..#... ...... #...#. .#..#. ..##.# .#.#.. #.#.#. ..#..#";

/// The colours of `#`, `x` and `o`.
type Inks = [[u8; 4]; 3];
const RED: Inks = [[40, 10, 12, 255], [214, 44, 48, 255], [255, 170, 160, 255]];
const BLUE: Inks = [[26, 52, 110, 255], [110, 176, 240, 230], [255; 4]];
const GONE: Inks = [[16, 16, 16, 200], [30, 30, 30, 110], [30, 30, 30, 110]];
const SKIN: Inks = [[96, 66, 48, 255], [214, 160, 120, 255], [236, 188, 150, 255]];
const CLOTHES: Inks = [[52, 60, 96, 255], [76, 130, 57, 255], [214, 160, 120, 255]];
const GREY: Inks = [[20, 20, 20, 220], [84, 70, 96, 255], [245, 245, 245, 255]];

/// The names, the rows of pixels, the colours, and whether it is mirrored.
const PICTURES: [(&str, &str, Inks, bool); 21] = [
    ("blank air ignore no_texture_airlike", ".", GREY, false),
    ("heart", HEART, RED, false),
    ("heart_gone", HEART, GONE, false),
    ("bubble", BUBBLE, BLUE, false),
    ("bubble_gone", BUBBLE, GONE, false),
    ("wieldhand", HAND, SKIN, false),
    ("player player_back", FIGURE, CLOTHES, false),
    ("no_texture unknown_item unknown_node unknown_object", QUESTION, GREY, false),
    ("next_icon", NEXT, GREY, false),
    ("prev_icon", NEXT, GREY, true),
    ("end_icon", END, GREY, false),
    ("start_icon", END, GREY, true),
    ("clear", CROSS, GREY, false),
    ("plus", PLUS, GREY, false),
    ("search", LENS, GREY, false),
    ("refresh", CYCLE, GREY, false),
    ("checkbox_16 checkbox_32 checkbox_64", BOX, GREY, false),
    ("crack_anylength", CRACKS, GREY, false),
    ("logo", BLOCK, CLOTHES, false),
    ("progress_bar", "xxxxxxxx", CLOTHES, false),
    ("progress_bar_bg", "xxxxxxxx", GONE, false),
];

/// Each as a name and a PNG file.
pub(crate) fn own_pictures() -> impl Iterator<Item = (String, Vec<u8>)> {
    PICTURES.into_iter().flat_map(|(names, rows, inks, is_mirrored)| {
        let rows = Vec::from_iter(rows.split(' ').map(str::as_bytes));
        let ink = |x, y: u32| b"#xo".iter().position(|&it| it == rows[y as usize][x as usize]);
        let mut picture = RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, |x, y| {
            Rgba(ink(x, y).map_or([0; 4], |it| inks[it]))
        });
        if is_mirrored {
            imageops::flip_horizontal_in_place(&mut picture);
        }
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, ImageFormat::Png).expect("memory takes any picture");
        names.split(' ').map(move |name| (format!("{name}.png"), file.get_ref().clone()))
    })
}
