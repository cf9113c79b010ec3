//! cl_amd_bus_addressable_memory: a *surface* is a buffer with a marker, and a *window* is a view of one from
//! another context, device or process.

mod address;
mod line;
mod marker;
mod station;

pub use address::BusAddress;
pub use line::Line;

use super::Memory;
use super::storage::Storage;
use crate::backend::{HostMemory, Shareable};
use crate::runtime::cl::*;
use crate::runtime::{Context, Device, Result};
use dashmap::{DashMap, Entry};
use marker::Marker;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Weak};

pub const PAGE: usize = HostMemory::PAGE;

/// The error for an address that leads to no window.
const REFUSED: cl_int = CL_MEM_OBJECT_ALLOCATION_FAILURE;

/// While the surface's buffer lives.
static SURFACES: LazyLock<DashMap<BusAddress, Weak<Surface>>> = LazyLock::new(DashMap::new);

pub struct Surface {
    pub address: BusAddress,
    pub marker: Marker,
    /// Whole pages.
    size: usize,
    storage: Arc<Storage>,
    /// The storage's memory, or why no other process can have it.
    shareable: Result<Arc<dyn Shareable>>,
    has_window: AtomicBool,
}

/// What a buffer is to a surface.
pub enum Role {
    Owner(Arc<Surface>),
    Window(Window),
    /// The surface is another process's.
    RemoteWindow(Line),
}

/// A surface's one window, be it in this process or at the other end of a [`Line`].
pub struct Window(pub Arc<Surface>);

impl Role {
    /// `size` is whole pages.
    pub(super) fn publish(home: &Arc<Device>, size: usize) -> Result<(Self, Arc<Storage>)> {
        let shareable = home.backend.allocate_shareable(size);
        let storage = Arc::new(match &shareable {
            Ok(memory) => Storage::homed_in(home, Box::new(memory.clone()), size, false),
            Err(_) => Storage::homed(home, size)?,
        });
        let shareable =
            shareable.map_err(|fault| error!(CL_INVALID_OPERATION, "the surface cannot be shared: {fault}"));
        loop {
            let address = BusAddress::random(station::own())?;
            if let Entry::Vacant(place) = SURFACES.entry(address) {
                let (marker, has_window) = Default::default();
                let surface =
                    Arc::new(Surface { address, marker, size, storage: storage.clone(), shareable, has_window });
                place.insert(Arc::downgrade(&surface));
                return Ok((Self::Owner(surface), storage));
            }
        }
    }

    pub(super) fn open_window(context: &Context, address: BusAddress, size: usize) -> Result<(Self, Arc<Storage>)> {
        if !SURFACES.contains_key(&address) {
            let (line, storage) = Line::open(context, address, size)?;
            return Ok((Self::RemoteWindow(line), storage.into()));
        }
        let window = Window::open(address, size)?;
        let storage = window.0.storage.clone();
        Ok((Self::Window(window), storage))
    }
}

impl Drop for Role {
    fn drop(&mut self) {
        if let Self::Owner(surface) = self {
            SURFACES.remove(&surface.address);
        }
    }
}

impl Window {
    fn open(address: BusAddress, size: usize) -> Result<Self> {
        let surface = SURFACES.get(&address).and_then(|surface| surface.upgrade());
        let surface = surface.ok_or_else(|| error!(REFUSED, "the bus addresses are not those of a surface"))?;
        ensure!(size <= surface.size, REFUSED, "the window is larger than its surface");
        ensure!(!surface.has_window.swap(true, SeqCst), REFUSED, "the surface already has a window");
        surface.marker.set_abandoned(false);
        Ok(Self(surface))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.0.has_window.store(false, SeqCst);
    }
}

impl Memory {
    pub(in crate::runtime) fn surface(&self) -> Result<&Arc<Surface>> {
        match &self.bus {
            Some(Role::Owner(surface)) => Ok(surface),
            _ => Err(error!(CL_INVALID_MEM_OBJECT, "the buffer is not bus-addressable")),
        }
    }

    pub fn dma_buf(&self) -> Result<OwnedFd> {
        let exported = self.surface()?.shareable.clone()?.dma_buf();
        exported.map_err(|fault| error!(CL_INVALID_OPERATION, "the surface cannot be had as a dma-buf: {fault}"))
    }
}
