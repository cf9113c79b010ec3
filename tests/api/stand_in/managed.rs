//! Shared memory that migrates.

use super::{BYTES, COUNT, library, on_stand_in, symbol};
use crate::extensions::*;
use crate::support::*;

/// Each has an address, a size, the advice or 0 for a prefetch, and the device or -1 for the host.
fn hints(env: Env) -> Vec<[isize; 4]> {
    env.finish();
    let next = || {
        let mut hint = [0; 4];
        control!(c"stand_in_next_hint", extern "C" fn(&mut [isize; 4]) -> bool, &mut hint).then_some(hint)
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn migration_and_advice_reach_the_vendor_for_managed_memory_alone() {
    need_stand_in!();
    let Some(task) = child_task() else {
        on_stand_in("managed", &[("STAND_IN_MANAGED", "1")]);
        return drop(on_stand_in("pinned", &[]));
    };
    let env = Env::sharing(&devices())[1];
    let shared = || make!(clSharedMemAllocINTEL(env.context, env.device, null(), BYTES, 0));
    let (usm, svm) = (shared(), raw!(clSVMAlloc(env.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0)));
    let host = make!(clHostMemAllocINTEL(env.context, null(), BYTES, 0));
    let if_managed = |hints: &[[isize; 4]]| if task == "managed" { hints.to_vec() } else { Vec::new() };

    after!([], clEnqueueMemAdviseINTEL(env.queue, usm, 64, CL_MEM_ADVICE_SET_READ_MOSTLY_FERRICL));
    after!([], clEnqueueMigrateMemINTEL(env.queue, usm.wrapping_byte_add(8), 16, 0));
    let pointers = [host, svm.wrapping_byte_add(8)].map(Handle::cast_const);
    after!([], clEnqueueSVMMigrateMem(env.queue, 2, pointers.as_ptr(), null(), CL_MIGRATE_MEM_OBJECT_HOST));
    let [at, svm_at] = [usm, svm].map(|pointer| pointer as isize);
    assert_eq!(hints(env), if_managed(&[[at, 64, 1, 1], [at + 8, 16, 0, 1], [svm_at, BYTES as isize, 0, -1]]));

    after!([], clEnqueueMemFillINTEL(env.queue, usm, from(&7u32), 4, BYTES));
    after!([], clEnqueueMemcpyINTEL(env.queue, CL_TRUE, svm, usm, BYTES));
    assert_eq!(words(svm, COUNT), [7; COUNT]);

    ok!(clMemBlockingFreeINTEL(env.context, usm));
    assert_eq!(shared(), usm, "the block is used again");
    assert_eq!(hints(env), if_managed(&[2, 4, 6].map(|withdrawn| [at, BYTES as isize, withdrawn, 0])));
}
