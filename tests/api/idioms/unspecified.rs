//! A value that OpenCL C leaves unspecified spoils nothing but itself.

use super::*;

/// Both arms have the same effect, so a kernel that branches on any value has to have it.
const EITHER_WAY: &str = "if (VALUE) { out[256 + i] = 1; out[i] = 7; } else { atomic_inc(out + 256); out[i] += 7; }";

#[track_caller]
fn check_branch_on(helpers: &str, before: &str, value: &str) {
    check(helpers, &format!("{before}; {}", EITHER_WAY.replace("VALUE", value)), |_, _| 7);
}

#[test]
fn a_kernel_may_branch_on_a_quotient_that_has_no_value() {
    also_as_variants!();
    for value in [
        "i % zero",
        "(int)i / (int)zero",
        "(ulong)in[i] / zero",
        "i / 0",
        "1 / 0",
        "((int4)(i) / (int4)(1, zero, 2, 3)).y",
        "INT_MIN / (int)(zero - 1)",
        "LONG_MIN % ((long)zero - 1)",
    ] {
        check_branch_on("", "", value);
    }
}

#[test]
fn a_divisor_may_be_tested_after_the_division() {
    also_as_variants!();
    for (ty, operator) in [("int", "/"), ("uint", "%"), ("long", "%"), ("ulong", "/")] {
        let body = format!("{ty} n = i % 2 * 7, q = 1000 {operator} n; out[256 + i] = q; out[i] = n == 0 ? 99 : q;");
        check("", &body, |i, _| [99, if operator == "/" { 142 } else { 6 }][i % 2]);
    }
    let body = "int n = -(int)(i % 2), q = (int)in[i] / n, r = (int)in[i] % n; out[i] = n ? q + r : 0;";
    check("", body, |i, input| input[i].wrapping_neg() * (i as u32 % 2));
}

#[test]
fn a_kernel_may_branch_on_a_conversion_or_a_lane_out_of_range() {
    also_as_variants!();
    for value in
        ["(int)(1e30f + zero)", "(uint)(-5.0f - zero)", "convert_short(NAN)", "(long)1e300", "(uchar)(zero + 300.0f)"]
    {
        check_branch_on("", "", value);
    }
    check_branch_on("", "uint3 v = (uint3)(i)", "v.hi.y");
    check_branch_on("", "uint3 v = (uint3)(i)", "as_uint4(v).w");
    check_source("", &format!("uint4 v = (uint4)(i); {}", EITHER_WAY.replace("VALUE", "v[zero + 9]")), |_, _| 7);
}

#[test]
fn a_kernel_may_branch_on_a_variable_that_is_not_set() {
    also_as_variants!();
    check_branch_on("", "uint unset", "unset");
    check_branch_on("", "float4 unset; unset.x = i", "unset.z > 1");
    check_branch_on("", "uint unset[300]; unset[0] = i", "unset[5]");
    check_branch_on("", "struct { bool a, b; } unset; unset.a = i", "unset.b");
    check_branch_on("", "local uint unset[4]", "unset[2]");
    check_branch_on("uint forgets(uint x) { if (x) return 3; }", "", "forgets(zero)");
    check_branch_on("", "goto past; { uint unset; past: out[i] = 0; i += unset & 0; }", "i & 1");
}

#[test]
fn a_value_that_only_the_leader_has_is_broadcast_and_passed_on() {
    also_as_variants!();
    let helper = "__attribute__((noinline)) uint pick(uint x, bool is_set) { return is_set ? x : 0; }";
    for (is_leader, shared) in [
        ("me == 0", "work_group_broadcast(ticket, 0)"),
        ("get_sub_group_local_id() == 0", "sub_group_broadcast(ticket, 0)"),
        ("me == 0", "work_group_reduce_add(pick(ticket, me == 0))"),
    ] {
        let body = format!(
            "uint ticket;
            if ({is_leader}) ticket = atomic_inc(out + 256 + i) + 5;
            out[i] = {shared} + 10 * (out[256 + i] != ({is_leader}));"
        );
        check(helper, &body, |_, _| 5);
    }
}

#[test]
fn built_ins_wrap_where_their_operands_overflow() {
    also_as_variants!();
    check_branch_on("", "", "mul24(0x7fffff, 0x7fffff - (int)zero)");
    check("", "int x = in[i] & 0x7fffff; out[i] = mul24(x, x) < 0;", |i, input| {
        (input[i] & 0x7f_ffff).wrapping_pow(2) >> 31
    });
    check("", "out[i] = mad_hi((int)(in[i] >> 1) | 1 << 20, 1 << 20, INT_MAX) < 0;", |_, _| 1);
}

#[test]
fn a_shift_count_wraps() {
    also_as_variants!();
    check("", "out[i] = in[i] << (35 + zero) ^ (uint)((ulong)in[i] >> (65 + zero));", |i, input| {
        input[i] << 3 ^ input[i] >> 1
    });
}

#[test]
fn an_infinity_under_finite_math_spoils_only_what_is_made_of_it() {
    also_as_variants!();
    let body =
        format!("float least = fmin(INFINITY, (float)i); {}", EITHER_WAY.replace("VALUE", "least < 9 || i < INFINITY"));
    let (env, source) = (Env::new(), kernel("", &body));
    let builds = ["-cl-finite-math-only", "-cl-fast-relaxed-math"].map(|option| (option, env.build(&source, option)));
    check_builds(env, builds.into(), &source, |_, _| 7);
}

#[test]
fn a_loop_with_no_effect_stays_a_loop() {
    let source = "kernel void k(global uint *p) { if (*p == 9) { uint x = p[1]; while (x != 1) x += 2; *p = 0; } }";
    for options in ["", "-cl-std=CL3.0", "-cl-std=CLC++2021"] {
        let ir =
            String::from_utf8(crate::extensions::form_of(offline("sm_90").build_here(source, options), c"ir")).unwrap();
        assert!(ir.contains(" phi "), "{options}:\n{ir}");
    }
}
