//! One buffer for the quads of every block, so that one call can draw them all.

use loam_mesh::Quad;
use offset_allocator::{Allocation, Allocator};

use crate::{Gpu, buffer};

/// Or the largest binding that the device allows. A block that no longer fits is not drawn.
const ARENA_BYTES_MAX: u64 = 1 << 30;
const ARENA_BYTES_AT_FIRST: u64 = 1 << 20;
/// Blocks with quads, and the gaps between them.
const ARENA_RANGES_MAX: u32 = 1 << 18;
const QUAD_BYTES: u64 = size_of::<Quad>() as u64;

pub(crate) struct Arena {
    pub(crate) buffer: wgpu::Buffer,
    /// Spans the largest size from the start. It prefers small gaps, so the buffer's end stays low.
    allocator: Allocator,
    bytes_max: u64,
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
        }
    }

    /// May replace the buffer with a larger one.
    pub(crate) fn add(&mut self, gpu: &Gpu, quads: &[Quad]) -> Option<Allocation> {
        let allocation = self.allocator.allocate(quads.len() as u32)?;
        let end = (u64::from(allocation.offset) + quads.len() as u64) * QUAD_BYTES;
        if end > self.buffer.size() {
            let larger = storage(gpu, end.next_power_of_two().min(self.bytes_max));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            gpu.queue.submit([encoder.finish()]);
            self.buffer = larger;
        }
        self.write(gpu, allocation.offset, quads);
        Some(allocation)
    }

    pub(crate) fn write(&self, gpu: &Gpu, first: u32, quads: &[Quad]) {
        let offset = u64::from(first) * QUAD_BYTES;
        gpu.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(quads));
    }

    pub(crate) fn remove(&mut self, allocation: Allocation) {
        self.allocator.free(allocation);
    }
}

fn storage(gpu: &Gpu, bytes: u64) -> wgpu::Buffer {
    buffer::empty(gpu, "quads", bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
}
