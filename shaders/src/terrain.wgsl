// Blocks. Each group of quads has entry points that do only its own work, because a software
// adapter pays for every branch whether it is taken or not.

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // With multisampling, a pixel's centre may lie outside the quad, where the tile would wrap.
    // The second pair does not slide with a liquid's flow.
    @location(1) @interpolate(perspective, centroid) uv: vec4f,
    // Sky light, lamp light, and corner shade or a liquid's depth.
    @location(2) @interpolate(perspective, centroid) light: vec3f,
    @location(3) tint: vec3f,
    @location(4) fog: vec3f,
    @location(5) @interpolate(flat) normal: vec3f,
    // The face's shade, its share of direct light, its glow, and how far its block is faded out.
    @location(6) @interpolate(flat) face: vec4f,
    // The tile, and a liquid's shore 8 bits, whether it is a liquid 1, and its colour in the top 16.
    @location(7) @interpolate(flat) paint: vec2u,
    @location(8) hue: vec4f,
    // For derivatives, which those of a centroid would get wrong along each edge.
    @location(9) even_uv: vec2f,
}

const IS_LIQUID: u32 = 1u << 8u;

fn surface(block: Block, corner: Corner, material: vec4u, tile: u32) -> Surface {
    var out: Surface;
    out.position = from_eye(block, corner.local);
    out.clip = project(out.position);
    // A tile that spans nodes is laid out as on the faces of a cube that is not turned.
    let n = corner.normal;
    let place = (corner.local + 0.5) * 0.9998 + 0.0016;
    let laid = vec2f(dot(place, vec3f(abs(n.y) - n.z, 0.0, n.x)), dot(place, vec3f(0.0, abs(n.y) - 1.0, -n.y)));
    let span = f32(material.z >> 24u);
    out.uv = select(corner.uv, laid / max(span, 1.0), span > 0.0).xyxy;
    out.even_uv = out.uv.xy;
    // One, two and three occluders leave 0.82, 0.68 and 0.55.
    let leaves = f32((tile & LEAVES) != 0u);
    let occlusion = corner.light.z * (0.19 - 0.0135 * corner.light.z) * (1.0 - 0.5 * leaves);
    out.light = vec3f(corner.light.xy, 1.0 - occlusion);
    let across = (corner.local.xz + 0.5) / 16.0;
    let south = mix(block.tint_00.rgb, block.tint_10.rgb, across.x);
    let north = mix(block.tint_01.rgb, block.tint_11.rgb, across.x);
    out.tint = select(colour_of(material), mix(south, north, across.y) * (255.0 / 128.0), (tile & TINTED) != 0u);
    out.fog = fog_colour(out.position, corner.light.x);
    out.normal = corner.normal;
    // Light scatters through leaves, so their far side is never as dark as a wall's.
    let shade = mix(vec2f(face_shade(corner.normal), facing_light(corner.normal)), vec2f(1.0, 0.6), 0.3 * leaves);
    out.face = vec4f(shade, glow_of(tile), block.hidden);
    out.paint = vec2u(tile, 0u);
    out.hue = hue_at(block, corner.local);
    return out;
}

@vertex
fn cube_vertex(@builtin(vertex_index) vertex: u32, block: Block) -> Surface {
    let quad = quads[vertex >> 2u];
    let material = materials[quad.y & 0xffffu];
    return surface(block, cube_corner(block, quad, vertex), material, current_tile(material));
}

@vertex
fn leaves_vertex(@builtin(vertex_index) vertex: u32, block: Block) -> Surface {
    let quad = quads[vertex >> 2u];
    let material = materials[quad.y & 0xffffu];
    let tile = current_tile(material);
    var corner = cube_corner(block, quad, vertex);
    let position = from_eye(block, corner.local);
    // Far leaves are drawn still, so the sway dies down before they begin.
    let sway = f32((tile & WAVES) != 0u) * saturate(1.5 - length(position) / 16.0);
    corner.local += wind(position) * 0.03 * sway;
    return surface(block, corner, material, tile);
}

