//! Our code for AMD GPUs, checked with no GPU: by compiling, by reading the listing, and by ROCm's own libraries.

use crate::builtins::{build_all, calls};
use crate::extensions::*;
use crate::support::*;
use std::ffi::{CStr, CString};
use std::path::PathBuf;

/// Each processor takes an eighth of the built-in library, or all of it if `TEST_WHOLE_LIBRARY` is set.
fn library_compiles(processor: &str) {
    let env = offline(processor);
    let (Some(new), Some(mut old)) = (calls(env.device, "CL3.0"), calls(env.device, "CL1.2")) else {
        skip!("clang-22 is not installed")
    };
    // An event has another type where there is no generic address space.
    let known: std::collections::HashSet<_> = new.iter().collect();
    old.retain(|call| !known.contains(call) || call.contains("event"));
    assert!(new.len() > 8000 && old.len() > 100);
    let (first, step) = match std::env::var_os("TEST_WHOLE_LIBRARY") {
        None => (AMD_PROCESSORS.iter().position(|&name| name == processor).unwrap(), AMD_PROCESSORS.len()),
        Some(_) => (0, 1),
    };
    for (standard, calls) in [("CL3.0", new), ("CL1.2", old)] {
        build_all(env, standard, &calls.into_iter().skip(first).step_by(step).collect::<Vec<_>>());
    }
}

macro_rules! for_processors {
    ($($processor:ident)*) => {
        pub const AMD_PROCESSORS: &[&str] = &[$(stringify!($processor)),*];

        mod the_whole_library_compiles_for {$(
            #[test]
            fn $processor() {
                super::library_compiles(stringify!($processor));
            }
        )*}
    };
}

for_processors!(gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201);

fn listing(processor: &str, source: &str) -> String {
    String::from_utf8(form_of(offline(processor).build(source, ""), c"asm")).unwrap()
}

#[test]
fn the_benchmark_kernels_use_no_scratch_memory_and_spill_nothing() {
    let Ok(files) = std::fs::read_dir("benches/kernels") else { skip!("the benchmark kernels are not here") };
    for path in files.map(|file| file.unwrap().path()) {
        for processor in AMD_PROCESSORS {
            let listing = listing(processor, &std::fs::read_to_string(&path).unwrap());
            for line in [".private_segment_fixed_size: 0\n", ".sgpr_spill_count: 0\n", ".vgpr_spill_count: 0\n"] {
                assert!(listing.contains(line), "{} on {processor} lacks {line}", path.display());
            }
        }
    }
}

#[test]
fn uniform_loads_are_scalar_and_native_math_is_one_instruction() {
    let source = "kernel void k(global float *out, global const float *in, constant float *table) {
        float x = get_local_id(0) + in[get_group_id(0)] + table[3];
        out[get_local_id(0)] = native_sin(x) + native_cos(x) + native_exp2(x) + native_log2(x) + native_sqrt(x);
    }";
    for processor in AMD_PROCESSORS {
        let listing = listing(processor, source);
        assert!(!listing.contains("global_load") && !listing.contains("flat_load"), "{listing}");
        for instruction in ["v_sin_f32", "v_cos_f32", "v_exp_f32", "v_log_f32", "v_sqrt_f32"] {
            assert_eq!(listing.matches(instruction).count(), 1, "{instruction} in\n{listing}");
        }
    }
}

