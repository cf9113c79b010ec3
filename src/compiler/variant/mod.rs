//! Kernels compiled for what is known about their launches.

pub mod cpu;
pub mod gpu;

/// For the first image and sampler arguments, the format or the sampler's bits; 0 if that is not known.
pub type Opaque = [u32; 8];
