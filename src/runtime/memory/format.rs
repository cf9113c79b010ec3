//! Image formats. Every device has the same ones, since the built-in library does the converting.

#![allow(non_upper_case_globals, reason = "the names are OpenCL's")]

use crate::runtime::Result;
use crate::runtime::cl::*;
use bytemuck::{Pod, Zeroable};
use half::f16;
use smallvec::SmallVec;

/// Laid out as `cl_image_format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Format {
    pub order: cl_channel_order,
    pub channel: cl_channel_type,
}

#[rustfmt::skip]
const ANY: &[cl_channel_type] = &[
    CL_UNORM_INT8, CL_SNORM_INT8, CL_UNSIGNED_INT8, CL_SIGNED_INT8, CL_UNORM_INT16, CL_SNORM_INT16, CL_UNSIGNED_INT16,
    CL_SIGNED_INT16, CL_UNSIGNED_INT32, CL_SIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT,
];
const BYTES: &[cl_channel_type] = ANY.split_at(4).0;
const REAL: &[cl_channel_type] =
    &[CL_UNORM_INT8, CL_SNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT16, CL_HALF_FLOAT, CL_FLOAT];

/// Each order with the component of a colour that each of its channels holds, and with its channel types.
const ORDERS: &[(cl_channel_order, &[usize], &[cl_channel_type])] = &[
    (CL_R, &[0], ANY),
    (CL_A, &[3], ANY),
    (CL_RG, &[0, 1], ANY),
    (CL_RGBA, &[0, 1, 2, 3], ANY),
    (CL_BGRA, &[2, 1, 0, 3], BYTES),
    (CL_ARGB, &[3, 0, 1, 2], BYTES),
    (CL_INTENSITY, &[0], REAL),
    (CL_LUMINANCE, &[0], REAL),
    (CL_DEPTH, &[0], &[CL_UNORM_INT16, CL_FLOAT]),
    (CL_DEPTH_STENCIL, &[0], &[CL_UNORM_INT24, CL_FLOAT]),
    (CL_sRGBA, &[0, 1, 2, 3], &[CL_UNORM_INT8]),
    (CL_sBGRA, &[2, 1, 0, 3], &[CL_UNORM_INT8]),
];

impl Format {
    pub(super) fn all_for(kind: cl_mem_object_type) -> impl Iterator<Item = Self> {
        let has_depth = [CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY].contains(&kind);
        let orders =
            ORDERS.iter().filter(move |&&(order, ..)| ![CL_DEPTH, CL_DEPTH_STENCIL].contains(&order) || has_depth);
        orders.flat_map(|&(order, _, channels)| channels.iter().map(move |&channel| Self { order, channel }))
    }

    pub(super) fn check(self, kind: cl_mem_object_type) -> Result<()> {
        let is_packed = |types: &[cl_channel_type]| types.contains(&self.channel);
        let exists = match self.order {
            _ if !(CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&self.channel) => false,
            CL_RGB | CL_RGBx => is_packed(&[CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010]),
            order => {
                (CL_R..=CL_ABGR).contains(&order)
                    && !is_packed(&[CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010])
            }
        };
        ensure!(exists, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{self:x?} is not an image format");
        ensure!(
            Self::all_for(kind).any(|known| known == self),
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "{self:x?} is not supported"
        );
        Ok(())
    }

    fn components(self) -> &'static [usize] {
        ORDERS.iter().find(|&&(order, ..)| order == self.order).map_or(&[], |&(_, components, _)| components)
    }

    fn channel_bytes(self) -> usize {
        match self.channel {
            CL_FLOAT | CL_SIGNED_INT32 | CL_UNSIGNED_INT32 | CL_UNORM_INT24 => 4,
            narrow if BYTES.contains(&narrow) => 1,
            _ => 2,
        }
    }

    pub fn pixel_bytes(self) -> usize {
        // A stencil value shares a word with 24 bits of depth, and has its own after a float.
        (self.components().len() + usize::from(self.has_stencil() && self.channel == CL_FLOAT)) * self.channel_bytes()
    }

    pub fn has_stencil(self) -> bool {
        self.order == CL_DEPTH_STENCIL
    }

    /// Whether an image of this format may be a view of one of the other.
    pub(super) fn can_view(self, other: Self) -> bool {
        let plain = |order| match order {
            CL_sRGBA => CL_RGBA,
            CL_sBGRA => CL_BGRA,
            CL_DEPTH => CL_R,
            order => order,
        };
        self.channel == other.channel && plain(self.order) == plain(other.order)
    }

    /// How many words a fill colour has.
    pub fn colour_words(self) -> usize {
        if self.order == CL_DEPTH { 1 } else { 4 }
    }

    /// The pixel for a colour of floats, or of integers for an integer format.
    pub(in crate::runtime) fn pixel(self, colour: &[u32]) -> SmallVec<[u8; 16]> {
        let is_srgb = [CL_sRGBA, CL_sBGRA].contains(&self.order);
        let channel = |&component: &usize| self.channel_of(colour[component], is_srgb && component < 3).to_le_bytes();
        self.components().iter().map(channel).flat_map(|bytes| bytes.into_iter().take(self.channel_bytes())).collect()
    }

    fn channel_of(self, word: u32, is_srgb: bool) -> u32 {
        let (most, value) = (u32::MAX >> (32 - 8 * self.channel_bytes()), f32::from_bits(word));
        let most_signed = (most / 2).cast_signed();
        let value = match value {
            0.0031308.. if is_srgb => (1.055 * f64::from(value).powf(1.0 / 2.4) - 0.055) as f32,
            _ if is_srgb => 12.92 * value,
            _ => value,
        };
        match self.channel {
            CL_UNORM_INT8 | CL_UNORM_INT16 => (value.clamp(0.0, 1.0) * most as f32).round_ties_even() as u32,
            CL_SNORM_INT8 | CL_SNORM_INT16 => {
                ((value.clamp(-1.0, 1.0) * most_signed as f32).round_ties_even() as i32).cast_unsigned()
            }
            CL_SIGNED_INT8 | CL_SIGNED_INT16 => word.cast_signed().clamp(!most_signed, most_signed).cast_unsigned(),
            CL_HALF_FLOAT => f16::from_f32(value).to_bits().into(),
            _ => word.min(most),
        }
    }
}
