//! A program's own names capture only the program's own calls.

use super::*;

#[test]
fn own_memcpy_and_memset_leave_struct_copies_alone() {
    also_as_variants!();
    let helpers = "typedef struct { uint w[256]; } Big;
    __attribute__((noinline)) void memset(uint *to, uint count) { while (count--) to[count] = 7; }
    __attribute__((noinline)) void memcpy(uint *to, const uint *from, uint count) { while (count--) to[count] = from[count]; }
    __attribute__((noinline)) uint sum(Big a, Big b, uint at) { return a.w[at] + b.w[at]; }
    constant uint memmove[] = {1, 2};";
    let body = "Big a = ((global const Big *)in)[i % 16], z = {{0}};
        uint t[8];
        memset(t, 4 + zero);
        memcpy(z.w + 5 + zero, t, 4 + zero);
        out[i] = sum(a, z, i) + memmove[zero];";
    check(helpers, body, |i, input| input[i % 16 * 256 + i].wrapping_add(1 + 7 * u32::from((5..9).contains(&i))));
}

#[test]
fn own_functions_of_the_c_library_leave_the_built_ins_alone() {
    also_as_variants!();
    let own = |name| format!("__attribute__((noinline)) float {name}(float x) {{ return x + 1000; }}\n");
    let helpers: String = ["floorf", "truncf", "sqrtf", "fmaf", "sinf", "__divti3"].map(own).concat();
    let body = "float x = i + 0.5f;
        out[i] = floorf(truncf(sqrtf(fmaf(sinf(__divti3(2)))))) + floor(x) + trunc(x) + fma(x, 2, -1);";
    check(&helpers, body, |i, _| 6002 + 4 * i as u32);
    // Without SSE4 and FMA, the code generator calls the C library for these.
    if child_task().is_none() && Env::new().is_cpu() {
        in_child("", &[("FERRICL_CPU_LEVEL", "x86-64")]);
    }
}

#[test]
fn an_own_overload_adds_to_the_built_in_ones() {
    let helpers = "#define OWN __attribute__((overloadable))
    OWN ulong2 fma(ulong2 a, ulong2 b, ulong2 c) { return a * b + c; }
    OWN float min(float a, float b, float c) { return min(min(a, b), c); }
    OWN uint rotate(uint x, uint by) { return x + by; }";
    let body = "out[i] = fma((ulong2)i, (ulong2)3, (ulong2)1).y + fma(i, 2.0f, 1.0f) + min(9.0f, 4.0f, 7.0f)
        + rotate(i, 1u) + rotate(1ul, 3ul);";
    check_source(helpers, body, |i, _| 6 * i as u32 + 15);

    let source = "struct Pair { int a, b; };
    Pair max(Pair x, Pair y) { return {max(x.a, y.a), max(x.b, y.b)}; }
    template <class T> T clamp(T x) { return clamp(x, T(0), T(5)); }
    kernel void k(global int *p) { *p = max(Pair{*p, 1}, Pair{2, 3}).a * 10 + clamp(*p) + ::max(100, 0); }";
    let env = Env::new();
    assert_eq!(env.apply(env.build(source, "-cl-std=CLC++2021"), &[7]), [175]);
}

#[test]
fn an_own_version_of_a_built_in_does_not_reach_into_the_library() {
    let helpers = "__attribute__((overloadable)) long mul_hi(long a, long b) { return 77; }";
    check_source(helpers, "out[i] = mad_sat((long)i, 3L, 1L) + mul_hi(1L, 1L);", |i, _| 3 * i as u32 + 78);
}

#[test]
fn a_function_may_have_a_second_name() {
    let helpers =
        "uint first(uint x) { return x + get_local_id(0); } uint second(uint) __attribute__((alias(\"first\")));";
    check_source(helpers, "out[i] = second(i);", |i, _| (i + i % GROUP) as u32);
}
