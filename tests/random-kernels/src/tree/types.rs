//! The types of OpenCL C that the tree can name.

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
}

use Scalar::*;

impl Scalar {
    pub const INTEGERS: [Self; 8] = [Char, UChar, Short, UShort, Int, UInt, Long, ULong];

    pub fn size(self) -> usize {
        match self {
            Char | UChar => 1,
            Short | UShort => 2,
            Int | UInt | Float => 4,
            Long | ULong | Double => 8,
        }
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float | Double)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    /// The unsigned integer type of the same size.
    pub fn unsigned(self) -> Self {
        [UChar, UShort, UInt, ULong][self.size().ilog2() as usize]
    }

    /// The type in which C computes with this one.
    pub fn promoted(self) -> Self {
        if self.size() < 4 { Int } else { self }
    }

    pub fn min(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }

    /// The bits that represent an integer, which wraps if it is out of range.
    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }

    /// The integer that these bits represent.
    pub fn integer(self, bits: u64) -> i128 {
        let value = i128::from(bits);
        if value > self.max() { value - (1 << self.bits()) } else { value }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
    Generic,
}

/// The structs and unions. None has padding, so the layout of each is the same on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Record {
    Pair,
    /// A struct so large that a compiler may copy or clear it with a library call.
    Big,
    Holder,
    Pun,
    Parts,
}

impl Record {
    pub const BIG_WORDS: usize = 200;

    pub fn is_union(self) -> bool {
        matches!(self, Self::Pun | Self::Parts)
    }

    pub fn fields(self) -> Vec<(&'static str, Type)> {
        let array = |element: Scalar, length| Type::from(element).array(length);
        let pointer = Type::from(UInt).pointer(Space::Global);
        match self {
            Self::Pair => vec![("low", UInt.into()), ("high", Short.into()), ("bytes", array(UChar, 2))],
            Self::Big => vec![("words", array(UInt, Self::BIG_WORDS))],
            Self::Holder => vec![("tag", Long.into()), ("pointer", pointer)],
            Self::Pun => vec![("bits", ULong.into()), ("pointer", pointer)],
            Self::Parts => vec![("whole", ULong.into()), ("words", array(UInt, 2)), ("halves", array(Short, 4))],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, usize),
    Record(Record),
    Pointer(Space, Rc<Type>),
    Array(Rc<Type>, usize),
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Self {
        Self::Record(record)
    }
}

impl Type {
    pub fn pointer(self, space: Space) -> Self {
        Self::Pointer(space, Rc::new(self))
    }

    pub fn array(self, length: usize) -> Self {
        Self::Array(Rc::new(self), length)
    }

    /// The size in bytes. A vector of three is packed, as `vload3` has it, so no pointer may point to one.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * lanes,
            Self::Record(record) => {
                let sizes = record.fields().into_iter().map(|(_, field)| field.size());
                if record.is_union() { sizes.max().unwrap_or(0) } else { sizes.sum() }
            }
            Self::Pointer(..) => 8,
            Self::Array(element, length) => element.size() * length,
        }
    }

    /// The type of a scalar, or of each lane of a vector. A pointer computes as its address does.
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => *scalar,
            Self::Pointer(..) => ULong,
            Self::Record(_) | Self::Array(..) => panic!("{self:?} is not a number"),
        }
    }

    /// A number with as many lanes as this one.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match self {
            Self::Vector(_, lanes) => Self::Vector(scalar, *lanes),
            _ => Self::Scalar(scalar),
        }
    }
}
