//! cl_ext_buffer_device_address.

use crate::extensions::*;
use crate::support::{Arg::*, *};

const FIXED: [u64; 3] = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT as u64, 1, 0];

fn fixed<T>(env: Env, values: &[T]) -> Handle {
    make!(clCreateBufferWithProperties(
        env.context,
        FIXED.as_ptr(),
        CL_MEM_COPY_HOST_PTR,
        size_of_val(values),
        from(values)
    ))
}

fn addresses(buffer: Handle) -> Vec<u64> {
    ask!(clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT))
}

#[test]
fn stored_pointers_reach_current_contents_on_every_device() {
    let envs = Env::sharing(&devices());
    let kernel = envs[0].kernel(
        "typedef struct { global uint *to; } Link; kernel void k(global Link *link) { *link->to = *link->to * 3 + 1; }",
    );
    let (target, mut expected) = (fixed(envs[0], &[0u32, 5]), 5);
    let at = addresses(target);
    assert_eq!(at.len(), envs.len());
    let links = fixed(envs[0], &at.iter().map(|address| address + 4).collect::<Vec<_>>());
    for (index, env) in envs.iter().enumerate().cycle().take(2 * envs.len()) {
        ok!(clSetKernelArgDevicePointerEXT(kernel, 0, addresses(links)[index] + 8 * index as u64));
        ok!(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 8, from(&at[index])));
        wait(env.run(kernel, &[], &[1], &[]));
        expected = expected * 3 + 1;
    }
    assert_eq!((envs[0].read::<u32>(target), addresses(target)), (vec![0, expected], at));
}

#[test]
fn queries() {
    let env = Env::new();
    let buffer = fixed(env, &[0u8; 512]);
    let base = addresses(buffer)[0];
    assert_eq!(addresses(sub_buffer(buffer, 0, 256, 8).unwrap()), [base + 256]);
    assert_eq!(sub_buffer(buffer, 0, 4, 8), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    let properties: Vec<u64> = ask!(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES));
    assert_eq!(
        (properties, one!(u64, clGetMemObjectInfo(buffer, CL_MEM_FLAGS))),
        (FIXED.to_vec(), CL_MEM_COPY_HOST_PTR)
    );
    ok!(clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, 0, null_mut(), null_mut()));
    let found = || one!(u64, clGetMemAllocInfoINTEL(env.context, (base + 511) as Handle, CL_MEM_ALLOC_BASE_PTR_INTEL));
    assert_eq!(found(), base);

    let svm = raw!(clSVMAlloc(env.context, 0, 512, 0)).wrapping_byte_add(128);
    assert_eq!(
        addresses(make!(clCreateBufferWithProperties(env.context, FIXED.as_ptr(), CL_MEM_USE_HOST_PTR, 8, svm))),
        [svm as u64]
    );
}

#[test]
fn errors() {
    let env = Env::new();
    fails!(
        CL_INVALID_OPERATION,
        clGetMemObjectInfo(env.buffer(&[0u8]), CL_MEM_DEVICE_ADDRESS_EXT, 0, null_mut(), &mut 0)
    );
    for list in [[FIXED[0], 2, 0, 0, 0], [FIXED[0], 1, FIXED[0], 1, 0]] {
        assert_eq!(
            try_make!(clCreateBufferWithProperties(env.context, list.as_ptr(), 0, 8, null_mut())),
            Err(CL_INVALID_PROPERTY)
        );
    }
    let kernel = env.kernel("kernel void k(global uint *out, global uint *unused, int n) { *out = (ulong)unused; }");
    [2, 3].into_iter().for_each(|index| fails!(CL_INVALID_ARG_INDEX, clSetKernelArgDevicePointerEXT(kernel, index, 0)));
    fails!(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 4, from(&0u64)));

    let out = env.buffer(&[0u32]);
    set_arguments(kernel, &[Mem(out), Mem(out), Int(0)]);
    ok!(clSetKernelArgDevicePointerEXT(kernel, 1, 0x1234));
    env.run(kernel, &[], &[1], &[]);
    assert_eq!(env.read::<u32>(out), [0x1234], "an invalid address that is never followed is fine");
}
