//! Finishes the text of PTX.

use crate::compiler::llvm::{Editor, Function, Value};
use crate::compiler::role::{self, ROLES};
use std::fmt::Write;

pub fn finish(module: &Editor<'_>, ptx: &str) -> String {
    roles(module) + &shift_out_high_words(&spell_out_narrowing_stores(ptx))
}

/// The comment lines that tell a reader of PTX what each parameter is.
fn roles(module: &Editor<'_>) -> String {
    let line = |function: Function<'_>| {
        let roles: Vec<_> = function.metadata(ROLES)?.into_iter().map(Value::metadata_text).collect();
        Some(format!("{} {} {}\n", role::PTX_COMMENT, function.name(), roles.join(" ")))
    };
    module.functions().filter(|function| function.is_kernel()).filter_map(line).collect()
}

/// Works round a fault of NVIDIA's PTX assembler (seen in CUDA 12.9 and 13.0).
///
/// PTX defines a store from a wider register as storing its low bits, and LLVM relies on that. But where the
/// register came from a floating-point instruction, the assembler converts the value to an integer instead.
/// It handles an explicit `cvt` correctly, which costs nothing in machine code.
fn spell_out_narrowing_stores(ptx: &str) -> String {
    let has_halves = ptx.contains(".f16");
    ptx.lines()
        .flat_map(|line| [rewrite(line, has_halves).unwrap_or_else(|| line.to_owned()), "\n".to_owned()])
        .collect()
}

/// From a line such as `st.shared.v2.b32 [%rd1+4], {%rd2, %rd3};`.
fn rewrite(line: &str, has_halves: bool) -> Option<String> {
    let (opcode, operands) =
        line.trim_start().split_once(char::is_whitespace).filter(|(opcode, _)| opcode.starts_with("st."))?;
    let bits: u32 = opcode.rsplit('.').next()?.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
    let (address, values) = operands.split_once("], ")?;
    let (mut conversions, mut stored) = (String::new(), String::new());
    for (index, piece) in values.split_inclusive([',', '{', '}', ';']).enumerate() {
        let register = piece.trim_matches([' ', ',', '{', '}', ';']);
        let width = match register.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "%rd" => 64,
            "%r" => 32,
            "%rs" if has_halves => 16,
            _ => 0,
        };
        if width > bits {
            // No register is narrower than 16 bits.
            let (narrow, room) = (format!("%narrow{index}"), bits.max(16));
            let kept = if width > room { room } else { bits };
            let _ = write!(conversions, ".reg .b{room} {narrow}; cvt.u{kept}.u{width} {narrow}, {register}; ");
            stored += &piece.replace(register, &narrow);
        } else {
            stored += piece;
        }
    }
    (!conversions.is_empty()).then(|| format!("\t{{ {conversions}{opcode} {}], {stored} }}", address.trim_start()))
}

/// Works round another fault of the assembler (seen in CUDA 13.0).
///
/// LLVM takes the high word of a register with a `mov`. The assembler then treats that of a product as the product
/// itself, and so turns `high(a * b) * c` into `a * high(b * c)`. It handles a shift correctly, at no cost.
fn shift_out_high_words(ptx: &str) -> String {
    let rewrite = |line: &str| {
        // Before PTX 7.1 the `mov` is in a block, which declares a register for the unused word.
        let (before, unpacking) = line.split_once("mov.b64")?;
        let (words, rest) = unpacking.trim_start().strip_prefix('{')?.split_once("}, ")?;
        let ((low, high), (whole, after)) = (words.split_once(", ")?, rest.split_once(';')?);
        let is_register = |word: &str| word.strip_prefix("%r").is_some_and(|number| number.parse::<u32>().is_ok());
        let low = if low == "_" { String::new() } else { format!("cvt.u32.u64 {low}, {whole}; ") };
        let shift = format!(".reg .b64 %high; {low}shr.u64 %high, {whole}, 32; cvt.u32.u64 {high}, %high;");
        (is_register(high) && whole.starts_with("%rd") && !before.contains('@'))
            .then(|| format!("{before}{{ {shift} }}{after}"))
    };
    ptx.lines().flat_map(|line| [rewrite(line).unwrap_or_else(|| line.to_owned()), "\n".to_owned()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_high_word_is_shifted_out() {
        let unchanged = "\tmov.b64 \t%rd1, {%r1, %r2};\n\tmov.b64 \t{%r1, _}, %rd1;\n\tmov.b32 \t{%rs1, %rs2}, %r1;\n";
        assert_eq!(shift_out_high_words(unchanged), unchanged);
        let shift = "shr.u64 %high, %rd3, 32; cvt.u32.u64 %r2, %high; }";
        assert_eq!(shift_out_high_words("\tmov.b64 \t{_, %r2}, %rd3;"), format!("\t{{ .reg .b64 %high; {shift}\n"));
        assert_eq!(
            shift_out_high_words("{ .reg .b32 tmp; mov.b64 {tmp, %r2}, %rd3; }"),
            format!("{{ .reg .b32 tmp; {{ .reg .b64 %high; cvt.u32.u64 tmp, %rd3; {shift} }}\n")
        );
    }

    #[test]
    fn only_stores_from_wider_registers_change() {
        let unchanged = "\tst.global.b32 \t[%rd1], %r2;\n\tst.global.b8 \t[%rd1], %rs2;\n\tst.param.b64 \t[a], 7;\n\tld.b8 %r1, [%rd1];\n";
        assert_eq!(spell_out_narrowing_stores(unchanged), unchanged);
        assert_eq!(
            spell_out_narrowing_stores("\tst.shared.v2.b32 \t[%rd1+4], {%r2, %rd3};"),
            "\t{ .reg .b32 %narrow2; cvt.u32.u64 %narrow2, %rd3; st.shared.v2.b32 [%rd1+4], {%r2, %narrow2}; }\n"
        );
    }
}
