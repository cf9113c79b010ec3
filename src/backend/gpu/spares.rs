//! What the application has released, and the vendor has not been told of.
//!
//! Freeing memory waits for every stream of the device, and so may unloading a module or unmapping. So that is put off
//! until the device is idle, and even then some blocks are kept for reuse.

use super::Gpu;
use super::call::Call;
use crate::backend::{Address, Fault, Placement};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// How much is kept of one kind.
#[derive(Clone, Copy)]
struct Allowance {
    count: usize,
    /// The blocks take at most this share of the device's memory.
    share: u64,
}

impl Allowance {
    const NOTHING: Self = Self { count: 0, share: 1 };

    /// A device that is never idle has to stop at some point. Its own memory is freed when an allocation fails.
    fn of(kind: Kind, is_idle: bool) -> Self {
        match (kind, is_idle) {
            (Kind::Block(Placement::Device), true) => Self { count: 256, share: 64 },
            (Kind::Block(Placement::Device), false) => Self { count: 4096, share: 1 },
            (Kind::Block(_), true) => Self { count: 64, share: 256 },
            (Kind::Block(_), false) => Self { count: 1024, share: 16 },
            (Kind::Other, true) => Self::NOTHING,
            (Kind::Other, false) => Self { count: 256, share: 1 },
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Block(Placement),
    /// What is never used again.
    Other,
}

const KINDS: [Kind; 4] =
    [Kind::Block(Placement::Device), Kind::Block(Placement::PinnedHost), Kind::Block(Placement::Managed), Kind::Other];

enum Spare {
    Block(Placement, Address, usize),
    Other(Release),
}

type Release = Box<dyn FnOnce(&Call) -> Result<(), Fault> + Send>;

impl Spare {
    fn bytes(&self) -> u64 {
        if let Self::Block(_, _, bytes) = self { *bytes as u64 } else { 0 }
    }
}

/// The spares of one kind, oldest first.
#[derive(Default)]
struct FreeList {
    spares: VecDeque<Spare>,
    bytes: u64,
}

#[derive(Default)]
pub struct Spares {
    free_lists: [Mutex<FreeList>; KINDS.len()],
    busy_streams: AtomicUsize,
    /// Something was released since the device last fell idle.
    is_untidy: AtomicBool,
}

impl Gpu {
    fn free_list(&self, kind: Kind) -> &Mutex<FreeList> {
        &self.spares.free_lists[if let Kind::Block(placement) = kind { placement as usize } else { KINDS.len() - 1 }]
    }

    pub(super) fn spare_device_bytes(&self) -> u64 {
        self.free_list(Kind::Block(Placement::Device)).lock().bytes
    }

    pub(super) fn take_spare(&self, placement: Placement, wanted: usize) -> Option<Address> {
        let mut list = self.free_list(Kind::Block(placement)).lock();
        let index = list.spares.iter().rposition(|spare| spare.bytes() == wanted as u64)?;
        let Spare::Block(_, address, bytes) = list.spares.remove(index)? else { return None };
        list.bytes -= bytes as u64;
        Some(address)
    }

    pub(super) fn release_block(&self, placement: Placement, address: Address, bytes: usize) {
        self.release(Kind::Block(placement), Spare::Block(placement, address, bytes));
    }

    pub(super) fn when_idle(&self, release: impl FnOnce(&Call) -> Result<(), Fault> + Send + 'static) {
        self.release(Kind::Other, Spare::Other(Box::new(release)));
    }

    fn release(&self, kind: Kind, spare: Spare) {
        let mut list = self.free_list(kind).lock();
        list.bytes += spare.bytes();
        // One that is too large to keep must not push out the others first.
        if spare.bytes() > self.caps.memory_bytes / Allowance::of(kind, true).share {
            list.spares.push_front(spare);
        } else {
            list.spares.push_back(spare);
        }
        drop(list);
        self.spares.is_untidy.store(true, SeqCst);
        self.trim(kind, Allowance::of(kind, self.has_no_work()));
    }

    pub(super) fn has_no_work(&self) -> bool {
        self.spares.busy_streams.load(SeqCst) == 0
    }

    pub(super) fn note_stream_busy(&self) {
        self.spares.busy_streams.fetch_add(1, SeqCst);
    }

    pub(super) fn note_stream_idle(&self) {
        if self.spares.busy_streams.fetch_sub(1, SeqCst) == 1 && self.spares.is_untidy.swap(false, SeqCst) {
            KINDS.into_iter().for_each(|kind| _ = self.trim(kind, Allowance::of(kind, true)));
        }
    }

    /// Hands back device memory that a busy device has let pile up.
    pub(super) fn shed_excess_spares(&self) {
        self.trim(Kind::Block(Placement::Device), Allowance { count: usize::MAX, share: 8 });
    }

    /// If memory runs out, hands all spares back and tries once more.
    pub(super) fn with_room<T>(&self, mut attempt: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
        match attempt() {
            Err(Fault::OutOfMemory) if KINDS.map(|kind| self.trim(kind, Allowance::NOTHING)).contains(&true) => {
                attempt()
            }
            outcome => outcome,
        }
    }

    /// Returns whether anything was handed back.
    fn trim(&self, kind: Kind, allowance: Allowance) -> bool {
        let surplus = || {
            let mut list = self.free_list(kind).lock();
            let is_full = list.spares.len() > allowance.count || list.bytes > self.caps.memory_bytes / allowance.share;
            list.spares.pop_front_if(|_| is_full).inspect(|spare| list.bytes -= spare.bytes())
        };
        std::iter::from_fn(surplus).map(|spare| self.hand_back(spare)).count() > 0
    }

    fn hand_back(&self, spare: Spare) {
        if let Spare::Block(_, address, _) = spare {
            self.blocks.lock().remove(&address);
        }
        let outcome = self.enter().and_then(|call| match spare {
            Spare::Block(Placement::Device | Placement::Managed, address, _) => vendor!(call.free(address)),
            Spare::Block(Placement::PinnedHost, address, _) => vendor!(call.free_host(address)),
            Spare::Other(release) => release(&call),
        });
        if let Err(fault) = outcome {
            log::debug!("something was not freed: {fault}");
        }
    }
}
