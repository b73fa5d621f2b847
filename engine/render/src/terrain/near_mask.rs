//! Which blocks near land has, for far land to keep out of. `far.wgsl` reads it.

use glam::IVec3;
use loam_voxel::BlockPos;
use rustc_hash::FxHashMap;

use crate::{Gpu, gpu::buffer};

/// The mask repeats after so many blocks, which is more than the widest view.
const EDGE: i32 = 128;
const WORDS: usize = (EDGE * EDGE * EDGE / 32) as usize;

pub(crate) struct NearMask {
    pub(crate) buffer: wgpu::Buffer,
    words: Vec<u32>,
    /// By bit: how many further blocks share it, as they can just after a teleport.
    shared: FxHashMap<usize, u32>,
    /// The first and the last word that the buffer lacks.
    unwritten: Option<[usize; 2]>,
}

impl NearMask {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let buffer =
            buffer::empty(gpu, "near blocks", 4 * WORDS as u64, wgpu::BufferUsages::STORAGE);
        Self { buffer, words: vec![0; WORDS], shared: FxHashMap::default(), unwritten: None }
    }

    pub(crate) fn add(&mut self, pos: BlockPos) {
        let bit = bit_of(pos);
        if self.words[bit / 32] >> (bit % 32) & 1 == 0 {
            self.flip(bit)
        } else {
            *self.shared.entry(bit).or_default() += 1
        }
    }

    pub(crate) fn remove(&mut self, pos: BlockPos) {
        let bit = bit_of(pos);
        match self.shared.remove(&bit) {
            None => self.flip(bit),
            Some(count) => self.shared.extend((count > 1).then_some((bit, count - 1))),
        }
    }

    pub(crate) fn flush(&mut self, gpu: &Gpu) {
        if let Some([first, last]) = self.unwritten.take() {
            gpu.queue.write_buffer(
                &self.buffer,
                4 * first as u64,
                bytemuck::cast_slice(&self.words[first..=last]),
            );
        }
    }

    fn flip(&mut self, bit: usize) {
        let word = bit / 32;
        self.words[word] ^= 1 << (bit % 32);
        self.unwritten = Some(
            self.unwritten.map_or([word; 2], |[first, last]| [first.min(word), last.max(word)]),
        );
    }
}

fn bit_of(pos: BlockPos) -> usize {
    (pos.0 & (EDGE - 1)).dot(IVec3::new(1, EDGE * EDGE, EDGE)) as usize
}
