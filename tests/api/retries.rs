//! Loops that retry a compare-exchange, whose work-items a GPU lets update a word together.

use crate::support::{Arg::*, *};
use std::collections::HashMap;

const ITEMS: usize = 320;

/// The forms in which programs write such a loop. Each updates `*p` by `NEXT`, and leaves in `seen` what it replaced.
const LOOPS: [&str; 4] = [
    "T old = *p; do { seen = old; old = atom_cmpxchg(p, seen, NEXT(seen)); } while (old != seen);",
    "do seen = *p; while (atom_cmpxchg(p, seen, NEXT(seen)) != seen);",
    "seen = *p; while (!atomic_compare_exchange_weak_explicit((global ATOMIC *)p, &seen, NEXT(seen),
                                                              memory_order_relaxed, memory_order_relaxed));",
    "T2 pair = (T2)(*p, id); do { seen = pair.x; pair.x = atom_cmpxchg(p, seen, NEXT(seen)); } while (pair.x != seen);",
];

/// Every seventh work-item takes no part. Returns the words afterwards, and what each work-item replaced.
fn update(form: &str, ty: &str, next: &str, words: &[u64]) -> (Vec<u64>, Vec<u64>) {
    let source = format!(
        "#define NEXT(x) ({next})
         kernel void k(global ulong *words, global ulong *replaced, uint count) {{
             uint id = get_global_id(0);
             volatile global T *p = (global T *)(words + id % count);
             T seen = 0;
             if (id % 7) {{ {form} }}
             replaced[id] = seen;
         }}"
    );
    let env = Env::new();
    let program = env.build(source, &format!("-cl-std=CL3.0 -DT={ty} -DT2={ty}2 -DATOMIC=atomic_{ty}"));
    let (memory, replaced, count) = (env.buffer(words), env.buffer(&[0u64; ITEMS]), words.len() as u32);
    env.run(kernel_of(program), &[Mem(memory), Mem(replaced), Bytes(&count.to_ne_bytes())], &[ITEMS], &[80]);
    (env.read(memory), env.read(replaced))
}

/// Checks that the updates of each word form one chain from its first value to its last. No value may recur.
fn check_chains(form: &str, ty: &str, next: &str, first: &[u64], model: impl Fn(u64, u64) -> u64) {
    let (last, replaced) = update(form, ty, next, first);
    for word in 0..first.len() {
        let ids = (word..ITEMS).step_by(first.len()).filter(|id| id % 7 != 0);
        let by_value: HashMap<_, _> = ids.clone().map(|id| (replaced[id], id as u64)).collect();
        let end = ids.into_iter().try_fold(first[word], |value, _| Some(model(value, *by_value.get(&value)?)));
        assert_eq!(end, Some(last[word]), "word {word} of {ty} with {next} in {form}");
    }
}

#[test]
fn each_update_replaces_what_another_has_left() {
    for (form, words) in LOOPS.into_iter().flat_map(|form| [1, 5, 48].map(|words| (form, words))) {
        let (first, model) = (vec![0x1234_5678; words], |x: u64, id: u64| x.wrapping_mul(0x9e37_79b1).wrapping_add(id));
        check_chains(form, "ulong", "x * 0x9e3779b1u + id", &first, model);
        check_chains(form, "uint", "x * 0x9e3779b1u + id", &first, |x, id| model(x, id) & 0xffff_ffff);
    }
}

#[test]
fn sums_of_floats_are_exact_down_to_the_subnormals() {
    let single = |x: u64, addend: f32| u64::from((f32::from_bits(x as u32) + addend).to_bits());
    for form in LOOPS {
        check_chains(form, "uint", "as_uint(as_float(x) + (id + 1))", &[0; 3], |x, id| single(x, id as f32 + 1.0));
        let tiny = |x, id| single(x, f32::from_bits(id as u32));
        check_chains(form, "uint", "as_uint(as_float(x) + as_float(id))", &[1; 3], tiny);
        let double = |x, id| (f64::from_bits(x) + f64::from_bits(id)).to_bits();
        check_chains(form, "ulong", "as_ulong(as_double(x) + as_double((ulong)id))", &[1; 3], double);
    }
}
