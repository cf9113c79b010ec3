//! Build, compile and link options.

use super::Field;
use super::ignored_options::{is_ignored, is_ignored_with_next_word};
use crate::settings::SETTINGS;
use serde::{Deserialize, Serialize};
use std::ops::BitOr;

/// The options that act after the front end. The bits are stored in program binaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags(pub(super) u32);

const HIGHEST_ASSEMBLER_LEVEL: u32 = 4;

impl Flags {
    pub const UNOPTIMISED: Self = Self(1);
    pub const FLUSH_SUBNORMALS: Self = Self(2);
    pub const EXACT_DIVIDE_SQRT: Self = Self(4);
    pub const FAST_MATH: Self = Self(8);
    /// `-g`
    pub const DEBUG: Self = Self(16);

    /// The most registers that a work-item may have on an NVIDIA GPU; 0 for no limit.
    const REGISTERS: Field = Field { shift: 8, bits: 8 };
    /// How far the level of NVIDIA's assembler lies below its highest.
    const LEVELS_LESS: Field = Field { shift: 16, bits: 3 };

    fn get(self, field: Field) -> u32 {
        field.of(self.0.into()) as u32
    }

    fn with(self, field: Field, value: u32) -> Self {
        Self((u64::from(self.0) & !field.with(field.most()) | field.with(value.into())) as u32)
    }

    pub(super) fn with_register_limit(self, count: u32) -> Self {
        self.with(Self::REGISTERS, count)
    }

    pub(super) fn register_limit(self) -> Option<u32> {
        Some(self.get(Self::REGISTERS)).filter(|&count| count > 0)
    }

