// Far land: boxes in each texture's mean colour. `far.rs` of loam-mesh has the layout of their quads.

struct FarTile {
    // From the eye's node to the tile's first node at y = 0.
    @location(0) origin: vec3i,
    // The width of a cell.
    @location(1) step: f32,
}

struct FarSurface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Lit already. Its alpha is 1 for the top of water.
    @location(1) @interpolate(flat) colour: vec4f,
    @location(2) @interpolate(flat) normal: vec3f,
    // The share of its light that is left in a mountain's shadow.
    @location(3) @interpolate(flat) in_shadow: vec3f,
}

// A bit for each block that near land has. It repeats every 128 blocks.
@group(1) @binding(2) var<storage, read> near_blocks: array<u32>;

const FAR_IN_SHADE: u32 = 1u << 28u;
const FAR_WATER: u32 = 1u << 29u;
// As far under the top of its node as near water lies.
const WATER_SINK: f32 = 0.125;

@vertex
fn far_vertex(@builtin(vertex_index) vertex: u32, tile: FarTile) -> FarSurface {
    let quad = quads[vertex >> 2u];
    let material = materials[quad.y & 0xffffu];
    let axes = face_axes((quad.x >> 21u) & 7u);
    let heights = vec2f(bitcast<vec2i>(vec2u(quad.z << 16u, quad.z)) >> vec2u(16u));
    let low = vec3f(f32(quad.x & 127u) * tile.step, heights.x, f32((quad.x >> 7u) & 127u) * tile.step);
    let size = vec3f(f32((quad.x >> 14u) & 127u) * tile.step, heights.y - heights.x, f32(quad.y >> 24u) * tile.step);
    let corner = corner_of(vertex & 3u) * 2.0 - 1.0;
    let outwards = axes.right * corner.x + axes.down * corner.y;
    var position = vec3f(tile.origin) + low + size * (0.5 + 0.5 * (axes.normal + outwards)) - 0.5 - frame.eye_offset;
    if (quad.x & FAR_WATER) != 0u && axes.normal.y + outwards.y > 0.0 {
        position.y -= WATER_SINK;
    }
    // As with near land, a fraction of a pixel closes the pinholes between merged quads. A wall that grew
    // upwards would show as a line through the flat land beside it.
    position += vec3f(outwards.x, min(outwards.y, 0.0), outwards.z) * length(position) * frame.pixel * 0.04;

    let texel = vec4f(unpack4x8unorm(material.w).rgb, 1.0);
    let tint = select(colour_of(material), unpack4x8unorm(quad.w).rgb * (255.0 / 128.0), (material.x & TINTED) != 0u);
    let albedo = apply_tint(material.x, texel, tint).rgb;
    let leaves = f32((material.x & LEAVES) != 0u);
    let boxy = mix(vec2f(face_shade(axes.normal), facing_light(axes.normal)), vec2f(1.0, 0.6), 0.3 * leaves);
    // With distance, steps blur into the slope that they make, and only its light shows ridges and valleys.
    let slope = (vec2f(vec2u(quad.w >> 24u, quad.w >> 28u) & vec2u(15u)) - 8.0) / 4.0;
    let hillside = normalize(vec3f(-slope.x, 0.8, -slope.y));
    let blurred = f32((quad.w >> 24u) != 0u) * (0.8 - 0.25 * leaves) * saturate((length(position) - frame.near_range) / 260.0);
    let shade = mix(boxy, vec2f(0.45 + 0.5 * hillside.y, facing_light(hillside) * mix(hillside.y, 1.0, saturate(dot(hillside, frame.light)))), blurred);
    let is_open = (quad.x & FAR_IN_SHADE) == 0u;
    let levels = vec2f(select(0.8, 1.0, is_open), f32((quad.x >> 24u) & 15u) / 15.0);
    let light = mix(surface_light(levels, vec4f(0.0), shade.x, shade.y * f32(is_open), 1e4), vec3f(1.0), glow_of(material.x));
    let in_shadow = mix(surface_light(levels, vec4f(0.0), shade.x, 0.0, 1e4), vec3f(1.0), glow_of(material.x)) / max(light, vec3f(1e-3));
    // Near land is darker in its corners, and leaves in their holes.
    var colour = vec4f(albedo * light * (0.93 + 0.05 * axes.normal.y - 0.08 * leaves), 0.0);
    if (quad.x & FAR_WATER) != 0u {
        let share = f32((quad.y >> 16u) & 255u) / 8.0;
        let depth = share * (2.0 - share);
        let body = mix(water_body(material.y, albedo, depth), albedo, 0.2) * water_light(light);
        colour = vec4f(mix(SEA_BED * (1.0 - 0.7 * share) * light, body, mix(0.55, 0.95, depth)), axes.normal.y);
    }
    return FarSurface(project(position), position, colour, axes.normal, in_shadow);
}

// What shows through shallow water, which far land does not draw.
const SEA_BED = vec3f(0.74, 0.69, 0.52);

fn far_colour(in: FarSurface) -> vec4f {
    let distance = length(in.position);
    let view = in.position / distance;
    let sky = sky_colour(vec3f(view.x, mix(view.y, abs(view.y), in.colour.a), view.z));
    let grazing = 1.0 - abs(view.y);
    let grazing2 = grazing * grazing;
    let glint = smoothstep(0.985, 0.999, dot(view * vec3f(1.0, -1.0, 1.0), frame.light)) * max(frame.sun_alpha, frame.moon_alpha);
    let sun = past_mountains(in.position);
    let lit = in.colour.rgb * mix(in.in_shadow, vec3f(1.0), sun);
    let mirrored = mix(lit, sky, 0.03 + 0.6 * grazing2 * grazing2) + frame.direct * 0.7 * glint * sun;
    let colour = mix(lit, mirrored, in.colour.a);
    return vec4f(mix(colour, sky_colour(view), fog_amount(distance)) + dither(in.clip.xy), 1.0);
}

@fragment
fn far_fragment(in: FarSurface) -> @location(0) vec4f {
    return far_colour(in);
}

// For the tiles that near land reaches into. Each block is either near land's or far land's.
fn is_near_land(in: FarSurface) -> bool {
    let node = vec3i(floor(in.position + frame.eye_offset + 0.5 - in.normal * 0.25)) + frame.eye_node;
    let block = node >> vec3u(4u);
    let centre = vec3f(block * 16 - frame.eye_node) + 7.5 - frame.eye_offset;
    let at = vec3u(block & vec3i(127));
    let is_there = ((near_blocks[(at.y * 128u + at.z) * 4u + (at.x >> 5u)] >> (at.x & 31u)) & 1u) != 0u;
    return is_there && length(max(abs(centre) - 8.0, vec3f(0.0))) < frame.near_range;
}

@fragment
fn far_cut_fragment(in: FarSurface) -> @location(0) vec4f {
    if is_near_land(in) {
        discard;
    }
    return far_colour(in);
}

// OpenGL rounds depth on its way through -1 to 1, by hundreds of nodes at the horizon. There it is worked out again.
struct ExactFragment {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn exact_far_fragment(in: FarSurface) -> ExactFragment {
    if is_near_land(in) {
        discard;
    }
    return ExactFragment(far_colour(in), NEAR * in.clip.w);
}
