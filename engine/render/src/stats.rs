//! Statistics of one frame.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// A multi-draw counts as one.
    pub draw_calls: u32,
    /// Quads drawn, including those of the shadow map.
    pub quads: u64,
    pub blocks_drawn: u32,
    pub blocks_held: u32,
    /// Meshes that there was no room for, since the start. If it rises, shorten the view range.
    pub blocks_dropped: u32,
    pub far_quads_held: u64,
    pub gpu_bytes: u64,
    /// How long the GPU took for the main pass and for the shadow map of a recent frame, if it can tell.
    pub gpu_microseconds: Option<[u32; 2]>,
}
