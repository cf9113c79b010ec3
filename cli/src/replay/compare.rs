//! Judges whether two drivers' results differ by more than OpenCL allows.

use super::launch::{Changes, Outcome};
use cl_sys::*;
use ferricl_capture::{Launch, Passed};

/// From the best to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// Only in the rounding of floating-point values.
    Close,
    /// The peer's two runs differ from each other, so the kernel's result depends on the order of its work-items.
    Varies,
    /// Says where and how much.
    Differs(String),
}

pub struct Comparison<'a> {
    pub launch: &'a Launch,
    pub before: &'a [Vec<u8>],
    pub tolerance: f64,
}

impl Comparison<'_> {
    pub fn verdict(&self, ours: &Outcome, theirs: &Outcome) -> Verdict {
        let of_block = |block| {
            let against = |result| self.of_block(block, result, &theirs.results[0]);
            let differs = |verdict| matches!(verdict, Verdict::Differs(_));
            match ours.results.iter().map(against).max().unwrap_or(Verdict::Same) {
                Verdict::Differs(_) if theirs.results[1..].iter().map(against).any(differs) => Verdict::Varies,
                verdict => verdict,
            }
        };
        (0..self.before.len()).map(of_block).max().unwrap_or(Verdict::Same)
    }

    fn of_block(&self, block: usize, one: &Changes, other: &Changes) -> Verdict {
        let [one, other] = [one, other].map(|changes| changes[block].as_ref().unwrap_or(&self.before[block]));
        if one == other {
            return Verdict::Same;
        }
        let is_its = |passed: &Passed| matches!(*passed, Passed::Memory { block: own, .. } if own == block);
        let argument = self.launch.arguments.iter().find(|argument| is_its(&argument.passed));
        let readings = match self.launch.memory[block].image {
            Some(image) => vec![Element::of_channel(image.channel)],
            None => Element::readings_of(argument.map_or("", |argument| &argument.base_type)),
        };
        // The first reading is the one to report.
        let mut found = readings.iter().map(|element| element.compare(one, other, self.tolerance));
        let Some(Mismatches { count, of, first }) =
            found.next().flatten().filter(|_| found.all(|other| other.is_some()))
        else {
            return Verdict::Close;
        };
        let (place, (index, ours, theirs)) =
            (argument.map_or("memory behind a pointer".into(), |argument| format!("'{}'", argument.name)), first);
        Verdict::Differs(format!("{place} differs in {count} of {of} values; [{index}] is {ours}, not {theirs}"))
    }
}

struct Mismatches {
    count: usize,
    of: usize,
    /// Its index and its two values.
    first: (usize, String, String),
}

/// A way to read a block.
#[derive(Clone, Copy)]
struct Element {
    number: Number,
    bytes: usize,
    /// It is in a vector of three, whose fourth lane is unspecified.
    has_padding: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Signed,
    Unsigned,
    /// An image's channel, which may be rounded either way.
    Normalised,
    Float,
    /// Part of a struct, where what is not a normal number may well be an integer.
    FloatOrInteger,
}

impl Element {
    /// A type that does not tell is read in each way that could explain a difference.
    fn readings_of(base_type: &str) -> Vec<Self> {
        let words: Vec<_> =
            base_type.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
        let scalar = words[0].trim_end_matches(|character: char| character.is_ascii_digit());
        let has_padding = words[0].ends_with('3') || base_type.contains("ext_vector_type(3)");
        let element = |number, bytes| Self { number, bytes, has_padding };
        let sign = if scalar.starts_with('u') { Number::Unsigned } else { Number::Signed };
        match scalar.strip_prefix('u').unwrap_or(scalar) {
            "half" => vec![element(Number::Float, 2)],
            "float" => vec![element(Number::Float, 4)],
            "double" => vec![element(Number::Float, 8)],
            "short" => vec![element(sign, 2)],
            "int" => vec![element(sign, 4)],
            "long" => vec![element(sign, 8)],
            // Kernels take bytes, and cast them to whatever they hold.
            "char" => vec![element(sign, 1), Self::in_struct(4), Self::in_struct(8)],
            _ => vec![Self::in_struct(4), Self::in_struct(8)],
        }
    }

    fn in_struct(bytes: usize) -> Self {
        Self { number: Number::FloatOrInteger, bytes, has_padding: false }
    }

    fn of_channel(channel: cl_channel_type) -> Self {
        let (number, bytes) = match channel {
            CL_FLOAT => (Number::Float, 4),
            CL_HALF_FLOAT => (Number::Float, 2),
            CL_UNORM_INT8 | CL_SNORM_INT8 => (Number::Normalised, 1),
            CL_UNORM_INT16 | CL_SNORM_INT16 => (Number::Normalised, 2),
            CL_SIGNED_INT8 | CL_UNSIGNED_INT8 => (Number::Unsigned, 1),
            CL_SIGNED_INT16 | CL_UNSIGNED_INT16 => (Number::Unsigned, 2),
            _ => (Number::Unsigned, 4),
        };
        Self { number, bytes, has_padding: false }
    }

