//! The buffers and textures that shaders read, and how they are bound.

use loam_mesh::{BLOCK_QUADS_MAX, MeshTable, ShapeQuad};
use loam_shaders::BANKS;
use wgpu::{BindingResource, BindingType, BufferUsages, FilterMode, TextureViewDimension};

use super::uniforms::FrameUniforms;
use crate::{
    Gpu, Media, Quality,
    gpu::{
        buffer,
        device::{TextureLevels, texture_bytes},
    },
    terrain::land_shadows,
    textures::{procedural, tiles::Tiles},
};

pub(crate) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;
const SHADOW_PIXELS: u32 = 3072;

/// What stays the same for one set of definitions and media.
pub(crate) struct Resources {
    pub(crate) tiles: Tiles,
    /// Two triangles for each of as many quads as one draw can have.
    pub(crate) indices: wgpu::Buffer,
    pub(crate) frame_layout: wgpu::BindGroupLayout,
    pub(crate) quad_layout: wgpu::BindGroupLayout,
    materials: wgpu::Buffer,
    shape_corners: wgpu::Buffer,
    clouds: wgpu::Texture,
    pub(crate) land_shadows: wgpu::Texture,
}

/// Bind group 0, as the eye or the sun sees it.
pub(crate) struct FrameBinding {
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) group: wgpu::BindGroup,
}

impl Resources {
    pub(crate) fn new(gpu: &Gpu, table: &MeshTable, media: &Media) -> Self {
        let tiles = Tiles::new(gpu, table.materials(), media);
        let quad = |quad: u32| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner);
        let indices: Vec<_> = (0..BLOCK_QUADS_MAX as u32).map(quad).collect();
        let corners: Vec<_> = table.shape_quads().iter().map(shape_corners).collect();
        let noise = procedural::clouds();
        let clouds = gpu.rgba_texture("clouds", [noise.width(), noise.height(), 1], 1);
        gpu.write_pixels(&clouds, 0, [0, 0], [noise.width(), noise.height(), 1], &noise);

        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let colour =
            |dimension| texture(wgpu::TextureSampleType::Float { filterable: true }, dimension);
        let bank = colour(TextureViewDimension::D2Array);
        let picture = colour(TextureViewDimension::D2);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let frame = [
            &[buffer(wgpu::BufferBindingType::Uniform), storage][..],
            &[bank; BANKS],
            &[sampler, picture, picture, sampler],
            &[texture(wgpu::TextureSampleType::Depth, TextureViewDimension::D2)],
            &[BindingType::Sampler(wgpu::SamplerBindingType::Comparison), picture],
        ];
        Self {
            indices: buffer::filled(gpu, "indices", BufferUsages::INDEX, &indices),
            frame_layout: layout(gpu, &frame.concat()),
            quad_layout: layout(gpu, &[storage; 3]),
            materials: buffer::filled(gpu, "materials", BufferUsages::STORAGE, &tiles.materials),
            shape_corners: buffer::filled(gpu, "shapes", BufferUsages::STORAGE, &corners),
            land_shadows: gpu.rgba_texture(
                "land shadows",
                [land_shadows::EDGE as u32, land_shadows::EDGE as u32, 1],
                1,
            ),
            clouds,
            tiles,
        }
    }

    pub(crate) fn bind_frame(
        &self,
        gpu: &Gpu,
        quality: &Quality,
        atlas: &wgpu::Texture,
        shadow_map: &wgpu::Texture,
    ) -> FrameBinding {
        let uniforms = size_of::<FrameUniforms>() as u64;
        let uniforms = buffer::empty(gpu, "frame", uniforms, BufferUsages::UNIFORM);
        let as_array = wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2Array),
            ..Default::default()
        };
        let banks = &self.tiles.banks;
        let banks: [_; BANKS] =
            std::array::from_fn(|n| banks[n % banks.len()].create_view(&as_array));
        let [atlas, clouds, shadow_map, land_shadows] =
            [atlas, &self.clouds, shadow_map, &self.land_shadows]
                .map(|texture| texture.create_view(&Default::default()));
        let linear = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        let smooth = wgpu::SamplerDescriptor {
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            // A software adapter's anisotropic filter is very slow, and blurs.
            // A wide footprint would count a clamped edge many times, and repeating would mix in the far one.
            address_mode_u: wgpu::AddressMode::MirrorRepeat,
            address_mode_v: wgpu::AddressMode::MirrorRepeat,
            anisotropy_clamp: if gpu.is_software() { 1 } else { 8 },
            ..linear.clone()
        };
        let [tile_sampler, cloud_sampler, shadow_sampler] = [
            if quality.smooth_filtering { smooth } else { Default::default() },
            wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                ..linear.clone()
            },
            wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..linear
            },
        ]
        .map(|descriptor| gpu.device.create_sampler(&descriptor));

        let mut resources = vec![uniforms.as_entire_binding(), self.materials.as_entire_binding()];
        resources.extend(banks.iter().map(BindingResource::TextureView));
        resources.extend([
            BindingResource::Sampler(&tile_sampler),
            BindingResource::TextureView(&atlas),
            BindingResource::TextureView(&clouds),
            BindingResource::Sampler(&cloud_sampler),
            BindingResource::TextureView(&shadow_map),
            BindingResource::Sampler(&shadow_sampler),
            BindingResource::TextureView(&land_shadows),
        ]);
        FrameBinding { group: group(gpu, &self.frame_layout, resources), uniforms }
    }

    /// Makes bind group 1.
    pub(crate) fn bind_quads(
        &self,
        gpu: &Gpu,
        quads: &wgpu::Buffer,
        near_mask: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let resources =
            [quads, &self.shape_corners, near_mask].map(wgpu::Buffer::as_entire_binding).into();
        group(gpu, &self.quad_layout, resources)
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let buffers = [&self.indices, &self.materials, &self.shape_corners].map(wgpu::Buffer::size);
        self.tiles
            .banks
            .iter()
            .chain([&self.clouds, &self.land_shadows])
            .map(texture_bytes)
            .chain(buffers)
            .sum()
    }
}

/// A shadow map that is not `wanted` has a single pixel, to fill the binding.
pub(crate) fn shadow_map(gpu: &Gpu, wanted: bool) -> wgpu::Texture {
    let edge_max = gpu.device.limits().max_texture_dimension_2d;
    let edge = if wanted { SHADOW_PIXELS.min(edge_max) } else { 1 };
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    gpu.texture("shadows", [edge, edge, 1], SHADOW_FORMAT, usage, TextureLevels::ONE)
}

/// `ShapeCorner` in `quad.wgsl`.
fn shape_corners(quad: &ShapeQuad) -> [[u32; 8]; 4] {
    let middle = quad.uv.iter().sum::<glam::Vec2>() / 4.0;
    let [east, up, north] =
        quad.normal.to_array().map(|it| ((it * 127.0).round() as i8).cast_unsigned());
    std::array::from_fn(|n| {
        // The UVs are inset slightly, so that an edge never wraps round to the far side of the tile.
        let [u, v] =
            (quad.uv[n] + (middle - quad.uv[n]).signum() / 1024.0).to_array().map(f32::to_bits);
        let [x, y, z] = quad.corners[n].to_array().map(f32::to_bits);
        [x, y, z, u32::from_le_bytes([east, up, north, quad.two_sided.into()]), u, v, 0, 0]
    })
}

fn layout(gpu: &Gpu, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

fn group(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: Vec<BindingResource<'_>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
