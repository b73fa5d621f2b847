//! Every pipeline, compiled for one [`Quality`].

use std::{panic::resume_unwind, thread};

use wgpu::{RenderPipeline, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::bindings::{Resources, SHADOW_FORMAT};
use crate::{
    Gpu, Quality,
    objects::{instances::Instance, meshes::Vertex},
    overlays::{outline::OutlineBox, panes::Pane},
    terrain::{batches::BlockInstance, far::FarInstance},
};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

const BLOCKS: &[Option<VertexBufferLayout<'_>>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<BlockInstance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![
        0 => Sint32x3, 1 => Float32, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm8x4, 5 => Unorm8x4,
        6 => Uint32
    ],
})];
const FAR_TILES: &[Option<VertexBufferLayout<'_>>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<FarInstance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Sint32x3, 1 => Float32],
})];
const OBJECTS: &[Option<VertexBufferLayout<'_>>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint32],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4,
            9 => Unorm8x4
        ],
    }),
];
const BOXES: &[Option<VertexBufferLayout<'_>>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<OutlineBox>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2],
})];
const PANES: &[Option<VertexBufferLayout<'_>>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<Pane>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint32, 4 => Unorm8x4
    ],
})];

pub(crate) struct Pipelines {
    pub(crate) opaque: RenderPipeline,
    pub(crate) skyline: RenderPipeline,
    pub(crate) leaves: RenderPipeline,
    pub(crate) plants: RenderPipeline,
    pub(crate) details: RenderPipeline,
    pub(crate) translucent: RenderPipeline,
    pub(crate) halos: RenderPipeline,
    pub(crate) far: [RenderPipeline; 2],
    pub(crate) sky: RenderPipeline,
    pub(crate) sky_pictures: RenderPipeline,
    pub(crate) heavens: RenderPipeline,
    pub(crate) clouds: RenderPipeline,
    pub(crate) objects: RenderPipeline,
    pub(crate) particles: RenderPipeline,
    pub(crate) outlines: RenderPipeline,
    pub(crate) border: RenderPipeline,
    pub(crate) selected: RenderPipeline,
    pub(crate) selected_hidden: RenderPipeline,
    pub(crate) shadows: Option<ShadowPipelines>,
}

pub(crate) struct ShadowPipelines {
    pub(crate) opaque: RenderPipeline,
    pub(crate) leaves: RenderPipeline,
    pub(crate) details: RenderPipeline,
    pub(crate) objects: RenderPipeline,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Only the front of a quad.
    Solid,
    TwoSided,
    /// Fills what nothing else has covered.
    Backdrop,
    /// Premultiplied, and leaves the depth alone.
    Blended,
    Shadow,
}

/// The entry points, and what they read and do.
type Recipe =
    (&'static str, Option<&'static str>, &'static [Option<VertexBufferLayout<'static>>], Mode);

