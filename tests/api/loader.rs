//! What a loader and the host process see of the library.

use crate::support::*;
use std::ffi::CStr;

const ICD2_TAG: usize = 0x4F50_454E_434C_3331;
const SLOTS: usize = 150;

fn words(handle: Handle) -> [usize; 2] {
    raw!(handle.cast::<[usize; 2]>().read())
}

fn extension(name: &CStr) -> usize {
    raw!(clGetExtensionFunctionAddressForPlatform(platform(), name.as_ptr())) as usize
}

#[test]
fn the_dispatch_table_is_full_and_agrees_with_the_lookup_by_name() {
    let table = raw!((words(platform())[0] as *const [usize; SLOTS]).read());
    assert!(!table.contains(&0));
    assert_eq!((0..SLOTS).filter(|&slot| table[slot] == ICD2_TAG).collect::<Vec<_>>(), [0, 31]);

    let find = extension(c"clIcdGetFunctionAddressForPlatformKHR");
    if find == 0 && words(platform())[0] != words(platform())[1] {
        skip!("this loader uses the lookup by name itself, and hides it from applications")
    }
    assert_ne!(find, 0);
    let find = raw!(std::mem::transmute::<usize, extern "C" fn(Handle, *const c_char) -> usize>(find));
    for (slot, name) in
        [(1, c"clGetPlatformInfo"), (59, c"clEnqueueNDRangeKernel"), (148, c"clSetContextDestructorCallback")]
    {
        assert_eq!(find(platform(), name.as_ptr()), table[slot], "{name:?}");
    }
    assert_eq!(find(platform(), c"clNonsense".as_ptr()), 0);
    assert_eq!(extension(c"clNonsense"), 0);
}

#[test]
fn dispatch_data_reaches_old_and_new_objects() {
    continue_alone!();
    let old = Env::new();
    let (before, platform) = (words(old.device)[1], platform());
    assert_ne!(before, 0, "a second loader in the process would follow it");
    if before != words(platform)[0] {
        return assert_eq!(words(old.queue)[1], before, "this loader has set the data itself");
    }
    let set = extension(c"clIcdSetPlatformDispatchDataKHR");
    let set = raw!(std::mem::transmute::<usize, extern "C" fn(Handle, usize) -> cl_int>(set));
    assert_eq!(set(old.context, 5), CL_INVALID_PLATFORM);
    assert_eq!(set(platform, 0x1234), CL_SUCCESS);
    let new: Vec<_> = (0..5000).map(|_| old.gate()).collect();
    assert!([platform, old.device, old.context].iter().chain(&new).all(|&handle| words(handle)[1] == 0x1234));
}

#[test]
fn the_driver_is_silent_unless_asked_and_then_names_the_argument() {
    if child_task().is_some() {
        let env = Env::new();
        fails!(CL_INVALID_ARG_SIZE, clSetKernelArg(env.kernel(STEP), 1, 2, from(&0)));
        return assert!(env.try_build(env.program("nonsense"), "").is_err());
    }
    let (stdout, stderr) = in_child("misuse", &[]);
    assert_eq!(stderr, "");
    assert!(!stdout.contains("nonsense"));
    let (_, log) = in_child("misuse", &[("FERRICL_LOG", "warn,")]);
    assert!(!log.contains("debug"), "{log}");
    assert!(log.contains("clSetKernelArg: argument 1 ('add') cannot have 2 bytes"), "{log}");
}

#[test]
fn backends_can_be_left_out() {
    match child_task().as_deref() {
        Some("cpu") => assert!(devices().len() == 1 && Env::new().is_cpu()),
        Some(_) => fails!(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut 0)),
        None => ["cpu", "nothing"].into_iter().for_each(|list| _ = in_child(list, &[("FERRICL_BACKENDS", list)])),
    }
}

#[test]
fn the_extension_string_the_list_and_the_macros_agree() {
    let env = Env::new();
    let listed: Vec<cl_name_version> = ask!(clGetDeviceInfo(env.device, CL_DEVICE_EXTENSIONS_WITH_VERSION));
    let features: Vec<cl_name_version> = ask!(clGetDeviceInfo(env.device, CL_DEVICE_OPENCL_C_FEATURES));
    let name = |entry: &cl_name_version| CStr::from_bytes_until_nul(&entry.name).unwrap().to_str().unwrap().to_owned();
    assert_eq!(listed.iter().map(name).collect::<Vec<_>>(), env.extensions());

    let listed: Vec<_> = listed.into_iter().filter(|entry| name(entry) != "cl_ext_cxx_for_opencl").collect();
    let pragmas: String =
        listed.iter().map(|entry| format!("#pragma OPENCL EXTENSION {} : enable\n", name(entry))).collect();
    let sum: String = listed.iter().chain(&features).map(|entry| format!(" + {}", name(entry))).collect();
    let source = format!(
        "{pragmas}#ifdef cl_khr_gl_msaa_sharing\n#error\n#endif\nkernel void k(global uint *p) {{ *p = 0{sum}; }}"
    );
    assert_eq!(
        env.apply(env.build_here(source, "-cl-std=CL3.0 -Werror"), &[0u32]),
        [(listed.len() + features.len()) as u32]
    );
}
