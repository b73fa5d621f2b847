//! Scaling, cutting and stacking whole pictures.

use image::{Rgba, RgbaImage};

use super::colour::{over, product};

/// Without blending pixels.
pub(super) fn scaled(picture: &RgbaImage, [width, height]: [u32; 2]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        picture[(x * picture.width() / width, y * picture.height() / height)]
    })
}

/// Whatever of `top` lies outside `base` is left out.
pub(super) fn blit(
    base: &mut RgbaImage,
    top: &RgbaImage,
    [left, upper]: [i32; 2],
    blend: impl Fn(&mut Rgba<u8>, Rgba<u8>),
) {
    for (x, y, &pixel) in top.enumerate_pixels() {
        let place = x.checked_add_signed(left).zip(y.checked_add_signed(upper));
        if let Some(under) = place.and_then(|(x, y)| base.get_pixel_mut_checked(x, y)) {
            blend(under, pixel);
        }
    }
}

/// The size of a grid's cells, which is at least a pixel.
pub(super) fn cell_size(picture: &RgbaImage, [columns, rows]: [u32; 2]) -> [u32; 2] {
    [picture.width() / columns.max(1), picture.height() / rows.max(1)].map(|edge| edge.max(1))
}

/// A cell that is beyond the picture is clear.
pub(super) fn cell(picture: &RgbaImage, grid: [u32; 2], [column, row]: [u32; 2]) -> RgbaImage {
    let [width, height] = cell_size(picture, grid);
    let (left, upper) = (column.saturating_mul(width), row.saturating_mul(height));
    RgbaImage::from_fn(width, height, |x, y| {
        *picture
            .get_pixel_checked(left.saturating_add(x), upper.saturating_add(y))
            .unwrap_or(&Rgba([0; 4]))
    })
}

/// The cells of a grid, row by row, as a column of squares with that edge.
pub(super) fn frames(
    picture: &RgbaImage,
    grid @ [columns, rows]: [u32; 2],
    edge: u32,
) -> RgbaImage {
    let [width, height] = cell_size(picture, grid);
    RgbaImage::from_fn(edge, edge * columns * rows, |x, y| {
        let (frame, y) = (y / edge, y % edge);
        picture[(
            frame % columns * width + x * width / edge,
            frame / columns * height + y * height / edge,
        )]
    })
}

pub(super) fn stamp(
    base: &mut RgbaImage,
    mark: &RgbaImage,
    [across, down]: [u64; 2],
    keeps_holes: bool,
) {
    let (width, height) = (u64::from(base.width()), u64::from(base.height()));
    let along = |at: u32, repeats: u64, whole: u64, edge: u32| {
        (u64::from(at) * repeats % whole * u64::from(edge) / whole) as u32
    };
    for (x, y, pixel) in base.enumerate_pixels_mut().filter(|(.., it)| !keeps_holes || it[3] == 255)
    {
        over(
            pixel,
            mark[(along(x, across, width, mark.width()), along(y, down, height, mark.height()))],
        );
    }
}

/// The top, the left and the right of a cube, each darker than the last.
pub(super) fn cube(faces: &[RgbaImage; 3], edge: u32) -> RgbaImage {
    RgbaImage::from_fn(edge, edge, |x, y| {
        // `across` runs from -1 to 1 between the cube's left and right corners.
        let (across, down) =
            (((x as f32 + 0.5) / edge as f32 - 0.5) / 0.445, (y as f32 + 0.5) / edge as f32);
        let side = (down - 0.44 + across.abs() * 0.22) / 0.56;
        let (face, uv, light) = match side {
            ..0.0 => (0, [down / 0.44 + across / 2.0, down / 0.44 - across / 2.0], 255),
            _ if across < 0.0 => (1, [across + 1.0, side], 213),
            _ => (2, [across, side], 171),
        };
        if !uv.iter().all(|it| (0.0..1.0).contains(it)) {
            return Rgba([0; 4]);
        }
        let (width, height) = faces[face].dimensions();
        let texel = |share: f32, edge: u32| ((share * edge as f32) as u32).min(edge - 1);
        let [red, green, blue, alpha] = faces[face][(texel(uv[0], width), texel(uv[1], height))].0;
        Rgba([product(red, light), product(green, light), product(blue, light), alpha])
    })
}
