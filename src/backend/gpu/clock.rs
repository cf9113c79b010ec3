//! Places a GPU's markers on the host's clock.
//!
//! The vendors give only the time between two markers, as `f32` milliseconds. So each time is measured from a
//! reference marker whose host time is known, and the reference is renewed before precision suffers.

use super::Gpu;
use super::marker::Marker;
use crate::backend::Fault;
use crate::clock::now;
use parking_lot::Mutex;
use std::sync::Arc;

/// After a second, `f32` milliseconds still resolve 60 ns.
const RENEW_AFTER_NS: u64 = 1_000_000_000;

#[derive(Default)]
pub struct Clock(Mutex<Option<Arc<Reference>>>);

pub struct Reference {
    pub marker: Marker,
    pub host_time: u64,
}

impl Clock {
    /// A reference from the recent past.
    pub fn reference(&self, gpu: &'static Gpu) -> Result<Arc<Reference>, Fault> {
        let mut current = self.0.lock();
        if let Some(reference) = current.as_ref().filter(|reference| now() - reference.host_time < RENEW_AFTER_NS) {
            return Ok(reference.clone());
        }
        // The time is taken first, so that device times err early and never lie in the host's future.
        let reference = gpu.on_own_stream(|call, stream| {
            Ok(Reference { host_time: now(), marker: Marker::record(gpu, call, stream, true)? })
        })?;
        Ok(current.insert(Arc::new(reference)).clone())
    }
}
