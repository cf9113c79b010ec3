//! Loops that `goto` or `switch` enters at several places.

use super::*;

/// Each of `blocks` changes the value, and may then jump to any block while a count lasts.
fn tangle(seed: u64, blocks: usize) -> (String, impl Fn(u32) -> u32) {
    let mut random = Random(seed);
    let jumps: Vec<_> = (0..blocks).map(|_| [random.below(blocks), random.below(blocks)]).collect();
    let mut body = "uint v = in[i], n = 0;\n".to_owned();
    body.extend((1..blocks).map(|block| format!("if (v >> {block} & 1) goto b{block};\n")));
    for (block, [one, other]) in jumps.iter().enumerate() {
        body += &format!(
            "b{block}: v = (v * 3 + {block}) ^ v >> 7;
            if (++n < 12 && (v & 4)) goto b{one};
            if (n < 9 && (v & 8)) goto b{other};\n"
        );
    }
    let model = move |mut v: u32| {
        let (mut block, mut n) = ((1..blocks).find(|block| v >> block & 1 == 1).unwrap_or(0), 0);
        while let Some(&[one, other]) = jumps.get(block) {
            (v, n) = (v.wrapping_mul(3).wrapping_add(block as u32) ^ v >> 7, n + 1);
            let jump = [(n < 12 && v & 4 != 0, one), (n < 9 && v & 8 != 0, other)].into_iter().find(|jump| jump.0);
            block = jump.map_or(block + 1, |(_, to)| to);
        }
        v
    };
    (body + "out[i] = v;", model)
}

#[test]
fn a_loop_may_have_any_number_of_entries() {
    also_as_variants!();
    for seed in 0..10 {
        let (body, model) = tangle(seed, 2 + seed as usize % 5);
        check("", &body, |i, input| model(input[i]));
    }
}

#[test]
fn a_counted_loop_may_hold_one_with_several_entries() {
    also_as_variants!();
    for seed in 0..4 {
        let (body, model) = tangle(seed, 3);
        let body = body.replace("in[i]", "sum + in[i]").replace("out[i] = v", "sum = out[i] = v");
        let outer = format!("uint sum = 0;\n#pragma nounroll\nfor (int round = 0; round < 3; round++) {{ {body} }}");
        check("", &outer, |i, input| (0..3).fold(0, |sum, _| model(input[i].wrapping_add(sum))));
    }
}

#[test]
fn a_switch_may_jump_into_a_loop_between_barriers() {
    also_as_variants!();
    let body = "local uint cells[64]; uint left = in[i] % 23 + 1, sum = 0;
        for (uint round = 0; round < 2 + zero; round++) {
            int n = (left + 3) / 4;
            switch (left % 4) {
                case 0: do { sum++;
                case 3: sum++;
                case 2: sum++;
                case 1: sum++; } while (--n > 0);
            }
            cells[me] = sum;
            barrier(CLK_LOCAL_MEM_FENCE);
            sum = cells[me ^ 1];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[i] = sum;";
    check("", body, |i, input| input[i] % 23 + input[i ^ 1] % 23 + 2);
}

#[test]
fn lanes_that_enter_a_loop_at_different_places_leave_it_at_different_times() {
    if child_task().is_none() {
        in_child("", &[("FERRICL_SPECIALISE", "always")]);
    }
    let source = "kernel void k(global uint *p) {
        uint g = get_global_linear_id(), sum = 0, jumps = 0;
        if (g) goto test;
        body: sum++;
        if (++jumps < 3) goto body;
        test: if (jumps < 3) goto body;
        p[g] = sum;
    }";
    let env = Env::new();
    let buffer = env.buffer(&[0u32; 100]);
    env.run(kernel_of(env.build(source, "-cl-std=CL3.0")), &[Arg::Mem(buffer)], &[100], &[100]);
    assert_eq!(env.read::<u32>(buffer), [3; 100]);
}
