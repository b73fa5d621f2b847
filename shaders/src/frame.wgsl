// What every program shares. Colours are display values, and positions are relative to the eye.

const TAU: f32 = 6.283185307;
// Every pattern repeats after this many nodes, so that f32 can hold a place in it exactly.
const PATTERN_NODES: i32 = 4096;

struct Frame {
    view_projection: mat4x4f,
    shadow_projection: mat4x4f,
    right: vec3f,
    tan_half_width: f32,
    up: vec3f,
    tan_half_height: f32,
    forward: vec3f,
    // The width of one pixel, one node away.
    pixel: f32,
    // The eye's node within the pattern, and the eye within that node.
    eye_node: vec3i,
    seconds: f32,
    eye_offset: vec3f,
    motion: f32,
    sun: vec3f,
    sun_alpha: f32,
    // Towards the sun or the moon, whichever lights the land.
    light: vec3f,
    moon_alpha: f32,
    ambient: vec3f,
    light_floor: f32,
    direct: vec3f,
    held_light: f32,
    zenith: vec3f,
    star_alpha: f32,
    middle: vec3f,
    fog_start: f32,
    sunward: vec3f,
    fog_end: f32,
    away_from_sun: vec3f,
    haze: f32,
    glow: vec3f,
    plant_range: f32,
    // The fog of a cave or of a liquid.
    enclosed_fog: vec3f,
    underground: f32,
    cloud_lit: vec3f,
    cloud_cover: f32,
    cloud_shade: vec3f,
    cloud_height: f32,
    cloud_drift: vec2f,
    submerged: f32,
    casting_shadows: f32,
    // Light that needs neither sky nor lamp.
    sky_glow: vec3f,
    star_count: f32,
    // Factors on the stars' colour and opacity.
    star_tint: vec4f,
    // Factors on the sizes of the sun, the moon and the stars.
    body_scales: vec3f,
    // How far blocks are drawn.
    near_range: f32,
    // The share of the haze that is far land's, which has half its strength at `haze_range`.
    far_share: f32,
    haze_range: f32,
    // From the eye: the x and z of the corner of `land_shade`, and the height that its 0 stands for.
    land_shadows: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read> materials: array<vec4u>;
@group(0) @binding(2) var tiles_0: texture_2d_array<f32>;
@group(0) @binding(3) var tiles_1: texture_2d_array<f32>;
@group(0) @binding(4) var tiles_2: texture_2d_array<f32>;
@group(0) @binding(5) var tiles_3: texture_2d_array<f32>;
@group(0) @binding(6) var tiles_4: texture_2d_array<f32>;
@group(0) @binding(7) var tiles_5: texture_2d_array<f32>;
@group(0) @binding(8) var tiles_6: texture_2d_array<f32>;
@group(0) @binding(9) var tiles_7: texture_2d_array<f32>;
@group(0) @binding(10) var tile_sampler: sampler;
@group(0) @binding(11) var atlas: texture_2d<f32>;
@group(0) @binding(12) var cloud_noise: texture_2d<f32>;
@group(0) @binding(13) var cloud_sampler: sampler;
@group(0) @binding(14) var shadow_map: texture_depth_2d;
@group(0) @binding(15) var shadow_sampler: sampler_comparison;
@group(0) @binding(16) var land_shade: texture_2d<f32>;

// Where a vertex goes to draw nothing.
const NOWHERE = vec4f(0.0, 0.0, -1.0, 1.0);

fn project(position: vec3f) -> vec4f {
    return frame.view_projection * vec4f(position, 1.0);
}

fn in_pattern(position: vec3f) -> vec3f {
    return position + frame.eye_offset + vec3f(frame.eye_node);
}

fn hash(cell: vec3i) -> u32 {
    let at = vec3u(cell & vec3i(PATTERN_NODES - 1));
    let mixed = at.x * 0x8da6b343u + at.y * 0xd8163841u + at.z * 0xcb1ab31fu;
    return (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
}

// Three numbers from 0 to 1.
fn hash_fractions(cell: vec3i) -> vec3f {
    return vec3f((vec3u(hash(cell)) >> vec3u(8u, 16u, 24u)) & vec3u(255u)) / 255.0;
}

// Corners run clockwise from the top left.
fn corner_of(number: u32) -> vec2f {
    return vec2f(f32(((number + 1u) >> 1u) & 1u), f32((number >> 1u) & 1u));
}

struct FaceAxes {
    normal: vec3f,
    right: vec3f,
    down: vec3f,
}

// Up, down, east, west, north, south.
fn face_axes(face: u32) -> FaceAxes {
    let way = 1.0 - 2.0 * f32(face & 1u);
    let axis = vec3f(vec3u(face >> 1u) == vec3u(1u, 0u, 2u));
    let right = vec3f(axis.y - way * axis.z, 0.0, way * axis.x);
    return FaceAxes(axis * way, right, vec3f(0.0, axis.y - 1.0, -way * axis.y));
}

// Breaks up the bands in slow gradients.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5) / 255.0;
}
