// Water: colour by depth, the sky's reflection, a glint and a line at the shore.

// The slope of three trains of ripples. Whole numbers of waves fit the pattern.
fn ripples(at: vec2f) -> vec2f {
    let place = at * (TAU / 64.0);
    let time = frame.seconds * frame.motion;
    let swell = sin(dot(place, vec2f(9.0, 5.0)) + time * 0.9);
    let cross = sin(dot(place, vec2f(-14.0, 23.0)) + time * 1.4 + swell * 1.3);
    let chop = sin(dot(place, vec2f(55.0, -31.0)) + time * 2.1 + cross * 1.7 - swell);
    return vec2f(0.45, 0.25) * swell + vec2f(-0.3, 0.5) * cross + vec2f(0.5, -0.3) * chop;
}

// `cell` is the place within the node, and `land` the bits for west, east, south, north and then
// the corners.
fn shore_distance(cell: vec2f, land: u32) -> f32 {
    let to_side = vec4f(cell.x, 1.0 - cell.x, cell.y, 1.0 - cell.y);
    let to_corner = max(to_side.xyxy, to_side.zzww);
    let bits = vec4u(1u, 2u, 4u, 8u);
    let sides = select(vec4f(1.0), to_side, (vec4u(land) & bits) != vec4u(0u));
    let nearest = min(sides, select(vec4f(1.0), to_corner, (vec4u(land >> 4u) & bits) != vec4u(0u)));
    return min(min(nearest.x, nearest.y), min(nearest.z, nearest.w));
}

// The top 16 bits of `word` are the liquid's colour. One that has none takes its texture's.
fn water_body(word: u32, texel: vec3f, depth: f32) -> vec3f {
    let packed = (vec3u(word) >> vec3u(27u, 21u, 16u)) & vec3u(31u, 63u, 31u);
    let own = select(texel * 0.6, vec3f(packed) / vec3f(31.0, 63.0, 31.0), any(packed != vec3u(0u)));
    return mix(own * vec3f(0.5, 1.85, 1.42), own * vec3f(0.45, 0.68, 0.98), depth);
}

// Blue water under blue moonlight would be brighter than the sky.
fn water_light(light: vec3f) -> vec3f {
    return min(light, vec3f(1.0, 1.0, 0.5 * (light.r + light.g)));
}

fn water(in: Surface, texel: vec3f) -> vec4f {
    let distance = length(in.position);
    let view = in.position / distance;
    let light = light_on(in, 1.0, distance);
    // Snapped to the tiles' pixels, so that glints and foam belong to the same picture.
    let at = (floor((in_pattern(in.position).xz + 0.5) * 16.0) + 0.5) / 16.0;
    let slope = ripples(at);
    let is_top = max(in.normal.y, 0.0);
    let calm = 0.085 / (1.0 + distance * 0.035);
    let normal = normalize(in.normal + vec3f(slope.x, 0.0, slope.y) * calm * is_top);
    let facing = dot(view, normal);
    let grazing = 1.0 - abs(facing);

    let depth = in.light.z * (2.0 - in.light.z);
    let body = water_body(in.paint.y, texel, depth);
    let crests = 1.0 + 0.045 * floor(slope.x * 1.5 - slope.y * 1.5 + 0.5) * is_top / (1.0 + distance * 0.04);
    let opacity = mix(mix(0.32, 0.92, depth), 1.0, 0.45 * grazing * grazing);
    var colour = vec4f(mix(body, texel, mix(0.6, 0.2, is_top)) * water_light(light) * crests, 1.0) * mix(0.72, opacity, is_top);

    let open_sky = smoothstep(0.4, 0.95, in.light.x);
    var mirrored = view - 2.0 * facing * normal;
    mirrored.y = abs(mirrored.y);
    let grazing2 = grazing * grazing;
    let fresnel = (0.03 + 0.72 * grazing2 * grazing2) * open_sky;
    colour = mix(colour, vec4f(sky_colour(mirrored), 1.0), fresnel);
    let aim = smoothstep(0.988, 0.998, dot(mirrored, frame.light));
    let glint = aim * open_sky * is_top * max(frame.sun_alpha, frame.moon_alpha);
    colour += vec4f(frame.direct * 1.2 + frame.ambient * 0.3, 0.3) * glint * (1.0 - frame.submerged) * past_mountains(in.position);

    let reach = 0.14 + 0.07 * slope.x + 0.04 * slope.y;
    let shore = shore_distance((floor(vec2f(in.uv.z, 1.0 - in.uv.w) * 16.0) + 0.5) / 16.0, in.paint.y);
    let foam = 0.5 * step(shore, reach) + 0.14 * step(shore, reach * 2.0 + 0.08);
    colour = mix(colour, vec4f(light * vec3f(0.93, 0.98, 1.0), 1.0), foam);

    // From below, the sky shows only overhead; further out the surface mirrors the depths.
    let underside = frame.submerged * smoothstep(0.25, 0.6, grazing + slope.x * 0.12);
    let beneath = vec4f(frame.enclosed_fog * (1.35 + 0.15 * slope.y), 1.0);
    return fogged(in, mix(colour, beneath, max(underside, 0.35 * frame.submerged)), distance);
}
