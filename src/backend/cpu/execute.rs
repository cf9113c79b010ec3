//! Carries out operations on the host.

use super::launch::Run;
use super::pool::Pool;
use crate::backend::{Fault, Fill, Op, Transfer, host_ops};
use crate::heap;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

/// Copies and fills are shared among threads in pieces of this size.
const PIECE_BYTES: usize = 256 << 10;

/// An operation that is ready to run.
pub enum Work {
    Nothing,
    Copy(Transfer),
    Fill(Fill),
    Launch(SmallVec<[Run; 1]>),
    All(Vec<Self>),
}

impl Work {
    /// Compiles a kernel if need be.
    pub fn of(op: Op, pool: &Pool) -> Result<Self, Fault> {
        Ok(match op {
            Op::Nothing | Op::Hint(..) | Op::Handshake(_) => Self::Nothing,
            Op::Copy(transfer) => Self::Copy(transfer.simplified()),
            Op::Fill(fill) => Self::Fill(fill),
            Op::Launch(launch) => Self::Launch(Run::all_of(launch, pool)?),
            Op::Sequence(sequence) => {
                heap::check_room(sequence.ops.len() * 4 * size_of::<Self>()).map_err(|_| Fault::OutOfMemory)?;
                Self::All(sequence.ops.iter().map(|op| Self::of(op.clone(), pool)).collect::<Result<_, _>>()?)
            }
        })
    }

    /// Whether it is likely to take longer than waking a thread.
    pub fn is_large(&self) -> bool {
        match self {
            Self::Nothing => false,
            Self::Copy(transfer) => transfer.extent.iter().product::<usize>() > PIECE_BYTES,
            Self::Fill(fill) => fill.extent.iter().product::<usize>() > PIECE_BYTES,
            Self::Launch(runs) => runs.iter().any(Run::is_large),
            Self::All(all) => all.iter().any(Self::is_large),
        }
    }

    /// # Safety
    /// The operation is valid, and all that it refers to is alive.
    pub unsafe fn run(self, pool: &Arc<Pool>) -> Result<(), Fault> {
        let succeeded = match self {
            Self::Nothing => true,
            Self::Copy(transfer) => {
                // SAFETY: the pieces lie within the transfer.
                in_pieces(pool, transfer.extent.iter().product(), move |piece| unsafe {
                    host_ops::copy(&transfer, piece)
                })
            }
            Self::Fill(fill) => {
                // SAFETY: the pieces lie within the range, and start at multiples of the pattern's length.
                in_pieces(pool, fill.extent.iter().product(), move |piece| unsafe { host_ops::fill(&fill, piece) })
            }
            // SAFETY: the caller vouches for it.
            Self::Launch(runs) if runs.iter().any(|run| run.waits_for_groups) => unsafe {
                Run::run_in_order(runs, pool)
            },
            // SAFETY: as above.
            Self::Launch(runs) => runs.into_iter().all(|run| unsafe { run.run(pool) }),
            // SAFETY: as above.
            Self::All(all) => return all.into_iter().try_for_each(|work| unsafe { work.run(pool) }),
        };
        if succeeded { Ok(()) } else { Err(Fault::OutOfMemory) }
    }
}

fn in_pieces(pool: &Arc<Pool>, bytes: usize, body: impl Fn(Range<usize>) + Send + Sync + 'static) -> bool {
    pool.for_each(0..bytes.div_ceil(PIECE_BYTES) as u64, 1, move |pieces| {
        body(pieces.start as usize * PIECE_BYTES..bytes.min(pieces.end as usize * PIECE_BYTES));
        true
    })
}