    fn values(self, block: &[u8]) -> impl Iterator<Item = u64> {
        block.chunks(self.bytes).map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn signed(self, bits: u64) -> i64 {
        let unused = 64 - 8 * self.bytes;
        (bits << unused).cast_signed() >> unused
    }

    fn float(self, bits: u64) -> f64 {
        match self.bytes {
            2 => half::f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// Whether a program could well have computed this.
    fn is_plausible(self, bits: u64) -> bool {
        match self.number {
            Number::Float => self.float(bits).is_finite(),
            _ => self.float(bits) == 0.0 || (1e-20..1e20).contains(&self.float(bits).abs()),
        }
    }

    fn show(self, bits: u64) -> String {
        match self.number {
            Number::Signed => self.signed(bits).to_string(),
            Number::Unsigned | Number::Normalised => bits.to_string(),
            Number::FloatOrInteger if !self.is_plausible(bits) => format!("{bits:#x}"),
            _ if self.bytes < 8 => format!("{:e}", self.float(bits) as f32),
            _ => format!("{:e}", self.float(bits)),
        }
    }

    fn compare(self, ours: &[u8], theirs: &[u8], tolerance: f64) -> Option<Mismatches> {
        // A sum whose terms cancel has the error of its terms, for which the block's typical value stands.
        let sizes = self.values(theirs).filter(|&bits| self.is_plausible(bits)).map(|bits| self.float(bits).abs());
        let mut sizes: Vec<_> = sizes.filter(|&size| size > 0.0).step_by(1 + theirs.len() / (1 << 20) * 2).collect();
        sizes.sort_by(f64::total_cmp);
        let typical = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
        let tolerance = if self.bytes == 2 { tolerance.max(4.0 * f64::from(half::f16::EPSILON)) } else { tolerance };

        let agree = |one: u64, other: u64| match self.number {
            Number::Signed | Number::Unsigned => false,
            Number::Normalised => one.abs_diff(other) == 1 || self.signed(one).abs_diff(self.signed(other)) == 1,
            Number::Float if self.float(one).is_nan() => self.float(other).is_nan(),
            Number::Float | Number::FloatOrInteger => {
                let (a, b) = (self.float(one), self.float(other));
                self.is_plausible(one) && self.is_plausible(other) && (a - b).abs() <= tolerance * b.abs().max(typical)
            }
        };
        let pairs = self.values(ours).zip(self.values(theirs)).enumerate();
        let mut mismatches = pairs.filter(|&(index, (one, other))| {
            one != other && !(self.has_padding && index % 4 == 3) && !agree(one, other)
        });
        let (index, (one, other)) = mismatches.next()?;
        let first = (index, self.show(one), self.show(other));
        Some(Mismatches { count: 1 + mismatches.count(), of: ours.len().div_ceil(self.bytes), first })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree<T: bytemuck::Pod>(base_type: &str, ours: &[T], theirs: &[T]) -> bool {
        let [ours, theirs] = [ours, theirs].map(bytemuck::cast_slice);
        Element::readings_of(base_type).iter().any(|element| element.compare(ours, theirs, 1e-4).is_none())
    }

    #[test]
    fn floats_may_differ_in_their_rounding() {
        assert!(agree("float*", &[1.00001f32, 5.0, 1e-7, f32::NAN], &[1.0, 5.0, -1e-7, -f32::NAN]));
        assert!(agree("struct particle*", &[1.00001f64, 2.0], &[1.0, 2.0]));
        assert!(agree("float __attribute__((ext_vector_type(3)))*", &[1f32, 2.0, 3.0, 9.0], &[1.0, 2.0, 3.0, 0.0]));
        assert!(!agree("float*", &[1.001f32, 1.0], &[1.0, 1.0]));
        assert!(!agree("float*", &[f32::NAN], &[1.0]) && !agree("float*", &[1.0], &[f32::INFINITY]));
    }

    #[test]
    fn one_huge_value_does_not_excuse_the_others() {
        assert!(!agree("float*", &[f32::MAX, 2.0, 1.0, 1.0], &[f32::MAX, 1.0, 1.0, 1.0]));
    }

    #[test]
    fn integers_are_exact_whatever_type_they_are_passed_as() {
        for base_type in ["int*", "uint4*", "struct pair*", "uchar*", "void*"] {
            assert!(!agree(base_type, &[1_000_001, 7], &[1_000_000, 7]), "{base_type}");
            assert!(!agree(base_type, &[-2, 7], &[-3, 7]), "{base_type}");
        }
    }
}
