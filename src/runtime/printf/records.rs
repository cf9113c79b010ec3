//! `printf` on a GPU: a kernel leaves [records](crate::compiler::abi::printf), which are printed when it has ended.

use super::Output;
use super::format::take_string;
use crate::backend::{Address, Memory, Pitched, Placement};
use crate::compiler::abi::printf::BufferHeader;
use crate::heap;
use crate::runtime::{Device, Result};
use parking_lot::Mutex;
use std::mem::offset_of;

const HEADER_BYTES: usize = size_of::<BufferHeader>();
const ROOM: usize = Device::PRINTF_BUFFER_BYTES;

/// Made on first use.
#[derive(Default)]
pub struct Buffer(Mutex<Option<Box<dyn Memory>>>);

impl Buffer {
    /// `run` gets the launch's `printf_buffer`, and returns when the kernel has ended. Also tells how many calls found
    /// no room.
    pub fn around<T>(&self, device: &Device, run: impl FnOnce(Address) -> Result<T>) -> Result<(T, u64)> {
        let mut slot = self.0.lock();
        let start = match &mut *slot {
            Some(memory) => memory.address(),
            empty => empty.insert(device.backend.allocate(HEADER_BYTES + ROOM, Placement::Device)?).address(),
        };
        let at = |offset: usize| Pitched::linear(start + offset as Address, false);
        let host = |bytes: *mut u8| Pitched::linear(bytes as Address, true);
        // SAFETY: every copy is between a part of the buffer and a local value of that size.
        let copy = |to, from, bytes| unsafe { device.backend.copy_now(to, from, bytes) };
        let mut header = BufferHeader { dropped: 0, claimed: 0, room: ROOM as u32 };
        copy(at(0), host((&raw mut header).cast()), HEADER_BYTES)?;
        let result = run(at(offset_of!(BufferHeader, claimed)).address)?;

        // If the device has failed, the stream reports that.
        _ = copy(host((&raw mut header).cast()), at(0), HEADER_BYTES);
        let claimed = (header.claimed as usize).min(ROOM);
        heap::check_room(claimed)?;
        let mut records = vec![0u8; claimed];
        if claimed > 0 && copy(host(records.as_mut_ptr()), at(HEADER_BYTES), claimed).is_ok() {
            print(&records);
        }
        Ok((result, header.dropped))
    }
}

/// A kernel can write over the buffer, so nothing in it is trusted.
fn print(mut records: &[u8]) {
    let mut output = Output::default();
    while let Some(size) = records.first_chunk().map(|&size| u32::from_le_bytes(size) as usize)
        && let Some(mut record) = records.split_off(..size).and_then(|record| record.get(4..))
        && let Some(format) = take_string(&mut record)
    {
        output.print(format, record, &|_| None);
    }
}
