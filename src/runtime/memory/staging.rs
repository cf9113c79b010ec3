//! Lets a device work on bus-addressable memory that it cannot reach.
//!
//! The command runs on a copy. Others may write the memory meanwhile, so only what the command changed goes back,
//! in lines of [`LINE_BYTES`].

use super::Access;
use crate::backend::Address;
use crate::runtime::Result;
use crate::runtime::transfer::{self, End};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

const LINE_BYTES: usize = 64;

/// Two commands must not use one copy at a time. A command may stage several buffers.
static STAGING: ReentrantMutex<()> = ReentrantMutex::new(());

pub struct Staged {
    home: End,
    here: End,
    bytes: usize,
    access: Access,
    /// What the command started from, if it may change only part.
    before: Vec<u8>,
    _alone: ReentrantMutexGuard<'static, ()>,
}

impl Staged {
    /// # Safety
    /// Both ends have `bytes` bytes for as long as the result lives.
    pub(super) unsafe fn begin(home: End, here: End, bytes: usize, access: Access) -> Result<Self> {
        let mut staged = Self { home, here, bytes, access, before: Vec::new(), _alone: STAGING.lock() };
        if access != Access::Overwrite {
            // SAFETY: the caller vouches for both ends.
            unsafe { transfer::copy(&staged.here, &staged.home, bytes) }?;
        }
        if access == Access::Modify {
            staged.before = staged.snapshot()?;
        }
        Ok(staged)
    }

    fn snapshot(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.bytes];
        // SAFETY: `begin` was promised this many bytes.
        unsafe { transfer::copy(&End::host(bytes.as_mut_ptr() as Address), &self.here, self.bytes) }.map(|()| bytes)
    }

    /// Call this once the command has ended.
    pub fn write_back(self) -> Result<()> {
        // SAFETY: the range lies within what `begin` was promised.
        let send = |start: usize, end: usize| unsafe {
            transfer::copy(&self.home.at(start), &self.here.at(start), end - start)
        };
        match self.access {
            Access::Read => Ok(()),
            Access::Overwrite => send(0, self.bytes),
            Access::Modify => {
                let after = self.snapshot()?;
                let changed: Vec<_> =
                    after.chunks(LINE_BYTES).zip(self.before.chunks(LINE_BYTES)).map(|(a, b)| a != b).collect();
                let mut start = 0;
                changed.chunk_by(|a, b| a == b).try_for_each(|run| {
                    let end = self.bytes.min(start + run.len() * LINE_BYTES);
                    let start = std::mem::replace(&mut start, end);
                    if run[0] { send(start, end) } else { Ok(()) }
                })
            }
        }
    }
}
