//! Gathers a scene's models, items and particles into instanced draws.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec2, Vec3};
use loam_mesh::box_quads;
use loam_voxel::{Face, Light, NodeBox};
use rustc_hash::FxHashMap;

use super::{
    hand,
    meshes::{IN_ATLAS, ItemShape, Mesh, Meshes},
    model::Rig,
    posed::Posed,
    sky_pictures::SkyPicture,
};
use crate::{
    Blob, Content, FrameStats, Gpu, Hand, ItemLook, ModelInstance, Particle, ParticleLook, Prop,
    PropLook, Scene,
    camera::View,
    gpu::{buffer::GrowingBuffer, device::texture_bytes},
    textures::atlas::{ATLAS_PIXELS, Atlas, UvRect},
};

/// The most instances in each layer of a frame. Further ones are not drawn.
const OBJECTS_MAX: usize = 32_768;
/// With shadows on, objects this near are drawn even when out of view, for their shadows' sake.
const CASTER_RANGE: f32 = 16.0;
/// A full atlas is begun afresh at most once in so many frames.
const ATLAS_FRAMES_MIN: u64 = 120;
/// Keeps a blob from flickering with the ground.
const BLOB_LIFT: f32 = 0.01;
const WHOLE_TILE: UvRect = [0.0, 0.0, 1.0, 1.0];

/// `Instance` in `object.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    rows: [[f32; 4]; 3],
    picture: UvRect,
    light: [f32; 4],
    colour: [u8; 4],
}

#[derive(Clone, Copy)]
pub(crate) enum Layer {
    World,
    Blobs,
    Particles,
    Hand,
    Sky,
}

pub(crate) struct Objects {
    pub(crate) atlas: Atlas,
    /// The frame in which the atlas was made.
    atlas_made_at: u64,
    meshes: Meshes,
    posed: Posed,
    rigs: FxHashMap<String, Rig>,
    placeholder: Mesh,
    layers: [Vec<(Mesh, Instance)>; 5],
    instances: GrowingBuffer,
    pose: Vec<Affine3A>,
}

/// What gathering one frame reads.
pub(crate) struct GatherContext<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) content: &'a Content,
    pub(crate) view: &'a View,
    pub(crate) range: f32,
    pub(crate) shadows: bool,
}

impl Objects {
    pub(crate) fn new(gpu: &Gpu, content: &Content) -> Self {
        let mut meshes = Meshes::new(gpu);
        let cube = NodeBox::FULL;
        let placeholder = meshes.add(box_quads(cube).collect(), |_| IN_ATLAS);
        let rigs =
            content.models.iter().map(|model| (model.name.clone(), Rig::new(model, &mut meshes)));
        Self {
            atlas: Atlas::new(gpu, ATLAS_PIXELS[0]),
            atlas_made_at: 0,
            posed: Posed::new(gpu),
            rigs: rigs.collect(),
            meshes,
            placeholder,
            layers: Default::default(),
            instances: GrowingBuffer::new(gpu, "objects", wgpu::BufferUsages::VERTEX),
            pose: Vec::new(),
        }
    }

    /// Replaces a full atlas, so that pictures which are no longer drawn make room. Returns whether it did.
    pub(crate) fn renew_atlas(&mut self, gpu: &Gpu, frame: u64) -> bool {
        let is_due = self.atlas.is_spent
            && (self.atlas_made_at == 0 || frame > self.atlas_made_at + ATLAS_FRAMES_MIN);
        if is_due {
            (self.atlas, self.atlas_made_at) = (Atlas::new(gpu, ATLAS_PIXELS[1]), frame);
        }
        is_due
    }

