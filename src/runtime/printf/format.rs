//! Turns a format and its arguments, packed as [`abi::printf`](crate::compiler::abi::printf) says, into text.

use crate::compiler::abi::printf::{CONSTANT_POINTER, FLOAT, STRING};
use std::ffi::{CStr, CString, c_char, c_int};

/// Gives the string at an address of constant memory, where the host can read that.
pub type StringAt<'a> = &'a dyn Fn(u64) -> Option<&'a CStr>;

pub fn take_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a CStr> {
    let string = CStr::from_bytes_until_nul(bytes).ok()?;
    *bytes = &bytes[string.count_bytes() + 1..];
    Some(string)
}

fn take_while<'a>(bytes: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    bytes.split_off(..bytes.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
}

pub fn write(mut format: &[u8], mut arguments: &[u8], string_at: StringAt<'_>, text: &mut Vec<u8>) {
    while let Some(&byte) = format.split_off_first() {
        let mut rest = format;
        if byte != b'%' {
            text.push(byte);
        } else if let Some(rest) = format.strip_prefix(b"%") {
            text.push(b'%');
            format = rest;
        } else if Conversion::parse(&mut rest)
            .and_then(|conversion| conversion.write(&mut arguments, string_at, text))
            .is_some()
        {
            format = rest;
        } else {
            // A conversion that is malformed or has no argument is printed as it stands.
            text.push(byte);
        }
    }
}

struct Conversion<'a> {
    /// Flags, width and precision.
    style: &'a [u8],
    /// The size that the length modifier gives an integer.
    integer_bytes: usize,
    letter: u8,
}

impl<'a> Conversion<'a> {
    fn parse(format: &mut &'a [u8]) -> Option<Self> {
        let style = take_while(format, b"-+ #.0123456789");
        if !take_while(format, b"v").is_empty() {
            take_while(format, b"0123456789");
        }
        let integer_bytes = match take_while(format, b"hlzt") {
            b"hh" => 1,
            b"h" => 2,
            b"l" | b"ll" | b"z" | b"t" => 8,
            _ => 4,
        };
        // C's `printf` would try to honour a width of billions.
        let is_sane = style.split(|byte| !byte.is_ascii_digit()).all(|number| number.len() <= 6);
        Some(Self { style, integer_bytes, letter: *format.split_off_first().filter(|_| is_sane)? })
    }

    fn write(&self, arguments: &mut &[u8], string_at: StringAt<'_>, text: &mut Vec<u8>) -> Option<()> {
        let tag = *arguments.split_off_first()?;
        if tag == STRING {
            return self.append(text, "s", Scalar::Text(take_string(arguments)?));
        }
        let &[size, lanes] = arguments.split_off(..2)? else { return None };
        let data = arguments.split_off(..usize::from(size) * usize::from(lanes)).filter(|_| (1..=8).contains(&size))?;
        if (tag, self.letter) == (CONSTANT_POINTER, b's') {
            return self.append(text, "s", Scalar::Text(string_at(u64::from_le_bytes(*data.first_chunk()?))?));
        }
        data.chunks(size.into()).enumerate().try_for_each(|(index, lane)| {
            text.extend((index > 0).then_some(b','));
            self.write_lane(tag, lane, text)
        })
    }

    fn write_lane(&self, tag: u8, lane: &[u8], text: &mut Vec<u8>) -> Option<()> {
        let bits = lane.iter().rfold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.integer_bytes.min(lane.len());
        let letter = char::from(self.letter);
        match self.letter {
            b'd' | b'i' => self.append(text, "lld", Scalar::Integer((bits << unused) as i64 >> unused)),
            b'o' | b'u' | b'x' | b'X' => {
                self.append(text, &format!("ll{letter}"), Scalar::Integer((bits << unused >> unused) as i64))
            }
            b'c' => self.append(text, "c", Scalar::Integer(bits as i64 & 0xff)),
            b'p' => self.append(text, "#llx", Scalar::Integer(bits as i64)),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' if tag == FLOAT => {
                let value = match lane.len() {
                    2 => half::f16::from_bits(bits as u16).into(),
                    4 => f32::from_bits(bits as u32).into(),
                    _ => f64::from_bits(bits),
                };
                // OpenCL C spells a NaN without a sign.
                self.append(text, &letter.to_string(), Scalar::Float(if value.is_nan() { f64::NAN } else { value }))
            }
            _ => None,
        }
    }

    /// `ending` is the C conversion that suits `value`, after any flag that it needs.
    fn append(&self, text: &mut Vec<u8>, ending: &str, value: Scalar<'_>) -> Option<()> {
        let (flag, ending) = ending.split_at(usize::from(ending.starts_with('#')));
        let format = CString::new([b"%", flag.as_bytes(), self.style, ending.as_bytes()].concat()).ok()?;
        let write = |to: *mut c_char, room: usize| -> c_int {
            // SAFETY: the format has one conversion, which matches the value, and `to` has `room` bytes.
            unsafe {
                match value {
                    Scalar::Integer(value) => libc::snprintf(to, room, format.as_ptr(), value),
                    Scalar::Float(value) => libc::snprintf(to, room, format.as_ptr(), value),
                    Scalar::Text(value) => libc::snprintf(to, room, format.as_ptr(), value.as_ptr()),
                }
            }
        };
        let (start, length) = (text.len(), usize::try_from(write(std::ptr::null_mut(), 0)).ok()?);
        text.resize(start + length + 1, 0);
        write(text[start..].as_mut_ptr().cast(), length + 1);
        text.pop().map(drop)
    }
}

#[derive(Clone, Copy)]
enum Scalar<'a> {
    Integer(i64),
    Float(f64),
    Text(&'a CStr),
}
