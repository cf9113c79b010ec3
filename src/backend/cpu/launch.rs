//! Runs a kernel's groups, on as many threads as are worth waking.

use super::function::{CpuFunction, Variant};
use super::pool::Pool;
use super::running::Running;
use crate::backend::{Batch, Fault, Function, HostMemory, Launch, Memory};
use crate::compiler::abi::{Header, Part};
use crate::compiler::facts::Groups;
use crate::float_mode::FloatMode;
use smallvec::SmallVec;
use std::arch::asm;
use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A launch that takes one thread less than this would be over before another had woken.
const BRIEF: Duration = Duration::from_micros(10);
/// The stop flag is looked at between calls.
const GROUPS_PER_CALL: u64 = 4096;
/// A thread keeps scratch memory up to this size for its next launch.
const KEPT_SCRATCH_BYTES: usize = 16 << 20;
/// Kernels also run on the application's threads. One with less stack left than this gets a temporary stack.
const STACK_BYTES: usize = 1 << 20;

thread_local! {
    static SCRATCH: Cell<Option<HostMemory>> = const { Cell::new(None) };
}

/// A launch with its code.
pub struct Run {
    launch: Launch,
    variant: Arc<Variant>,
    /// How many groups, or tiles, lie along each side.
    grid: [u64; 3],
    group_items: u64,
    pub waits_for_groups: bool,
    /// Where the local memory starts, where the state does, and where that ends.
    offsets: [u64; 3],
}

