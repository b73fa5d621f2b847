// Sky colour, fog and the light on a surface.

// The sky and the fog are one function, so far land melts into whatever is behind it.
fn sky_colour(direction: vec3f) -> vec3f {
    let low = 1.0 - max(direction.y, 0.0);
    let low2 = low * low;
    let low4 = low2 * low2;
    let near = saturate(dot(direction, frame.sun) * 0.5 + 0.5);
    let near2 = near * near;
    let near8 = near2 * near2 * near2 * near2;
    let near32 = near8 * near8 * near8 * near8;
    let horizon = mix(frame.away_from_sun, frame.sunward, near2);
    let band = low4 * mix(low4, low, near2);
    let colour = mix(mix(frame.zenith, frame.middle, low2), horizon, band);
    return colour + frame.glow * (0.45 * near8 * low2 + 0.55 * near32);
}

// From a cave, whatever has sky light of its own still fades into the sky.
fn fog_colour(position: vec3f, sky_light: f32) -> vec3f {
    let enclosed = max(frame.submerged, frame.underground * saturate(1.0 - 4.0 * sky_light));
    let direction = normalize(position);
    let lighter_above = 1.0 + 0.45 * frame.submerged * direction.y;
    return mix(sky_colour(direction), frame.enclosed_fog * lighter_above, enclosed);
}

fn fog_amount(distance: f32) -> f32 {
    let haze = mix(frame.haze * min(distance / frame.fog_end, 1.0), distance / (distance + frame.haze_range), frame.far_share);
    return mix(haze, 1.0, smoothstep(frame.fog_start, frame.fog_end, distance));
}

// Close to level^1.3, without the cost of a power.
fn light_curve(level: f32) -> f32 {
    return level * (0.6 + 0.4 * level);
}

fn face_shade(normal: vec3f) -> f32 {
    return dot(normal * normal, vec3f(0.72, select(0.55, 1.0, normal.y > 0.0), 0.85));
}

// How much direct light a face takes. Level ground stays golden under a low sun.
fn facing_light(normal: vec3f) -> f32 {
    return saturate(dot(normal, frame.light) + 0.55 * normal.y * (1.0 - frame.light.y));
}

// 0 in the shadow of a mountain. `land_shadows.rs` of loam-render makes the texture.
fn past_mountains(position: vec3f) -> f32 {
    if !LAND_SHADOWS {
        return 1.0;
    }
    let uv = (position.xz - frame.land_shadows.xy) / (256.0 * 32.0);
    let shade = textureSampleLevel(land_shade, cloud_sampler, uv, 0.0).r * 255.0 * 4.0;
    // The grid is coarse, so a place must lie well below the shadow's edge. A cave under open land is not shaded by this.
    let lit = smoothstep(-20.0, -2.0, max(position.y - frame.land_shadows.z, 0.0) - shade);
    return max(lit, smoothstep(0.4, 0.46, max(abs(uv.x - 0.5), abs(uv.y - 0.5))));
}

fn sunlight(position: vec3f, normal: vec3f, sky_light: f32) -> f32 {
    return near_sunlight(position, normal, sky_light) * past_mountains(position);
}

fn near_sunlight(position: vec3f, normal: vec3f, sky_light: f32) -> f32 {
    // Without a shadow map, sky light under the full level stands in for shade.
    let guess = smoothstep(0.8, 1.0, sky_light);
    if !SHADOWS {
        return guess;
    }
    let at = (frame.shadow_projection * vec4f(position + normal * 0.12, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let step = 0.6 / f32(textureDimensions(shadow_map).x);
    var lit = 0.0;
    for (var n = 0u; n < 4u; n++) {
        let tap = uv + (corner_of(n) * 2.0 - 1.0) * step;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, tap, at.z + 0.0001) / 4.0;
    }
    let beyond = smoothstep(0.8, 0.98, max(abs(at.x), abs(at.y)));
    return mix(lit * smoothstep(0.1, 0.5, sky_light), guess, beyond);
}

// `levels` is sky and lamp light from 0 to 1, `shade` the face's, and `direct` its share of sun.
// `hue` is the colour of the lamp light that is not a flame's, times its share, and that share.
fn surface_light(levels: vec2f, hue: vec4f, shade: f32, direct: f32, distance: f32) -> vec3f {
    // A diver's eyes adjust to the depth.
    let day = mix(light_curve(levels.x), levels.x * (2.0 - levels.x), frame.submerged) * (frame.ambient * shade + frame.direct * direct) + frame.sky_glow * shade;
    let level = max(levels.y, frame.held_light - distance / 13.0);
    // A lamp in the hand outshines a dimmer coloured one.
    let own = hue * saturate(1.0 - 3.0 * (level - levels.y));
    // Red and blue make a bright purple, and not a dim one.
    let full = own.rgb * own.a / max(max(own.r, own.g), max(own.b, 0.001));
    let colour = mix(vec3f(1.0, 0.55, 0.27), vec3f(1.0, 0.85, 0.6), level * level) * (1.0 - own.a) + full;
    // Lamps fill only the room that daylight leaves.
    let room = saturate(1.0 - 1.15 * day.g);
    let lamp = colour * (1.5 * light_curve(level) * room * (0.3 + 0.7 * shade));
    let floor = frame.light_floor * vec3f(0.8, 0.97, 1.4) * shade;
    // This glow gives way to real light, so that it does not tint the day.
    let light = day + lamp + floor * max(1.0 - (day + lamp) / max(shade, 0.01), vec3f(0.0));
    return light * mix(vec3f(1.0), vec3f(0.62, 0.92, 1.05), frame.submerged);
}
