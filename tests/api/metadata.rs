//! cl_amd_object_metadata. Keys are never freed, so each test has a process of its own.

use crate::extensions::*;
use crate::support::*;
use std::sync::Mutex;

static DESTROYED: Mutex<Vec<usize>> = Mutex::new(Vec::new());

extern "C" fn note(value: usize) {
    // No lock of the driver's may be held.
    assert_eq!(value_of(platform(), 99), Err(CL_INVALID_KEY_AMD));
    DESTROYED.lock().unwrap().push(value);
}

fn new_key() -> usize {
    raw!(clCreateKeyAMD(platform(), Some(note), null_mut()))
}

fn value_of(object: Handle, key: usize) -> Result<usize, cl_int> {
    let mut value = 1;
    match raw!(clObjectGetValueForKeyAMD(object, key, &mut value)) {
        CL_SUCCESS => Ok(value),
        status => Err(if value == 0 { status } else { CL_SUCCESS }),
    }
}

#[test]
fn values_live_and_die_with_every_kind_of_object() {
    continue_alone!();
    let (env, key, other) = (Env::new(), new_key(), new_key());
    let program = env.build(ADD_ONE, "");
    let releases: [(Handle, unsafe extern "system" fn(Handle) -> cl_int); 6] = [
        (kernel_of(program), clReleaseKernel),
        (program, clReleaseProgram),
        (env.buffer(&[0u32]), clReleaseMemObject),
        (env.gate(), clReleaseEvent),
        (env.queue, clReleaseCommandQueue),
        (env.context, clReleaseContext),
    ];
    for object in releases.map(|(object, _)| object).into_iter().chain([env.device, platform()]) {
        ok!(clObjectSetValueForKeyAMD(object, key, object as usize));
        assert_eq!([value_of(object, key), value_of(object, other)], [Ok(object as usize), Err(CL_INVALID_KEY_AMD)]);
    }
    for (object, release) in releases {
        ok!(clObjectSetValueForKeyAMD(object, key, object as usize));
        ok!(release(object));
        assert_eq!(std::mem::take(&mut *DESTROYED.lock().unwrap()), [object as usize; 2]);
        assert_eq!(value_of(object, key), Err(CL_INVALID_OBJECT_AMD));
    }
}

#[test]
fn racing_threads_destroy_each_value_once() {
    continue_alone!();
    let (buffer, key) = (Env::new().buffer(&[0u32]) as usize, new_key());
    std::thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                (1..=500).for_each(|n| ok!(clObjectSetValueForKeyAMD(buffer as Handle, key, 500 * thread + n)))
            });
        }
    });
    ok!(clReleaseMemObject(buffer as Handle));
    DESTROYED.lock().unwrap().sort_unstable();
    assert!(DESTROYED.lock().unwrap().iter().copied().eq(1..=2000));
}

#[test]
fn errors() {
    continue_alone!();
    let (object, key, mut status) = (platform(), new_key(), 0);
    fails!(CL_INVALID_VALUE, clObjectGetValueForKeyAMD(null_mut(), 0, null_mut()));
    fails!(CL_INVALID_OBJECT_AMD, clObjectSetValueForKeyAMD(from(&[0usize; 8]), 0, 0));
    [0, key + 1, 9].into_iter().for_each(|bad| fails!(CL_INVALID_KEY_AMD, clObjectSetValueForKeyAMD(object, bad, 0)));
    fails!(CL_INVALID_VALUE, clObjectSetValueForKeyAMD(object, key, 0));
    let most = one!(usize, clGetPlatformInfo(platform(), CL_PLATFORM_MAX_KEYS_AMD));
    assert!([key].into_iter().chain((1..most).map(|_| new_key())).eq(1..=8));
    assert_eq!((raw!(clCreateKeyAMD(platform(), None, &mut status)), status), (0, CL_OUT_OF_RESOURCES));
}
