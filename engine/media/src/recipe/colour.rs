//! What steps do to one pixel.

use std::f32::consts::FRAC_PI_4;

use image::Rgba;

pub(super) fn product(a: u8, b: u8) -> u8 {
    (u32::from(a) * u32::from(b) / 255) as u8
}

pub(super) fn screen(a: u8, b: u8) -> u8 {
    255 - product(255 - a, 255 - b)
}

pub(super) fn lerp(from: u8, to: u8, share: u8) -> u8 {
    let share = u32::from(share);
    ((u32::from(from) * (255 - share) + u32::from(to) * share + 127) / 255) as u8
}

/// Darkens `other` where `deciding` is dark, and lightens it where that is light.
pub(super) fn hard_light(deciding: u8, other: u8) -> u8 {
    match deciding {
        ..128 => product(deciding * 2, other),
        _ => screen((deciding - 128) * 2 + 1, other),
    }
}

pub(super) fn over(under: &mut Rgba<u8>, top: Rgba<u8>) {
    if top[3] == 255 || top[3] > 0 && under[3] == 0 {
        *under = top;
    } else if top[3] > 0 {
        for channel in 0..3 {
            under[channel] = lerp(under[channel], top[channel], top[3]);
        }
        under[3] = screen(under[3], top[3]);
    }
}

pub(super) fn contrast(value: u8, [contrast, brightness]: [f32; 2]) -> u8 {
    let lit = f32::from(value) * (1.0 - brightness.abs()) + brightness.max(0.0) * 255.0;
    ((lit - 127.5) * ((contrast.clamp(-1.0, 0.99) + 1.0) * FRAC_PI_4).tan() + 127.5).round() as u8
}

pub(super) fn shift_hsl(pixel: &mut Rgba<u8>, [hue, saturation, lightness]: [f32; 3]) {
    let [own_hue, own_saturation, own_lightness] = to_hsl(*pixel);
    let saturation = (own_saturation * (1.0 + saturation / 100.0)).clamp(0.0, 1.0);
    from_hsl(pixel, [own_hue + hue, saturation, lightened(own_lightness, lightness)]);
}

pub(super) fn set_hsl(pixel: &mut Rgba<u8>, [hue, saturation, lightness]: [f32; 3]) {
    let grey =
        (0.3 * f32::from(pixel[0]) + 0.59 * f32::from(pixel[1]) + 0.11 * f32::from(pixel[2]))
            / 255.0;
    from_hsl(pixel, [hue, (saturation / 100.0).clamp(0.0, 1.0), lightened(grey, lightness)]);
}

fn lightened(lightness: f32, percent: f32) -> f32 {
    let shift = (percent / 100.0).clamp(-1.0, 1.0);
    lightness * (1.0 - shift.abs()) + shift.max(0.0)
}

fn to_hsl(pixel: Rgba<u8>) -> [f32; 3] {
    let [red, green, blue, _] = pixel.0.map(|it| f32::from(it) / 255.0);
    let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
    let (chroma, lightness) = (high - low, (high + low) / 2.0);
    let sixths = match high {
        _ if chroma == 0.0 => return [0.0, 0.0, lightness],
        _ if high == red => (green - blue) / chroma,
        _ if high == green => (blue - red) / chroma + 2.0,
        _ => (red - green) / chroma + 4.0,
    };
    [sixths * 60.0, chroma / (1.0 - (2.0 * lightness - 1.0).abs()), lightness]
}

fn from_hsl(pixel: &mut Rgba<u8>, [hue, saturation, lightness]: [f32; 3]) {
    let reach = saturation * lightness.min(1.0 - lightness);
    for (channel, start) in [0.0, 8.0, 4.0].into_iter().enumerate() {
        let place = (start + hue / 30.0).rem_euclid(12.0);
        let value = lightness - reach * (place - 3.0).min(9.0 - place).clamp(-1.0, 1.0);
        pixel[channel] = (value * 255.0).round() as u8;
    }
}
