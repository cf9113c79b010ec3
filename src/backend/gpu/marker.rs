//! The vendor's events, called markers here to keep them apart from OpenCL's.

use super::Gpu;
use super::api::{EVENT_DISABLE_TIMING, Handle};
use super::call::Call;
use crate::backend::Fault;
use parking_lot::Mutex;

/// More spare markers than this are destroyed.
const KEPT: usize = 4096;

/// Unused markers, without and with timing.
#[derive(Default)]
pub struct Spares([Mutex<Vec<Handle>>; 2]);

/// A point in a stream.
pub struct Marker {
    gpu: &'static Gpu,
    pub handle: Handle,
    timed: bool,
}

impl Marker {
    pub fn record(gpu: &'static Gpu, call: &Call, stream: Handle, timed: bool) -> Result<Self, Fault> {
        let spare = gpu.markers.0[usize::from(timed)].lock().pop();
        let mut handle = spare.unwrap_or_default();
        if spare.is_none() {
            vendor!(call.event_create(&mut handle, if timed { 0 } else { EVENT_DISABLE_TIMING }))?;
        }
        let marker = Self { gpu, handle, timed };
        vendor!(call.event_record(handle, stream))?;
        Ok(marker)
    }

    /// Nanoseconds from `earlier` to this marker. Both are timed and have been passed.
    pub fn since(&self, earlier: &Self, call: &Call) -> Result<i64, Fault> {
        let mut milliseconds = 0.0;
        vendor!(call.event_elapsed(&mut milliseconds, earlier.handle, self.handle))?;
        Ok((f64::from(milliseconds) * 1e6) as i64)
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let mut spares = self.gpu.markers.0[usize::from(self.timed)].lock();
        if spares.len() < KEPT {
            return spares.push(self.handle);
        }
        drop(spares);
        let _ = self.gpu.enter().and_then(|call| vendor!(call.event_destroy(self.handle)));
    }
}
