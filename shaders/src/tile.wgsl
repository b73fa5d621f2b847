// Materials and their textures. A material's first word is its layer 13 bits, frames - 1 6, glow 4
// and the flags below; its second is a frame's milliseconds 16 and a liquid's colour 16.

const TINTED: u32 = 1u << 23u;
const SCATTERED: u32 = 1u << 24u;
const LEAVES: u32 = 1u << 25u;
const WAVES: u32 = 1u << 26u;
const LAYER_MASK: u32 = 0x1fffu;

// The first word, with the layer of the frame that shows now.
fn current_tile(material: vec2u) -> u32 {
    let frames = f32(((material.x >> 13u) & 63u) + 1u);
    let shown = frame.seconds * 1000.0 / f32(max(material.y & 0xffffu, 1u));
    return material.x + u32(min(fract(shown / frames) * frames, frames - 1.0));
}

// Strong lamps are unshaded; weak ones only keep from going dark.
fn glow_of(tile: u32) -> f32 {
    return min(f32((tile >> 19u) & 15u) / 11.0, 1.0);
}

// `uv` lies within the tile. `across` and `along` are its change from one pixel to the next.
fn sample_tile(tile: u32, uv: vec2f, across: vec2f, along: vec2f) -> vec4f {
    let layer = (tile & LAYER_MASK) % BANK_LAYERS;
    let bank = (tile & LAYER_MASK) / BANK_LAYERS;
    var colour = sample_bank(tiles_0, layer, uv, across, along);
    if BANKS > 1u && bank == 1u {
        colour = sample_bank(tiles_1, layer, uv, across, along);
    }
    if BANKS > 2u && bank == 2u {
        colour = sample_bank(tiles_2, layer, uv, across, along);
    }
    if BANKS > 3u && bank == 3u {
        colour = sample_bank(tiles_3, layer, uv, across, along);
    }
    return colour;
}

fn sample_bank(bank: texture_2d_array<f32>, layer: u32, uv: vec2f, across: vec2f, along: vec2f) -> vec4f {
    if SMOOTH_FILTERING {
        // Texels stay flat, and only their borders are blended, over one pixel.
        let width = clamp((abs(across) + abs(along)) * TILE_PIXELS, vec2f(1e-4), vec2f(1.0));
        let border = round(uv * TILE_PIXELS);
        let sharp = border + clamp((uv * TILE_PIXELS - border) / width, vec2f(-0.5), vec2f(0.5));
        return textureSampleGrad(bank, tile_sampler, sharp / TILE_PIXELS, layer, across, along);
    }
    // Between the pixel's longer side, which blurs the ground, and its area, which sparkles.
    let longer = max(dot(across, across), dot(along, along));
    let area = abs(across.x * along.y - across.y * along.x);
    let squared = mix(area, longer, 0.3) * TILE_PIXELS * TILE_PIXELS;
    // The bits of a float are a rough logarithm.
    let level = (f32(bitcast<i32>(squared)) / 8388608.0 - 127.0) * 0.5;
    return textureSampleLevel(bank, tile_sampler, uv, layer, level);
}

fn apply_tint(colour: vec3f, tint: vec3f) -> vec3f {
    let greenness = saturate((colour.g - max(colour.r, colour.b)) * 24.0);
    return colour * mix(vec3f(1.0), tint, greenness);
}
