//! A validated command, ready to be enqueued. [`crate::runtime::commands`] makes them.

use crate::backend::Op;
use crate::backend::recycled::{Pool, Recyclable, Recycled};
use crate::runtime::attendant::Attended;
use crate::runtime::cl::*;
use crate::runtime::memory::Access;
use crate::runtime::program::Entry;
use crate::runtime::transfer::End;
use crate::runtime::{Device, Memory, Result};
use crate::trace::{self, Label};
use smallvec::SmallVec;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub struct Command {
    pub(in crate::runtime) kind: cl_command_type,
    pub(in crate::runtime) work: Work,
    pub(in crate::runtime) order: Order,
    /// Its wait list may hold events of any context.
    pub(in crate::runtime) spans_contexts: bool,
    pub(in crate::runtime) resources: Resources,
    /// For the trace, the size of a transfer whose work does not show it.
    bytes: Option<usize>,
}

/// What a command keeps alive until it has ended.
#[derive(Default)]
pub struct Resources {
    pub uses: Recycled<Use>,
    pub others: SmallVec<[Arc<dyn Any + Send + Sync>; 4]>,
}

pub enum Work {
    Device(Op),
    /// A launch that the thread that submits it waits for.
    Attended(Box<Attended>),
    /// A copy of so many bytes, to the first end from the second, which the device does not reach both of.
    Relay(End, End, usize),
    /// Runs once all before it has ended: on a thread of the driver, or on the caller's if the call blocks.
    Host(Box<dyn FnOnce() -> Result<()> + Send>),
    /// A launch, and what the host does just before it, once all earlier commands have ended.
    After(Box<dyn FnOnce() + Send>, Box<Work>),
}

/// A command's place among the others of its queue, besides what its wait list says.
#[derive(Clone, Copy, Default)]
pub struct Order {
    pub after_all: bool,
    pub before_all: bool,
}

impl Order {
    pub const TOTAL: Self = Self { after_all: true, before_all: true };
}

/// Bytes of a buffer that a command touches.
#[derive(Clone)]
pub struct Use {
    pub memory: Arc<Memory>,
    pub range: Range<usize>,
    pub access: Access,
    pub place: Place,
}

impl Recyclable for Use {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<Use> = Pool::new(Vec::new());
        &POOL
    }
}

/// Which copy of a buffer.
#[derive(Clone)]
pub enum Place {
    QueueDevice,
    Host,
    Device(Arc<Device>),
}

impl Use {
    pub fn new(memory: &Arc<Memory>, range: Range<usize>, access: Access) -> Self {
        Self { range, ..Self::whole(memory.clone(), access) }
    }

    pub fn whole(memory: Arc<Memory>, access: Access) -> Self {
        Self { range: 0..memory.size, memory, access, place: Place::QueueDevice }
    }

    /// The device whose copy is used, in a queue of `device`; `None` for the host's.
    pub fn place<'a>(&'a self, device: &'a Arc<Device>) -> Option<&'a Arc<Device>> {
        match &self.place {
            Place::QueueDevice => Some(device),
            Place::Host => None,
            Place::Device(other) => Some(other),
        }
    }
}

impl Command {
    pub(in crate::runtime) fn new(kind: cl_command_type, work: Work) -> Self {
        Self::holding(kind, work, Resources::default())
    }

    pub(in crate::runtime) fn holding(kind: cl_command_type, work: Work, resources: Resources) -> Self {
        Self { kind, work, order: Order::default(), spans_contexts: false, resources, bytes: None }
    }

    pub(in crate::runtime) fn using(mut self, uses: impl IntoIterator<Item = Use>) -> Self {
        self.resources.uses.extend(uses);
        self
    }

    pub(in crate::runtime) fn transferring(self, bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    pub(in crate::runtime) fn keeping(mut self, other: Arc<dyn Any + Send + Sync>) -> Self {
        self.resources.others.push(other);
        self
    }

    pub(in crate::runtime) fn keeping_all<T: Any + Send + Sync>(
        self,
        others: impl IntoIterator<Item = Arc<T>>,
    ) -> Self {
        others.into_iter().fold(self, |command, other| command.keeping(other))
    }

    pub(in crate::runtime) fn check_writable(&self) -> Result<()> {
        let is_refused = |used: &Use| used.memory.is_immutable && used.access != Access::Read;
        ensure!(!self.resources.uses.iter().any(is_refused), CL_INVALID_OPERATION, "the buffer's memory is read-only");
        Ok(())
    }

    /// For a command that is being enqueued. One that hands memory over sees to that itself.
    pub(super) fn admit_uses(&self) -> Result<()> {
        let hands_over = [CL_COMMAND_ACQUIRE_GL_OBJECTS, CL_COMMAND_RELEASE_GL_OBJECTS].contains(&self.kind);
        self.resources.uses.iter().filter(|_| !hands_over).try_for_each(|used| used.memory.admit(used.access))
    }

    /// Whether it does more than order other commands. If a wait for someone else's data fails, that data is missing.
    pub(in crate::runtime) fn has_effect(&self) -> bool {
        let is_nothing = matches!(self.work, Work::Device(Op::Nothing)) && self.resources.uses.is_empty();
        !is_nothing && self.kind != CL_COMMAND_MARKER
            || [CL_COMMAND_WAIT_SIGNAL_AMD, CL_COMMAND_SEMAPHORE_WAIT_KHR].contains(&self.kind)
    }

    /// A kernel goes by its name, and any other command by the call that is enqueuing it.
    pub(super) fn label(&self) -> Option<Box<Label>> {
        let kernel = self.resources.others.iter().find_map(|other| other.downcast_ref::<Entry>());
        let (category, bytes) = match &self.work {
            _ if self.bytes.is_some() => ("transfer", self.bytes),
            Work::Device(Op::Nothing) => return None,
            Work::Device(Op::Launch(_)) | Work::Attended(_) | Work::After(..) => ("kernel", None),
            Work::Device(Op::Copy(copy)) => ("transfer", Some(copy.extent.iter().product())),
            Work::Device(Op::Fill(fill)) => ("transfer", Some(fill.extent.iter().product())),
            Work::Relay(.., bytes) => ("transfer", Some(*bytes)),
            Work::Device(Op::Sequence(_) | Op::Hint(..) | Op::Handshake(_)) | Work::Host(_) => ("command", None),
        };
        let name = kernel.map_or(trace::present_call(), |kernel| &kernel.info.name).into();
        Some(Box::new(Label { category, name, bytes }))
    }

    pub(in crate::runtime) fn on_host(
        kind: cl_command_type,
        work: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Self {
        Self::new(kind, Work::Host(Box::new(work)))
    }

    /// Does nothing but take its place in the queue.
    pub(in crate::runtime) fn empty(kind: cl_command_type) -> Self {
        Self::new(kind, Work::Device(Op::Nothing))
    }
}
