// Expands the 16-byte records of loam-mesh, whose `Quad` gives the layout.

const FORM_SHAPE: u32 = 6u;
const FORM_PLANT: u32 = 7u;
const FORM_LIQUID: u32 = 8u;
const FORM_ANGLED: u32 = 15u;
const PLANT_IN_PLACE: u32 = 1u << 23u;

// `packed` is the normal in three signed bytes, and then whether the quad has two sides.
struct ShapeCorner {
    position: vec3f,
    packed: u32,
    uv: vec2f,
}

@group(1) @binding(0) var<storage, read> quads: array<vec4u>;
@group(1) @binding(1) var<storage, read> shape_corners: array<ShapeCorner>;

struct Block {
    // Whole nodes from the eye's node, so that blocks agree exactly on a corner that they share.
    @location(0) origin: vec3i,
    @location(1) hidden: f32,
    @location(2) tint_00: vec4f,
    @location(3) tint_10: vec4f,
    @location(4) tint_01: vec4f,
    @location(5) tint_11: vec4f,
    // The record at which its hues begin, or 0.
    @location(6) hues: u32,
}

struct Corner {
    // Within the block.
    local: vec3f,
    normal: vec3f,
    uv: vec2f,
    // Sky light, lamp light, and the shade field as it is stored.
    light: vec3f,
    two_sided: bool,
    // The way to the first corner of a shape's quad.
    to_first: vec3f,
}

fn form_of(quad: vec4u) -> u32 {
    return (quad.x >> 12u) & 15u;
}

fn node_of(quad: vec4u) -> vec3i {
    return vec3i((vec3u(quad.x) >> vec3u(0u, 4u, 8u)) & vec3u(15u));
}

fn from_eye(block: Block, local: vec3f) -> vec3f {
    return (vec3f(block.origin) + local) - frame.eye_offset;
}

// The colour of lamp light at the nearest corner of a node. `hues.rs` of loam-mesh has the layout.
fn hue_at(block: Block, local: vec3f) -> vec4f {
    if block.hues == 0u {
        return vec4f(0.0);
    }
    let index = dot(vec3u(clamp(local + 1.0, vec3f(0.0), vec3f(16.0))), vec3u(1u, 289u, 17u));
    let bits = quads[block.hues + (index >> 3u)][(index >> 1u) & 3u] >> ((index & 1u) * 16u);
    return vec4f((vec4u(bits) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u)) / 15.0;
}

fn corner_light(quad: vec4u, number: u32) -> vec3f {
    let bits = select(quad.z, quad.w, number >= 2u) >> ((number & 1u) * 16u);
    let fields = (vec3u(bits) >> vec3u(0u, 6u, 12u)) & vec3u(63u, 63u, 15u);
    return vec3f(fields) * vec3f(1.0 / 60.0, 1.0 / 56.0, 1.0);
}

// A corner of a cube's or a liquid's face, pushed outwards by `growth` pixels.
fn face_corner(block: Block, quad: vec4u, number: u32, growth: f32) -> Corner {
    let axes = face_axes(form_of(quad) & 7u);
    let size = vec2f((vec2u(quad.x) >> vec2u(16u, 20u)) & vec2u(15u)) + 1.0;
    let corner = corner_of(number);
    let span = corner * size - 0.5;
    var local = vec3f(node_of(quad)) + axes.normal * 0.5 + axes.right * span.x + axes.down * span.y;
    // Where a corner meets the middle of a longer edge, rounding would leave pinholes.
    let distance = abs(from_eye(block, local));
    let outwards = (corner * 2.0 - 1.0) * growth * frame.pixel * (distance.x + distance.y + distance.z);
    local += axes.right * outwards.x + axes.down * outwards.y;
    let uv = mix(vec2f(0.001), size - 0.001, corner);
    return Corner(local, axes.normal, uv, corner_light(quad, number), false, vec3f(0.0));
}

fn cube_corner(block: Block, quad: vec4u, vertex: u32) -> Corner {
    var corner = face_corner(block, quad, (vertex + (quad.x >> 26u)) & 3u, 0.03);
    corner.uv = turned(corner.uv, quad.x >> 24u);
    return corner;
}

// By the quarter turns in the low two bits.
fn turned(uv: vec2f, turns: u32) -> vec2f {
    let once = select(uv, vec2f(uv.y, -uv.x), (turns & 1u) != 0u);
    return select(once, -once, (turns & 2u) != 0u);
}

fn liquid_heights(quad: vec4u) -> vec4f {
    return (vec4f((vec4u(quad.y) >> vec4u(16u, 20u, 24u, 28u)) & vec4u(15u)) + 1.0) / 16.0;
}

