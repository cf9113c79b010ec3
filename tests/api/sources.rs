//! Source as people save it, and source that is past the limits.

use crate::support::*;

const SOURCE: &str =
    "// Caf\u{e9}\n#define STEP \\\n  3\nkernel void k(global uint *p) {\n  *p += STEP * __LINE__;\n}\n";

fn forms() -> [Vec<u8>; 5] {
    let latin_1 = SOURCE.chars().map(|c| c as u8).collect();
    [
        format!("\u{feff}{SOURCE}").into(),
        SOURCE.replace('\n', "\r\n").into(),
        SOURCE.trim_end().into(),
        format!("{SOURCE}\0").into(),
        latin_1,
    ]
}

#[test]
fn every_form_builds_the_same_as_a_string_and_from_a_folder_with_an_awkward_name() {
    let (env, folder) = (Env::new(), tempfile::Builder::new().prefix("d\u{e9}j\u{e0} vu").tempdir().unwrap());
    let options = format!("-Werror -I \"{}\"", folder.path().display());
    for form in forms() {
        std::fs::write(folder.path().join("caf\u{e9} noir.cl"), &form).unwrap();
        let after_a_line = [b"#line 1\n", &form[..]].concat();
        for source in [form, after_a_line, "#include \"caf\u{e9} noir.cl\"".into()] {
            assert_eq!(env.apply(env.build_here(source, &options), &[1u32]), [16]);
        }
    }
}

fn log_of(source: impl AsRef<[u8]>) -> String {
    let env = Env::new();
    env.try_build(env.program(source), "").unwrap_err().1
}

#[test]
fn the_log_says_that_a_source_is_utf_16() {
    for text in [SOURCE.into(), format!("\u{feff}{SOURCE}")] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            assert!(log_of(text.encode_utf16().flat_map(order).collect::<Vec<_>>()).contains("UTF-16"));
        }
    }
}

fn kernel_with(body: &str) -> String {
    format!("#define F(x) x\nkernel void k(global uint *p) {{ uint x = *p;\n{body}\n}}")
}

#[test]
fn a_source_past_a_limit_gets_an_error() {
    let many = |part: &str| part.repeat(1_000_000);
    let doubling: String = (0..40).map(|level| format!("#define M{level} M{0} M{0}\n", level + 1)).collect();
    for (body, cause) in [
        (format!("*p = {}x{};", many("("), many(")")), "nesting"),
        (many("{") + &many("}"), "nesting"),
        (format!("*p = x{};", many(" + x")), "deep"),
        (format!("*p = (x{});", many(", x")), "deep"),
        (format!("*p = {}x;", many("- ")), "deep"),
        (format!("*p = {}x;", many("x ? 1 : ")), "deep"),
        (format!("*p = {}x;", many("sizeof ")), "deep"),
        (format!("uint {}q;", many("*")), "deep"),
        (format!("*p = ((uint4)x){}.x;", many(".wzyx")), "deep"),
        (many("if (x) *p = 1; else ") + ";", "deep"),
        (many("while (x) ") + ";", "deep"),
        (format!("*p = {}x{};", many("F("), many(")")), "deep"),
        (format!("#if {}1\n#endif", many("! ")), "deep"),
        (format!("{doubling}#define M40\nM0"), "expands"),
        (" ".repeat(256 << 20), "larger"),
    ] {
        let log = log_of(kernel_with(&body));
        assert!(log.contains(cause), "{:.30}: {log:.300}", body);
    }
}

#[test]
fn a_source_within_the_limits_builds() {
    let table: String = (0..200_000).map(|index| format!("{{-{index}}}, ")).collect();
    let cases: String = (0..1000).map(|index| format!("if (x == {index}) *p = {}; else ", 2 * index)).collect();
    let env = Env::new();
    for (body, expected) in [
        (format!("*p = x{};", " + 1".repeat(49_000)), 49_007),
        (format!("static constant int table[][1] = {{{table}}}; *p = -table[x][0];"), 7),
        (cases + ";", 14),
    ] {
        assert_eq!(env.apply(env.build_here(kernel_with(&body), ""), &[7u32]), [expected]);
    }
}

#[test]
fn a_sampler_with_two_initialisers_gets_an_error() {
    let env = Env::new();
    for body in ["sampler_t s(1, 2);", "auto s = sampler_t(1, 2);", "sampler_t s{1, 2};"] {
        let log = env.try_build(env.program(kernel_with(body)), "-cl-std=CLC++").unwrap_err().1;
        assert!(log.contains("error"), "{body}: {log}");
    }
}

#[test]
fn an_argument_past_four_gibibytes_is_refused_in_silence() {
    continue_alone!();
    let env = Env::new();
    let built = env.try_build(env.program("typedef struct { char a[(1UL << 32) + 4]; } S; kernel void k(S s) {}"), "");
    assert!(built.unwrap_err().1.contains("error"));
}
