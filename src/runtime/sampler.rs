//! Samplers.

use super::cl::*;
use super::handle::{Handle, object};
use super::{Context, Result, property_pairs};
use std::sync::Arc;

pub struct Sampler {
    handle: Handle,
    pub context: Arc<Context>,
    pub is_normalised: bool,
    pub addressing: cl_addressing_mode,
    pub filter: cl_filter_mode,
    /// As given, with the terminator.
    pub properties: Vec<u64>,
}

object!(Sampler, "sampler", CL_INVALID_SAMPLER, context);

impl Sampler {
    pub fn new(context: Arc<Context>, normalised: cl_bool, addressing: cl_uint, filter: cl_uint) -> Result<Arc<Self>> {
        Self::checked(context, [normalised, addressing, filter].map(u64::from), Vec::new())
    }

    pub fn with_list(context: Arc<Context>, properties: Vec<u64>) -> Result<Arc<Self>> {
        let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
        let mut values = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST].map(u64::from);
        for &[name, value] in property_pairs(&properties, CL_INVALID_VALUE)? {
            let index = names.iter().position(|&known| name == u64::from(known));
            values[index.ok_or_else(|| error!(CL_INVALID_VALUE, "{name:#x} is not a sampler property"))?] = value;
        }
        Self::checked(context, values, properties)
    }

    fn checked(context: Arc<Context>, values: [u64; 3], properties: Vec<u64>) -> Result<Arc<Self>> {
        let [normalised, addressing, filter] = values.map(|value| cl_uint::try_from(value).unwrap_or(cl_uint::MAX));
        ensure!(normalised <= CL_TRUE, CL_INVALID_VALUE, "{normalised} is neither true nor false");
        let is_mode = (CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT).contains(&addressing);
        ensure!(is_mode, CL_INVALID_VALUE, "{addressing:#x} is not an addressing mode");
        ensure!(
            [CL_FILTER_NEAREST, CL_FILTER_LINEAR].contains(&filter),
            CL_INVALID_VALUE,
            "{filter:#x} is not a filter"
        );
        Ok(Arc::new(Self {
            handle: Handle::default(),
            context,
            is_normalised: normalised == CL_TRUE,
            addressing,
            filter,
            properties,
        }))
    }

    /// The value of the same sampler's literal in OpenCL C.
    pub(super) fn bits(&self) -> u64 {
        u64::from(self.is_normalised)
            | u64::from((self.addressing - CL_ADDRESS_NONE) << 1 | 0x10 << (self.filter - CL_FILTER_NEAREST))
    }

    /// Undoes [`Sampler::bits`].
    pub(super) fn modes_of(bits: u32) -> (bool, cl_addressing_mode, cl_filter_mode) {
        (bits & 1 == 1, CL_ADDRESS_NONE + (bits >> 1 & 7), CL_FILTER_NEAREST + (bits >> 5 & 1))
    }
}
