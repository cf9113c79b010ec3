//! Bit fields and dot products of bytes.

use crate::support::*;

#[test]
fn bit_fields_may_be_empty_or_whole_in_every_language_version() {
    let source = "kernel void k(global long8 *p) {
        uint x = p->s0, none = p->s1, all = p->s2;
        *p = (long8)(bitfield_extract_unsigned(x, 4, 12), bitfield_extract_signed((uchar2)x, 4, 4).y,
                     bitfield_extract_signed(x, all, none), bitfield_extract_signed(x, none, all),
                     bitfield_insert(x, ~0u, all, none), bitfield_insert(0L, -1L, all, all),
                     bit_reverse((short)x), bit_reverse(x));
    }";
    let (env, x) = (Env::new(), 0x8765_43a1u32);
    let expected = [
        0x43a,
        -6,
        0,
        (x as i32).into(),
        x.into(),
        -1 << 32,
        (x as i16).reverse_bits().into(),
        x.reverse_bits().into(),
    ];
    for options in ["", "-cl-std=CL3.0"] {
        assert_eq!(env.apply(env.build(source, options), &[[i64::from(x), 0, 32, 0, 0, 0, 0, 0]]), [expected]);
    }
}

#[test]
fn dot_products_respect_each_side_s_sign_and_saturate() {
    let source = "kernel void k(global int8 *p) {
        uint a = p->s0, b = p->s1;
        *p = (int8)(dot(as_uchar4(a), as_uchar4(b)), dot(as_char4(a), as_char4(b)), dot_4x8packed_us_int(a, b),
                    dot_4x8packed_su_int(a, b), dot_acc_sat(as_uchar4(a), as_uchar4(b), UINT_MAX - 9),
                    dot_acc_sat_4x8packed_su_int(a, b, INT_MIN + 9), dot_acc_sat_4x8packed_ss_int(a, b, 5), 0);
    }";
    let (env, a, b) = (Env::new(), [200u8, 3, 255, 9], [250u8, 7, 128, 130]);
    let dot = |signs: [bool; 2]| -> i32 {
        let number = |byte: u8, is_signed| if is_signed { i32::from(byte as i8) } else { byte.into() };
        a.iter().zip(b).map(|(&a, b)| number(a, signs[0]) * number(b, signs[1])).sum()
    };
    let [uu, ss, us, su] = [[false, false], [true, true], [false, true], [true, false]].map(dot);
    let input = [i32::from_le_bytes(a), i32::from_le_bytes(b), 0, 0, 0, 0, 0, 0];
    for options in ["", "-cl-std=CL3.0"] {
        assert_eq!(env.apply(env.build(source, options), &[input]), [[uu, ss, us, su, -1, i32::MIN, ss + 5, 0]]);
    }
}

#[test]
fn a_program_may_have_its_own_functions_of_these_names() {
    let source = "uint bit_reverse(uint x) { return x + 1; }
    static inline int bitfield_insert(int x, int y) { return x * y; }
    kernel void k(global int *p) { *p = bitfield_insert(bit_reverse(*p), 10); }";
    let env = Env::new();
    assert_eq!(["", "-cl-std=CL3.0"].map(|options| env.apply(env.build(source, options), &[4])[0]), [50; 2]);
}

#[test]
fn the_carry_out_of_a_product_plus_a_word_is_right() {
    let source = "kernel void k(global ulong4 *p) {
        ulong4 x = p[get_global_id(0)];
        ulong product = x.x * x.y, word = (uint)x.z;
        p[get_global_id(0)] = (ulong4)(add_sat(product, word), sub_sat(product, word), product + word < word, product + 1 ?: 7);
    }";
    let edges = [0, 1, 3, u32::MAX.into(), 1 << 32, i64::MAX as u64, u64::MAX - 1, u64::MAX];
    let inputs: Vec<_> = (0..512).map(|at| [edges[at & 7], edges[at >> 3 & 7], edges[at >> 6], 0]).collect();
    let expected = |&[x, y, z, _]: &[u64; 4]| {
        let (product, word) = (x.wrapping_mul(y), u64::from(z as u32));
        let carry = product.checked_add(word).is_none().into();
        [product.saturating_add(word), product.saturating_sub(word), carry, product.checked_add(1).unwrap_or(7)]
    };
    let env = Env::new();
    assert_eq!(env.apply(env.build(source, ""), &inputs), inputs.iter().map(expected).collect::<Vec<_>>());
}

#[test]
fn shorts_of_which_some_are_uniform_are_shuffled_in_a_branch() {
    let source = "kernel void k(global uint *out, const global uint *in, uint seed, uint zero, global uint *taken) {
        uint g = get_global_id(0);
        short4 v = (short4)(in[g], seed >> 4, seed + 6, 6);
        if (zero + 4 < get_local_size(0)) { v ^= v.s2033; taken[g] = 1; }
        out[g] = ((v.x * 3 + v.y) * 3 + v.z) * 3 + v.w;
    }";
    let env = Env::new();
    let [out, from, taken] = [(); 3].map(|()| env.buffer(&ramp(16)));
    let arguments = [Arg::Mem(out), Arg::Mem(from), Arg::Int(16), Arg::Int(0), Arg::Mem(taken)];
    env.run(env.kernel(source), &arguments, &[16], &[16]);
    let expected: Vec<_> = (0..16).map(|x| (((x ^ 22) * 3 + (1 ^ x)) * 3 + (22 ^ 6)) * 3).collect();
    assert_eq!(env.read::<u32>(out), expected);
}

#[test]
fn a_long_product_of_shorts_is_shifted_by_any_amount() {
    let inputs: Vec<_> = (i16::MIN..=i16::MAX).step_by(16).collect();
    let env = Env::new();
    for shift in [16, 17, 31, 32, 40] {
        let source = format!(
            "kernel void k(global short *p) {{
                p += get_global_id(0);
                *p = (long)*p * (short)(*p ^ 0x5555) >> {shift};
            }}"
        );
        let expected = |&x: &i16| ((i64::from(x) * i64::from(x ^ 0x5555)) >> shift) as i16;
        assert!(env.apply(env.build(&source, ""), &inputs).into_iter().eq(inputs.iter().map(expected)), "{shift}");
    }
}