@vertex
fn plant_vertex(@builtin(vertex_index) vertex: u32, block: Block) -> Surface {
    let quad = quads[vertex >> 2u];
    let material = materials[quad.y & 0xffffu];
    let tile = current_tile(material);
    return surface(block, plant_corner(block, quad, vertex & 3u, tile), material, tile);
}

@vertex
fn any_vertex(@builtin(vertex_index) vertex: u32, block: Block) -> Surface {
    let quad = quads[vertex >> 2u];
    let material = materials[quad.y & 0xffffu];
    let tile = current_tile(material);
    let corner = any_corner(block, quad, vertex, tile);
    var out = surface(block, corner, material, tile);
    if is_liquid(quad) {
        // Thick liquids, which glow, creep.
        out.uv -= vec4f(fract(liquid_flow(quad) * frame.seconds * mix(0.9, 0.2, glow_of(tile))), 0.0, 0.0);
        out.light.z = corner.light.z / 15.0;
        out.paint.y = (quad.x >> 24u) | IS_LIQUID | (material.y & 0xffff0000u);
    }
    // The corners must agree on this, and a mesh's normals are rounded. So the first corner decides for all.
    let first = out.position + corner.to_first;
    if !corner.two_sided && dot(corner.normal, first) > 0.0 && frame.casting_shadows == 0.0 {
        out.clip = NOWHERE;
    }
    return out;
}

fn albedo(in: Surface) -> vec4f {
    let node = vec3i(floor(in.position + frame.eye_offset + 0.5 - in.normal * 0.25));
    let turns = select(0u, hash(frame.eye_node + node) >> 30u, (in.paint.x & SCATTERED) != 0u);
    let uv = fract(turned(in.uv.xy, turns));
    let texel = sample_tile(in.paint.x, uv, turned(dpdx(in.even_uv), turns), turned(dpdy(in.even_uv), turns));
    return apply_tint(in.paint.x, texel, in.tint);
}

fn light_on(in: Surface, occlusion: f32, distance: f32) -> vec3f {
    let direct = in.face.y * sunlight(in.position, in.normal, in.light.x);
    let light = surface_light(in.light.xy, in.hue, in.face.x, direct, distance) * occlusion;
    return mix(light, vec3f(1.0), in.face.z);
}

// `colour` is premultiplied. A block that fades in starts as pure fog.
fn fogged(in: Surface, colour: vec4f, distance: f32) -> vec4f {
    let fog = max(fog_amount(distance), in.face.w);
    return mix(colour, vec4f(in.fog, 1.0), fog) + vec4f(vec3f(dither(in.clip.xy)), 0.0);
}

fn painted(in: Surface, colour: vec4f) -> vec4f {
    let distance = length(in.position);
    let occlusion = select(in.light.z, 1.0, in.paint.y != 0u);
    return fogged(in, vec4f(colour.rgb * light_on(in, occlusion, distance), 1.0) * colour.a, distance);
}

// Far leaves come here too, with their holes painted as shade.
@fragment
fn opaque_fragment(in: Surface) -> @location(0) vec4f {
    let colour = albedo(in);
    return painted(in, vec4f(colour.rgb * (0.7 + 0.3 * colour.a), 1.0));
}

// Far land above the horizon melts into the clouds too, or it would cut a hole in them.
@fragment
fn skyline_fragment(in: Surface) -> @location(0) vec4f {
    let colour = albedo(in);
    let land = painted(in, vec4f(colour.rgb * (0.7 + 0.3 * colour.a), 1.0));
    let gone = smoothstep(frame.fog_start, frame.fog_end, length(in.position));
    let behind = cloud(in.position * frame.cloud_height / max(in.position.y, 0.01)) * gone * gone * gone * gone;
    return behind + land * (1.0 - behind.a);
}

// The share of a pixel's samples that a cut-out covers. Its edge is one pixel wide at any distance.
fn coverage(alpha: f32) -> f32 {
    if ANTI_ALIASING {
        return saturate((alpha - 0.5) / max(fwidth(alpha), 1e-4) + 0.5);
    }
    return step(0.5, alpha);
}

