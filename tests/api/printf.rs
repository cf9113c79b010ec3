//! `printf`, read from a child's standard output.

use crate::support::{Arg::*, *};

/// The lines between two marks that a kernel prints in a child process; `None` in that child.
fn printed(body: &str, items: usize, check: impl Fn(Vec<i32>)) -> Option<Vec<String>> {
    if child_task().is_none() {
        let (stdout, _) = in_child("print", &[]);
        return Some(stdout.split("<<<\n").nth(1).unwrap().lines().map(str::to_owned).collect());
    }
    let env = Env::new();
    let (mark, out) = (env.kernel(r#"kernel void k() { printf("<<<\n"); }"#), env.buffer(&vec![1i32; items]));
    env.run(mark, &[], &[1], &[]);
    env.run(env.kernel(&format!("kernel void k(global int *out) {{ {body} }}")), &[Mem(out)], &[items], &[]);
    env.run(mark, &[], &[1], &[]);
    check(env.read(out));
    None
}

#[test]
fn conversions() {
    let body = r#"
        printf("%d %5i|%-5u|%#x %o %c %%\n", -7, 42, 3u, 255, 8, 'z');
        printf("%hhd %hu %ld %lx\n", 200, -1, -5000000000L, 0x123456789abUL);
        printf("%f %.2e %G %+08.2f %f\n", 1.5f, 1234.5, 1e-10, 3.14159f, -INFINITY);
        printf(*out ? "%s, %8.3s!\n" : "never\n", *out ? "yes" : "no", "truncated");
        printf("%v4hhx %.1v2hlf %v3ld\n", (uchar4)(1, 2, 254, 255), (float2)(0.5f, 2), (long3)(-1, 0, 1));
        *out = printf("%d and %d\n", 1);"#;
    let Some(lines) = printed(body, 1, |results| assert_eq!(results, [0])) else { return };
    let expected = [
        "-7    42|3    |0xff 10 z %",
        "-56 65535 -5000000000 123456789ab",
        "1.500000 1.23e+03 1E-10 +0003.14 -inf",
        "yes,      tru!",
        "1,2,fe,ff 0.5,2.0 -1,0,1",
        "1 and %d",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn every_work_item_prints_a_whole_line() {
    let body = r#"out[get_global_id(0)] = printf("item %d\n", (int)get_global_id(0));"#;
    let Some(lines) = printed(body, 200, |results| assert_eq!(results, [0; 200])) else { return };
    let mut items: Vec<u32> = lines.iter().map(|line| line.strip_prefix("item ").unwrap().parse().unwrap()).collect();
    items.sort_unstable();
    assert_eq!(items, ramp(200));
}

#[test]
fn wide_fields_may_add_up_to_more_than_the_buffer() {
    let body = r#"out[get_global_id(0)] = printf("%500000d\n", 7);"#;
    let Some(lines) = printed(body, 20, |results| assert_eq!(results, [0; 20])) else { return };
    assert!(lines == vec![" ".repeat(499_999) + "7"; 20]);
}

#[test]
fn the_cpu_loses_no_line_and_a_gpu_tells_how_many() {
    const LINES: usize = 400_000;
    if child_task().is_none() {
        let (stdout, log) = in_child("print", &[("FERRICL_LOG", "warn")]);
        let numbers = stdout.lines().filter_map(|line| line.split_once("a line that has the number "));
        let numbers: std::collections::BTreeSet<usize> = numbers.map(|(_, number)| number.parse().unwrap()).collect();
        let lost = LINES - numbers.len();
        assert!(
            lost == 0 || !Env::new().is_cpu() && log.contains(&format!(" {lost} calls of printf")),
            "{lost}: {log}"
        );
        return;
    }
    let (env, told) = Env::listening();
    let source = r#"kernel void k(global int *p) {
        p[get_global_id(0)] = printf("a line that has the number %d\n", (int)get_global_id(0));
    }"#;
    let refused =
        env.apply(env.build(source, ""), &vec![1i32; LINES]).into_iter().filter(|&result| result == -1).count();
    eventually(|| refused == 0 || told.lock().unwrap().concat().contains(&format!(" {refused} calls of printf")));
}
