//! Holds a world's blocks and draws frames of it.

use glam::UVec2;
use loam_mesh::{BlockMesh, FarMesh};
use loam_voxel::{BlockPos, FarPos};

use crate::{
    Content, FrameStats, Gpu, Quality, Scene, Target,
    camera::View,
    frame::{
        bindings::Resources,
        passes::{Frame, Passes},
        scaling::ScaledTarget,
        uniforms::FrameUniforms,
    },
    gpu::buffer::GrowingBuffer,
    objects::{
        instances::{GatherContext, Objects},
        sky_pictures::sky_pictures,
    },
    overlays::{outline::outline_boxes, panes::panes},
    sky::Atmosphere,
    terrain::{
        batches::{BatchParams, Batches},
        blocks::{Blocks, FrameTime},
        cull::Culler,
        far::FarTiles,
        land_shadows::LandShadows,
    },
};

pub struct Renderer {
    gpu: Gpu,
    content: Content,
    quality: Quality,
    resources: Resources,
    passes: Passes,
    blocks: Blocks,
    far: FarTiles,
    land_shadows: LandShadows,
    scaled: Option<ScaledTarget>,
    culler: Culler,
    batches: Batches,
    objects: Objects,
    boxes: GrowingBuffer,
    panes: [GrowingBuffer; 2],
    now: FrameTime,
}

impl Renderer {
    /// Decodes every tile and compiles the shaders. Other pictures are looked up when first drawn.
    pub fn new(gpu: &Gpu, content: Content, quality: Quality) -> Self {
        let resources = Resources::new(gpu, &content.table, &content.media);
        let objects = Objects::new(gpu, &content);
        Self {
            gpu: gpu.clone(),
            passes: Passes::new(gpu, &resources, &objects.atlas.texture, &quality),
            blocks: Blocks::new(gpu),
            far: FarTiles::new(gpu),
            land_shadows: LandShadows::default(),
            scaled: None,
            culler: Culler::default(),
            batches: Batches::new(gpu),
            boxes: GrowingBuffer::new(gpu, "outlines", wgpu::BufferUsages::VERTEX),
            panes: ["border", "selection"]
                .map(|label| GrowingBuffer::new(gpu, label, wgpu::BufferUsages::VERTEX)),
            now: FrameTime::default(),
            content,
            quality,
            resources,
            objects,
        }
    }

    pub fn media(&self) -> &crate::Media {
        &self.content.media
    }

    /// Pictures and meshes of objects are read anew. Those of nodes stay.
    pub(crate) fn reload_media(&mut self) {
        self.content.media.forget();
        self.objects.atlas.is_spent = true;
    }

    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// Cheap unless shadows, anti-aliasing or filtering change, which compiles the shaders again.
    pub fn set_quality(&mut self, quality: Quality) {
        let compiled =
            |q: Quality| (q.shadows, q.land_shadows, q.anti_aliasing, q.smooth_filtering);
        if compiled(quality) != compiled(self.quality) {
            let atlas = &self.objects.atlas.texture;
            self.passes = Passes::new(&self.gpu, &self.resources, atlas, &quality);
        }
        self.quality = quality;
    }

    /// Pass meshes without quads too: buried blocks are what hides the caves behind them.
    pub fn set_block(&mut self, pos: BlockPos, mesh: &BlockMesh) {
        self.blocks.set(&self.gpu, pos, mesh, self.now);
    }

    pub fn remove_block(&mut self, pos: BlockPos) {
        self.blocks.remove(pos);
    }

    /// It is drawn while it is among a scene's `far_tiles`.
    pub fn set_far_tile(&mut self, pos: FarPos, mesh: &FarMesh) {
        self.far.set(&self.gpu, &mut self.blocks.arena, pos, mesh);
    }

    pub(crate) fn remove_far_tile(&mut self, pos: FarPos) {
        self.far.remove(&mut self.blocks.arena, pos);
    }

    /// Whether an eye at that height can see far land, and is not in a realm far below it.
    pub(crate) fn sees_far_land(&self, y: f64) -> bool {
        self.far.is_in_sight_of(y)
    }

