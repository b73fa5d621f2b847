//! One buffer for the quads of every block, so that one call can draw them all.

use loam_mesh::Quad;
use offset_allocator::{Allocation, Allocator};

use crate::{
    Gpu,
    gpu::buffer::{self, GrowingBuffer},
};

/// The arena's size limit, unless the device's largest binding is smaller. A block that no longer
/// fits is not drawn.
const ARENA_BYTES_MAX: u64 = 1 << 30;
const ARENA_BYTES_AT_FIRST: u64 = 1 << 20;
/// The most ranges: blocks with quads, and the gaps between them.
const ARENA_RANGES_MAX: u32 = 1 << 18;
/// With this many quads waiting, as while no frame is drawn, they are written at once.
const UNWRITTEN_QUADS_MAX: usize = 1 << 17;
const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

pub(crate) struct Arena {
    pub(crate) buffer: wgpu::Buffer,
    /// The allocator spans the largest size from the start. It prefers small gaps, so the buffer's
    /// end stays low.
    allocator: Allocator,
    bytes_max: u64,
    /// Quads that wait for [`flush`](Self::flush), and for each run of them its place and length. One
    /// write for all costs far less than one for each.
    unwritten: Vec<Quad>,
    runs: Vec<(u32, usize)>,
    staging: GrowingBuffer,
}

impl Arena {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let limits = gpu.device.limits();
        let bytes_max =
            ARENA_BYTES_MAX.min(limits.max_storage_buffer_binding_size).min(limits.max_buffer_size);
        Self {
            buffer: storage(gpu, ARENA_BYTES_AT_FIRST.min(bytes_max)),
            allocator: Allocator::with_max_allocs(
                (bytes_max / QUAD_BYTES) as u32,
                ARENA_RANGES_MAX,
            ),
            bytes_max,
            unwritten: Vec::new(),
            runs: Vec::new(),
            staging: GrowingBuffer::new(gpu, "new quads", wgpu::BufferUsages::COPY_SRC),
        }
    }

    /// May replace the buffer with a larger one.
    pub(crate) fn add(&mut self, gpu: &Gpu, quads: &[Quad]) -> Option<Allocation> {
        let allocation = self.allocator.allocate(quads.len() as u32)?;
        let end = (u64::from(allocation.offset) + quads.len() as u64) * QUAD_BYTES;
        if end > self.buffer.size() {
            let Some(larger) = self.larger_buffer(gpu, end) else {
                self.allocator.free(allocation);
                return None;
            };
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            gpu.queue.submit([encoder.finish()]);
            self.buffer = larger;
        }
        self.write(gpu, allocation.offset, quads);
        Some(allocation)
    }

    /// After the first lack of video memory, the buffer stays as it is.
    fn larger_buffer(&mut self, gpu: &Gpu, bytes: u64) -> Option<wgpu::Buffer> {
        if bytes > self.bytes_max {
            return None;
        }
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let larger = storage(gpu, bytes.next_power_of_two().min(self.bytes_max));
        if pollster::block_on(scope.pop()).is_some() {
            self.bytes_max = self.buffer.size();
            return None;
        }
        Some(larger)
    }

    pub(crate) fn write(&mut self, gpu: &Gpu, first: u32, quads: &[Quad]) {
        match self.runs.last_mut() {
            Some((start, length)) if *start as usize + *length == first as usize => {
                *length += quads.len()
            }
            _ => self.runs.push((first, quads.len())),
        }
        self.unwritten.extend_from_slice(quads);
        if self.unwritten.len() >= UNWRITTEN_QUADS_MAX {
            self.flush(gpu);
        }
    }

    /// Call before drawing.
    pub(crate) fn flush(&mut self, gpu: &Gpu) {
        if self.runs.is_empty() {
            return;
        }
        self.staging.write(gpu, &self.unwritten);
        self.unwritten.clear();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut from = 0;
        for (first, length) in self.runs.drain(..) {
            let to = u64::from(first) * QUAD_BYTES;
            let bytes = length as u64 * QUAD_BYTES;
            encoder.copy_buffer_to_buffer(&self.staging.buffer, from, &self.buffer, to, bytes);
            from += bytes;
        }
        gpu.queue.submit([encoder.finish()]);
    }

    pub(crate) fn remove(&mut self, allocation: Allocation) {
        self.allocator.free(allocation);
    }
}

fn storage(gpu: &Gpu, bytes: u64) -> wgpu::Buffer {
    buffer::empty(gpu, "quads", bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
}
