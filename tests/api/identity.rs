//! `FERRICL_IDENTITY`.

use crate::support::*;

fn platforms() -> Vec<Handle> {
    let (mut all, mut count) = ([null_mut(); 8], 0);
    ok!(clGetPlatformIDs(8, all.as_mut_ptr(), &mut count));
    all[..count as usize].to_vec()
}

fn devices_of(platform: Handle) -> Vec<Handle> {
    let (mut all, mut count) = ([null_mut(); 8], 0);
    ok!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, all.as_mut_ptr(), &mut count));
    all[..count as usize].to_vec()
}

#[test]
fn a_named_vendor_gives_its_formats_and_the_versions_still_say_ferricl() {
    let cases = [
        ("", "The FerriCL project", "FerriCL", "0."),
        ("amd", "Advanced Micro Devices, Inc.", "AMD-APP (", "3635.0 (HSA"),
        ("NVIDIA", "NVIDIA Corporation", "CUDA 13.", "580.0 "),
        ("intel", "Intel(R) Corporation", "LINUX", "2026.0.0.0 "),
    ];
    let Some(task) = child_task() else {
        return cases.iter().for_each(|(name, ..)| _ = in_child(name, &[("FERRICL_IDENTITY", name)]));
    };
    let (_, vendor, version, driver) = cases.into_iter().find(|(name, ..)| *name == task).unwrap();
    if vendor.contains("FerriCL") {
        assert_eq!(text!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME)), "FerriCL");
    }
    let ([platform], env) = (platforms().try_into().unwrap(), Env::new());
    assert_eq!(text!(clGetPlatformInfo(platform, CL_PLATFORM_VENDOR)), vendor);
    let own = text!(clGetPlatformInfo(platform, CL_PLATFORM_VERSION));
    assert!(own.starts_with(&format!("OpenCL 3.1 {version}")) && own.contains("FerriCL"), "{own}");
    let ask = |name| text!(clGetDeviceInfo(env.device, name));
    assert!(ask(CL_DRIVER_VERSION).starts_with(driver) && ask(CL_DEVICE_VERSION).contains("FerriCL"));
    assert_eq!(env.has("cl_intel_subgroups"), env.is_cpu() || task == "intel");
    assert!(task != "intel" || ask(CL_DEVICE_NAME).contains("Intel"));
    assert_eq!(ask(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), "v0000-01-01-00");
    assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32, 2]), [2, 3]);
}

#[test]
fn each_device_is_on_its_makers_platform_and_no_context_spans_two() {
    if child_task().is_none() {
        return drop(in_child(&devices().len().to_string(), &[("FERRICL_IDENTITY", "vendor")]));
    }
    let mut all = Vec::new();
    for platform in platforms() {
        for device in devices_of(platform) {
            let maker = match one!(u32, clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID)) {
                0x1002 | 0x1022 => "Advanced Micro Devices, Inc.",
                0x10de => "NVIDIA Corporation",
                _ => "Intel(R) Corporation",
            };
            assert_eq!(text!(clGetPlatformInfo(platform, CL_PLATFORM_VENDOR)), maker);
            assert_eq!(one!(usize, clGetDeviceInfo(device, CL_DEVICE_PLATFORM)), platform as usize);
            all.push(device);
        }
        let properties = [CL_CONTEXT_PLATFORM as isize, platform as isize, 0];
        let context = make!(clCreateContextFromType(properties.as_ptr(), CL_DEVICE_TYPE_ALL, None, null_mut()));
        assert_eq!(one!(u32, clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES)) as usize, devices_of(platform).len());
    }
    assert_eq!(Some(all.len().to_string()), child_task());
    let together = try_make!(clCreateContext(null(), all.len() as u32, all.as_ptr(), None, null_mut()));
    assert_eq!(together.err(), (platforms().len() > 1).then_some(CL_INVALID_DEVICE));
}
