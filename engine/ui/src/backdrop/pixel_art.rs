//! The backdrop's pixel art. Strips join up at their ends, and rows count upwards.

use std::f32::consts::TAU;

use egui::{Color32, ColorImage};

use crate::widgets::{INK, rgb};

/// About how many pixels of the art make the window's height.
pub(super) const HEIGHT: i32 = 225;
const STRIP_WIDTH: i32 = 576;
/// The edge of a node of the nearest ground.
const NODE: i32 = 12;
const CLEAR: Color32 = Color32::TRANSPARENT;
const SKY: [u32; 7] = [0xffc978, 0xffc070, 0xf79a62, 0xd97b72, 0x94628a, 0x565088, 0x303c72];
const GRASS: [u32; 4] = [0x366936, 0x4a823b, 0x69a047, 0x9cc45c];
const EARTH: [u32; 4] = [0x4a3229, 0x5f412f, 0x704d35, 0x86603f];
const LEAVES: [u32; 4] = [0x1f4034, 0x2a5538, 0x3a6c3b, 0x5f8f45];
const LETTERS: [&str; 6] = [
    "##.....####...####..##...##",
    "##....##..##.##..##.###.###",
    "##....##..##.##..##.#######",
    "##....##..##.######.##.#.##",
    "##....##..##.##..##.##...##",
    "#####..####..##..##.##...##",
];

pub(super) fn sky() -> ColorImage {
    const BANDS: f32 = 5.0;
    const DITHER: [f32; 4] = [0.2, 0.6, 0.8, 0.4];
    draw(2, HEIGHT, |x, y| {
        let height = y as f32 / HEIGHT as f32 * (SKY.len() - 1) as f32;
        let banded = (height * BANDS + DITHER[(y % 2 * 2 + x) as usize]).floor() / BANDS;
        let stop = |index: usize| rgb(SKY[index.min(SKY.len() - 1)]);
        stop(banded as usize).lerp_to_gamma(stop(banded as usize + 1), banded.fract())
    })
}

pub(super) fn sun() -> ColorImage {
    draw(56, 56, |x, y| match (2 * x - 55).abs().max((2 * y - 55).abs()) / 2 {
        0..10 => rgb(0xfff8dc),
        10..13 => rgb(0xffe9a0),
        13..19 => rgb(0xffdf90).gamma_multiply(0.35),
        _ => rgb(0xffdf90).gamma_multiply(0.14),
    })
}

pub(super) fn clouds() -> ColorImage {
    let is_cloud = |x: i32, y: i32| {
        (0..7).any(|cloud| {
            let along = (x - cloud * 82 - pick(cloud, 1, 40)).rem_euclid(STRIP_WIDTH);
            let up = y - cloud * 31 % 70;
            let length = 30 + pick(cloud, 2, 34);
            (0..5).contains(&up) && along < length
                || (5..9).contains(&up) && (8..length * 2 / 3).contains(&along)
        })
    };
    draw(STRIP_WIDTH, 80, |x, y| match (is_cloud(x, y), is_cloud(x, y - 2)) {
        (true, false) => rgb(0xffc79a).gamma_multiply(0.85),
        (true, true) => rgb(0xe9a2a2).gamma_multiply(0.7),
        (false, _) => CLEAR,
    })
}

pub(super) fn mountains() -> ColorImage {
    let top = |x: i32| 42 + relief(x, 4, [(3, 17.0), (7, 11.0), (17, 4.0)]);
    draw(STRIP_WIDTH, 80, |x, y| match top(x) - y {
        ..=0 => CLEAR,
        depth if depth <= 4 && top(x + 4) < top(x) => rgb(0xd9928a),
        _ => rgb(0xc98580).lerp_to_gamma(rgb(0x86648c), (y / 4) as f32 / 14.0),
    })
}

pub(super) fn woods() -> ColorImage {
    let top = |x: i32| 56 + relief(x, 6, [(2, 7.0), (5, 6.0), (13, 2.0)]);
    let is_pine = |x: i32, y: i32| {
        let (plot, trunk) = (x / 12, x / 12 * 12 + 5);
        let below_tip = top(trunk) + 13 + pick(plot, 3, 9) - y;
        pick(plot, 4, 5) < 3
            && below_tip > 0
            && (x - trunk).abs() <= if y < top(trunk) + 3 { 0 } else { below_tip / 4 }
    };
    draw(STRIP_WIDTH, 96, |x, y| match y < top(x) || is_pine(x, y) {
        true => rgb(0x6b6668).lerp_to_gamma(rgb(0x414f5c), ((y - 24).max(0) / 6) as f32 / 8.0),
        false => CLEAR,
    })
}

