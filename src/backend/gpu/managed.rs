//! Tells the vendor where managed memory will be used. Its pages move on demand in any case.

use super::Gpu;
use super::api::Handle;
use super::call::Call;
use crate::backend::{Address, Advice, Hint};
use std::ops::Range;

/// In the place of a device's ordinal.
const HOST: i32 = -1;

/// A hint that is refused only costs speed, so it fails no command.
pub fn hint(gpu: &Gpu, call: &Call, stream: Handle, hint: Hint, range: &Range<Address>) {
    let (address, bytes) = (range.start, (range.end - range.start) as usize);
    let outcome = match hint {
        Hint::MoveToDevice => vendor!(call.prefetch(address, bytes, gpu.ordinal, stream)),
        Hint::MoveToHost => vendor!(call.prefetch(address, bytes, HOST, stream)),
        Hint::Advice(advice) => vendor!(call.advise(address, bytes, advice as i32, gpu.ordinal)),
    };
    if let Err(fault) = outcome {
        log::debug!("a hint about {bytes} bytes at {address:#x} is not taken: {fault}");
    }
}

/// For a block that is used again.
pub fn withdraw_advice(gpu: &Gpu, call: &Call, range: &Range<Address>) {
    for advice in [Advice::NotReadMostly, Advice::PreferNothing, Advice::UnmapForDevice] {
        hint(gpu, call, Handle::default(), Hint::Advice(advice), range);
    }
}
