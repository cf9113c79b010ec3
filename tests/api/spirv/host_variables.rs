//! The host's access to variables, as SYCL's `device_global` has it.

use super::{build, filter};
use crate::extensions::*;
use crate::support::*;

const READ_WRITE: &[u8] = b"pair\0";
const WRITE_ONLY: &[u8] = b"factor\0";

/// Its kernel multiplies the second word of `pair` by `factor`. The assembler may not know the two forms of the
/// decoration, so they are given by number.
fn module() -> Option<Vec<u8>> {
    let text = r#"OpCapability Addresses  OpCapability Kernel  OpCapability Linkage  OpCapability Int64
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k" %pair %factor
        OpDecorate %pair !6188 !3 "pair"
        OpDecorate %factor !6147 !1 "factor"
        OpDecorate %factor Constant
        %void = OpTypeVoid  %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1  %two = OpConstant %uint 2
        %array = OpTypeArray %uint %two  %start = OpConstantComposite %array %one %two
        %to_array = OpTypePointer CrossWorkgroup %array  %to_uint = OpTypePointer CrossWorkgroup %uint
        %pair = OpVariable %to_array CrossWorkgroup %start  %factor = OpVariable %to_uint CrossWorkgroup %one
        %of_kernel = OpTypeFunction %void
        %k = OpFunction %void None %of_kernel  %entry = OpLabel
        %second = OpAccessChain %to_uint %pair %one
        %x = OpLoad %uint %second  %y = OpLoad %uint %factor  %z = OpIMul %uint %x %y
        OpStore %second %z
        OpReturn
        OpFunctionEnd"#;
    filter("spirv-as --target-env spv1.4 - -o -", text.as_bytes())
}

fn write(env: Env, program: Handle, name: &[u8], offset: usize, value: u32) -> cl_int {
    enqueue!(clEnqueueWriteGlobalVariableINTEL(env.queue, program, name.as_ptr(), CL_TRUE, 4, offset, from(&value)))
}

fn read(env: Env, program: Handle, name: &[u8]) -> Result<[u32; 2], cl_int> {
    let mut words = [0; 2];
    match enqueue!(clEnqueueReadGlobalVariableINTEL(env.queue, program, name.as_ptr(), CL_TRUE, 8, 0, into(&mut words)))
    {
        CL_SUCCESS => Ok(words),
        status => Err(status),
    }
}

#[test]
fn kernels_and_the_host_see_each_others_writes_and_each_program_has_its_own() {
    let (env, Some(module)) = (Env::new(), module()) else { skip!("spirv-as is not installed") };
    let first = build(env, &module);
    let second = env.try_build(with_binary(env, &binary_of(first)).unwrap(), "").unwrap();
    for (program, factor) in [(first, 3), (second, 1)] {
        assert_eq!(read(env, program, READ_WRITE), Ok([1, 2]));
        assert_eq!(
            [write(env, program, READ_WRITE, 4, 5), write(env, program, WRITE_ONLY, 0, factor)],
            [CL_SUCCESS; 2]
        );
        let kernel = kernel_of(program);
        (0..12).for_each(|_| _ = env.run(kernel, &[], &[1], &[]));
        assert_eq!(read(env, program, READ_WRITE), Ok([1, 5 * factor.pow(12)]));
    }
}

#[test]
fn errors() {
    let (env, Some(module)) = (Env::new(), module()) else { skip!("spirv-as is not installed") };
    let (program, unbuilt) = (build(env, &module), super::try_program(env, &module).unwrap());
    assert_eq!(read(env, program, b"other\0"), Err(CL_INVALID_ARG_VALUE));
    assert_eq!(read(env, program, WRITE_ONLY), Err(CL_INVALID_OPERATION));
    assert_eq!(read(env, unbuilt, READ_WRITE), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    assert_eq!(read(Env::new(), program, READ_WRITE), Err(CL_INVALID_CONTEXT));
    assert_eq!([5, usize::MAX].map(|offset| write(env, program, READ_WRITE, offset, 0)), [CL_INVALID_VALUE; 2]);
    for (name, host) in [(null(), from(&0)), (READ_WRITE.as_ptr(), null_mut())] {
        let status = enqueue!(clEnqueueWriteGlobalVariableINTEL(env.queue, program, name, CL_TRUE, 4, 0, host));
        assert_eq!(status, CL_INVALID_VALUE);
    }
}
