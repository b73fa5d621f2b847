//! Every pipeline, compiled for one [`Quality`].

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

pub(crate) fn samples(quality: &Quality) -> u32 {
    if quality.anti_aliasing { 4 } else { 1 }
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu, resources: &Resources, quality: &Quality) -> Self {
        let source = loam_shaders::source(loam_shaders::Options {
            shadows: quality.shadows,
            land_shadows: quality.land_shadows,
            smooth_filtering: quality.smooth_filtering,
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
        let make = |vertex: &str, fragment: Option<&str>, buffers, mode: Mode| {
            let is_shadow = mode == Mode::Shadow;
            let targets = [Some(wgpu::ColorTargetState {
                format: gpu.format,
                blend: (mode == Mode::Blended)
                    .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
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
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            opaque: make("cube_vertex", Some("opaque_fragment"), BLOCKS, Mode::Solid),
            skyline: make("cube_vertex", Some("skyline_fragment"), BLOCKS, Mode::Solid),
            leaves: make("leaves_vertex", Some("cutout_fragment"), BLOCKS, Mode::Solid),
            plants: make("plant_vertex", Some("cutout_fragment"), BLOCKS, Mode::TwoSided),
            details: make("any_vertex", Some("detail_fragment"), BLOCKS, Mode::TwoSided),
            translucent: make("any_vertex", Some("translucent_fragment"), BLOCKS, Mode::Blended),
            halos: make("halo_vertex", Some("halo_fragment"), BLOCKS, Mode::Blended),
            far: [
                make("far_vertex", Some("far_cut_fragment"), FAR_TILES, Mode::TwoSided),
                make("far_vertex", Some("far_fragment"), FAR_TILES, Mode::Solid),
            ],
            sky: make("sky_vertex", Some("sky_fragment"), &[], Mode::Backdrop),
            sky_pictures: make(
                "sky_picture_vertex",
                Some("sky_picture_fragment"),
                OBJECTS,
                Mode::Blended,
            ),
            heavens: make("body_vertex", Some("body_fragment"), &[], Mode::Blended),
            clouds: make("cloud_vertex", Some("cloud_fragment"), &[], Mode::Blended),
            objects: make("object_vertex", Some("object_fragment"), OBJECTS, Mode::Solid),
            particles: make("object_vertex", Some("particle_fragment"), OBJECTS, Mode::Blended),
            outlines: make("outline_vertex", Some("outline_fragment"), BOXES, Mode::Blended),
            border: make("pane_vertex", Some("border_fragment"), PANES, Mode::Blended),
            selected: make("pane_vertex", Some("selected_fragment"), PANES, Mode::Blended),
            selected_hidden: make("pane_vertex", Some("hidden_fragment"), PANES, Mode::Blended),
            shadows: quality.shadows.then(|| ShadowPipelines {
                opaque: make("cube_vertex", None, BLOCKS, Mode::Shadow),
                leaves: make("leaves_vertex", Some("cutout_shadow"), BLOCKS, Mode::Shadow),
                details: make("any_vertex", Some("cutout_shadow"), BLOCKS, Mode::Shadow),
                objects: make("object_vertex", Some("object_shadow"), OBJECTS, Mode::Shadow),
            }),
        }
    }
}
