//! What HIP and CUDA share: everything but the table of functions in [`api`] and the description of a device.

#[macro_use]
mod api;
mod call;
mod clock;
pub mod cuda;
mod device;
mod exit;
mod formats;
mod graph;
pub mod hip;
mod interop;
mod launch;
mod managed;
mod marker;
mod memory;
mod module;
mod race;
mod registrations;
mod spares;
mod staging;
mod stream;
mod transfer;
mod variants;
mod wait;

pub use graph::Replays;
pub use interop::{ExternalSemaphore, GlBuffer, Handshake, Pointee};
pub use module::GpuFunction;
pub use stream::GpuStream;

use super::{Address, Caps, Fault};
use crate::signals;
use api::{Handle, STREAM_NON_BLOCKING, Vendor};
use call::Call;
use marker::Marker;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::OnceLock;

/// HIP's streams of one priority share a few hardware queues, and so may wait for each other's kernels.
const OWN_STREAM_PRIORITY: c_int = -1;

/// All that we have on a GPU, until the application resets it through HIP or CUDA. That destroys what our handles
/// stand for, so this then refuses every call and frees nothing, and the device gets a new one.
pub struct Gpu {
    vendor: &'static dyn Vendor,
    ordinal: i32,
    caps: Caps,
    /// The most groups that one launch takes, by dimension.
    max_groups: [u64; 3],
    /// On first use, since that takes a good part of a second.
    opened: OnceLock<Opened>,
    opening: Mutex<()>,
    /// Why it has been given up.
    loss: OnceLock<Fault>,
    /// The devices that we have tried to connect to, and how that went.
    connections: Mutex<Vec<(&'static Self, bool)>>,
    /// Streams are never destroyed. HIP 6 would wait for other streams' kernels, and keep the address for its graphs.
    idle_streams: Mutex<Vec<Handle>>,
    markers: marker::Spares,
    /// The end of each block that we have from the vendor, by its start.
    blocks: Mutex<BTreeMap<Address, Address>>,
    semaphore_maker: OnceLock<Option<interop::SemaphoreMaker>>,
    spares: spares::Spares,
    staging: staging::Pool,
    clock: clock::Clock,
}

struct Opened {
    context: Handle,
    /// A small allocation and its id. A reset frees it, which is how we learn of one.
    sentinel: (Address, u64),
    /// For synchronous copies and for reading the clock. Nothing is left running on it.
    own_stream: Mutex<Handle>,
}

impl Gpu {
    fn new(vendor: &'static dyn Vendor, ordinal: i32, caps: Caps, max_groups: [u64; 3]) -> &'static Self {
        let (opened, opening, loss, connections, idle_streams, markers, spares, staging, clock) = Default::default();
        let blocks = Mutex::default();
        Box::leak(Box::new(Self {
            vendor,
            ordinal,
            caps,
            max_groups,
            opened,
            opening,
            loss,
            connections,
            idle_streams,
            markers,
            blocks,
            semaphore_maker: OnceLock::new(),
            spares,
            staging,
            clock,
        }))
    }

    fn opened(&self) -> Result<&Opened, Fault> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let (call, _alone) = (Call::begin(self.vendor)?, self.opening.lock());
        match self.opened.get() {
            Some(opened) => Ok(opened),
            // The runtime starts threads of its own.
            None => signals::blocked(|| self.open(call)).map(|opened| self.opened.get_or_init(|| opened)),
        }
    }

    fn open(&self, call: Call) -> Result<Opened, Fault> {
        let context = self.vendor.open(self.ordinal)?;
        let (call, mut address, mut stream) = (call.in_context(context)?, 0, Handle::default());
        vendor!(call.allocate(&mut address, 1))?;
        let created = vendor!(call.stream_create(&mut stream, STREAM_NON_BLOCKING, OWN_STREAM_PRIORITY));
        let id = created.and_then(|()| call.allocation_id(address)).inspect_err(|_| _ = vendor!(call.free(address)))?;
        self.vendor.warm_up();
        exit::watch();
        Ok(Opened { context, sentinel: (address, id), own_stream: stream.into() })
    }

    /// Makes this GPU current on the thread until the result is dropped.
    fn enter(&self) -> Result<Call, Fault> {
        self.check_known_loss()?;
        let &Opened { context, sentinel: (address, id), .. } = self.opened()?;
        let call = Call::begin(self.vendor)?.in_context(context)?;
        let why = match call.allocation_id(address) {
            Ok(found) if found == id => return Ok(call),
            Ok(_) => String::new(),
            Err(fault) => format!(", or has failed ({fault})"),
        };
        Err(self.loss.get_or_init(|| Fault::Failed(format!("the GPU was reset{why}"))).clone())
    }

    /// Fails if an earlier call has found that the GPU was reset.
    pub fn check_known_loss(&self) -> Result<(), Fault> {
        self.loss.get().cloned().map_or(Ok(()), Err)
    }

    /// Fails if the GPU was reset.
    pub fn check_loss(&self) -> Result<(), Fault> {
        if self.opened.get().is_some() {
            _ = self.enter();
        }
        self.check_known_loss()
    }

    fn shares_vendor(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.vendor, other.vendor)
    }

    /// Runs `work` on a stream that the application's commands never hold up, and waits for it.
    fn on_own_stream<T>(&'static self, work: impl FnOnce(&Call, Handle) -> Result<T, Fault>) -> Result<T, Fault> {
        let (call, stream) = (self.enter()?, self.opened()?.own_stream.lock());
        let result = work(&call, *stream)?;
        self.drain(*stream).map(|()| result)
    }

    /// Waits until a stream is idle. Nobody else may submit to it meanwhile.
    fn drain(&'static self, stream: Handle) -> Result<(), Fault> {
        let mut end: Option<Marker> = None;
        wait::until(|| {
            let call = self.enter()?;
            let is_idle = match &end {
                Some(end) => call.has_passed(end.handle)?,
                None if let Some(is_idle) = call.is_idle(stream)? => is_idle,
                None => call.has_passed(end.insert(Marker::record(self, &call, stream, false)?).handle)?,
            };
            Ok(is_idle.then_some(()))
        })
    }
}