pub(crate) fn samples(quality: &Quality) -> u32 {
    if quality.anti_aliasing { 4 } else { 1 }
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, resources: &Resources, quality: &Quality) -> Self {
        let source = loam_shaders::source(loam_shaders::Options {
            shadows: quality.shadows,
            land_shadows: quality.land_shadows,
            smooth_filtering: quality.smooth_filtering,
            anti_aliasing: quality.anti_aliasing,
            bank_pixels: resources.tiles.bank_pixels(),
        });
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("loam"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&resources.frame_layout), Some(&resources.quad_layout)],
            ..Default::default()
        });
        let make = |(vertex, fragment, buffers, mode): Recipe| {
            let is_shadow = mode == Mode::Shadow;
            let is_covering = quality.anti_aliasing && fragment == Some("cutout_fragment");
            let targets = [Some(wgpu::ColorTargetState {
                format: gpu.format,
                blend: (mode == Mode::Blended)
                    .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask: if is_covering {
                    wgpu::ColorWrites::COLOR
                } else {
                    wgpu::ColorWrites::ALL
                },
            })];
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: fragment.map(|fragment| wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: if is_shadow { &[] } else { &targets },
                }),
                primitive: wgpu::PrimitiveState {
                    front_face: wgpu::FrontFace::Cw,
                    cull_mode: (mode == Mode::Solid).then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: if is_shadow { SHADOW_FORMAT } else { DEPTH_FORMAT },
                    depth_write_enabled: Some(!matches!(mode, Mode::Backdrop | Mode::Blended)),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: if is_shadow { 1 } else { samples(quality) },
                    alpha_to_coverage_enabled: is_covering,
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        let [far_cut, far] = match gpu.backend() {
            wgpu::Backend::Gl => ["exact_far_fragment"; 2],
            _ => ["far_cut_fragment", "far_fragment"],
        };
        let [opaque, skyline, leaves, plants, details, translucent, halos, far_cut, far] =
            side_by_side(
                &make,
                [
                    ("cube_vertex", Some("opaque_fragment"), BLOCKS, Mode::Solid),
                    ("cube_vertex", Some("skyline_fragment"), BLOCKS, Mode::Solid),
                    ("leaves_vertex", Some("cutout_fragment"), BLOCKS, Mode::Solid),
                    ("plant_vertex", Some("cutout_fragment"), BLOCKS, Mode::TwoSided),
                    ("any_vertex", Some("detail_fragment"), BLOCKS, Mode::TwoSided),
                    ("any_vertex", Some("translucent_fragment"), BLOCKS, Mode::Blended),
                    ("halo_vertex", Some("halo_fragment"), BLOCKS, Mode::Blended),
                    ("far_vertex", Some(far_cut), FAR_TILES, Mode::TwoSided),
                    ("far_vertex", Some(far), FAR_TILES, Mode::Solid),
                ],
            );
        let [
            sky,
            sky_pictures,
            heavens,
            clouds,
            objects,
            particles,
            outlines,
            border,
            selected,
            selected_hidden,
        ] = side_by_side(
            &make,
            [
                ("sky_vertex", Some("sky_fragment"), &[], Mode::Backdrop),
                ("sky_picture_vertex", Some("sky_picture_fragment"), OBJECTS, Mode::Blended),
                ("body_vertex", Some("body_fragment"), &[], Mode::Blended),
                ("cloud_vertex", Some("cloud_fragment"), &[], Mode::Blended),
                ("object_vertex", Some("object_fragment"), OBJECTS, Mode::Solid),
                ("object_vertex", Some("particle_fragment"), OBJECTS, Mode::Blended),
                ("outline_vertex", Some("outline_fragment"), BOXES, Mode::Blended),
                ("pane_vertex", Some("border_fragment"), PANES, Mode::Blended),
                ("pane_vertex", Some("selected_fragment"), PANES, Mode::Blended),
                ("pane_vertex", Some("hidden_fragment"), PANES, Mode::Blended),
            ],
        );
        let shadows = quality.shadows.then(|| {
            let [opaque, leaves, details, objects] = side_by_side(
                &make,
                [
                    ("cube_vertex", None, BLOCKS, Mode::Shadow),
                    ("leaves_vertex", Some("cutout_shadow"), BLOCKS, Mode::Shadow),
                    ("any_vertex", Some("cutout_shadow"), BLOCKS, Mode::Shadow),
                    ("object_vertex", Some("object_shadow"), OBJECTS, Mode::Shadow),
                ],
            );
            ShadowPipelines { opaque, leaves, details, objects }
        });
        Self {
            opaque,
            skyline,
            leaves,
            plants,
            details,
            translucent,
            halos,
            far: [far_cut, far],
            sky,
            sky_pictures,
            heavens,
            clouds,
            objects,
            particles,
            outlines,
            border,
            selected,
            selected_hidden,
            shadows,
        }
    }
}

/// DirectX's compiler can take a second for each pipeline.
fn side_by_side<const N: usize>(
    make: &(impl Fn(Recipe) -> RenderPipeline + Sync),
    recipes: [Recipe; N],
) -> [RenderPipeline; N] {
    thread::scope(|scope| {
        let threads = recipes.map(|recipe| scope.spawn(move || make(recipe)));
        threads.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
