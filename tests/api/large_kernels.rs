//! Kernels that are past the compiler's budgets give the results that the host works out.

use crate::support::*;

const GROUP: usize = 128;
const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

/// A number that follows no pattern.
fn odd(n: usize) -> u32 {
    ((n as u32 + 1).wrapping_mul(2_654_435_761) >> 12) | 1
}

fn mix(x: u32, n: usize, y: u32) -> u32 {
    (x ^ (x >> 7)).wrapping_mul(odd(n)).wrapping_add(y)
}

/// The source of [`mix`].
fn mixed(x: &str, n: usize, y: &str) -> String {
    format!("({x} ^ {x} >> 7) * {}u + {y}", odd(n))
}

fn repeat(count: usize, statement: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| statement(n) + "\n").collect()
}

/// Runs `body` on `x` in two groups, with `three` unknown to the compiler. `model` gets the values of one group.
#[track_caller]
fn check(functions: &str, body: &str, model: impl Fn(&mut [u32])) {
    let env = Env::new();
    let source = format!(
        "{functions}
         kernel void k(global uint *p, int three) {{
             local uint shared[{GROUP}];
             uint i = get_global_id(0), l = get_local_id(0), x = p[i];
             {body}
             p[i] = x;
         }}"
    );
    let mut values: Vec<_> = (0..2 * GROUP).map(|n| odd(n) >> 1).collect();
    let buffer = env.buffer(&values);
    let kernel = kernel_of(env.build_here(source, "-cl-std=CL3.0"));
    env.run(kernel, &[Arg::Mem(buffer), Arg::Int(3)], &[values.len()], &[GROUP]);
    values.chunks_mut(GROUP).for_each(model);
    assert_eq!(env.read::<u32>(buffer), values);
}

fn each(model: impl Fn(u32) -> u32) -> impl Fn(&mut [u32]) {
    move |group| group.iter_mut().for_each(|x| *x = model(*x))
}

/// Mixes a neighbour's value into `x`, among the first `count` work-items.
fn exchange(n: usize, count: usize) -> String {
    format!("shared[l] = x; {BARRIER} x = {}; {BARRIER}", mixed("x", n, &format!("shared[(l + {n} + 1) % {count}]")))
}

fn exchanged(group: &mut [u32], n: usize) {
    let shared = group.to_vec();
    (0..group.len()).for_each(|l| group[l] = mix(shared[l], n, shared[(l + n + 1) % shared.len()]));
}

#[test]
fn values_and_arrays_outlast_hundreds_of_barriers() {
    let steps = repeat(100, |n| format!("uint v{n} = x; kept[x % 4] += x; {}", exchange(n, GROUP)));
    let sums = repeat(100, |n| format!("x = x * 3 + v{n};"));
    check("", &format!("uint kept[4] = {{0}}; {steps} {sums} x += kept[l % 4];"), |group| {
        let mut history = Vec::new();
        for n in 0..100 {
            history.push(group.to_vec());
            exchanged(group, n);
        }
        for (l, x) in group.iter_mut().enumerate() {
            let own = || history.iter().map(|values| values[l]);
            let sum = own().fold(*x, |x, v| x.wrapping_mul(3).wrapping_add(v));
            *x = own().filter(|v| *v as usize % 4 == l % 4).fold(sum, u32::wrapping_add);
        }
    });
}

#[test]
fn many_barriers_in_loops_and_branches_follow_an_early_return() {
    let steps = repeat(60, |n| format!("if ((j + {n}) % three) {{ {} }}", exchange(n, 64)));
    check("", &format!("if (l >= 64) return; for (int j = 0; j < three; j++) {{ {steps} }}"), |group| {
        for j in 0..3 {
            (0..60).filter(|n| (j + n) % 3 != 0).for_each(|n| exchanged(&mut group[..64], n));
        }
    });
}

