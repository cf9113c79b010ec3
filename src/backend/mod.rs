//! The devices behind the runtime.
//!
//! A back end sees addresses and machine code, never a `cl_*` handle, an event or a reference count. It trusts the
//! runtime's validation and reports only what cannot be foreseen.

mod caps;
pub mod cpu;
pub mod file_memory;
pub mod gpu;
mod host_memory;
mod host_ops;
pub mod offline;
mod op;
pub mod recycled;
mod shadow;
mod variants;

pub use caps::{Caps, GpuCaps, Maker, PciAddress};
pub use host_memory::HostMemory;
pub use op::{Advice, Batch, Fill, Hint, Launch, Op, Pitched, Reach, Sequence, Transfer};
pub use shadow::Shadow;

use crate::clock::Times;
use crate::compiler::Code;
use crate::settings::SETTINGS;
use crate::signals;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

/// An address in the one address space that the host and all devices share.
pub type Address = u64;

/// A position in a stream. The first operation has ticket 1.
pub type Ticket = u64;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("out of memory")]
    OutOfMemory,
    #[error("{0}")]
    Failed(String),
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::OutOfMemory {
            Self::OutOfMemory
        } else {
            Self::Failed(error.to_string())
        }
    }
}

pub trait Device: Send + Sync {
    fn caps(&self) -> &Caps;
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>, Fault>;
    /// A failure's text belongs in the build log.
    fn load(&self, code: &Code) -> Result<Program, Fault>;
    fn stream(&self) -> Result<Box<dyn Stream>, Fault>;

    fn free_memory(&self) -> Result<u64, Fault>;

    /// What we have on the GPU since it was last reset.
    fn as_gpu(&self) -> Option<&'static gpu::Gpu> {
        None
    }

    /// Whether the hardware lets this device reach the memory of `other`, a different device.
    fn is_peer(&self, _other: &dyn Device) -> bool {
        false
    }

    /// Lets this device reach the memory of `other` from now on, if it can.
    fn connect(&self, _other: &dyn Device) -> bool {
        false
    }

    /// A device of some of this one's compute units, by index.
    fn subdivide(&self, _units: &[usize]) -> Option<Arc<dyn Device>> {
        None
    }

    /// The compute units, grouped by what they share. Empty if that is unknown.
    fn units_sharing(&self, _domain: Domain) -> Vec<Vec<usize>> {
        Vec::new()
    }

    /// Lets kernels work on host memory where it lies, at the address of the result.
    ///
    /// # Safety
    /// The range stays mapped while the result lives.
    unsafe fn register(&self, address: Address, bytes: usize) -> Result<Box<dyn Memory>, Fault>;

    /// Allocates the device's own memory such that another process can map it.
    fn allocate_shareable(&self, bytes: usize) -> Result<Arc<dyn Shareable>, Fault>;

    /// Maps the first `bytes` of the memory that a descriptor stands for. The descriptor stays the caller's.
    fn import(&self, descriptor: BorrowedFd<'_>, kind: Exported, bytes: usize) -> Result<Box<dyn Memory>, Fault>;

    /// Copies at once, outside any stream. Each side is host memory, or belongs to this device or a connected one.
    ///
    /// # Safety
    /// Both ranges are allocated and do not overlap.
    unsafe fn copy_now(&self, to: Pitched, from: Pitched, bytes: usize) -> Result<(), Fault>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Device,
    /// Host memory that kernels reach at its host address, and that transfers use at full speed without blocking.
    PinnedHost,
    /// Pages that move to whichever of the host and the GPUs uses them.
    Managed,
}

/// What the cores of a CPU may share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    NumaNode,
    /// The data cache of this level.
    Cache(u32),
}

/// An allocation, freed on drop. No operation in flight may refer to it then.
pub trait Memory: Send + Sync {
    fn address(&self) -> Address;
}

pub trait Shareable: Memory {
    /// For [`Exported::Shareable`].
    fn descriptor(&self) -> Result<OwnedFd, Fault>;
    fn dma_buf(&self) -> Result<OwnedFd, Fault>;
}

/// What a descriptor of memory is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exported {
    /// That of a [`Shareable`] on the same device.
    Shareable,
    /// What the device's Vulkan driver calls an opaque descriptor.
    Opaque,
    DmaBuf,
}

impl<T: Memory + ?Sized> Memory for Arc<T> {
    fn address(&self) -> Address {
        T::address(self)
    }
}

/// Memory that someone else owns.
impl Memory for Address {
    fn address(&self) -> Address {
        *self
    }
}

/// Code on a device: a function for each of its kernels, and the memory of each variable that the host may access.
#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub variables: Vec<Box<dyn Memory>>,
}