    pub fn assembler_level(self) -> u32 {
        HIGHEST_ASSEMBLER_LEVEL.saturating_sub(self.get(Self::LEVELS_LESS))
    }

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// A liberty survives linking only if both sides take it; a demand, if either makes it.
    pub(super) fn linked_with(self, other: Self) -> Self {
        let registers = self.register_limit().into_iter().chain(other.register_limit()).min();
        Self(self.0 & other.0 | (self.0 | other.0) & (Self::EXACT_DIVIDE_SQRT | Self::DEBUG).0)
            .with_register_limit(registers.unwrap_or(0))
            .with(Self::LEVELS_LESS, self.get(Self::LEVELS_LESS).max(other.get(Self::LEVELS_LESS)))
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Options {
    /// What goes to clang, in order. Paths need not be UTF-8.
    pub(super) clang: Vec<Vec<u8>>,
    /// One of [`STANDARDS`]; empty if none is asked for.
    pub(super) standard: &'static str,
    pub flags: Flags,
    pub create_library: bool,
    /// `-cl-nv-verbose`
    pub is_verbose: bool,
    /// What debug information calls the source: the path after Intel's `-s`, or else that of a copy.
    pub(super) source_path: Option<Vec<u8>>,
}

const STANDARDS: [&str; 9] = ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"];

/// Options that clang takes as they are.
const FOR_CLANG: [&str; 12] = [
    "-w",
    "-ffp-contract=off",
    "-ffp-contract=on",
    "-ffp-contract=fast",
    "-cl-single-precision-constant",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-uniform-work-group-size",
];

fn flag_of(option: &str) -> Flags {
    match option {
        "-cl-opt-disable" | "-O0" => Flags::UNOPTIMISED,
        "-cl-denorms-are-zero" => Flags::FLUSH_SUBNORMALS,
        "-cl-fp32-correctly-rounded-divide-sqrt" => Flags::EXACT_DIVIDE_SQRT,
        "-cl-fast-relaxed-math" | "-cl-unsafe-math-optimizations" => Flags::FAST_MATH,
        // The sanitizer has debug information of its own, which no code generator sees.
        "-g" | "-g1" | "-g2" | "-g3" | "-gline-tables-only" if SETTINGS.compiler.checks.is_none() => Flags::DEBUG,
        _ => Flags::default(),
    }
}

impl Options {
    /// Whether one of the options that go to clang is given.
    pub(super) fn has(&self, option: &str) -> bool {
        self.clang.iter().any(|word| word == option.as_bytes())
    }

    pub(super) fn is_cxx(&self) -> bool {
        self.standard.starts_with("CLC++")
    }

    /// The options of `clBuildProgram` and `clCompileProgram`.
    pub fn for_compiler(text: &[u8]) -> Result<Self, String> {
        Self::parse(split(text)?)
    }

    /// The options of `clLinkProgram`. Programs pass it their compiler's options too. Of those it honours the demand
    /// for exact division, and takes none of the permissions.
    pub fn for_linker(text: &[u8]) -> Result<Self, String> {
        let mut words = split(text)?;
        let [create_library, enable_link_options] = [&b"-create-library"[..], b"-enable-link-options"]
            .map(|option| words.extract_if(.., |word| word == option).count() > 0);
        if enable_link_options && !create_library {
            return Err("-enable-link-options needs -create-library".into());
        }
        let flags = Flags(Self::parse(words)?.flags.0 & Flags::EXACT_DIVIDE_SQRT.0);
        Ok(Self { create_library, flags, ..Self::default() })
    }

    /// The options for a source that holds its headers, in the application's own spelling.
    pub fn without_includes(text: &[u8]) -> Vec<u8> {
        let (mut words, mut kept) = (spelt_words(text).unwrap_or_default().into_iter(), Vec::new());
        while let Some((word, spelling)) = words.next() {
            match &word[..] {
                b"-I" | b"-include" | b"-isystem" => _ = words.next(),
                [b'-', b'I', ..] => {}
                _ => kept.push(spelling),
            }
        }
        kept.join(&b' ')
    }

    fn parse(words: Vec<Vec<u8>>) -> Result<Self, String> {
        let (mut options, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let option = String::from_utf8_lossy(&word).into_owned();
            let mut value = || words.next().filter(|value| !value.is_empty()).ok_or(format!("{option} needs a value"));
            options.flags = options.flags | flag_of(&option);
            match &*option {
                "-D" | "-U" | "-I" => options.clang.push([word, value()?].concat()),
                "-include" | "-isystem" => options.clang.extend([word, value()?]),
                // AMD's way to name the language.
                "-x" => match &value()?[..] {
                    b"cl" => {}
                    b"clc++" => options.standard = "CLC++",
                    language => return Err(format!("-x {} names no language of the device", language.escape_ascii())),
                },
                // The specification has had both spellings.
                "-cl-no-signed-zeroes" => options.clang.push(b"-cl-no-signed-zeros".into()),
                _ if let Some(name) = option.strip_prefix("-cl-std=") => {
                    let unknown = || format!("{option} names no language version; use one of {}", STANDARDS.join(", "));
                    let known = STANDARDS.iter().find(|known| known.eq_ignore_ascii_case(name));
                    options.standard = known.ok_or_else(unknown)?;
                }
                "-s" => options.source_path = Some(value()?),
                "-cl-nv-verbose" => options.is_verbose = true,
                _ if let Some(count) = number_of("-cl-nv-maxrregcount", &option, &mut value)? => {
                    options.flags = options.flags.with_register_limit(count)
                }
                _ if let Some(level) = number_of("-cl-nv-opt-level", &option, &mut value)? => {
                    options.flags =
                        options.flags.with(Flags::LEVELS_LESS, HIGHEST_ASSEMBLER_LEVEL.saturating_sub(level))
                }
                _ if is_ignored_with_next_word(&option) => _ = value()?,
                _ if is_ignored(&option) => {}
                _ if FOR_CLANG.contains(&&*option)
                    || ["-D", "-U", "-I", "-W"].iter().any(|p| option.starts_with(p)) =>
                {
                    options.clang.push(word)
                }
                _ if flag_of(&option) != Flags::default() => {}
                _ => return Err(format!("unknown option {option}")),
            }
        }
        Ok(options)
    }
}

/// The number of the option `name`, if this is it: after `=`, or else as the next word.
fn number_of(
    name: &str,
    option: &str,
    next_word: impl FnOnce() -> Result<Vec<u8>, String>,
) -> Result<Option<u32>, String> {
    let text = match option.strip_prefix(name) {
        Some("") => String::from_utf8_lossy(&next_word()?).into_owned(),
        Some(rest) if let Some(text) = rest.strip_prefix('=') => text.to_owned(),
        _ => return Ok(None),
    };
    text.parse().map(Some).map_err(|_| format!("{name} needs a number, not '{text}'"))
}

fn split(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    Ok(spelt_words(text)?.into_iter().map(|(word, _)| word).collect())
}

/// A word, and the part of the text that it came from.
type SpeltWord<'a> = (Vec<u8>, &'a [u8]);

/// Splits at white space. Double quotes group and are dropped, and a backslash protects a quote or a space.
/// Single quotes stay, since `-DC='x'` means a character.
fn spelt_words(text: &[u8]) -> Result<Vec<SpeltWord<'_>>, String> {
    let (mut words, mut word, mut start, mut quoted) = (Vec::new(), None::<Vec<u8>>, 0, false);
    let mut bytes = text.iter().copied().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                let protected = bytes.next_if(|(_, next)| b"\" ".contains(next));
                word.get_or_insert_default().push(protected.map_or(byte, |(_, next)| next));
            }
            b'"' => {
                word.get_or_insert_default();
                quoted = !quoted;
            }
            _ if byte.is_ascii_whitespace() && !quoted => {
                words.extend(word.take().map(|word| (word, &text[start..at])));
                start = at + 1;
            }
            _ => word.get_or_insert_default().push(byte),
        }
    }
    if quoted {
        return Err("a quote is not closed".into());
    }
    words.extend(word.map(|word| (word, &text[start..])));
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_clang(text: &str) -> Vec<String> {
        let options = Options::for_compiler(text.as_bytes()).unwrap();
        options.clang.into_iter().map(|word| String::from_utf8(word).unwrap()).collect()
    }

    #[test]
    fn quotes_group_and_backslashes_protect() {
        let words = for_clang(r#" -I "a b"  -DX="(1 + 2)" -D S=\"s\" -DC='c' -Ia\ b\c"#);
        assert_eq!(words, ["-Ia b", "-DX=(1 + 2)", "-DS=\"s\"", "-DC='c'", "-Ia b\\c"]);
    }

    #[test]
    fn dropping_the_include_options_leaves_the_others_as_they_are_spelt() {
        let options = Options::without_includes(br#"-I "a b"  -DX="1 + 2" -Ic\ d -include e.h -D S=\"s\""#);
        assert_eq!(options, br#"-DX="1 + 2" -D S=\"s\""#);
    }

    #[test]
    fn bad_options_are_refused() {
        for text in ["-nonsense", "-D", "-I \"open", "-cl-std=CL9.9", "file.cl", "-create-library", "-load x.so"] {
            assert!(Options::for_compiler(text.as_bytes()).is_err(), "{text}");
        }
        assert!(Options::for_linker(b"-enable-link-options").is_err());
        assert!(Options::for_linker(b"-nonsense").is_err());
    }

    #[test]
    fn nvidias_numbers_are_read_in_both_spellings_and_the_tighter_survives_linking() {
        let flags = |text: &str| Options::for_compiler(text.as_bytes()).map(|options| options.flags);
        let one = flags("-cl-nv-maxrregcount=64 -cl-nv-opt-level 1").unwrap();
        let other = flags("-cl-nv-maxrregcount 1000 -cl-nv-maxrregcount 40").unwrap();
        let numbers = |flags: Flags| (flags.register_limit(), flags.assembler_level());
        assert_eq!([one, other, Flags::default()].map(numbers), [(Some(64), 1), (Some(40), 4), (None, 4)]);
        assert_eq!(numbers(one.linked_with(other)), (Some(40), 1));
        assert_eq!(one.linked_with(Flags::default()), one);
        assert!(flags("-cl-nv-maxrregcount=many").is_err() && flags("-cl-nv-opt-level").is_err());
    }

    #[test]
    fn linking_keeps_demands_and_only_shared_fast_math_flags() {
        let linked =
            (Flags::FLUSH_SUBNORMALS | Flags::FAST_MATH).linked_with(Flags::FAST_MATH | Flags::EXACT_DIVIDE_SQRT);
        assert_eq!(linked, Flags::FAST_MATH | Flags::EXACT_DIVIDE_SQRT);
    }
}
