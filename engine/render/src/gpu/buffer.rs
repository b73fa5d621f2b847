//! A buffer that is rewritten whole, and grows to fit.

use bytemuck::Pod;

use crate::Gpu;

pub(crate) struct GrowingBuffer {
    pub(crate) buffer: wgpu::Buffer,
    label: &'static str,
}

impl GrowingBuffer {
    pub(crate) fn new(gpu: &Gpu, label: &'static str, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: empty(gpu, label, 1024, usage), label }
    }

    pub(crate) fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let bytes = size_of_val(items) as u64;
        if bytes > self.buffer.size() {
            self.buffer = empty(gpu, self.label, bytes.next_power_of_two(), self.buffer.usage());
        }
        if bytes > 0 {
            gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
        }
    }
}

pub(crate) fn empty(gpu: &Gpu, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// The buffer is never empty, because nothing can be bound to an empty buffer.
pub(crate) fn filled<T: Pod>(
    gpu: &Gpu,
    label: &str,
    usage: wgpu::BufferUsages,
    items: &[T],
) -> wgpu::Buffer {
    let buffer = empty(gpu, label, size_of_val(items).max(size_of::<T>()) as u64, usage);
    gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
    buffer
}
