// The selection outline and digging cracks. Both have a dark and a light edge, so that they show
// on bark and in a cave as well as on snow.

struct Box {
    // The centre of the box's node, and the box's corners relative to that.
    @location(0) node: vec3f,
    @location(1) low: vec3f,
    @location(2) high: vec3f,
    // The line's width in pixels, and how far digging has come.
    @location(3) marks: vec2f,
}

struct Side {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) half_size: vec2f,
    @location(3) @interpolate(flat) marks: vec2f,
}

@vertex
fn outline_vertex(@builtin(vertex_index) vertex: u32, box: Box) -> Side {
    let axes = face_axes(vertex >> 2u);
    let corner = corner_of(vertex & 3u) * 2.0 - 1.0;
    let half = (box.high - box.low) / 2.0 + 0.002 + 0.0005 * length(box.node);
    let local = (box.high + box.low) / 2.0 + (axes.normal + axes.right * corner.x + axes.down * corner.y) * half;
    let half_size = abs(vec2f(dot(half, axes.right), dot(half, axes.down)));
    let uv = vec2f(dot(local, axes.right), dot(local, axes.down)) + 0.5;
    return Side(project(box.node + local), corner * half_size, uv, half_size, box.marks);
}

@fragment
fn outline_fragment(in: Side) -> @location(0) vec4f {
    let to_edges = (in.half_size - abs(in.offset)) / fwidth(in.offset);
    let to_edge = min(to_edges.x, to_edges.y);
    let dark_line = saturate(in.marks.x - to_edge + 0.5) * sign(in.marks.x);
    let light_line = saturate(in.marks.x * 2.0 - to_edge + 0.5) * sign(in.marks.x);

    // The atlas begins with the moments at which each pixel cracks, and at which it is lit.
    let moments = textureLoad(atlas, vec2i(clamp(in.uv, vec2f(0.0), vec2f(0.999)) * 16.0), 0).rg;
    let cracked = vec2f(moments < vec2f(in.marks.y));
    let light = vec4f(0.95, 0.95, 0.9, 1.0) * max(light_line * 0.6, cracked.y * 0.32);
    return mix(light, vec4f(0.03, 0.03, 0.04, 1.0), max(dark_line * 0.85, cracked.x * 0.72));
}
