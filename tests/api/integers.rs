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
