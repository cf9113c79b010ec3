//! Carries out operations on the host.

use super::pool::Pool;
use crate::backend::{Batch, Fault, Function, HostMemory, Launch, Memory, Needs, Op, host_ops};
use crate::compiler::abi::{CpuEntry, Kernel};
use crate::compiler::{Code, Image};
use std::any::Any;
use std::arch::asm;
use std::cell::Cell;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Copies and fills are shared among threads in pieces of this size.
const PIECE_BYTES: usize = 256 << 10;
/// The stop flag is looked at between calls.
const GROUPS_PER_CALL: u64 = 4096;
/// A thread keeps scratch memory up to this size for its next launch.
const KEPT_SCRATCH_BYTES: usize = 16 << 20;

struct CpuFunction {
    entry: CpuEntry,
    kernel: Kernel,
    max_group_items: usize,
    _image: Arc<Image>,
}

impl Function for CpuFunction {
    fn needs(&self) -> Needs {
        let Kernel { local_bytes, private_bytes, .. } = self.kernel;
        Needs { max_group_items: self.max_group_items, local_bytes, private_bytes }
    }
}

pub fn load(code: &Code, max_group_items: usize) -> Result<Vec<Arc<dyn Function>>, String> {
    let mut image = Image::load(&code.bytes)?;
    let entries: Vec<_> =
        code.kernels.iter().map(|kernel| image.find(&kernel.cpu_symbol())).collect::<Result<_, _>>()?;
    let image = Arc::new(image);
    let function = |(kernel, address): (&Kernel, _)| -> Arc<dyn Function> {
        // SAFETY: the compiler gives the symbol this signature.
        let entry = unsafe { std::mem::transmute::<ptr::NonNull<_>, CpuEntry>(address) };
        Arc::new(CpuFunction { entry, kernel: kernel.clone(), max_group_items, _image: image.clone() })
    };
    Ok(code.kernels.iter().zip(entries).map(function).collect())
}

/// Whether `op` is likely to take longer than waking a thread.
pub fn is_large(op: &Op) -> bool {
    match op {
        Op::Nothing => false,
        Op::Copy(transfer) => transfer.extent.iter().product::<usize>() > PIECE_BYTES,
        Op::Fill { bytes, .. } => *bytes > PIECE_BYTES,
        Op::Launch(launch) => launch.header().global_size.iter().product::<u64>() > 4096,
    }
}

/// # Safety
/// `op` is valid, and all that it refers to is alive.
pub unsafe fn run(pool: &Arc<Pool>, op: Op) -> Result<(), Fault> {
    let succeeded = match op {
        Op::Nothing => true,
        Op::Copy(transfer) => {
            let (transfer, bytes) = (transfer.simplified(), transfer.extent.iter().product());
            // SAFETY: the pieces lie within the transfer.
            in_pieces(pool, bytes, move |piece| unsafe { host_ops::copy(&transfer, piece) })
        }
        Op::Fill { to, bytes, pattern } => {
            // SAFETY: the pieces lie within the range, and start at multiples of the pattern's length.
            in_pieces(pool, bytes, move |piece| unsafe { host_ops::fill(to.address, piece, &pattern) })
        }
        Op::Launch(launch) => {
            let groups = launch.header().group_count.iter().product();
            let Batch { groups: given, modifier } = launch.batch;
            let piece = if given == 0 { pool.piece_of(groups) } else { given.into() };
            let piece = piece.saturating_add_signed(modifier.into()).max(1);
            // SAFETY: the pieces lie within the launch.
            pool.for_each(groups, piece, move |groups| unsafe { run_groups(&launch, groups) }.is_some())
        }
    };
    if succeeded { Ok(()) } else { Err(Fault::OutOfMemory) }
}

fn in_pieces(pool: &Arc<Pool>, bytes: usize, body: impl Fn(Range<usize>) + Send + Sync + 'static) -> bool {
    let count = bytes.div_ceil(PIECE_BYTES) as u64;
    pool.for_each(count, pool.piece_of(count), move |pieces| {
        body(pieces.start as usize * PIECE_BYTES..bytes.min(pieces.end as usize * PIECE_BYTES));
        true
    })
}

thread_local! {
    static SCRATCH: Cell<Option<HostMemory>> = const { Cell::new(None) };
}

/// Runs the groups with these linear ids; `None` if there is no memory for them.
unsafe fn run_groups(launch: &Launch, mut groups: Range<u64>) -> Option<()> {
    let function = (&*launch.function as &dyn Any).downcast_ref::<CpuFunction>()?;
    let (header, kernel) = (launch.header(), &function.kernel);
    let local_bytes = (kernel.local_bytes + u64::from(launch.local_bytes)).next_multiple_of(HostMemory::PAGE as u64);
    let offsets = [0, local_bytes, local_bytes + kernel.state_bytes(header.local_size.iter().product())];
    // The first page ends with the three words of `CpuEntry`.
    let offsets = offsets.map(|offset| HostMemory::PAGE as u64 + offset);
    let needed = offsets[2] as usize;
    // An application's thread may already have dropped its thread-local values.
    let kept = SCRATCH.try_with(Cell::take).ok().flatten().filter(|scratch| scratch.size() >= needed);
    let scratch = kept.or_else(|| HostMemory::new(needed.max(16 * HostMemory::PAGE)).ok())?;
    let [local, state, end] = offsets.map(|offset| (scratch.address() + offset) as *mut u8);
    let stack: usize;
    // SAFETY: this reads the stack pointer, and writes within the scratch memory.
    unsafe {
        asm!("mov {}, rsp", out(reg) stack, options(nomem, nostack));
        local.cast::<[usize; 3]>().sub(1).write([state.addr(), end.addr(), stack]);
    }
    // SAFETY: the flag is among what the launch refers to.
    let stop = unsafe { (header.stop_flag as *const AtomicBool).as_ref() };

    let _ieee = IeeeArithmetic::enter();
    let [width, height, _] = header.group_count;
    while !groups.is_empty() && !stop.is_some_and(|flag| flag.load(Relaxed)) {
        let (row, x) = (groups.start / width, groups.start % width);
        let count = (groups.end - groups.start).min(width - x).min(GROUPS_PER_CALL);
        // SAFETY: the caller vouches for the arguments, and the scratch memory is what the kernel asked for.
        unsafe {
            (function.entry)(launch.block.as_ptr().cast(), x, x + count, row % height, row / height, local, state)
        };
        groups.start += count;
    }
    if scratch.size() <= KEPT_SCRATCH_BYTES {
        let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    }
    Some(())
}

/// Kernels round to nearest, keep subnormals and never trap, whatever the application has set on its thread.
struct IeeeArithmetic(u32);

impl IeeeArithmetic {
    const DEFAULT: u32 = 0x1f80;

    fn enter() -> Self {
        let mut saved = 0;
        // SAFETY: this reads MXCSR and sets it to the value that Rust assumes.
        unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut saved, in(reg) &Self::DEFAULT, options(nostack)) };
        Self(saved)
    }
}

impl Drop for IeeeArithmetic {
    fn drop(&mut self) {
        // SAFETY: this puts back what the thread had.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &self.0, options(nostack)) };
    }
}
