//! The interface in a window: its events come in, and its triangles go over the world.

use std::sync::Arc;

use egui::{ClippedPrimitive, CursorIcon, ImageData, TextureId, ViewportId, epaint::ImageDelta};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use egui_winit::winit::{event::WindowEvent, window::Window};
use loam_render::{Gpu, Target, wgpu};

use rustc_hash::FxHashMap;

use crate::{Command, Interface, Settings, UiState};

/// The scale grows by halves with each half of this, which keeps 16-pixel art even.
const COMFORTABLE_POINTS: [f32; 2] = [850.0, 480.0];
/// Every screen fits in this, so the scale never leaves less.
const POINTS_MIN: [f32; 2] = [780.0, 440.0];

pub struct Overlay {
    gpu: Gpu,
    platform: egui_winit::State,
    renderer: Renderer,
    triangles: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// The last frame's triangles may still use these textures.
    textures_to_free: Vec<TextureId>,
    /// Each texture, whole, for a device that replaces a lost one.
    textures: FxHashMap<TextureId, ImageDelta>,
}

impl Overlay {
    pub fn new(interface: &Interface, window: &Window, gpu: &Gpu) -> Self {
        let ctx = interface.context().clone();
        let scale = window.scale_factor() as f32;
        let texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
        Self {
            gpu: gpu.clone(),
            platform: egui_winit::State::new(
                ctx,
                ViewportId::ROOT,
                window,
                Some(scale),
                None,
                Some(texture_side),
            ),
            renderer: renderer(gpu),
            triangles: Vec::new(),
            pixels_per_point: 1.0,
            textures_to_free: Vec::new(),
            textures: FxHashMap::default(),
        }
    }

    pub fn move_to(&mut self, gpu: &Gpu) {
        (self.gpu, self.renderer) = (gpu.clone(), renderer(gpu));
        for (&id, whole) in &self.textures {
            _ = gpu.guard(|| self.renderer.update_texture(&gpu.device, &gpu.queue, id, whole));
        }
    }

    pub fn handle_event(&mut self, window: &Window, event: &WindowEvent) {
        _ = self.platform.on_window_event(window, event);
    }

    /// Lays out one frame, for [`draw`](Self::draw).
    pub fn run(
        &mut self,
        window: &Window,
        interface: &mut Interface,
        state: UiState<'_>,
        settings: &mut Settings,
        shows_pointer: bool,
    ) -> Vec<Command> {
        let scale = pixels_per_point(window.inner_size().into(), settings.interface_scale_percent);
        interface
            .context()
            .options_mut(|options| options.zoom_factor = scale / window.scale_factor() as f32);
        let (mut output, commands) =
            interface.run(self.platform.take_egui_input(window), state, settings);
        if !shows_pointer {
            output.platform_output.cursor_icon = CursorIcon::None;
        }
        self.platform.handle_platform_output(window, output.platform_output);

        for id in self.textures_to_free.drain(..) {
            self.renderer.free_texture(&id);
            self.textures.remove(&id);
        }
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                let Gpu { device, queue, .. } = &self.gpu;
                _ = self.gpu.guard(|| self.renderer.update_texture(device, queue, id, &change));
                match change.pos.zip(self.textures.get_mut(&id)) {
                    Some((corner, whole)) => patch(&mut whole.image, corner, &change.image),
                    None => _ = self.textures.insert(id, change),
                }
            }
        }
        self.textures_to_free.extend(output.textures_delta.free.drain());
        self.pixels_per_point = output.pixels_per_point;
        self.triangles = interface.context().tessellate(output.shapes, output.pixels_per_point);
        commands
    }

    /// Draws over what the target holds.
    pub fn draw(&mut self, target: &Target) {
        let (device, queue) = (&self.gpu.device, &self.gpu.queue);
        let screen = ScreenDescriptor {
            size_in_pixels: target.size(),
            pixels_per_point: self.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads =
            self.renderer.update_buffers(device, queue, &mut encoder, &self.triangles, &screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("interface"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &self.triangles, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

fn patch(
    ImageData::Color(whole): &mut ImageData,
    [left, top]: [usize; 2],
    ImageData::Color(part): &ImageData,
) {
    let whole = Arc::make_mut(whole);
    let width = whole.width();
    let rows = whole.pixels_mut().chunks_mut(width).skip(top);
    for (row, new) in rows.zip(part.pixels().chunks(part.width().max(1))) {
        row[left..][..new.len()].copy_from_slice(new);
    }
}

fn renderer(gpu: &Gpu) -> Renderer {
    let options = RendererOptions { dithering: false, ..RendererOptions::default() };
    Renderer::new(&gpu.device, gpu.format, options)
}

fn pixels_per_point([width, height]: [f32; 2], percent: u16) -> f32 {
    let fit = |[across, down]: [f32; 2]| (width / across).min(height / down);
    let natural = ((fit(COMFORTABLE_POINTS) * 2.0).floor() / 2.0).max(1.0);
    let largest = (fit(POINTS_MIN) * 8.0).floor() / 8.0;
    (natural * f32::from(percent) / 100.0).min(largest).max(0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_follows_the_window_and_always_leaves_room() {
        let sizes = [[0.0, 0.0], [640.0, 360.0], [800.0, 450.0], [1280.0, 720.0], [1920.0, 1080.0]];
        assert_eq!(sizes.map(|size| pixels_per_point(size, 100)), [0.5, 0.75, 1.0, 1.5, 2.0]);
        assert_eq!(pixels_per_point([800.0, 450.0], 150), 1.0);
    }
}