    pub(crate) fn gather(
        &mut self,
        scene: &Scene<'_>,
        sky: &[SkyPicture<'_>],
        ctx: &GatherContext<'_>,
    ) {
        self.posed.clear();
        self.layers.iter_mut().for_each(Vec::clear);
        for model in scene.models.iter() {
            self.add_model(model, ctx);
        }
        for item in scene.items {
            let centre = ctx.view.relative(item.centre);
            if ctx.shows(centre, item.size * 1.5) {
                let (mesh, shape, picture) = self.item(item.look, ctx);
                let size =
                    Vec3::splat(item.size * if shape == ItemShape::Block { 1.0 } else { 1.6 });
                let place = Affine3A::from_scale_rotation_translation(size, item.turn, centre);
                self.push(Layer::World, mesh, Instance::new(place, picture, item.light));
            }
        }
        for prop in scene.props {
            self.add_prop(prop, ctx);
        }
        for picture in sky {
            let mut instance = Instance::new(
                picture.place,
                self.atlas.rect(ctx.gpu, &ctx.content.media, picture.texture),
                Light::DARK,
            );
            (instance.light[2], instance.colour[3]) =
                (picture.sets.into(), (picture.opacity * 255.0) as u8);
            let mesh = self.meshes.square(None);
            self.push(Layer::Sky, mesh, instance);
        }
        for blob in scene.blobs.iter() {
            self.add_blob(blob, ctx);
        }
        for particle in scene.particles.iter() {
            self.add_particle(particle, ctx);
        }
        if let Some(hand) = &scene.hand {
            self.add_hand(hand, scene.reduced_motion, ctx);
        }

        // Equal meshes become one draw; what blends must go from far to near instead.
        self.layers[Layer::World as usize].sort_by_key(|(mesh, _)| *mesh);
        let nearness = |instance: &Instance| {
            !Vec3::from(instance.rows.map(|row| row[3])).length_squared().to_bits()
        };
        self.layers[Layer::Particles as usize]
            .sort_by_cached_key(|(_, instance)| nearness(instance));
        let instances: Vec<_> =
            self.layers.iter().flatten().map(|&(_, instance)| instance).collect();
        self.instances.write(ctx.gpu, &instances);
        self.meshes.upload(ctx.gpu);
        self.posed.upload(ctx.gpu);
    }

    pub(crate) fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        layer: Layer,
        pipeline: &wgpu::RenderPipeline,
        stats: &mut FrameStats,
    ) {
        if self.layers[layer as usize].is_empty() {
            return;
        }
        pass.set_pipeline(pipeline);
        let mut bound = None;
        pass.set_vertex_buffer(1, self.instances.buffer.slice(..));
        let mut first = self.layers[..layer as usize].iter().map(Vec::len).sum::<usize>() as u32;
        for run in self.layers[layer as usize].chunk_by(|a, b| a.0 == b.0) {
            let (mesh, count) = (run[0].0, run.len() as u32);
            if bound.replace(mesh.is_posed) != Some(mesh.is_posed) {
                pass.set_vertex_buffer(
                    0,
                    if mesh.is_posed { &self.posed.buffer } else { &self.meshes.buffer }
                        .buffer
                        .slice(..),
                );
            }
            pass.draw_indexed(0..mesh.quads * 6, mesh.first as i32 * 4, first..first + count);
            first += count;
            stats.draw_calls += 1;
            stats.quads += u64::from(mesh.quads) * u64::from(count);
        }
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        self.meshes.buffer.buffer.size()
            + self.posed.buffer.buffer.size()
            + self.instances.buffer.size()
            + texture_bytes(&self.atlas.texture)
    }

    fn add_model(&mut self, model: &ModelInstance<'_>, ctx: &GatherContext<'_>) {
        let feet = ctx.view.relative(model.position);
        let reach = self.rigs.get(model.model).map_or(1.5, |rig| rig.reach);
        if !ctx.shows(feet, reach * model.scale) {
            return;
        }
        let turn = Quat::from_rotation_y(-model.yaw);
        let root = Affine3A::from_scale_rotation_translation(Vec3::splat(model.scale), turn, feet);
        let skin = self.atlas.rect(ctx.gpu, &ctx.content.media, model.texture);
        let held = model.held.map(|look| self.item(look, ctx));
        let Some(rig) = self.rigs.get(model.model) else {
            let place = root * Affine3A::from_translation(Vec3::Y / 2.0);
            let instance = Instance::new(place, self.atlas.placeholder, model.light);
            return self.push(Layer::World, self.placeholder, instance);
        };
        rig.pose(root, model.pitch, model.clips, &mut self.pose);
        let world = &mut self.layers[Layer::World as usize];
        for (bone, &place) in rig.bones.iter().zip(&self.pose) {
            let mut instance = Instance::new(place, skin, model.light);
            instance.light[3] = model.hurt.clamp(0.0, 1.0);
            push_within_limit(world, bone.mesh, instance);
            if let (Some(grip), Some((mesh, shape, picture))) = (bone.grip, held) {
                let place = place * Affine3A::from_translation(grip) * hand::in_grip(shape);
                push_within_limit(world, mesh, Instance::new(place, picture, model.light));
            }
        }
    }