/// Memory within something that has to stay loaded meanwhile.
struct Within<T> {
    _owner: T,
    address: Address,
}

impl<T: Send + Sync> Memory for Within<T> {
    fn address(&self) -> Address {
        self.address
    }
}

/// A loaded kernel, which keeps its module loaded.
#[derive(Clone)]
pub enum Function {
    Cpu(Arc<cpu::CpuFunction>),
    Gpu(Arc<gpu::GpuFunction>),
    /// Of a device that only compiles.
    Offline(Arc<Needs>),
}

impl Function {
    pub fn needs(&self) -> Needs {
        match self {
            Self::Cpu(function) => function.needs(),
            Self::Gpu(function) => function.general.needs,
            Self::Offline(needs) => **needs,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub max_group_items: usize,
    /// For the kernel's own local variables.
    pub local_bytes: u64,
    pub private_bytes: u64,
    /// On a GPU, those of a work-item.
    pub registers: u32,
}

/// How closely the runtime means to follow an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    None,
    Times,
}

/// An operation that has all it needs, such as its machine code, with the stream that it is for.
pub enum Prepared<'s> {
    Cpu(&'s cpu::CpuStream, cpu::Work),
    Gpu(&'s gpu::GpuStream, Op),
}

impl Prepared<'_> {
    /// # Safety
    /// The operation is valid for the device, and all that it refers to lives until its ticket is reached.
    pub unsafe fn submit(self, tracking: Tracking) -> Result<Ticket, Fault> {
        // SAFETY: the caller vouches for the operation.
        unsafe {
            match self {
                Self::Cpu(stream, work) => Ok(stream.submit(work, tracking)),
                Self::Gpu(stream, op) => stream.submit(op, tracking),
            }
        }
    }
}

/// Runs operations in order. One thread submits at a time; any may wait.
pub trait Stream: Send + Sync {
    /// Does what may take long and is no part of the operation's own time, such as compiling a kernel.
    fn prepare(&self, op: Op) -> Result<Prepared<'_>, Fault>;

    fn as_gpu(&self) -> Option<&gpu::GpuStream> {
        None
    }

    /// Says that someone may yet wait for the last operation alone, before others come behind it.
    fn mark(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether preparing or submitting `op` may keep the caller: for a compilation, or until earlier operations are
    /// done.
    fn blocks_on(&self, op: &Op) -> bool;

    /// Whether [`Stream::after`] works with `other`.
    fn can_follow(&self, other: &dyn Stream) -> bool;

    /// Makes later operations wait, on the device, until `other` reaches `ticket`.
    fn after(&self, other: &dyn Stream, ticket: Ticket) -> Result<(), Fault>;

    /// Makes sure that all submitted operations will run even if nobody waits.
    fn flush(&self);

    /// The last operation that is known to have ended, well or not. Does not block.
    fn reached(&self) -> Ticket;

    /// Returns a reached ticket of at least `ticket`. The calling thread may be put to work.
    fn wait(&self, ticket: Ticket) -> Ticket;

    /// How a reached operation ended. Each ticket is asked about once, in order.
    fn outcome(&self, ticket: Ticket) -> Result<Option<Times>, Fault>;

    /// Runs one operation to its end, on a stream that nobody else uses.
    ///
    /// # Safety
    /// As for [`Prepared::submit`].
    unsafe fn run(&self, op: Op) -> Result<(), Fault> {
        // SAFETY: the caller vouches for `op`.
        let ticket = unsafe { self.prepare(op)?.submit(Tracking::None) }?;
        self.wait(ticket);
        self.outcome(ticket).map(drop)
    }
}

/// What one back end found.
#[derive(Default)]
pub struct Found {
    pub devices: Vec<Arc<dyn Device>>,
    /// The library in use, and each thing that is missing with its remedy.
    pub notes: Vec<String>,
}

/// Looks for every back end's devices, GPUs first.
pub fn discover() -> Vec<(&'static str, Found)> {
    let backends =
        [("hip", gpu::hip::discover as fn() -> Found), ("cuda", gpu::cuda::discover), ("cpu", cpu::discover)];
    let search = |(name, discover): (&'static str, fn() -> Found)| {
        let found = if SETTINGS.backends.as_ref().is_none_or(|wanted| wanted.iter().any(|wanted| wanted == name)) {
            // A vendor's runtime starts threads of its own.
            signals::blocked(discover)
        } else {
            Found {
                devices: Vec::new(),
                notes: vec![format!("FERRICL_BACKENDS leaves it out. Add `{name}` to use it.")],
            }
        };
        found.notes.iter().for_each(|note| log::info!("{name}: {note}"));
        (name, found)
    };
    backends.into_iter().map(search).collect()
}
