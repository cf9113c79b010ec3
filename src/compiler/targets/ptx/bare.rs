//! Checks the outline of a PTX file and reads its entry points. The instructions are left to NVIDIA's assembler.

use crate::compiler::abi::{ArgumentKind, Kernel};
use crate::compiler::role;

/// Returns the target and the kernels.
pub fn read(text: &str) -> Result<(String, Vec<Kernel>), String> {
    if text.contains('\0') {
        return Err("it is text with a NUL inside".into());
    }
    let tokens = tokens(text);
    let after = |directive| tokens.iter().skip_while(|&&token| token != directive).nth(1).copied();
    let target = after(".target").filter(|target| tokens[0] == ".version" && target.starts_with("sm_"));
    let target = target.ok_or("it does not start with .version and .target")?;
    if after(".address_size") != Some("64") {
        return Err("its addresses do not have 64 bits".into());
    }
    let count = |wanted| tokens.iter().filter(|&&token| token == wanted).count();
    let last_statement = tokens.rsplit(|&token| token == "}" || token == ";").next().unwrap_or_default();
    if count("{") != count("}") || last_statement.first().is_some_and(|&first| first != ".file") {
        return Err("it is truncated".into());
    }
    let kernels =
        tokens.split(|&token| token == ".entry").skip(1).filter_map(|entry| describe(entry, text).transpose());
    Ok((target.to_owned(), kernels.collect::<Result<_, _>>()?))
}

/// Words, directives and single marks, without comments and strings.
fn tokens(mut text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || "_$%".contains(c);
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"", "\"")].into_iter().find_map(|(open, close)| {
            text.strip_prefix(open).map(|inside| inside.split_once(close).map_or("", |(_, rest)| rest))
        });
        let rest = &text[first.len_utf8()..];
        let rest = if first == '.' || is_word(first) { rest.trim_start_matches(is_word) } else { rest };
        if skipped.is_none() && !first.is_whitespace() {
            tokens.push(&text[..text.len() - rest.len()]);
        }
        text = skipped.unwrap_or(rest);
    }
    tokens
}

/// `entry` follows `.entry`. Gives `None` for a mere declaration.
fn describe(entry: &[&str], text: &str) -> Result<Option<Kernel>, String> {
    let end = entry.iter().position(|&token| token == "{" || token == ";").filter(|&end| entry[end] == "{");
    let Some([name, head @ ..]) = end.map(|end| &entry[..end]) else { return Ok(None) };
    let sides = head.iter().skip_while(|&&token| token != ".reqntid").skip(1).filter(|&&token| token != ",");
    let sides: Vec<u32> = sides.map_while(|side| side.parse().ok()).collect();
    let required_size = (!sides.is_empty()).then(|| [0, 1, 2].map(|d| sides.get(d).copied().unwrap_or(1)));

    let comment = format!("{} {name} ", role::PTX_COMMENT);
    let mut roles = text.lines().find_map(|line| line.strip_prefix(&comment)).unwrap_or_default().split_whitespace();
    let mut kernel = Kernel { is_native: true, required_size, ..Kernel::named((*name).to_owned()) };
    for parameter in head.split(|&token| token == ".param").skip(1) {
        let has = |token| parameter.contains(&token);
        let bits = parameter
            .iter()
            .find_map(|token| token.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?.parse().ok());
        let length = parameter.iter().skip_while(|&&token| token != "[").nth(1).map_or(Some(1), |n| n.parse().ok());
        let size = bits.zip(length).and_then(|(bits, length): (u32, u32)| (bits / 8).checked_mul(length));
        let size = size.filter(|_| !has(".shared") && !has(".const") && !has(".local"));
        let size = size
            .ok_or_else(|| format!("kernel '{name}' has a parameter that is neither a value nor a global pointer"))?;
        let kind = match size {
            8 if has(".ptr") => ArgumentKind::Global,
            8 if !has("[") && !has(".f64") => ArgumentKind::GlobalOrValue,
            _ => ArgumentKind::Value,
        };
        let own_name = parameter.iter().find(|token| token.starts_with(|c: char| c.is_alphabetic() || c == '_'));
        role::add_parameter(&mut kernel, roles.next().or(own_name.copied()).unwrap_or_default(), kind, size)?;
    }
    Ok(Some(kernel))
}