/// Calls `each` with a launch and its groups, for each size of group that `launch` has.
fn for_each_part(
    launch: Cow<'_, Launch>,
    function: &CpuFunction,
    mut each: impl FnMut(Cow<'_, Launch>, [u64; 3]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let header = *launch.header();
    if header.edges().next().is_none() {
        return each(launch, header.group_count);
    }
    let mut launch = launch.into_owned();
    if function.ignores_groups(&header) {
        // Groups of one work-item divide any range.
        *launch.header_mut() = Header { local_size: [1; 3], enqueued_size: [1; 3], ..header };
        return each(Cow::Owned(launch), header.global_size);
    }
    std::iter::once(header.bulk()).filter(|bulk| !bulk.is_empty()).chain(header.edges()).try_for_each(|part: Part| {
        launch.header_mut().start_at(part.first_group, part.local_size);
        each(Cow::Borrowed(&launch), part.groups)
    })
}

/// Whether [`Run::all_of`] would have to compile.
pub fn lacks_code(launch: &Launch, pool: &Pool) -> bool {
    let (Function::Cpu(function), mut lacks) = (&launch.function, false) else { return false };
    _ = for_each_part(Cow::Borrowed(launch), function, |part, groups| {
        lacks |= function.slot_for(&part, groups, pool.width()).code().is_none();
        Ok(())
    });
    lacks
}

impl Run {
    /// One for each size of group.
    pub fn all_of(launch: Launch, pool: &Pool) -> Result<SmallVec<[Self; 1]>, Fault> {
        let (Function::Cpu(function), mut runs) = (launch.function.clone(), SmallVec::new()) else {
            return Err(Fault::Failed("the kernel is another device's".into()));
        };
        for_each_part(Cow::Owned(launch), &function, |part, groups| {
            Self::new(&function, part.into_owned(), groups, pool).map(|run| runs.push(run))
        })?;
        Ok(runs)
    }

    fn new(function: &CpuFunction, launch: Launch, groups: [u64; 3], pool: &Pool) -> Result<Self, Fault> {
        let variant = function.variant_in(function.slot_for(&launch, groups, pool.width())).map_err(Fault::Failed)?;
        let header = launch.header();
        let ([x, y, z], [width, height]) = (header.global_size, variant.fit.tile.map(u64::from));
        let (grid, size) = match variant.traits.groups {
            Groups::Ignored { .. } if variant.fit.is_transposed => {
                ([y / height, x.div_ceil(width), z], [width, height, 1])
            }
            Groups::Ignored { .. } => ([x.div_ceil(width), y / height, z], [width, height, 1]),
            _ => ([groups[0] / u64::from(variant.fit.merged), groups[1], groups[2]], header.local_size),
        };
        let local = variant.fit.local_bytes + u64::from(variant.fit.argument_bytes(launch.local_bytes));
        let local = local.next_multiple_of(HostMemory::PAGE as u64);
        // The first page ends with the three words of `CpuEntry`.
        let offsets =
            [0, local, local + variant.fit.group_state_bytes(size)].map(|offset| HostMemory::PAGE as u64 + offset);
        let waits_for_groups = function.kernel.waits_for_groups && !variant.fit.never_waits;
        Ok(Self { launch, variant, grid, group_items: size.iter().product(), waits_for_groups, offsets })
    }

    fn count(&self) -> u64 {
        self.grid.iter().product()
    }

    fn items(&self) -> u64 {
        self.count().saturating_mul(self.group_items)
    }

    /// Whether one thread would be done in a moment; `None` if the kernel has not been timed.
    fn is_brief(&self) -> Option<bool> {
        let each = Some(self.variant.picoseconds.load(Relaxed)).filter(|&each| each != 0)?;
        Some(u128::from(each.saturating_mul(self.items()) / 1000) < BRIEF.as_nanos())
    }

    pub fn is_large(&self) -> bool {
        self.waits_for_groups || self.is_brief().map_or(self.items() > 4096, |is_brief| !is_brief)
    }

    /// Returns whether there was memory for it.
    ///
    /// # Safety
    /// The arguments are valid, and all that they refer to is alive.
    pub unsafe fn run(self, pool: &Arc<Pool>) -> bool {
        let _running = Running::begin(&self.variant.name);
        // SAFETY: the caller vouches for the arguments, and every range below lies within the launch.
        let groups = |run: &Self, range| unsafe { run.groups(range) }.is_some();
        let mut rest = 0..self.count();
        if rest.end == 1 {
            return groups(&self, rest);
        }
        if self.is_brief() == Some(true) {
            // The arguments may have made it long this time, so look at the clock after a part.
            let start = Instant::now();
            for end in [rest.end.div_ceil(8), rest.end] {
                if start.elapsed() < BRIEF {
                    if !groups(&self, rest.start..end) {
                        return false;
                    }
                    rest.start = end;
                }
            }
            self.note_time(rest.start, start);
        }
        let Batch { groups: given, modifier } = self.launch.batch;
        let least = if given == 0 { pool.least_piece(rest.end) } else { given.into() };
        pool.for_each(rest, least.saturating_add_signed(modifier.into()).max(1), move |range| {
            let start = (range.start == 0).then(Instant::now);
            let succeeded = groups(&self, range.clone());
            start.inspect(|&start| self.note_time(range.end, start));
            succeeded
        })
    }

    /// Runs the parts of one launch whose groups may wait for each other.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub unsafe fn run_in_order(parts: SmallVec<[Self; 1]>, pool: &Arc<Pool>) -> bool {
        let _running = Running::begin(&parts[0].variant.name);
        let [width, height, depth] = parts[0].launch.header().group_count;
        pool.for_each_in_order(width * height * depth, move |index| {
            let id = [index % width, index / width % height, index / width / height];
            let found = parts.iter().find_map(|part| Some((part, part.index_of(id)?)));
            // SAFETY: the caller vouches for the arguments, and the group lies within the part.
            found.and_then(|(part, index)| unsafe { part.groups(index..index + 1) }).is_some()
        })
    }

    /// The linear id within this part of a group of the whole range.
    fn index_of(&self, id: [u64; 3]) -> Option<u64> {
        let first = self.launch.header().first_group;
        (0..3).rev().try_fold(0, |index, d| {
            Some(index * self.grid[d] + id[d].checked_sub(first[d]).filter(|&within| within < self.grid[d])?)
        })
    }

    fn note_time(&self, groups: u64, start: Instant) {
        let items = u128::from(groups) * u128::from(self.group_items);
        self.variant.picoseconds.store(1 + (start.elapsed().as_nanos() * 1000 / items.max(1)) as u64, Relaxed);
    }

    /// Runs the groups with these linear ids; `None` if there is no memory for them.
    ///
    /// # Safety
    /// As for [`Self::run`], and the ids lie within the launch.
    unsafe fn groups(&self, groups: Range<u64>) -> Option<()> {
        let needed = self.offsets[2] as usize;
        // An application's thread may already have dropped its thread-local values.
        let kept = SCRATCH.try_with(Cell::take).ok().flatten().filter(|scratch| scratch.size() >= needed);
        let scratch = kept.or_else(|| HostMemory::new(needed.max(16 * HostMemory::PAGE)).ok())?;
        // SAFETY: the caller vouches for the arguments, and the scratch memory is what the kernel asked for.
        stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, || unsafe { self.call(groups, &scratch) });
        if scratch.size() <= KEPT_SCRATCH_BYTES {
            let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
        }
        Some(())
    }

    /// # Safety
    /// As for [`Self::groups`], and `scratch` has the room that the kernel needs.
    unsafe fn call(&self, mut groups: Range<u64>, scratch: &HostMemory) {
        let [local, state, end] = self.offsets.map(|offset| (scratch.address() + offset) as *mut u8);
        let stack: usize;
        // SAFETY: this reads the stack pointer, and writes within the scratch memory.
        unsafe {
            asm!("mov {}, rsp", out(reg) stack, options(nomem, nostack));
            local.cast::<[usize; 3]>().sub(1).write([state.addr(), end.addr(), stack]);
        }
        // SAFETY: the flag is among what the launch refers to.
        let stop = unsafe { (self.launch.header().stop_flag as *const AtomicBool).as_ref() };

        let _mode = FloatMode::enter(self.variant.flushes_subnormals);
        let ([width, height, _], block) = (self.grid, self.launch.block.as_ptr().cast());
        while !groups.is_empty() && !stop.is_some_and(|flag| flag.load(Relaxed)) {
            let (row, x) = (groups.start / width, groups.start % width);
            let count = (groups.end - groups.start).min(width - x).min(GROUPS_PER_CALL);
            // SAFETY: as the caller says.
            unsafe { (self.variant.entry)(block, x, x + count, row % height, row / height, local, state) };
            groups.start += count;
        }
        if self.variant.traits.streams_from_bytes != u32::MAX {
            // SAFETY: every x86-64 processor has this instruction.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }
}
