//! What HIP and CUDA share: everything but the table of functions in [`api`] and the description of a device.

#[macro_use]
mod api;
mod clock;
pub mod cuda;
mod exit;
mod graph;
pub mod hip;
mod launch;
mod marker;
mod memory;
mod module;
mod spares;
mod staging;
mod stream;
mod transfer;
mod variants;
mod wait;

pub use graph::Replays;
pub use module::GpuFunction;
pub use stream::GpuStream;

use super::{Address, Caps, Device, Fault, Found, Function, Memory, Pitched, Placement, Stream, Transfer};
use crate::compiler::Code;
use api::{Call, Handle, Vendor};
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// A GPU and its vendor's runtime both live as long as the process.
pub struct Gpu {
    vendor: &'static dyn Vendor,
    ordinal: i32,
    caps: Caps,
    /// The most groups that one launch takes, by dimension.
    max_groups: [u64; 3],
    /// The vendor's context, made on first use: that takes a good part of a second.
    context: OnceLock<Handle>,
    /// For synchronous copies and for reading the clock. Nothing is left running on it.
    own_stream: Mutex<Option<Handle>>,
    /// The devices that we have tried to connect to, and how that went.
    connections: Mutex<Vec<(i32, bool)>>,
    markers: marker::Spares,
    spares: spares::Spares,
    staging: staging::Pool,
    clock: clock::Clock,
    _in_use: crate::process::InUse,
}

impl Gpu {
    fn offer(vendor: &'static dyn Vendor, ordinal: i32, caps: Caps, max_groups: [u64; 3]) -> Arc<dyn Device> {
        let gpu = Self {
            vendor,
            ordinal,
            caps,
            max_groups,
            context: OnceLock::new(),
            own_stream: Mutex::default(),
            connections: Mutex::default(),
            markers: Default::default(),
            spares: Default::default(),
            staging: Default::default(),
            clock: Default::default(),
            _in_use: crate::process::VENDORS.begin_use(),
        };
        Arc::new(&*Box::leak(Box::new(gpu)))
    }

    fn context(&self) -> Result<Handle, Fault> {
        if let Some(&context) = self.context.get() {
            return Ok(context);
        }
        let running = exit::Running::begin()?;
        let context = self.vendor.open(self.ordinal)?;
        self.vendor.warm_up(&Call::new(self.vendor, context, running)?)?;
        exit::watch();
        Ok(*self.context.get_or_init(|| context))
    }

    /// Makes this GPU current on the thread until the result is dropped.
    fn enter(&self) -> Result<Call, Fault> {
        let running = exit::Running::begin()?;
        Call::new(self.vendor, self.context()?, running)
    }

    fn shares_vendor(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.vendor, other.vendor)
    }

    /// `other`, if it is another GPU of this vendor that the hardware lets this one reach.
    fn peer(&self, other: &dyn Device) -> Option<&'static Self> {
        let other = other.as_gpu()?;
        let _running = exit::Running::begin().ok()?;
        let (call, mut can) = (Call::without_device(self.vendor), 0);
        if self.shares_vendor(other) && self.ordinal != other.ordinal {
            vendor!(call.can_reach_peer(&mut can, self.ordinal, other.ordinal)).ok()?;
        }
        (can != 0).then_some(other)
    }

    /// Runs `work` on a stream that the application's commands never hold up, and waits for it.
    fn on_own_stream<T>(&self, work: impl FnOnce(&Call, Handle) -> Result<T, Fault>) -> Result<T, Fault> {
        let (call, mut slot) = (self.enter()?, self.own_stream.lock());
        let stream = match *slot {
            Some(stream) => stream,
            None => *slot.insert(stream::create(&call)?),
        };
        let result = work(&call, stream)?;
        self.drain(stream).map(|()| result)
    }

    /// Waits until a stream is idle. Nobody else may submit to it meanwhile.
    fn drain(&self, stream: Handle) -> Result<(), Fault> {
        wait::until(|| self.enter().and_then(|call| Ok(call.is_done(call.stream_query, stream)?.then_some(()))))
    }
}

impl Device for &'static Gpu {
    fn caps(&self) -> &Caps {
        &self.caps
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>, Fault> {
        memory::allocate(self, bytes, placement)
    }

    fn load(&self, code: &Code) -> Result<Vec<Function>, Fault> {
        module::load(self, code)
    }

    fn stream(&self) -> Result<Box<dyn Stream>, Fault> {
        Ok(Box::new(GpuStream::new(self)?))
    }

    fn free_memory(&self) -> Result<u64, Fault> {
        memory::free_bytes(self)
    }

    fn as_gpu(&self) -> Option<&'static Gpu> {
        Some(self)
    }

    fn is_peer(&self, other: &dyn Device) -> bool {
        self.peer(other).is_some()
    }

    fn connect(&self, other: &dyn Device) -> bool {
        let Some(peer) = self.peer(other) else { return false };
        let mut connections = self.connections.lock();
        if let Some(&(_, outcome)) = connections.iter().find(|(ordinal, _)| *ordinal == peer.ordinal) {
            return outcome;
        }
        let status = peer.context().and_then(|context| self.enter().map(|call| call.vendor.enable_peer(context)));
        connections.push_mut((peer.ordinal, matches!(status, Ok(api::SUCCESS | api::PEER_ACCESS_ALREADY_ENABLED)))).1
    }

    unsafe fn register(&self, address: Address, bytes: usize) -> Result<Box<dyn Memory>, Fault> {
        memory::register(self, address, bytes)
    }

    unsafe fn copy_now(&self, to: Pitched, from: Pitched, bytes: usize) -> Result<(), Fault> {
        let copy = Transfer { to, from, extent: [bytes, 1, 1] };
        // SAFETY: the caller vouches for both ranges, and we wait for the copy.
        self.on_own_stream(|call, stream| unsafe { transfer::copy(self, call, stream, copy).map(drop) })
    }
}

impl Found {
    /// Offers each GPU that can be described, and notes why the others are left out.
    fn of_gpus(
        notes: Vec<String>,
        count: Result<i32, Fault>,
        describe: impl Fn(i32) -> Result<Arc<dyn Device>, Fault>,
    ) -> Self {
        let mut found = Self { devices: Vec::new(), notes };
        let count = count.inspect_err(|fault| found.notes.push(format!("the GPUs cannot be listed: {fault}.")));
        for ordinal in 0..count.unwrap_or(0) {
            match describe(ordinal) {
                Ok(device) => found.devices.push(device),
                Err(fault) => found.notes.push(format!("GPU {ordinal} is left out: {fault}.")),
            }
        }
        found
    }
}