    /// Forgets every block and far tile, as on travel to another dimension.
    pub fn clear_blocks(&mut self) {
        self.blocks = Blocks::new(&self.gpu);
        self.culler = Culler::default();
        self.far = FarTiles::new(&self.gpu);
        self.land_shadows = LandShadows::default();
    }

    /// Fills the whole target and submits the work. Does not wait for it.
    pub fn draw(&mut self, target: &Target, scene: &Scene<'_>) -> FrameStats {
        let scaled =
            ScaledTarget::renew(self.scaled.take(), &self.gpu, target, self.quality.render_scale);
        let stats = self.draw_world(scaled.as_ref().map_or(target, |it| &it.target), scene);
        if let Some(scaled) = &scaled {
            scaled.enlarge(&self.gpu, target);
        }
        self.scaled = scaled;
        stats
    }

    fn draw_world(&mut self, target: &Target, scene: &Scene<'_>) -> FrameStats {
        let Self { gpu, content, quality, blocks, batches, culler, .. } = self;
        self.now = FrameTime { seconds: scene.seconds, frame: self.now.frame + 1 };
        let view = &View::new(&scene.camera, UVec2::from(target.size()).as_vec2());
        let atmosphere = Atmosphere::of(scene);
        let mut uniforms = FrameUniforms::new(scene, view, &atmosphere, quality);
        let (range, shadows) = (uniforms.near_range, quality.shadows);
        let has_far_land = uniforms.far_share > 0.0;

        culler.run(blocks, view, range);
        let skyline_from = uniforms.skyline_from();
        // A block that takes the place of far land must not come out of the fog.
        let now = (scene.fade_in && !has_far_land).then_some(self.now);
        let params =
            BatchParams { view, quality, skyline_from, cloud_height: uniforms.cloud_height, now };
        batches.start(gpu, blocks, &culler.visible, &params);
        blocks.arena.flush(gpu);
        if has_far_land {
            blocks.mask.flush(gpu);
        }
        self.far.gather(
            gpu,
            if has_far_land { scene.far_tiles } else { &[] },
            view,
            [range, uniforms.fog_end],
        );
        if has_far_land && quality.land_shadows {
            self.land_shadows.follow(&self.far, scene.far_tiles, view, self.now.frame);
            uniforms.land_shadows = self.land_shadows.cast(
                gpu,
                &self.resources.land_shadows,
                view,
                atmosphere.shadow_light,
            );
        }
        if shadows {
            batches.add_shadows(blocks, view, atmosphere.shadow_light);
        }
        batches.upload(gpu, quality.multi_draw && gpu.has_multi_draw());
        if self.objects.renew_atlas(gpu, self.now.frame) {
            self.passes.bind_atlas(gpu, &self.resources, &self.objects.atlas.texture, quality);
        }
        let sky = sky_pictures(scene.heavens, atmosphere.sun, uniforms.sky_opacities());
        self.objects.gather(scene, &sky, &GatherContext { gpu, content, view, range, shadows });
        let boxes = outline_boxes(scene, view);
        self.boxes.write(gpu, &boxes);
        let panes = panes(scene, view, range);
        for (buffer, panes) in self.panes.iter_mut().zip(&panes) {
            buffer.write(gpu, panes);
        }

        let frame = Frame {
            uniforms,
            resources: &self.resources,
            quads: &blocks.arena.buffer,
            near_mask: &blocks.mask.buffer,
            far: &self.far,
            batches,
            objects: &self.objects,
            boxes: (&self.boxes.buffer, boxes.len() as u32),
            panes: [0, 1].map(|at| (&self.panes[at].buffer, panes[at].len() as u32)),
        };
        let drawn = self.passes.draw(gpu, target, &frame);
        FrameStats {
            blocks_drawn: culler.visible.len() as u32,
            blocks_held: blocks.loaded.len() as u32,
            blocks_dropped: blocks.dropped,
            far_quads_held: self.far.quads_held(),
            gpu_bytes: self.gpu_bytes(),
            ..drawn
        }
    }

    fn gpu_bytes(&self) -> u64 {
        self.blocks.arena.buffer.size()
            + self.resources.gpu_bytes()
            + self.passes.gpu_bytes()
            + self.batches.gpu_bytes()
            + self.objects.gpu_bytes()
    }
}