pub(super) fn ground() -> ColorImage {
    let top = |x: i32| 3 * NODE + relief(x, NODE, [(2, 7.0), (5, 6.0), (9, 3.0)]);
    let tree = |x: i32, y: i32, trunk: i32, nodes: i32| {
        let across = (x - trunk).div_euclid(NODE);
        let up = (y - top(trunk)).div_euclid(NODE) - nodes;
        let is_crown =
            |up| (0..2).contains(&up) && across.abs() <= 2 || up == 2 && across.abs() <= 1;
        let is_sunlit = !is_crown((y + 3 - top(trunk)).div_euclid(NODE) - nodes);
        if is_crown(up) {
            Some(
                rgb(LEAVES[(pick(x / 2, y / 2, 5) / 2 + i32::from(is_sunlit || up == 2)) as usize]),
            )
        } else {
            (across == 0 && up < 0)
                .then(|| rgb(EARTH[pick(x / 2, (y + x / 2 * 3) / 7, 2) as usize]))
        }
    };
    draw(STRIP_WIDTH, 128, |x, y| {
        let depth = top(x) - y;
        let trees = [(3, 3), (28, 2), (38, 3)].into_iter();
        match depth {
            1.. => turf(x, y, depth).lerp_to_gamma(INK, (depth / NODE) as f32 * 0.13 + 0.1),
            _ => trees
                .filter_map(|(node, nodes)| tree(x, y, node * NODE, nodes))
                .next()
                .unwrap_or_else(|| tuft(x, -depth)),
        }
    })
}

/// The name, built of turf.
pub(super) fn title() -> ColorImage {
    const EDGE: i32 = 7;
    const SIDE: i32 = 4;
    let is_letter = |x: i32, y: i32| {
        let column = (x - 1).div_euclid(EDGE);
        let row = LETTERS.len() as i32 - 1 - (y - SIDE - 1).div_euclid(EDGE);
        let at = || {
            LETTERS.get(usize::try_from(row).ok()?)?.as_bytes().get(usize::try_from(column).ok()?)
        };
        at() == Some(&b'#')
    };
    let is_solid = |x: i32, y: i32| (0..=SIDE).any(|back| is_letter(x - back / 2, y + back));
    let size = [LETTERS[0].len(), LETTERS.len()].map(|nodes| nodes as i32 * EDGE + SIDE + 2);
    draw(size[0] - SIDE / 2, size[1], |x, y| {
        if is_letter(x, y) {
            let depth = (1..EDGE).find(|up| !is_letter(x, y + up)).unwrap_or(EDGE + 1);
            let rim = if is_letter(x - 1, y) { 0.16 } else { 0.4 };
            turf(x, y, depth).lerp_to_gamma(rgb(0xffd890), rim)
        } else if is_solid(x, y) {
            rgb(0x3d2820)
        } else if [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .into_iter()
            .any(|(dx, dy)| is_solid(x + dx, y + dy))
        {
            INK
        } else {
            CLEAR
        }
    })
}

/// A ragged fringe of grass over a shadow line, and then soil. `depth` is 1 at the top.
fn turf(x: i32, y: i32, depth: i32) -> Color32 {
    let fringe = 3 + pick(x / 2, 0, 3);
    rgb(match depth {
        1 => GRASS[3],
        _ if depth < fringe => GRASS[1 + pick(x, y, 2) as usize],
        _ if depth == fringe => GRASS[0],
        _ if depth == fringe + 1 => EARTH[0],
        _ => EARTH[[1, 2, 2, 2, 2, 3][pick((x + y / 2) / 3, y / 2, 6) as usize]],
    })
}

/// Blades of grass, some with a flower.
fn tuft(x: i32, above: i32) -> Color32 {
    match (pick(x, 7, 40), above) {
        (0, 4) => rgb(0xf9dd66),
        (1, 4) => rgb(0xe8605a),
        (0..=1, 0..4) | (2..=5, 0..3) | (6..=12, 0) => rgb(GRASS[2]),
        _ => CLEAR,
    }
}

/// A height in steps of `node`, from waves that each fit the strip a whole number of times.
fn relief(x: i32, node: i32, waves: [(i32, f32); 3]) -> i32 {
    let turn = (x / node * node) as f32 / STRIP_WIDTH as f32 * TAU;
    let height: f32 = waves
        .into_iter()
        .map(|(count, size)| (turn * count as f32 + size * 1.7).sin() * size)
        .sum();
    (height / node as f32).round() as i32 * node
}

/// A number below `count` that is fixed for each place.
fn pick(x: i32, y: i32, count: u32) -> i32 {
    let mixed =
        x.cast_unsigned().wrapping_mul(0x9e37_79b1) ^ y.cast_unsigned().wrapping_mul(0x85eb_ca6b);
    (((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 16) % count).cast_signed()
}

fn draw(width: i32, height: i32, colour: impl Fn(i32, i32) -> Color32) -> ColorImage {
    let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y)));
    ColorImage::new([width as usize, height as usize], places.map(|(x, y)| colour(x, y)).collect())
}
