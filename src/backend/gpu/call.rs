//! A sequence of calls of a vendor's runtime, on a thread that may be using that runtime itself.

use super::api::*;
use super::exit::Running;
use crate::backend::{Address, Fault};
use std::ffi::c_int;
use std::ops::Deref;

/// Access to the table. On drop, the thread gets back its device, its capture mode and its lack of a last error.
pub struct Call {
    pub vendor: &'static dyn Vendor,
    previous_context: Option<Handle>,
    previous_capture_mode: c_int,
    had_no_error: bool,
    _running: Running,
}

impl Call {
    pub fn begin(vendor: &'static dyn Vendor) -> Result<Self, Fault> {
        let (_running, mut mode) = (Running::begin()?, CAPTURE_MODE_RELAXED);
        let had_no_error = vendor.has_no_last_error();
        let mut call = Self { vendor, previous_context: None, previous_capture_mode: mode, had_no_error, _running };
        // While any thread captures a graph, a query or an allocation in another mode would fail and spoil that.
        vendor!(call.exchange_capture_mode(&mut mode))?;
        call.previous_capture_mode = mode;
        Ok(call)
    }

    /// Makes a context current, for the functions that take no device's ordinal.
    pub fn in_context(mut self, context: Handle) -> Result<Self, Fault> {
        self.previous_context = self.vendor.activate(context)?;
        Ok(self)
    }

    /// Whether a stream has run all that it has; `None` if the runtime will not say, as HIP 6.0 does during a capture.
    pub fn is_idle(&self, stream: Handle) -> Result<Option<bool>, Fault> {
        // SAFETY: the stream is live.
        match unsafe { (self.stream_query)(stream) } {
            CAPTURE_UNSUPPORTED => Ok(None),
            status => self.is_done(status).map(Some),
        }
    }

    pub fn has_passed(&self, event: Handle) -> Result<bool, Fault> {
        // SAFETY: the event is live.
        self.is_done(unsafe { (self.event_query)(event) })
    }

    fn is_done(&self, status: Status) -> Result<bool, Fault> {
        if status == NOT_READY { Ok(false) } else { self.vendor.check(status, "a command").map(|()| true) }
    }

    /// Names the allocation or registration that holds an address. No other has had that number.
    pub fn allocation_id(&self, address: Address) -> Result<u64, Fault> {
        // HIP writes only the low half.
        let mut id = 0u64;
        vendor!(self.pointer_attribute((&raw mut id).cast(), POINTER_BUFFER_ID, address)).map(|()| id)
    }

    pub fn count_devices(&self) -> Result<c_int, Fault> {
        let mut count = 0;
        vendor!(self.device_count(&mut count)).map(|()| count)
    }

    pub fn attribute(&self, attribute: c_int, ordinal: c_int) -> Result<u32, Fault> {
        let mut value = 0;
        vendor!(self.device_attribute(&mut value, attribute, ordinal)).map(|()| value as u32)
    }

    /// A device's product name, UUID and memory size.
    pub fn identify(&self, ordinal: c_int) -> Result<(String, [u8; 16], u64), Fault> {
        let (mut name, mut uuid, mut memory) = ([0u8; 256], [0; 16], 0);
        vendor!(self.device_name(name.as_mut_ptr().cast(), name.len() as c_int - 1, ordinal))?;
        vendor!(self.device_uuid(&mut uuid, ordinal))?;
        vendor!(self.device_memory(&mut memory, ordinal))?;
        Ok((c_text(&name), uuid, memory as u64))
    }
}

impl Deref for Call {
    type Target = Functions;

    fn deref(&self) -> &Functions {
        self.vendor.functions()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut mode = self.previous_capture_mode;
        let context = self.previous_context.map_or(Ok(None), |previous| self.vendor.activate(previous));
        let mode = if mode == CAPTURE_MODE_RELAXED { Ok(()) } else { vendor!(self.exchange_capture_mode(&mut mode)) };
        if let Err(fault) = context.and(mode) {
            log::warn!("cannot restore the thread's state in the GPU's runtime: {fault}");
        }
        if self.had_no_error {
            self.vendor.clear_last_error();
        }
    }
}
