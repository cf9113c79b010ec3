//! The host's part of a case: the memory that it allocates, and the launches that it makes.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Their contents carry over from one launch to the next.
    pub allocations: Vec<Allocation>,
    pub launches: Vec<Launch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    pub name: String,
    pub storage: Storage,
    pub contents: Data,
    /// Whether the contents are checked after each launch, which those that hold addresses cannot be.
    pub is_compared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    Buffer,
    Svm,
    /// SVM that the kernel may reach otherwise than through a pointer argument, which the driver must be told.
    IndirectSvm,
}

/// A byte offset in an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub allocation: usize,
    pub offset: usize,
}

/// Bytes that may hold SVM addresses, which are known only at run time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// The offset of each address in the bytes, and what it points to.
    pub addresses: Vec<(usize, Location)>,
}

impl Data {
    pub fn words(words: impl IntoIterator<Item = u32>) -> Self {
        Self { bytes: words.into_iter().flat_map(u32::to_le_bytes).collect(), addresses: Vec::new() }
    }

    /// Some zero bytes, and then an address.
    pub fn address_after(zeros: usize, location: Location) -> Self {
        Self { bytes: vec![0; zeros + 8], addresses: vec![(zeros, location)] }
    }

    pub fn resolve(&self, address_of: impl Fn(Location) -> u64) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &(offset, location) in &self.addresses {
            bytes[offset..offset + 8].copy_from_slice(&address_of(location).to_le_bytes());
        }
        bytes
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub range: NdRange,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    /// An SVM pointer or a buffer. A buffer with an offset is passed as a sub-buffer.
    Memory(Location),
    /// So many bytes of local memory.
    Local(usize),
    Value(Data),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NdRange {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// With none, the driver chooses. The kernel must then not ask about its group.
    pub local: Option<[usize; 3]>,
}

impl NdRange {
    pub fn items(&self) -> usize {
        self.global.iter().product()
    }

    /// The size of a whole group. Where the driver chooses, any size gives the same results.
    pub fn group_size(&self) -> [usize; 3] {
        self.local.unwrap_or([1; 3])
    }

    pub fn groups(&self) -> [usize; 3] {
        std::array::from_fn(|d| self.global[d].div_ceil(self.group_size()[d]))
    }

    pub fn is_uniform(&self) -> bool {
        self.global.iter().zip(self.group_size()).all(|(global, local)| global.is_multiple_of(local))
    }
}

impl Schedule {
    fn describe(&self, argument: &Argument) -> String {
        let name = |at: &Location| match (&self.allocations[at.allocation].name, at.offset) {
            (name, 0) => name.clone(),
            (name, offset) => format!("{name} + {offset} bytes"),
        };
        match argument {
            Argument::Memory(location) => name(location),
            Argument::Local(size) => format!("{size} local bytes"),
            Argument::Value(data) => match data.addresses.first() {
                Some((_, location)) => format!("the address of {}", name(location)),
                None => format!("{:#x}", data.bytes.iter().rfold(0, |high, &byte| high << 8 | u128::from(byte))),
            },
        }
    }
}

/// Writes the schedule as comments of OpenCL C.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, Allocation { name, storage, contents, .. }) in self.allocations.iter().enumerate() {
            writeln!(f, "// Allocation {index}, {name}: {storage:?} of {} bytes", contents.bytes.len())?;
        }
        for (index, Launch { range, arguments }) in self.launches.iter().enumerate() {
            let used = |sizes: [usize; 3]| format!("{:?}", &sizes[..range.dimensions]);
            let (offset, global, local) = (used(range.offset), used(range.global), range.local.map(used));
            let local = local.as_deref().unwrap_or("not given");
            let arguments = arguments.iter().map(|argument| self.describe(argument)).collect::<Vec<_>>().join(", ");
            writeln!(f, "// Launch {index}: offset {offset}, global {global}, local {local}, arguments ({arguments})")?;
        }
        Ok(())
    }
}