#[test]
fn media_operations_become_their_instructions() {
    let operations = [
        ("amd_bitalign(a, b, c)", "v_alignbit_b32"),
        ("amd_bytealign(a, b, c)", "v_alignbyte_b32"),
        ("amd_lerp(a, b, c)", "v_lerp_u8"),
        ("amd_sad(a, b, c)", "v_sad_u8"),
        ("amd_sadhi(a, b, c)", "v_sad_hi_u8"),
        ("amd_sadw(a, b, c)", "v_sad_u16"),
        ("amd_sadd(a, b, c)", "v_sad_u32"),
        ("amd_msad(a, b, c)", "v_msad_u8"),
        ("amd_qsad(upsample(a, b), c, upsample(c, a))", "v_qsad_pk_u16_u8"),
        ("amd_mqsad(upsample(a, b), c, upsample(c, a))", "v_mqsad_pk_u16_u8"),
        ("amd_bfe(a, b, c)", "v_bfe_u32"),
        ("amd_min3(a, b, c)", "v_min3_u32"),
        ("amd_max3(a, b, c)", "v_max3_u32"),
        ("amd_median3(a, b, c)", "v_med3_u32"),
        ("amd_pack((float4)as_float(a))", "v_cvt_pk_u8_f32"),
        ("as_uint(amd_unpack2(a))", "v_cvt_f32_ubyte2"),
    ];
    for (call, instruction) in operations {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_amd_media_ops : enable
            #pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
            kernel void k(global uint *p) {{ p += get_local_id(0); uint a = p[0], b = p[1], c = p[2]; *p = {call}; }}"
        );
        for processor in ["gfx942", "gfx1100"] {
            assert!(listing(processor, &source).contains(instruction), "{call} on {processor}");
        }
    }
}

/// Runs the present test again with the ROCm that `TEST_ROCM` names; gives its folder only there.
macro_rules! with_rocm {
    ($($setting:literal = $file:literal)?) => {{
        let rocm = PathBuf::from(std::env::var("TEST_ROCM").unwrap_or_default());
        if !rocm.join("lib/libamdhip64.so.6").exists() {
            skip!("TEST_ROCM names no installation of HIP 6")
        }
        if child_task().is_none() {
            let path = |file| rocm.join(file).display().to_string();
            // conda-forge's libraries need their own libstdc++.
            let settings = [("ROCM_PATH", path("")), ("LD_PRELOAD", path("lib/libstdc++.so.6")), $(($setting, path($file)))?];
            let settings: Vec<_> = settings.iter().map(|(name, value)| (*name, value.as_str())).collect();
            return assert_eq!(in_child("rocm", &settings).1, "", "the driver printed");
        }
        rocm
    }};
}

#[test]
fn the_real_hip_library_has_every_symbol_and_with_no_gpu_leaves_the_cpu() {
    if std::fs::exists("/dev/kfd").unwrap() {
        skip!("this machine has an AMD GPU")
    }
    with_rocm!("FERRICL_HIP_LIBRARY" = "lib/libamdhip64.so.6");
    let diagnosis = text!(clGetDiagnosisFERRICL());
    // This reason is given only once the library is bound and has refused to start.
    assert!(diagnosis.contains("hip\tnote\t/dev/kfd does not exist"), "{diagnosis}");
    let env = Env::new();
    assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32]), [2]);
}

#[test]
fn kernels_may_call_rocms_device_libraries() {
    with_rocm!();
    let source = "float __ocml_j0_f32(float); uint __ockl_lane_u32(void);
        kernel void k(global float *p) { p[__ockl_lane_u32()] = __ocml_j0_f32(*p); }";
    for (processor, is_wave64) in [("gfx942", true), ("gfx1100", false)] {
        let listing = listing(processor, source);
        assert!(listing.contains("v_mbcnt_lo") && listing.contains("v_mbcnt_hi") == is_wave64, "{listing}");
    }
}

/// AMD's code object manager. Its handles are all one word.
struct Comgr(Handle);

macro_rules! comgr {
    ($comgr:ident.$name:ident($($argument:expr => $type:ty),*)) => {{
        let name = concat!("amd_comgr_", stringify!($name), "\0");
        let function = raw!(libc::dlsym($comgr.0, name.as_ptr().cast()));
        assert!(!function.is_null(), "{name}");
        ok!(std::mem::transmute::<Handle, extern "C" fn($($type),*) -> i32>(function)($($argument),*))
    }};
}