    fn add_prop(&mut self, prop: &Prop<'_>, ctx: &GatherContext<'_>) {
        let place = Affine3A::from_translation(ctx.view.relative(prop.origin)) * prop.place;
        let scale = place
            .matrix3
            .x_axis
            .length()
            .max(place.matrix3.y_axis.length())
            .max(place.matrix3.z_axis.length());
        let reach = if let PropLook::Mesh(look) = &prop.look { look.mesh.reach } else { 1.0 };
        if !ctx.shows(place.translation.into(), 1.5 * reach * scale) {
            return;
        }
        let instance = |picture| {
            let mut instance = Instance::new(place, picture, prop.light);
            instance.light[3] = prop.hurt.clamp(0.0, 1.0);
            instance
        };
        match &prop.look {
            &PropLook::Item(look) => {
                let (mesh, _, picture) = self.item(look, ctx);
                self.push(Layer::World, mesh, instance(picture));
            }
            PropLook::Mesh(look) => {
                let layer = if look.is_translucent { Layer::Particles } else { Layer::World };
                // What blends is drawn from both sides anyway.
                self.posed.add(
                    &look.mesh,
                    &look.bones,
                    look.is_two_sided && !look.is_translucent,
                    |texture, mesh| {
                        let name = look.textures.get(usize::from(texture)).or(look.textures.last());
                        let [x, y, width, height] = name.map_or(self.atlas.placeholder, |it| {
                            self.atlas.rect(ctx.gpu, &ctx.content.media, it)
                        });
                        let [corner, size] = look.cell.map(|it| it * Vec2::new(width, height));
                        push_within_limit(
                            &mut self.layers[layer as usize],
                            mesh,
                            instance([x + corner.x, y + corner.y, size.x, size.y]),
                        );
                    },
                );
            }
        }
    }

    fn add_blob(&mut self, blob: &Blob, ctx: &GatherContext<'_>) {
        let ([low, high], [x, y, width, height]) = (blob.part, self.atlas.blob);
        let (middle, share) = (((low + high) / 2.0 - 0.5) * blob.width, high - low);
        let centre = ctx.view.relative(blob.centre) + Vec3::new(middle.x, BLOB_LIFT, middle.y);
        if ctx.view.sees(centre, blob.width) {
            let size = share * blob.width;
            let flat = Mat3::from_cols(Vec3::X * size.x, Vec3::NEG_Z * size.y, Vec3::Y);
            let picture =
                [x + low.x * width, y + low.y * height, share.x * width, share.y * height];
            let mut instance =
                Instance::new(Affine3A::from_mat3_translation(flat, centre), picture, Light::DARK);
            instance.colour[3] = (blob.strength * 255.0) as u8;
            let mesh = self.meshes.square(None);
            self.push(Layer::Blobs, mesh, instance);
        }
    }

