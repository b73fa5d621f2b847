// Whatever moves: the bones of models, loose and held items, and particles.

// The material of a vertex whose picture is in the atlas.
const IN_ATLAS: u32 = 0xffffffffu;

struct Vertex {
    @location(0) position: vec3f,
    // Zero on a particle, which is lit alike from every side.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) material: u32,
}

struct Instance {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    // The corner and the size of the object's picture.
    @location(7) picture: vec4f,
    // Sky light, lamp light, glow and hurt flash. With a flash below 0, what blends only adds its light.
    @location(8) light: vec4f,
    @location(9) colour: vec4f,
}

struct Object {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) uv: vec2f,
    @location(2) fog: vec3f,
    @location(3) @interpolate(flat) normal: vec3f,
    @location(4) @interpolate(flat) light: vec4f,
    @location(5) @interpolate(flat) colour: vec4f,
    @location(6) @interpolate(flat) tile: u32,
    @location(7) @interpolate(flat) tint: vec3f,
    @location(8) even_uv: vec2f,
}

@vertex
fn object_vertex(vertex: Vertex, instance: Instance) -> Object {
    let place = mat3x4f(instance.row_x, instance.row_y, instance.row_z);
    var out: Object;
    out.position = vec4f(vertex.position, 1.0) * place;
    out.clip = project(out.position);
    out.uv = instance.picture.xy + vertex.uv * instance.picture.zw;
    out.even_uv = out.uv;
    out.fog = fog_colour(out.position, instance.light.x);
    let normal = vec4f(vertex.normal, 0.0) * place;
    out.normal = select(vec3f(0.0, 1.0, 0.0), normalize(normal), dot(normal, normal) > 0.0);
    out.light = instance.light;
    out.colour = instance.colour;
    out.tile = IN_ATLAS;
    out.tint = vec3f(1.0);
    if vertex.material != IN_ATLAS {
        out.tile = current_tile(materials[vertex.material]);
        out.tint = colour_of(materials[vertex.material]);
        out.light.z = max(out.light.z, glow_of(out.tile));
    }
    return out;
}

fn object_albedo(in: Object) -> vec4f {
    let across = dpdx(in.even_uv);
    let along = dpdy(in.even_uv);
    let tile = apply_tint(in.tile, sample_tile(in.tile, fract(in.uv), across, along), in.tint);
    return select(tile, sample_atlas(in.uv, across, along), in.tile == IN_ATLAS) * in.colour;
}

// Mipmaps would mix the pictures of the atlas. So once a texel is smaller than a pixel, nearby ones are averaged in.
fn sample_atlas(texel: vec2f, across: vec2f, along: vec2f) -> vec4f {
    let middle = textureLoad(atlas, vec2i(texel), 0);
    if !SMOOTH_FILTERING {
        return middle;
    }
    let reach = saturate((abs(across) + abs(along) - 1.0) * 0.5);
    var sum = vec4f(middle.rgb, 1.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let near = textureLoad(atlas, vec2i(texel + reach * (corner_of(corner) * 2.0 - 1.0)), 0);
        sum += vec4f(near.rgb, 1.0) * near.a;
    }
    return vec4f(sum.rgb / sum.a, middle.a);
}

fn object_colour(in: Object, albedo: vec3f) -> vec3f {
    let distance = length(in.position);
    let direct = facing_light(in.normal) * sunlight(in.position, in.normal, in.light.x);
    let shade = mix(face_shade(in.normal), 1.0, 0.25);
    let light = mix(surface_light(in.light.xy, vec4f(0.0), shade, direct, distance), vec3f(1.0), in.light.z);
    let hurt = vec3f(0.9, 0.12, 0.1) * max(light.r, 0.45);
    return mix(mix(albedo * light, hurt, max(in.light.w, 0.0) * 0.6), in.fog, fog_amount(distance));
}

@fragment
fn object_fragment(in: Object) -> @location(0) vec4f {
    let albedo = object_albedo(in);
    if albedo.a < 0.25 {
        discard;
    }
    return vec4f(object_colour(in, albedo.rgb), 1.0);
}

@fragment
fn object_shadow(in: Object) {
    if object_albedo(in).a < 0.25 {
        discard;
    }
}

@fragment
fn particle_fragment(in: Object) -> @location(0) vec4f {
    let albedo = object_albedo(in);
    if albedo.a < 0.02 {
        discard;
    }
    return vec4f(object_colour(in, albedo.rgb), step(0.0, in.light.w)) * albedo.a;
}

// A picture in the sky, behind all land. With a glow, it sets behind the horizon.
@vertex
fn sky_picture_vertex(vertex: Vertex, instance: Instance) -> Object {
    var out: Object;
    out.position = vec4f(vertex.position, 1.0) * mat3x4f(instance.row_x, instance.row_y, instance.row_z);
    let clip = frame.view_projection * vec4f(out.position, 0.0);
    out.clip = vec4f(clip.xy, 0.0, clip.w);
    out.uv = instance.picture.xy + vertex.uv * instance.picture.zw;
    out.light = instance.light;
    out.colour = instance.colour;
    return out;
}

@fragment
fn sky_picture_fragment(in: Object) -> @location(0) vec4f {
    let colour = textureLoad(atlas, vec2i(in.uv), 0) * in.colour;
    return vec4f(colour.rgb, 1.0) * colour.a * mix(1.0, smoothstep(-0.005, 0.05, in.position.y), in.light.z);
}
