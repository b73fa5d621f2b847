// The world border, and a builder's selection.

// Just behind the hand, and before all else.
const FOREMOST_DEPTH: f32 = 0.89;

struct Pane {
    // The corners of the pane's box.
    @location(0) low: vec3f,
    @location(1) high: vec3f,
    // The distance at which the pane has faded out, and its style.
    @location(2) look: vec2f,
    @location(3) face: u32,
    @location(4) colour: vec4f,
}

struct PanePoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // Across and up the face: from its middle, and in the world's pattern.
    @location(1) offset: vec2f,
    @location(2) place: vec2f,
    @location(3) @interpolate(flat) half_size: vec2f,
    @location(4) @interpolate(flat) look: vec2f,
    @location(5) @interpolate(flat) colour: vec3f,
}

@vertex
fn pane_vertex(@builtin(vertex_index) vertex: u32, pane: Pane) -> PanePoint {
    let axes = face_axes(pane.face);
    let corner = corner_of(vertex & 3u) * 2.0 - 1.0;
    let half = (pane.high - pane.low) / 2.0;
    let position = (pane.high + pane.low) / 2.0 + (axes.normal + axes.right * corner.x + axes.down * corner.y) * half;
    let half_size = abs(vec2f(dot(half, axes.right), dot(half, axes.down)));
    let world = in_pattern(position) + 0.5;
    let place = vec2f(dot(world, axes.right), -dot(world, axes.down));
    // A pane is drawn a little nearer than it is, so that it does not flicker against the faces of
    // nodes.
    let clip = project(position);
    let nearer = vec4f(clip.xy, clip.z * 1.004, clip.w);
    return PanePoint(nearer, position, corner * half_size, place, half_size, pane.look, pane.colour.rgb);
}

// How much of a pixel is covered by lines of that width, around each whole value of `phase`.
fn lines(phase: f32, width: f32, pixel: f32) -> f32 {
    let to_line = abs(fract(phase + 0.5) - 0.5);
    let sharp = saturate((width / 2.0 - to_line) / pixel + 0.5);
    return mix(sharp, width, smoothstep(0.15, 0.5, pixel));
}

// A still wall is a lattice. A moving one has arrows, which rise as it grows and sink as it shrinks,
// so that its colour is not the only sign.
@fragment
fn border_fragment(in: PanePoint) -> @location(0) vec4f {
    let distance = length(in.position);
    let time = frame.seconds * frame.motion;
    let way = in.look.y;
    // Snapped to the tiles' pixels, so that it belongs to the same picture.
    let at = (floor(in.place * 16.0) + 0.5) / 32.0;
    let pixel = (length(fwidth(in.place)) + 1e-4) / 2.0;
    let lattice = max(lines(at.x + at.y, 0.07, pixel), lines(at.x - at.y, 0.07, pixel));
    let slope = abs(fract(at.x) - 0.5);
    let arrow_phase = at.y * way + slope - time * 0.5;
    let arrows = lines(arrow_phase, 0.14, pixel) * (1.0 - lines(at.x, 0.2, pixel));
    let pattern = select(arrows, lattice, way == 0.0);

    // Broad bands of light cross the wall, which still show where the lines are too fine to see.
    let band_phase = select(in.place.y * way * 2.0, in.place.x + in.place.y, way == 0.0) * TAU / 32.0;
    let band = 0.5 + 0.5 * sin(band_phase - time * select(2.0, 0.8, way == 0.0));
    // A line that is right before the eye would hide all that is behind it.
    let thinned = 0.35 + 0.65 * smoothstep(0.4, 2.5, distance);
    let fade = 1.0 - smoothstep(in.look.x * 0.3, in.look.x, distance);
    let line = pattern * (0.45 + 0.35 * band) * thinned;
    let veil = 0.08 + 0.13 * band * band;
    let alpha = mix(veil, 1.0, line) * fade;
    let colour = mix(in.colour, vec3f(1.0), 0.45 * line * line);
    // The wall covers less than it adds, and so glows.
    return vec4f(colour * alpha, alpha * 0.85);
}

// In pixels.
fn to_pane_edge(in: PanePoint) -> f32 {
    let to_edges = (in.half_size - abs(in.offset)) / (fwidth(in.offset) + 1e-6);
    return min(to_edges.x, to_edges.y);
}

fn pane_fade(in: PanePoint) -> f32 {
    return 1.0 - smoothstep(in.look.x * 0.8, in.look.x * 0.98, length(in.position));
}

// The light edge has a dark one beside it, so that it shows on snow too.
@fragment
fn selected_fragment(in: PanePoint) -> @location(0) vec4f {
    let to_edge = to_pane_edge(in);
    let pixel = fwidth(in.place) + 1e-5;
    let to_grid = abs(fract(in.place + 0.5) - 0.5) / pixel;
    let grid = saturate(1.0 - min(to_grid.x, to_grid.y)) * (1.0 - smoothstep(0.04, 0.2, max(pixel.x, pixel.y)));
    let fill = vec4f(in.colour, 1.0) * (in.look.y + 0.25 * grid);
    let shaded = mix(fill, vec4f(0.03, 0.03, 0.04, 1.0), 0.55 * saturate(3.5 - to_edge));
    return mix(shaded, vec4f(in.colour, 1.0), saturate(2.5 - to_edge)) * pane_fade(in);
}

struct Foremost {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Edges also show faintly through the land, since much of a box may be buried.
@fragment
fn hidden_fragment(in: PanePoint) -> Foremost {
    let alpha = 0.4 * saturate(1.5 - to_pane_edge(in)) + 0.25 * in.look.y * in.look.y;
    return Foremost(vec4f(in.colour, 1.0) * alpha * pane_fade(in), FOREMOST_DEPTH);
}
