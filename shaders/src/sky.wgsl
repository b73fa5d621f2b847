// The sky, drawn after the land so that only uncovered pixels are paid for.

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) vertex: u32) -> Ray {
    let at = corner_of(vertex) * 2.0 - 1.0;
    let across = frame.right * (at.x * frame.tan_half_width) + frame.up * (at.y * frame.tan_half_height);
    return Ray(vec4f(at, 0.0, 1.0), frame.forward + across);
}

@fragment
fn sky_fragment(in: Ray) -> @location(0) vec4f {
    // From a cave, daylight can only be seen upwards.
    let colour = fog_colour(in.direction, saturate(in.direction.y));
    return vec4f(colour + dither(in.clip.xy), 1.0);
}

struct Body {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) direction: vec3f,
    @location(2) @interpolate(flat) colour: vec4f,
    @location(3) @interpolate(flat) number: u32,
}

const SUN: u32 = 0u;
const MOON: u32 = 1u;

// Quad 0 is the sun, 1 the moon, and the rest are stars, which turn with them.
@vertex
fn body_vertex(@builtin(vertex_index) vertex: u32) -> Body {
    let number = vertex >> 2u;
    let pole = vec3f(0.0, sin(ORBIT_TILT), cos(ORBIT_TILT));
    let chance = hash_fractions(vec3i(i32(number), 7, 1));
    let place = hash_fractions(vec3i(3, i32(number), 5)) + chance.zxy / 255.0;
    let height = place.x * 1.98 - 0.99;
    let around = frame.sun * cos(place.y * TAU) + cross(pole, frame.sun) * sin(place.y * TAU);
    var centre = pole * height + around * sqrt(1.0 - height * height);
    var size = max((0.0012 + 0.0022 * chance.x * chance.x * chance.x) * frame.body_scales.z, frame.pixel * 0.8);
    let twinkle = 1.0 + 0.25 * sin(frame.seconds * 2.0 + chance.z * 40.0) * frame.motion;
    let warmth = mix(vec3f(0.7, 0.8, 1.0), vec3f(1.0, 0.9, 0.75), chance.y);
    var colour = vec4f(warmth, frame.star_alpha * (0.25 + 0.75 * chance.x * chance.x) * twinkle) * frame.star_tint;
    if number == SUN {
        centre = frame.sun;
        size = 0.26 * frame.body_scales.x;
        colour = vec4f(mix(vec3f(1.0, 0.72, 0.35), vec3f(1.0, 0.95, 0.78), saturate(centre.y * 3.0)), frame.sun_alpha);
    } else if number == MOON {
        centre = -frame.sun;
        size = 0.2 * frame.body_scales.y;
        colour = vec4f(0.6, 0.72, 1.0, frame.moon_alpha);
    }
    let offset = corner_of(vertex & 3u) * 2.0 - 1.0;
    let across = normalize(cross(pole, centre));
    let direction = centre + (across * offset.x + cross(centre, across) * offset.y) * size;
    let clip = frame.view_projection * vec4f(direction, 0.0);
    return Body(select(NOWHERE, vec4f(clip.xy, 0.0, clip.w), colour.a > 0.0), offset, direction, colour, number);
}

@fragment
fn body_fragment(in: Body) -> @location(0) vec4f {
    let inside = saturate(1.0 - length(in.offset));
    var colour = vec4f(in.colour.rgb * min(inside * 2.5, 1.0), 0.0);
    var risen = smoothstep(0.02, 0.25, in.direction.y);
    if in.number <= MOON {
        // A disc of coarse pixels, in a glow.
        let cell = floor(in.offset * 24.0);
        let disc = step(length(cell + 0.5), 5.8);
        let sea = step(0.62, hash_fractions(vec3i(vec2i(floor((cell + 1.0) / 2.0)), 9)).x);
        let face = select(vec3f(1.0, 0.99, 0.92), vec3f(0.9, 0.93, 1.0) - 0.15 * sea, in.number == MOON);
        let glow = in.colour.rgb * inside * inside * select(0.5, 0.3, in.number == MOON);
        colour = mix(vec4f(glow, 0.0), vec4f(face, 1.0), disc);
        risen = smoothstep(-0.005, 0.05, in.direction.y);
    }
    return colour * in.colour.a * risen;
}

const CLOUD_REACH: f32 = 1800.0;

@vertex
fn cloud_vertex(@builtin(vertex_index) vertex: u32) -> Ray {
    let at = (corner_of(vertex) * 2.0 - 1.0) * CLOUD_REACH;
    let position = vec3f(at.x, frame.cloud_height, at.y);
    return Ray(project(position), position);
}

@fragment
fn cloud_fragment(in: Ray) -> @location(0) vec4f {
    return cloud(in.direction);
}

// Premultiplied. The noise holds a density that is even from 0 to 1, its slope, and finer detail.
fn cloud(position: vec3f) -> vec4f {
    let at = (in_pattern(position).xz + frame.cloud_drift) / 2048.0;
    let noise = textureSampleLevel(cloud_noise, cloud_sampler, at, 0.0);
    let wisps = textureSampleLevel(cloud_noise, cloud_sampler, vec2f(at.y, -at.x) * 5.0, 0.0);
    let distance = length(position);
    let view = position / distance;
    // Detail finer than a pixel would sparkle.
    let detail = saturate(1.3 - distance / 900.0);
    let ragged = (noise.a - 0.5) * 0.1 + ((wisps.r - 0.5) * 0.15 + (wisps.a - 0.5) * 0.04) * detail;
    let density = (noise.r + ragged - 1.0) / max(frame.cloud_cover, 1e-4) + 1.0;
    // The edge that faces the eye shows the cloud's lit flank, the far edge its belly.
    let slope = (noise.gb - 0.5) * 1.3 + vec2f(0.5 - wisps.b, wisps.g - 0.5) * 0.35 * detail;
    let flank = dot(slope, view.xz * 0.75 - frame.light.xz * 0.55);
    let belly = saturate(density * 0.8 - flank - 0.05) * saturate(view.y * 20.0 + 1.0);
    let near_sun = saturate(dot(view, frame.sun));
    let colour = mix(frame.cloud_lit, frame.cloud_shade, belly) + frame.glow * near_sun * near_sun * (0.9 - belly * 0.6);
    let far = saturate(1.0 - distance / CLOUD_REACH);
    let passing = saturate(abs(frame.cloud_height) / 12.0);
    return vec4f(colour, 1.0) * smoothstep(-0.12, 0.4, density) * min(far * 1.4, 0.94) * passing;
}
