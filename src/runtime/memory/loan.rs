//! Memory objects whose bytes belong to another API, and are ours between an acquire and a release.

use super::{Access, Memory};
use crate::runtime::cl::*;
use crate::runtime::gl;
use crate::runtime::{Device, Result};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// An object and its views have one. Its state changes when a command is enqueued, not when that runs.
pub struct Loan {
    pub lender: Lender,
    is_acquired: AtomicBool,
    is_changed: AtomicBool,
}

pub enum Lender {
    Gl(gl::Object),
    External {
        /// Those whose queues may acquire it.
        devices: Vec<Arc<Device>>,
        /// If it is one, and the host accesses it.
        dma_buf: Option<OwnedFd>,
    },
}

impl Loan {
    pub fn new(lender: Lender) -> Arc<Self> {
        Arc::new(Self { lender, is_acquired: false.into(), is_changed: false.into() })
    }

    pub fn is_acquired(&self) -> bool {
        self.is_acquired.load(Relaxed)
    }

    /// Whether a command that may write it has been enqueued since it was acquired.
    pub fn is_changed(&self) -> bool {
        self.is_changed.load(Relaxed)
    }

    pub fn set_acquired(&self, is_acquired: bool) {
        self.is_acquired.store(is_acquired, Relaxed);
        self.is_changed.store(false, Relaxed);
    }

    /// For a command that is being enqueued. External memory is at hand even if it was not acquired, and GL's is not.
    pub fn admit(&self, access: Access) -> Result<()> {
        let is_at_hand = self.is_acquired() || matches!(self.lender, Lender::External { .. });
        ensure!(is_at_hand, CL_INVALID_OPERATION, "the memory object has not been acquired from OpenGL");
        self.is_changed.fetch_or(access != Access::Read, Relaxed);
        Ok(())
    }
}

impl Memory {
    /// Of the objects in an acquire's or a release's list, those whose state it changes, once each.
    pub(in crate::runtime) fn changing_hands(
        objects: &[Arc<Self>],
        is_acquire: bool,
    ) -> Result<Vec<(&Arc<Self>, &Arc<Loan>)>> {
        let mut loans: Vec<_> = objects.iter().filter_map(|memory| Some((memory, memory.loan.as_ref()?))).collect();
        let can_go = is_acquire || loans.iter().all(|(_, loan)| loan.is_acquired());
        ensure!(can_go, CL_INVALID_OPERATION, "a memory object that is to be released has not been acquired");
        // Programs acquire an object twice, and other drivers let them.
        loans.retain(|(_, loan)| loan.is_acquired() != is_acquire);
        loans.sort_by_key(|(_, loan)| Arc::as_ptr(loan));
        loans.dedup_by_key(|(_, loan)| Arc::as_ptr(loan));
        Ok(loans.into_iter().map(|(memory, loan)| (memory.root(), loan)).collect())
    }

    /// The object that this is a view of, or else this.
    fn root(self: &Arc<Self>) -> &Arc<Self> {
        self.parent.as_ref().map_or(self, Self::root)
    }
}
