//! cl_amd_offline_devices.

use crate::extensions::*;
use crate::support::*;

fn properties(offline: isize) -> [isize; 5] {
    [CL_CONTEXT_PLATFORM as isize, platform() as isize, CL_CONTEXT_OFFLINE_DEVICES_AMD as isize, offline, 0]
}

fn name_of(device: Handle) -> String {
    text!(clGetDeviceInfo(device, CL_DEVICE_NAME))
}

#[test]
fn one_build_gives_a_binary_for_every_amd_processor() {
    let context = make!(clCreateContextFromType(properties(1).as_ptr(), CL_DEVICE_TYPE_ALL, None, null_mut()));
    let all: Vec<usize> = ask!(clGetContextInfo(context, CL_CONTEXT_DEVICES));
    let all: Vec<_> = all.into_iter().map(|device| device as Handle).collect();
    let (real, absent) = all.split_at(devices().len());
    assert!(real == devices() && absent.len() >= 30);
    let env = Env { device: real[0], context, queue: null_mut() }.with_queue(0);
    let program = env.build(ADD_ONE, "");
    assert_eq!(env.apply(program, &[1u32]), [2]);
    let sizes: Vec<usize> = ask!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES));
    assert!(sizes.len() == all.len() && !sizes.contains(&0));

    for &device in absent {
        assert_eq!(one!(u32, clGetDeviceInfo(device, CL_DEVICE_AVAILABLE)), CL_FALSE);
        assert!(text!(clGetDeviceInfo(device, CL_DRIVER_VERSION)).ends_with("[Offline]"));
        let [major, minor] =
            [CL_DEVICE_GFXIP_MAJOR_AMD, CL_DEVICE_GFXIP_MINOR_AMD].map(|name| one!(u32, clGetDeviceInfo(device, name)));
        assert!(name_of(device).starts_with(&format!("gfx{major}{minor}")));
        assert_eq!(try_make!(clCreateCommandQueue(context, device, 0)), Err(CL_INVALID_DEVICE));
        // The code object names its own processor, and no other takes it.
        let (own, other) =
            (offline(&name_of(device)), offline(if name_of(device) == "gfx900" { "gfx906" } else { "gfx900" }));
        let code = form_of(own.build(ADD_ONE, ""), c"code");
        assert_eq!([own, other].map(|env| with_binary(env, &code).err()), [None, Some(CL_INVALID_BINARY)]);
    }
}

#[test]
fn a_binary_made_offline_runs_on_the_real_gpu() {
    let env = Env::new();
    let capability = |name| one!(u32, clGetDeviceInfo(env.device, name));
    let processor = match (env.is_cpu(), env.has("cl_nv_device_attribute_query")) {
        (true, _) => skip!("the device is not a GPU"),
        (_, true) => format!("sm_{}0", capability(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).min(8)),
        (_, false) => name_of(env.device).split(':').next().unwrap().to_owned(),
    };
    let binary = binary_of(offline(&processor).build(ADD_ONE, ""));
    assert_eq!(env.apply(env.try_build(with_binary(env, &binary).unwrap(), "").unwrap(), &[1u32]), [2]);
}

#[test]
fn each_binary_gets_its_own_status() {
    let (a, b) = (offline("gfx942"), offline("gfx1030"));
    let (devices, binary, mut statuses) = ([b.device, a.device, b.device], binary_of(a.build(ADD_ONE, "")), [1; 3]);
    let context = make!(clCreateContext(properties(1).as_ptr(), 2, devices.as_ptr(), None, null_mut()));
    let (lengths, binaries) = ([binary.len(), binary.len(), 0], [binary.as_ptr(); 3]);
    let program = try_make!(clCreateProgramWithBinary(
        context,
        3,
        devices.as_ptr(),
        lengths.as_ptr(),
        binaries.as_ptr(),
        statuses.as_mut_ptr()
    ));
    assert_eq!((program, statuses), (Err(CL_INVALID_BINARY), [CL_INVALID_BINARY, CL_SUCCESS, CL_INVALID_VALUE]));
    assert_eq!(
        try_make!(clCreateContextFromType(properties(2).as_ptr(), CL_DEVICE_TYPE_ALL, None, null_mut())),
        Err(CL_INVALID_VALUE)
    );
}

#[test]
fn atomics_on_a_generic_pointer_to_private_memory_give_valid_ptx() {
    let source = "kernel void k(global int *p) {
        int own[40] = {0}, expected = p[1];
        atomic_compare_exchange_strong((atomic_int *)(own + p[0]), &expected, 3);
        *p = atomic_load((atomic_int *)(own + p[2]));
    }";
    let ptx = String::from_utf8(form_of(offline("sm_90").build_here(source, "-cl-std=CL3.0"), c"asm")).unwrap();
    assert!(ptx.contains("st.local") && !ptx.contains("atom.") && !ptx.contains(".relaxed"), "{ptx}");
}