#[test]
fn work_items_wait_for_each_other_among_many_barriers() {
    let waits = format!(
        "local uint turn;
         if (l == 0) turn = 0;
         {BARRIER}
         if (l == 0) {{ while (atomic_or(&turn, 0) != 1); atomic_inc(&turn); }}
         if (l == 64) {{ atomic_inc(&turn); while (atomic_or(&turn, 0) != 2); atomic_inc(&turn); }}
         {BARRIER}
         x += turn;"
    );
    check("", &(waits + &repeat(40, |n| exchange(n, GROUP))), |group| {
        each(|x| x + 3)(group);
        (0..40).for_each(|n| exchanged(group, n));
    });
}

#[test]
fn a_long_block_keeps_values_of_every_age() {
    // Most values are used at once, and some much later.
    let older = |n: usize| if n % 16 == 5 { odd(n) as usize % (n + 1) } else { n.saturating_sub(3) };
    let steps =
        repeat(2500, |n| format!("uint v{} = {};", n + 1, mixed(&format!("v{n}"), n, &format!("v{}", older(n)))));
    let model = |x| {
        let mut values = vec![x];
        (0..2500).for_each(|n| values.push(mix(values[n], n, values[older(n)])));
        values[2500]
    };
    check("", &format!("uint v0 = x; {steps} x = v2500;"), each(model));
}

#[test]
fn work_items_leave_a_long_loop_apart_and_meet_after_it() {
    let leave = |n: usize| ["break", "continue"][n / 100 % 2];
    let step = |n| match n % 100 {
        99 => format!("if (x % 16 == 0) {};", leave(n)),
        _ => format!("if (x & 64) kept[x % 4] = x; x = {};", mixed("x", n, "kept[j]")),
    };
    let body = format!(
        "uint kept[4] = {{1, 2, 3, 4}};
         for (int j = 0; j < three; j++) {{ {} }}
         x += sub_group_broadcast(x, 1);
         {}",
        repeat(1000, step),
        exchange(0, GROUP)
    );
    let alone = |mut x: u32| {
        let mut kept = [1, 2, 3, 4];
        for j in 0..3 {
            for n in 0..1000 {
                match n % 100 {
                    99 if !x.is_multiple_of(16) => {}
                    99 if leave(n) == "break" => return x,
                    99 => break,
                    _ => {
                        if x & 64 != 0 {
                            kept[x as usize % 4] = x;
                        }
                        x = mix(x, n, kept[j]);
                    }
                }
            }
        }
        x
    };
    let lanes = one!(usize, clGetDeviceInfo(Env::new().device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
    check("", &body, |group| {
        each(alone)(group);
        for part in group.chunks_mut(lanes) {
            let second = part[1];
            each(|x| x.wrapping_add(second))(part);
        }
        exchanged(group, 0);
    });
}

#[test]
fn a_function_returns_from_any_of_thousands_of_cases() {
    let end = |n| {
        if n % 3 == 0 {
            "return x;"
        } else if n % 3 == 1 {
            ""
        } else {
            "break;"
        }
    };
    let cases = repeat(2400, |n| format!("case {n}: x = {}; {}", mixed("x", n, "y"), end(n)));
    let function =
        format!("__attribute__((noinline)) uint pick(uint x, uint y) {{ switch (x % 2500) {{ {cases} }} return ~x; }}");
    let model = |x: u32| match x as usize % 2500 {
        2400.. => !x,
        n if n % 3 == 0 => mix(x, n, 3),
        n if n % 3 == 1 => !mix(mix(x, n, 3), n + 1, 3),
        n => !mix(x, n, 3),
    };
    check(&function, "x = pick(x, three);", each(model));
}

#[test]
fn a_deep_chain_of_calls_reaches_its_end() {
    let links = repeat(100, |n| format!("uint f{}(uint x) {{ return f{n}({}) ^ x; }}", n + 1, mixed("x", n, "1")));
    fn chain(x: u32, depth: usize, end: u32) -> u32 {
        if depth == 0 { x.wrapping_add(end) } else { chain(mix(x, depth - 1, 1), depth - 1, end) ^ x }
    }
    // Only the kernel can tell the size of the range, so the second chain has to be inlined.
    for (end, value) in [("7", 7), ("get_global_size(0)", 2 * GROUP as u32)] {
        let functions = format!("uint f0(uint x) {{ return x + {end}; }} {links}");
        check(&functions, "x = f100(x);", each(|x| chain(x, 100, value)));
    }
}
