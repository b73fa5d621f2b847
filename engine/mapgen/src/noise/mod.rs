//! Noise and random numbers, which are the same on every CPU and in every release.

pub(crate) mod fractal;
pub(crate) mod kernels;
pub(crate) mod random;
