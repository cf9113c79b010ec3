//! Neither vendor tells true PCIe addresses. Ours lie above any physical range, and are names that nobody can guess.
//!
//! | bits | of the surface's | of the marker's |
//! |---|---|---|
//! | 63 | 0 | 1 |
//! | 62 | 1 | random |
//! | 61 to 32 | the process's [station](super::station) | random |
//! | 31 to 12 | random | random |

use super::{PAGE, REFUSED};
use crate::runtime::Result;
use crate::runtime::cl::*;
use bytemuck::{Pod, Zeroable};
use rustix::rand::{GetRandomFlags, getrandom};
use std::io;

pub const STATIONS: u32 = 1 << 30;

/// `cl_bus_address_amd`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct BusAddress {
    surface: u64,
    marker: u64,
}

pub fn random<T: Pod>() -> io::Result<T> {
    let mut value = T::zeroed();
    rustix::io::retry_on_intr(|| getrandom(bytemuck::bytes_of_mut(&mut value), GetRandomFlags::empty()))?;
    Ok(value)
}

impl BusAddress {
    pub(super) fn random(station: u32) -> io::Result<Self> {
        let [low, marker] = random::<[u64; 2]>()?.map(|bits| bits & !(PAGE as u64 - 1));
        Ok(Self { surface: 1 << 62 | u64::from(station) << 32 | low & u64::from(u32::MAX), marker: 1 << 63 | marker })
    }

    pub(super) fn station(self) -> Result<u32> {
        let is_valid = [self.surface, self.marker].iter().all(|&part| part != 0 && part.is_multiple_of(PAGE as u64));
        ensure!(is_valid, CL_INVALID_HOST_PTR, "a bus address is zero or not the start of a page");
        ensure!(self.surface >> 62 == 1, REFUSED, "the bus addresses are not those of a buffer of this driver");
        Ok((self.surface >> 32) as u32 % STATIONS)
    }
}
