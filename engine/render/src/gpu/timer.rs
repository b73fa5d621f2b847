//! How long the GPU takes for each pass, read back some frames later, without waiting.

use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use crate::Gpu;

#[derive(Clone, Copy)]
pub(crate) enum TimedPass {
    Main,
    Shadows,
}

/// A start and an end for each [`TimedPass`].
const QUERIES: u32 = 4;

pub(crate) struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// Of the frame that is being read back: how many passes it had, and whether reading has worked.
    pending: Option<(usize, Arc<OnceLock<bool>>)>,
    /// Of the latest frame that has been read back, by [`TimedPass`].
    pub(crate) microseconds: Option<[u32; 2]>,
}

impl GpuTimer {
    /// `None` on an adapter that has no clock.
    pub(crate) fn new(gpu: &Gpu) -> Option<Self> {
        let buffer = |usage| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("times"),
                size: u64::from(QUERIES * wgpu::QUERY_SIZE),
                usage,
                mapped_at_creation: false,
            })
        };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("times"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            pending: None,
            microseconds: None,
        })
    }

    pub(crate) fn writes(&self, pass: TimedPass) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * pass as u32),
            end_of_pass_write_index: Some(2 * pass as u32 + 1),
        }
    }

    /// Call after a frame's passes, of which it had so many.
    pub(crate) fn end_frame(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        passes: usize,
    ) {
        self.collect(gpu);
        if self.pending.is_some() {
            return;
        }
        encoder.resolve_query_set(&self.queries, 0..2 * passes as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        let is_mapped = Arc::new(OnceLock::new());
        self.pending = Some((passes, Arc::clone(&is_mapped)));
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| {
            is_mapped.get_or_init(|| result.is_ok());
        });
    }

    fn collect(&mut self, gpu: &Gpu) {
        let Some((passes, is_mapped)) = self.pending.take_if(|(_, it)| it.get().is_some()) else {
            return;
        };
        if is_mapped.get() != Some(&true) {
            return;
        }
        if let Ok(bytes) = self.readable.get_mapped_range(..) {
            let stamps: [[u64; 2]; 2] = bytemuck::pod_read_unaligned(&bytes);
            let per_tick = f64::from(gpu.queue.get_timestamp_period()) / 1e3;
            self.microseconds = Some(std::array::from_fn(|pass| {
                let [start, end] = if pass < passes { stamps[pass] } else { [0; 2] };
                (end.saturating_sub(start) as f64 * per_tick) as u32
            }));
        }
        self.readable.unmap();
    }
}
