//! Checks of SPIR-V.

use super::core::{COUNT, ramp};
use super::{Bench, Check, same};
use crate::cl::*;
use crate::client::Argument::Buffer;
use anyhow::{Result, ensure};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, AddressingModel, Capability, Decoration, FunctionControl, LinkageType, StorageClass};

pub const CHECKS: &[Check] = &[Check::of("SPIR-V", EXTENSIONS, kernel)];

const EXTENSIONS: &[&str] = &[
    "cl_khr_il_program",
    "cl_khr_expect_assume",
    "cl_khr_spirv_extended_debug_info",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_spirv_queries",
];

const CAPABILITIES: [Capability; 5] =
    [Capability::Addresses, Capability::Kernel, Capability::Linkage, Capability::Int64, Capability::ExpectAssumeKHR];

/// `p[get_global_id(0)] += seven`, with something of each extension.
fn module() -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    CAPABILITIES.into_iter().for_each(|capability| b.capability(capability));
    for name in ["expect_assume", "linkonce_odr", "no_integer_wrap_decoration"] {
        b.extension(format!("SPV_KHR_{name}"));
    }
    b.ext_inst_import("OpenCL.DebugInfo.100");
    b.memory_model(AddressingModel::Physical64, spirv::MemoryModel::OpenCL);
    let (void, int, long) = (b.type_void(), b.type_int(32, 0), b.type_int(64, 0));
    let triple = b.type_vector(long, 3);
    let [input, constant, global] =
        [(StorageClass::Input, triple), (StorageClass::UniformConstant, int), (StorageClass::CrossWorkgroup, int)]
            .map(|(class, contents)| b.type_pointer(None, class, contents));
    let ids = b.variable(input, None, StorageClass::Input, None);
    b.decorate(ids, Decoration::BuiltIn, [Operand::BuiltIn(spirv::BuiltIn::GlobalInvocationId)]);
    let value = b.constant_bit32(int, 7);
    let seven = b.variable(constant, None, StorageClass::UniformConstant, Some(value));
    b.decorate(seven, Decoration::LinkageAttributes, ["seven".into(), Operand::LinkageType(LinkageType::LinkOnceODR)]);

    let signature = b.type_function(void, [global]);
    let run = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    let buffer = b.function_parameter(global)?;
    b.begin_block(None)?;
    let all = b.load(triple, None, ids, None, [])?;
    let id = b.composite_extract(long, None, all, [0])?;
    let place = b.in_bounds_ptr_access_chain(global, None, buffer, id, [])?;
    let (old, step) = (b.load(int, None, place, None, [])?, b.load(int, None, seven, None, [])?);
    let step = b.expect_khr(int, None, step, value)?;
    let sum = b.i_add(int, None, old, step)?;
    b.decorate(sum, Decoration::NoUnsignedWrap, []);
    b.store(place, sum, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(spirv::ExecutionModel::Kernel, run, "run", [ids]);
    Ok(b.module().assemble())
}

fn kernel(bench: &Bench) -> Result<()> {
    let listed = bench.context.device.info::<u32>(CL_DEVICE_SPIRV_CAPABILITIES_KHR)?;
    ensure!(CAPABILITIES.iter().all(|&needed| listed.contains(&(needed as u32))), "a capability is not listed");
    let (program, buffer) =
        (bench.context.build(bytemuck::cast_slice(&module()?), "")?, bench.context.buffer(&ramp())?);
    bench.queue.launch(&program, &[Buffer(&buffer)], [0, COUNT, 0])?;
    same(bench.queue.read(&buffer, COUNT)?, ramp().into_iter().map(|x| x + 7))
}
