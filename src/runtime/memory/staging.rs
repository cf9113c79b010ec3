//! Lets a device work on bus-addressable memory that it cannot reach.
//!
//! The command runs on a copy. Others may write the memory meanwhile, so only the bytes that the command changed go back.

use super::Access;
use super::merger::Merger;
use crate::backend::Address;
use crate::runtime::Result;
use crate::runtime::transfer::{self, End};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// The copy is compared so many bytes at a time.
const CHUNK_BYTES: usize = 16 << 20;

/// Two commands must not use one copy at a time. A command may stage several buffers.
static STAGING: ReentrantMutex<()> = ReentrantMutex::new(());

pub struct Staged<'a> {
    home: End,
    merger: &'a Merger,
    here: End,
    bytes: usize,
    access: Access,
    /// What the command started from, if it may change only part.
    before: Vec<u8>,
    _alone: ReentrantMutexGuard<'static, ()>,
}

impl<'a> Staged<'a> {
    /// # Safety
    /// Both ends have `bytes` bytes for as long as the result lives.
    pub(super) unsafe fn begin(home: End, merger: &'a Merger, here: End, bytes: usize, access: Access) -> Result<Self> {
        let mut staged = Self { home, merger, here, bytes, access, before: Vec::new(), _alone: STAGING.lock() };
        if access != Access::Overwrite {
            // SAFETY: the caller vouches for both ends.
            unsafe { transfer::copy(&staged.here, &staged.home, bytes) }?;
        }
        if access == Access::Modify {
            staged.before = staged.snapshot(0, bytes)?;
        }
        Ok(staged)
    }

    fn snapshot(&self, start: usize, bytes: usize) -> Result<Vec<u8>> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(bytes)?;
        copy.resize(bytes, 0);
        // SAFETY: the callers stay within what `begin` was promised.
        unsafe { transfer::copy(&End::host(copy.as_mut_ptr() as Address), &self.here.at(start), bytes) }.map(|()| copy)
    }

    /// Call this once the command has ended.
    pub fn write_back(self) -> Result<()> {
        // SAFETY: each range lies within what `begin` was promised.
        unsafe {
            match self.access {
                Access::Read => Ok(()),
                Access::Overwrite => transfer::copy(&self.home, &self.here, self.bytes),
                Access::Modify => {
                    (0..).step_by(CHUNK_BYTES).zip(self.before.chunks(CHUNK_BYTES)).try_for_each(|(start, before)| {
                        self.merger.merge(&self.home.at(start), before, &self.snapshot(start, before.len())?)
                    })
                }
            }
        }
    }
}
