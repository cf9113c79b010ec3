//! The application's floating-point mode has no effect on the driver.

use crate::support::*;

unsafe extern "C" {
    fn fesetround(mode: i32) -> i32;
    fn fegetround() -> i32;
    fn feenableexcept(exceptions: i32) -> i32;
    fn fedisableexcept(exceptions: i32) -> i32;
}

const UPWARD: i32 = 0x800;
/// All but an inexact result, which no C or C++ library could run with.
const EXCEPTIONS: i32 = 0x1d;

/// Runs `work` while the thread rounds upward and traps at exceptions.
fn in_hostile_mode<T>(work: impl FnOnce() -> T) -> T {
    raw!((fesetround(UPWARD), feenableexcept(EXCEPTIONS)));
    let result = work();
    let after = raw!((fegetround(), fedisableexcept(EXCEPTIONS)));
    raw!(fesetround(0));
    assert_eq!(after, (UPWARD, EXCEPTIONS));
    result
}

#[test]
fn constants_are_folded_to_the_nearest() {
    continue_alone!();
    let source = "kernel void k(global double2 *p) { *p = (double2)(sqrt(3.0), sqrt(p->y)); }";
    let roots = in_hostile_mode(|| {
        let env = Env::new();
        env.apply(env.build_here(source, ""), &[[0, 3f64.to_bits()]])
    });
    assert_eq!(roots, [[0x3ffb_b67a_e858_4caa; 2]]);
}

#[test]
fn a_fill_colour_is_rounded_to_the_nearest() {
    continue_alone!();
    // As products with 255, these lie just under one half, just over, and at 127.5.
    let (env, colour) = (Env::new(), [0x3b00_8080u32, 0x3b00_8082, 0x3f00_0000, 0x3c40_c0c0]);
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
    let image = make!(clCreateImage2D(env.context, 0, from(&format).cast(), 1, 1, 0, null_mut()));
    let (origin, region) = ([0usize; 3], [1usize; 3]);
    let filled = || {
        let mut pixel = [9u8; 4];
        assert_eq!(enqueue!(clEnqueueFillImage(env.queue, image, from(&colour), origin.as_ptr(), region.as_ptr())), 0);
        let (origin, region, to) = (origin.as_ptr(), region.as_ptr(), into(&mut pixel));
        assert_eq!(enqueue!(clEnqueueReadImage(env.queue, image, CL_TRUE, origin, region, 0, 0, to)), 0);
        pixel
    };
    assert_eq!(in_hostile_mode(filled), [0, 1, 128, 3]);
}

#[test]
fn printf_rounds_to_the_nearest() {
    if child_task().is_none() {
        return assert!(in_child("", &[]).0.contains("[0.3 1.0e+00]"));
    }
    in_hostile_mode(|| {
        let env = Env::new();
        env.apply(
            env.build_here(r#"kernel void k(global int *p) { printf("[%.1f %.1e]\n", 0.31f, 1.01f); }"#, ""),
            &[0],
        );
    });
}