    fn add_particle(&mut self, particle: &Particle<'_>, ctx: &GatherContext<'_>) {
        let centre = ctx.view.relative(particle.position);
        if !ctx.shows(centre, particle.size) {
            return;
        }
        let (material, picture) = match particle.look {
            ParticleLook::Styled { texture, phase: Some(phase), .. } => {
                (None, self.atlas.frame(ctx.gpu, &ctx.content.media, texture, phase))
            }
            ParticleLook::Texture(name) | ParticleLook::Styled { texture: name, .. } => {
                (None, self.atlas.rect(ctx.gpu, &ctx.content.media, name))
            }
            ParticleLook::Debris { node, piece } => {
                let corner = (piece.clamp(Vec2::ZERO, Vec2::ONE) * 12.0).round() / 16.0 + 0.001;
                (
                    Some(ctx.content.table.material(node, Face::South as u8, None)),
                    [corner.x, corner.y, 0.248, 0.248],
                )
            }
        };
        let axes = particle.axis.cross(centre).try_normalize().map_or(ctx.view.axes, |across| {
            let up = particle.axis.normalize();
            Mat3::from_cols(across, up, across.cross(up))
        });
        let (stretch, is_additive) = match particle.look {
            ParticleLook::Styled { stretch, is_additive, .. } => (stretch, is_additive),
            _ => (Vec2::ONE, false),
        };
        let place = Affine3A::from_mat3_translation(
            axes * Mat3::from_diagonal(stretch.extend(1.0) * particle.size),
            centre,
        );
        let mut instance = Instance::new(place, picture, particle.light);
        instance.light[2] = f32::from(u8::from(particle.glows));
        instance.light[3] = -f32::from(is_additive);
        instance.colour = particle.colour;
        let mesh = self.meshes.square(material);
        self.push(Layer::Particles, mesh, instance);
    }

    fn add_hand(&mut self, hand: &Hand<'_>, reduced_motion: bool, ctx: &GatherContext<'_>) {
        let (mesh, place, picture) = if let Some(look) = hand.held {
            let (mesh, shape, picture) = self.item(look, ctx);
            let place = hand
                .held_scale
                .map_or_else(|| hand::in_wrist(shape), |scale| hand::pointing_ahead(shape, scale));
            (mesh, hand::in_use(hand) * place, picture)
        } else {
            let mut bones = self.rigs.get(hand.model).into_iter().flat_map(|rig| &rig.bones);
            let Some((arm, grip)) = bones.find_map(|bone| Some((bone, bone.grip?))) else { return };
            let skin = self.atlas.rect(ctx.gpu, &ctx.content.media, hand.texture);
            (arm.mesh, hand::bare_arm(arm.pivot, grip), skin)
        };
        let place = hand::wrist(hand, ctx.view, reduced_motion) * place;
        self.push(Layer::Hand, mesh, Instance::new(place, picture, hand.light));
    }

    fn item(&mut self, look: ItemLook<'_>, ctx: &GatherContext<'_>) -> (Mesh, ItemShape, UvRect) {
        match look {
            ItemLook::Placed(node) => {
                let (mesh, shape) = self.meshes.node(ctx.content, node.content, Some(node.param2));
                (mesh, shape, WHOLE_TILE)
            }
            ItemLook::Node(id) => {
                let (mesh, shape) = self.meshes.node(ctx.content, id, None);
                (mesh, shape, WHOLE_TILE)
            }
            ItemLook::Picture(name) => {
                let picture = self.atlas.frame(ctx.gpu, &ctx.content.media, name, 0.0);
                (self.meshes.picture(ctx.content, name), ItemShape::Flat, picture)
            }
        }
    }

    fn push(&mut self, layer: Layer, mesh: Mesh, instance: Instance) {
        push_within_limit(&mut self.layers[layer as usize], mesh, instance);
    }
}

fn push_within_limit(layer: &mut Vec<(Mesh, Instance)>, mesh: Mesh, instance: Instance) {
    if layer.len() < OBJECTS_MAX && mesh.quads > 0 {
        layer.push((mesh, instance));
    }
}

impl GatherContext<'_> {
    fn shows(&self, centre: Vec3, reach: f32) -> bool {
        let distance = centre.length() - reach;
        distance < self.range
            && (self.view.sees(centre, reach) || self.shadows && distance < CASTER_RANGE)
    }
}

impl Instance {
    fn new(place: Affine3A, picture: UvRect, light: Light) -> Self {
        let place = Mat4::from(place);
        Self {
            rows: [0, 1, 2].map(|row| place.row(row).to_array()),
            picture,
            light: [f32::from(light.sky()) / 15.0, f32::from(light.lamp()) / 14.0, 0.0, 0.0],
            colour: [255; 4],
        }
    }
}
