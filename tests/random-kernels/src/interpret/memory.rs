//! Values, addresses, and the memory that work-items share.

use super::races::History;
use super::{Result, Undefined};
use crate::tree::{Location, Space, Type, Variable};
use std::collections::BTreeMap;

/// `None` is a byte whose value is unspecified.
pub type Byte = Option<u8>;

#[derive(Clone)]
pub enum Value {
    /// The bits of a scalar or a pointer, unless they are unspecified.
    Scalar(Option<u64>),
    /// A vector, a struct or a union.
    Aggregate(Vec<Byte>),
}

fn bits_of(bytes: &[Byte]) -> Option<u64> {
    bytes.iter().try_rfold(0, |high, byte| Some(high << 8 | u64::from((*byte)?)))
}

fn bytes_of(bits: Option<u64>, size: usize) -> impl Iterator<Item = Byte> {
    (0..size).map(move |position| bits.map(|bits| (bits >> (8 * position)) as u8))
}

impl Value {
    pub fn from_bytes(ty: &Type, bytes: &[Byte]) -> Self {
        match ty {
            Type::Scalar(_) | Type::Pointer(..) => Self::Scalar(bits_of(bytes)),
            _ => Self::Aggregate(bytes.to_vec()),
        }
    }

    pub fn from_lanes(ty: &Type, lanes: impl IntoIterator<Item = Option<u64>>) -> Self {
        Self::Aggregate(lanes.into_iter().flat_map(|lane| bytes_of(lane, ty.scalar().size())).collect())
    }

    pub fn write_to(&self, bytes: &mut [Byte]) {
        match self {
            Self::Scalar(bits) => bytes_of(*bits, bytes.len()).zip(bytes).for_each(|(new, byte)| *byte = new),
            Self::Aggregate(new) => bytes.copy_from_slice(new),
        }
    }

    /// One lane of a vector of type `ty`. A scalar is the same in every lane.
    pub fn lane(&self, ty: &Type, lane: usize) -> Option<u64> {
        match self {
            Self::Scalar(bits) => *bits,
            Self::Aggregate(bytes) => bits_of(&bytes[lane * ty.scalar().size()..][..ty.scalar().size()]),
        }
    }
}

/// An address has the number of its object in its high bits, so it survives any trip through integers and unions.
/// The objects are so far apart that no 32-bit index leads from one to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Variable(usize),
    Allocation(usize),
    LocalArgument(usize),
}

const OFFSET_BITS: u32 = 44;
const INDEX_BITS: u32 = 16;

impl Object {
    pub fn address(self) -> u64 {
        let (kind, index) = match self {
            Self::Variable(index) => (1, index),
            Self::Allocation(index) => (2, index),
            Self::LocalArgument(index) => (3, index),
        };
        (kind << INDEX_BITS | index as u64) << OFFSET_BITS
    }

    /// The object that an address points into, and the offset in it.
    pub fn at(address: u64) -> Result<(Self, usize)> {
        let number = (address >> OFFSET_BITS) as usize;
        let index = number % (1 << INDEX_BITS);
        let object = match number >> INDEX_BITS {
            1 => Self::Variable(index),
            2 => Self::Allocation(index),
            3 => Self::LocalArgument(index),
            _ => return Err(Undefined::OutOfBounds),
        };
        Ok((object, (address % (1 << OFFSET_BITS)) as usize))
    }
}

pub fn address_of(location: Location) -> u64 {
    Object::Allocation(location.allocation).address() + location.offset as u64
}

pub fn initial_bytes(variable: &Variable) -> Vec<Byte> {
    let given = variable.initial.iter().flatten().flat_map(|word| word.to_le_bytes()).map(Some);
    let rest = std::iter::repeat(variable.initial.is_some().then_some(0));
    given.chain(rest).take(variable.ty.size()).collect()
}

/// An object that is not private.
pub struct Shared {
    pub space: Space,
    pub bytes: Vec<Byte>,
    pub histories: Vec<History>,
}

impl Shared {
    pub fn new(space: Space, bytes: Vec<Byte>) -> Self {
        Self { space, histories: vec![History::default(); bytes.len()], bytes }
    }
}

pub type Memory = BTreeMap<Object, Shared>;
