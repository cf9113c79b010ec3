//! cl_amd_bus_addressable_memory: a *surface* is a buffer with a marker, and a *window* is a view of one from
//! another context or device.
//!
//! Neither vendor tells true PCIe addresses. Ours lie above any physical range, and mean something only here.

use super::storage::Storage;
use crate::backend::HostMemory;
use crate::runtime::cl::*;
use crate::runtime::{Event, Result};
use bytemuck::{Pod, Zeroable};
use dashmap::DashMap;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};

pub const PAGE: usize = HostMemory::PAGE;

/// No processor has more than 52 bits of physical address.
static NEXT_ADDRESS: AtomicU64 = AtomicU64::new(1 << 60);
/// By surface address, while the surface's buffer lives.
static SURFACES: LazyLock<DashMap<u64, Weak<Surface>>> = LazyLock::new(DashMap::new);

/// `cl_bus_address_amd`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct BusAddress {
    surface: u64,
    marker: u64,
}

pub struct Surface {
    pub address: BusAddress,
    pub(super) storage: Arc<Storage>,
    has_window: AtomicBool,
    marker: Mutex<Marker>,
}

#[derive(Default)]
struct Marker {
    value: u32,
    /// Each event completes when the marker reaches its value.
    waiters: BTreeMap<u32, Vec<Arc<Event>>>,
}

/// What a buffer is to a surface.
pub enum Role {
    Owner(Arc<Surface>),
    Window(Arc<Surface>),
}

impl Role {
    /// `size` is whole pages.
    pub(super) fn publish(storage: Arc<Storage>, size: usize) -> Self {
        let surface = NEXT_ADDRESS.fetch_add((size + PAGE) as u64, Relaxed);
        let address = BusAddress { surface, marker: surface + size as u64 };
        let published = Arc::new(Surface { address, storage, has_window: false.into(), marker: Mutex::default() });
        SURFACES.insert(surface, Arc::downgrade(&published));
        Self::Owner(published)
    }

    pub(super) fn open_window(address: BusAddress, size: usize) -> Result<Self> {
        let is_valid =
            [address.surface, address.marker].iter().all(|&part| part != 0 && part.is_multiple_of(PAGE as u64));
        ensure!(is_valid, CL_INVALID_HOST_PTR, "a bus address is zero or not the start of a page");
        let refused = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        let surface = SURFACES
            .get(&address.surface)
            .and_then(|surface| surface.upgrade())
            .filter(|surface| surface.address == address);
        let surface =
            surface.ok_or_else(|| error!(refused, "the bus addresses are not those of a buffer of this driver"))?;
        ensure!(size as u64 <= address.marker - address.surface, refused, "the window is larger than its surface");
        ensure!(!surface.has_window.swap(true, Relaxed), refused, "the surface already has a window");
        Ok(Self::Window(surface))
    }

    pub(super) fn surface(&self) -> &Arc<Surface> {
        let (Self::Owner(surface) | Self::Window(surface)) = self;
        surface
    }
}

impl Drop for Role {
    fn drop(&mut self) {
        match self {
            Self::Owner(surface) => drop(SURFACES.remove(&surface.address.surface)),
            Self::Window(surface) => surface.has_window.store(false, Relaxed),
        }
    }
}

impl Surface {
    pub fn signal(&self, value: u32) {
        self.change(|marker| marker.value = value);
    }

    /// Completes `event` as soon as the marker is at least `value`.
    pub fn complete_at(&self, value: u32, event: Arc<Event>) {
        self.change(|marker| marker.waiters.entry(value).or_default().push(event));
    }

    fn change(&self, change: impl FnOnce(&mut Marker)) {
        let mut marker = self.marker.lock();
        change(&mut marker);
        let value = marker.value;
        let due: Vec<_> = marker.waiters.extract_if(..=value, |_, _| true).flat_map(|(_, events)| events).collect();
        drop(marker);
        due.into_iter().for_each(|event| _ = event.end(CL_COMPLETE));
    }
}