@fragment
fn cutout_fragment(in: Surface) -> @location(0) vec4f {
    let colour = albedo(in);
    let covered = coverage(colour.a);
    if covered == 0.0 {
        discard;
    }
    return vec4f(painted(in, vec4f(colour.rgb, 1.0)).rgb, covered);
}

// Broad, slow patches of crust and of heat keep a lake of lava from showing its one tile.
@fragment
fn detail_fragment(in: Surface) -> @location(0) vec4f {
    let colour = albedo(in);
    if colour.a < 0.5 {
        discard;
    }
    let place = (floor((in_pattern(in.position).xz + 0.49) * 16.0) / 16.0) * (TAU / 64.0);
    let time = frame.seconds * frame.motion * 0.15;
    let swirl = sin(dot(place, vec2f(7.0, 4.0)) + time + 1.4 * sin(dot(place, vec2f(-5.0, 13.0)) - time));
    let heat = swirl * 0.7 + 0.3 * sin(dot(place, vec2f(-19.0, 11.0)) + swirl * 2.0);
    let cooled = mix(colour.rgb, colour.rgb * vec3f(0.56, 0.3, 0.4), smoothstep(0.05, 0.85, -heat));
    let molten = mix(cooled, vec3f(1.0, 0.72, 0.2), 0.55 * smoothstep(0.1, 0.9, heat));
    return painted(in, vec4f(mix(colour.rgb, molten, in.face.z * f32(in.paint.y != 0u)), 1.0));
}

@fragment
fn cutout_shadow(in: Surface) {
    if albedo(in).a < 0.5 {
        discard;
    }
}

@fragment
fn translucent_fragment(in: Surface) -> @location(0) vec4f {
    let colour = albedo(in);
    if in.paint.y != 0u && (in.paint.x & PLAIN) == 0u {
        return water(in, colour.rgb);
    }
    return painted(in, colour);
}

struct Halo {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) colour: vec3f,
}

@vertex
fn halo_vertex(@builtin(vertex_index) vertex: u32, block: Block) -> Halo {
    let quad = quads[vertex >> 2u];
    let node = node_of(quad);
    let top = shape_corners[shape_index(quad)].position + shape_corners[shape_index(quad) + 2u].position;
    let lamps = f32((quad.x >> 16u) & 15u);
    let is_cube = min(lamps, 1.0);
    let flame = from_eye(block, vec3f(node) + (top / 2.0 + vec3f(0.0, 0.08, 0.0)) * (1.0 - is_cube));
    let distance = length(flame);
    let offset = corner_of(vertex & 3u) * 2.0 - 1.0;
    let phase = frame.seconds * 7.0 + TAU * hash_fractions(frame.eye_node + block.origin + node).x;
    let flicker = 1.0 + 0.06 * sin(phase) * sin(phase * 0.37) * frame.motion * (1.0 - is_cube);
    // Drawn nearer and smaller, so that the wall behind the flame does not cut it off.
    let nearer = max(1.0 - mix(0.55, 0.9, is_cube) / distance, 0.3);
    let position = (flame + (frame.right * offset.x - frame.up * offset.y) * mix(0.62, 2.1, is_cube) * flicker) * nearer;
    let daylight = light_curve(corner_light(quad, 0u).x) * (frame.ambient.g + frame.direct.g);
    let strength = saturate(1.0 - 0.85 * daylight) * (1.0 - max(fog_amount(distance), block.hidden)) / max(lamps, 1.0);
    let hue = hue_at(block, vec3f(node));
    return Halo(project(position), offset, (vec3f(1.0, 0.62, 0.25) * (1.0 - hue.a) + hue.rgb) * strength);
}

@fragment
fn halo_fragment(in: Halo) -> @location(0) vec4f {
    let inside = saturate(1.0 - length(in.offset));
    return vec4f(in.colour * inside * inside * 0.6, 0.0);
}