impl Comgr {
    fn metadata(&self, code: &[u8]) -> u64 {
        const EXECUTABLE: u32 = 8;
        let (mut data, mut root) = (0, 0);
        comgr!(self.create_data(EXECUTABLE => u32, &mut data => &mut u64));
        comgr!(self.set_data(data => u64, code.len() => usize, code.as_ptr() => *const u8));
        comgr!(self.get_data_metadata(data => u64, &mut root => &mut u64));
        root
    }

    fn field(&self, map: u64, key: &CStr) -> u64 {
        let mut node = 0;
        comgr!(self.metadata_lookup(map => u64, key.as_ptr() => *const c_char, &mut node => &mut u64));
        node
    }

    fn list(&self, map: u64, key: &CStr) -> Vec<u64> {
        let (list, mut count) = (self.field(map, key), 0);
        comgr!(self.get_metadata_list_size(list => u64, &mut count => &mut usize));
        let item = |index| {
            let mut node = 0;
            comgr!(self.index_list_metadata(list => u64, index => usize, &mut node => &mut u64));
            node
        };
        (0..count).map(item).collect()
    }

    fn text(&self, map: u64, key: &CStr) -> String {
        let (node, mut size) = (self.field(map, key), 0);
        comgr!(self.get_metadata_string(node => u64, &mut size => &mut usize, null_mut() => *mut u8));
        let mut bytes = vec![0; size];
        comgr!(self.get_metadata_string(node => u64, &mut size => &mut usize, bytes.as_mut_ptr() => *mut u8));
        CString::from_vec_with_nul(bytes).unwrap().into_string().unwrap()
    }
}

#[test]
fn comgr_finds_the_parameters_that_we_pass() {
    let path = CString::new(with_rocm!().join("lib/libamd_comgr.so").display().to_string()).unwrap();
    let comgr = Comgr(raw!(libc::dlopen(path.as_ptr(), libc::RTLD_NOW)));
    assert!(!comgr.0.is_null(), "cannot open {path:?}");
    let source = "typedef struct { char c; int i[4]; } Pack;
        kernel void k(global int *g, char c, constant int *t, local int *l, int3 v, Pack s) {
            g[get_global_id(0)] = c + *t + *l + v.z + s.i[c];
        }";
    let expected = [
        "ferricl.argument.g global_buffer 8",
        "ferricl.argument.c by_value 1",
        "ferricl.argument.t global_buffer 8",
        "ferricl.local.4.l by_value 4",
        "ferricl.argument.v by_value 16",
        "ferricl.argument.s by_value 20",
        "ferricl.launch.local_size_0 by_value 4",
        "ferricl.launch.first_item_0 by_value 8",
    ];
    for processor in AMD_PROCESSORS {
        let code = form_of(offline(processor).build(source, ""), c"code");
        let root = comgr.metadata(&code);
        assert_eq!(comgr.text(root, c"amdhsa.target"), format!("amdgcn-amd-amdhsa--{processor}"));
        let kernel = comgr.list(root, c"amdhsa.kernels")[0];
        assert_eq!(comgr.text(kernel, c".wavefront_size"), if processor.starts_with("gfx9") { "64" } else { "32" });
        assert_eq!(comgr.text(kernel, c".max_flat_workgroup_size"), "1024");
        let describe = |parameter| [c".name", c".value_kind", c".size"].map(|key| comgr.text(parameter, key)).join(" ");
        assert_eq!(comgr.list(kernel, c".args").into_iter().map(describe).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_atomic_that_the_bus_does_not_carry_has_a_loop_of_exchanges_beside_it() {
    for processor in ["gfx90a", "gfx1030", "gfx1100"] {
        let code = listing(processor, "kernel void k(global int *p) { atomic_max(p + get_global_id(0), 7); }");
        let has = |names: [&str; 2]| names.iter().any(|name| code.contains(name));
        assert!(has(["global_atomic_smax", "global_atomic_max_i32"]) && code.contains("atomic_cmpswap"), "{code}");
    }
}
