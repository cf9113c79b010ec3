//! Samplers.

use crate::prelude::*;
use driver::runtime::Sampler;

pub extern "C" fn clCreateSampler(
    context: Raw<Context>,
    normalised: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    status: Out<cl_int>,
) -> Raw<Sampler> {
    create(status, || Sampler::new(context.get()?, normalised, addressing, filter))
}

pub extern "C" fn clCreateSamplerWithProperties(
    context: Raw<Context>,
    properties: In<u64>,
    status: Out<cl_int>,
) -> Raw<Sampler> {
    create(status, || Sampler::with_list(context.get()?, properties.properties()?))
}

pub extern "C" fn clRetainSampler(sampler: Raw<Sampler>) -> cl_int {
    guard(|| sampler.retain())
}

pub extern "C" fn clReleaseSampler(sampler: Raw<Sampler>) -> cl_int {
    guard(|| sampler.release())
}

pub extern "C" fn clGetSamplerInfo(
    sampler: Raw<Sampler>,
    name: cl_uint,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    guard(|| {
        let (sampler, out) = (sampler.get()?, Reply::new(room, value, size));
        match name {
            CL_SAMPLER_REFERENCE_COUNT => out.references(&*sampler),
            CL_SAMPLER_CONTEXT => out.handle(&sampler.context),
            CL_SAMPLER_NORMALIZED_COORDS => out.flag(sampler.is_normalised),
            CL_SAMPLER_ADDRESSING_MODE => out.put::<cl_addressing_mode>(sampler.addressing),
            CL_SAMPLER_FILTER_MODE => out.put::<cl_filter_mode>(sampler.filter),
            CL_SAMPLER_PROPERTIES => out.list::<u64>(&sampler.properties),
            _ => out.unknown(name),
        }
    })
}
