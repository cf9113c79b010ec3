//! cl_khr_gl_sharing and its kin, on EGL's first device: Mesa's software driver, or a GPU's.

#[macro_use]
pub mod support;

mod buffers;
mod contexts;
mod errors;
mod textures;
