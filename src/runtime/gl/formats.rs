//! OpenGL's internal formats, with OpenCL's for each.

#![allow(non_upper_case_globals, reason = "the names are OpenCL's")]

use super::tokens::*;
use crate::runtime::cl::*;
use crate::runtime::{Format, Result};

/// A channel type, GL's type for it, and the internal formats with one, two and four such channels.
const COLOURS: [(cl_channel_type, u32, [u32; 3]); 12] = [
    (CL_UNORM_INT8, UNSIGNED_BYTE, [R8, RG8, RGBA8]),
    (CL_SNORM_INT8, BYTE, [R8_SNORM, RG8_SNORM, RGBA8_SNORM]),
    (CL_UNORM_INT16, UNSIGNED_SHORT, [R16, RG16, RGBA16]),
    (CL_SNORM_INT16, SHORT, [R16_SNORM, RG16_SNORM, RGBA16_SNORM]),
    (CL_HALF_FLOAT, HALF_FLOAT, [R16F, RG16F, RGBA16F]),
    (CL_FLOAT, FLOAT, [R32F, RG32F, RGBA32F]),
    (CL_SIGNED_INT8, BYTE, [R8I, RG8I, RGBA8I]),
    (CL_SIGNED_INT16, SHORT, [R16I, RG16I, RGBA16I]),
    (CL_SIGNED_INT32, INT, [R32I, RG32I, RGBA32I]),
    (CL_UNSIGNED_INT8, UNSIGNED_BYTE, [R8UI, RG8UI, RGBA8UI]),
    (CL_UNSIGNED_INT16, UNSIGNED_SHORT, [R16UI, RG16UI, RGBA16UI]),
    (CL_UNSIGNED_INT32, UNSIGNED_INT, [R32UI, RG32UI, RGBA32UI]),
];

/// For those numbers of channels: the order, GL's layout, and its layout for integers.
const ORDERS: [(cl_channel_order, u32, u32); 3] =
    [(CL_R, RED, RED_INTEGER), (CL_RG, RG, RG_INTEGER), (CL_RGBA, RGBA, RGBA_INTEGER)];

#[derive(Clone, Copy, PartialEq)]
pub struct Pixels {
    pub internal: u32,
    pub format: Format,
    /// The `format` and the `type` with which GL transfers pixels of that layout.
    pub layout: u32,
    pub kind: u32,
}

impl Pixels {
    pub fn of(internal: u32) -> Result<Self> {
        let colour = || {
            COLOURS.into_iter().find_map(|(channel, kind, internals)| {
                let (order, real, integer) = ORDERS[internals.iter().position(|&known| known == internal)?];
                let is_integer = (CL_SIGNED_INT8..=CL_UNSIGNED_INT32).contains(&channel);
                Some((order, channel, if is_integer { integer } else { real }, kind))
            })
        };
        let (order, channel, layout, kind) = match internal {
            RED => (CL_R, CL_UNORM_INT8, RED, UNSIGNED_BYTE),
            RG => (CL_RG, CL_UNORM_INT8, RG, UNSIGNED_BYTE),
            // OpenGL 1.0 gave the number of channels.
            RGBA | 4 => (CL_RGBA, CL_UNORM_INT8, RGBA, UNSIGNED_BYTE),
            BGRA => (CL_BGRA, CL_UNORM_INT8, BGRA, UNSIGNED_BYTE),
            SRGB8_ALPHA8 => (CL_sRGBA, CL_UNORM_INT8, RGBA, UNSIGNED_BYTE),
            DEPTH_COMPONENT16 => (CL_DEPTH, CL_UNORM_INT16, DEPTH_COMPONENT, UNSIGNED_SHORT),
            DEPTH_COMPONENT32F => (CL_DEPTH, CL_FLOAT, DEPTH_COMPONENT, FLOAT),
            DEPTH24_STENCIL8 => (CL_DEPTH_STENCIL, CL_UNORM_INT24, DEPTH_STENCIL, UNSIGNED_INT_24_8),
            DEPTH32F_STENCIL8 => (CL_DEPTH_STENCIL, CL_FLOAT, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV),
            _ => colour().ok_or_else(|| {
                error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no format for GL's {internal:#x}")
            })?,
        };
        Ok(Self { internal, format: Format { order, channel }, layout, kind })
    }
}
