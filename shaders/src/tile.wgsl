// Materials and their textures. A material's first word is its layer 11 bits, its bank 3, frames - 1 6, glow 4
// and the flags below; its second is a frame's milliseconds 16 and a liquid's colour 16; its third is its
// colour 24 and the nodes that it spans 8; its fourth is its texture's mean colour.

const TINTED: u32 = 1u << 24u;
const SCATTERED: u32 = 1u << 25u;
const LEAVES: u32 = 1u << 26u;
const WAVES: u32 = 1u << 27u;
// Takes the material's colour: all over, or only where its alpha is 1 rather than three quarters.
const COLOURED: u32 = 1u << 28u;
const MARKED: u32 = 1u << 29u;
// A see-through liquid that is not drawn as water.
const PLAIN: u32 = 1u << 30u;

// The first word, with the layer of the frame that shows now.
fn current_tile(material: vec4u) -> u32 {
    let frames = f32(((material.x >> 14u) & 63u) + 1u);
    let shown = frame.seconds * 1000.0 / f32(max(material.y & 0xffffu, 1u));
    return material.x + u32(min(fract(shown / frames) * frames, frames - 1.0));
}

// Strong lamps are unshaded; weak ones only keep from going dark.
fn glow_of(tile: u32) -> f32 {
    return min(f32((tile >> 20u) & 15u) / 11.0, 1.0);
}

// `uv` lies within the tile. `across` and `along` are its change from one pixel to the next.
fn sample_tile(tile: u32, uv: vec2f, across: vec2f, along: vec2f) -> vec4f {
    let layer = tile & 0x7ffu;
    let bank = (tile >> 11u) & 7u;
    var colour = sample_bank(tiles_0, BANK_0, layer, uv, across, along);
    if BANK_1 > 0.0 && bank == 1u {
        colour = sample_bank(tiles_1, BANK_1, layer, uv, across, along);
    }
    if BANK_2 > 0.0 && bank == 2u {
        colour = sample_bank(tiles_2, BANK_2, layer, uv, across, along);
    }
    if BANK_3 > 0.0 && bank == 3u {
        colour = sample_bank(tiles_3, BANK_3, layer, uv, across, along);
    }
    if BANK_4 > 0.0 && bank == 4u {
        colour = sample_bank(tiles_4, BANK_4, layer, uv, across, along);
    }
    if BANK_5 > 0.0 && bank == 5u {
        colour = sample_bank(tiles_5, BANK_5, layer, uv, across, along);
    }
    if BANK_6 > 0.0 && bank == 6u {
        colour = sample_bank(tiles_6, BANK_6, layer, uv, across, along);
    }
    if BANK_7 > 0.0 && bank == 7u {
        colour = sample_bank(tiles_7, BANK_7, layer, uv, across, along);
    }
    return colour;
}

fn sample_bank(bank: texture_2d_array<f32>, pixels: f32, layer: u32, uv: vec2f, across: vec2f, along: vec2f) -> vec4f {
    if SMOOTH_FILTERING {
        // Texels stay flat, and only their borders are blended, over one pixel.
        let width = clamp((abs(across) + abs(along)) * pixels, vec2f(1e-4), vec2f(1.0));
        let border = round(uv * pixels);
        let sharp = border + clamp((uv * pixels - border) / width, vec2f(-0.5), vec2f(0.5));
        return textureSampleGrad(bank, tile_sampler, sharp / pixels, layer, across, along);
    }
    // Between the pixel's longer side, which blurs the ground, and its area, which sparkles.
    let longer = max(dot(across, across), dot(along, along));
    let area = abs(across.x * along.y - across.y * along.x);
    let squared = mix(area, longer, 0.3) * pixels * pixels;
    // The bits of a float are a rough logarithm.
    let level = (f32(bitcast<i32>(squared)) / 8388608.0 - 127.0) * 0.5;
    return textureSampleLevel(bank, tile_sampler, uv, layer, level);
}

fn colour_of(material: vec4u) -> vec3f {
    return unpack4x8unorm(material.z).rgb;
}

// `tint` is the material's colour, or for a tinted tile the biome's.
fn apply_tint(tile: u32, texel: vec4f, tint: vec3f) -> vec4f {
    let greenness = saturate((texel.g - max(texel.r, texel.b)) * 24.0);
    let is_marked = (tile & MARKED) != 0u;
    let coloured = select(1.0, saturate(texel.a * 4.0 - 3.0), is_marked);
    let share = select(greenness, coloured, (tile & COLOURED) != 0u);
    return vec4f(texel.rgb * mix(vec3f(1.0), tint, share), select(texel.a, saturate(texel.a * 1.34), is_marked));
}