fn liquid_corner(block: Block, quad: vec4u, number: u32) -> Corner {
    var corner = face_corner(block, quad, number, 0.0);
    let drop = 1.0 - f32(((quad.y >> (16u + 4u * number)) & 15u) + 1u) / 16.0;
    corner.local.y -= drop;
    corner.uv.y += drop * (1.0 - abs(corner.normal.y));
    corner.two_sided = true;
    return corner;
}

// How fast a liquid's picture slides: down the slope of its top, and down its sides.
fn liquid_flow(quad: vec4u) -> vec2f {
    let height = liquid_heights(quad);
    let slope = vec2f(dot(height, vec4f(1.0, -1.0, -1.0, 1.0)), dot(height, vec4f(1.0, 1.0, -1.0, -1.0)));
    let downhill = slope / max(length(slope), 0.01);
    return select(downhill, vec2f(0.0, 1.5), form_of(quad) > FORM_LIQUID + 1u);
}

fn shape_index(quad: vec4u) -> u32 {
    return ((quad.y >> 16u) | ((quad.x >> 24u) << 16u)) * 4u;
}

// The low two bits are quarter turns about the top, and the rest say where the top points.
fn facedir_turn(facedir: u32) -> mat3x3f {
    let east = turned(vec2f(1.0, 0.0), facedir);
    let top = face_axes((0x132540u >> (facedir & 28u)) & 7u).normal;
    let x = vec3f(top.y + abs(top.z), -top.x, 0.0);
    let z = cross(x, top);
    return mat3x3f(x * east.x + z * east.y, top, z * east.x - x * east.y);
}

fn shape_corner(quad: vec4u, number: u32) -> Corner {
    let stored = shape_corners[shape_index(quad) + number];
    var turn = facedir_turn((quad.x >> 16u) & 31u);
    if form_of(quad) == FORM_ANGLED {
        let angle = f32((quad.x >> 16u) & 255u) * (TAU / 240.0);
        turn = mat3x3f(vec3f(cos(angle), 0.0, sin(angle)), vec3f(0.0, 1.0, 0.0), vec3f(-sin(angle), 0.0, cos(angle)));
    }
    let local = vec3f(node_of(quad)) + turn * stored.position;
    let unturned = unpack4x8snorm(stored.packed).xyz;
    let two_sided = (stored.packed >> 24u) != 0u;
    // A sheet is lit as from above, whichever way its node is turned.
    let normal = select(turn * unturned, unturned, two_sided && unturned.y == 1.0);
    let to_first = turn * (shape_corners[shape_index(quad)].position - stored.position);
    return Corner(local, normal, stored.uv, corner_light(quad, number), two_sided, to_first);
}

fn wind(position: vec3f) -> vec3f {
    let at = in_pattern(position) * (TAU / 64.0);
    let gust = sin(frame.seconds * 1.1 + at.x * 3.0 + at.z * 2.0);
    let flutter = sin(frame.seconds * 2.3 + dot(at, vec3f(11.0, 7.0, -13.0)));
    return vec3f(gust + 0.4 * flutter, 0.3 * flutter, 0.5 * gust - 0.4 * flutter) * frame.motion;
}

// Each plant stands a little differently, is darker at its root, and shrinks away with distance.
fn plant_corner(block: Block, quad: vec4u, number: u32, tile: u32) -> Corner {
    var corner = shape_corner(quad, number);
    let node = node_of(quad);
    let foot = vec3f(node) - vec3f(0.0, 0.5, 0.0);
    let tip = corner.local.y - foot.y;
    let waves = f32((tile & WAVES) != 0u);
    let scatter = f32((quad.x & PLANT_IN_PLACE) == 0u);
    let chance = (hash_fractions((frame.eye_node + block.origin + node) * vec3i(1, 0, 1)) - 0.5) * scatter;
    let position = from_eye(block, foot);
    let nearness = saturate((frame.plant_range - length(position)) / 12.0);
    // What does not sway, such as a cane, may be stacked and must keep its height.
    let scale = (1.0 + waves * 0.3 * chance.y) * nearness;
    let shift = vec3f(chance.x, 0.0, chance.z) * 0.3 + wind(position) * (0.06 * tip * waves * nearness);
    corner.local = foot + (corner.local - foot) * scale + shift;
    corner.light.z = waves * saturate(1.0 - tip) * scatter;
    return corner;
}

fn is_liquid(quad: vec4u) -> bool {
    return form_of(quad) - FORM_LIQUID < 6u;
}

fn any_corner(block: Block, quad: vec4u, vertex: u32, tile: u32) -> Corner {
    let form = form_of(quad);
    if is_liquid(quad) {
        return liquid_corner(block, quad, vertex & 3u);
    }
    if form == FORM_PLANT {
        return plant_corner(block, quad, vertex & 3u, tile);
    }
    if form >= FORM_SHAPE {
        return shape_corner(quad, vertex & 3u);
    }
    return cube_corner(block, quad, vertex);
}
