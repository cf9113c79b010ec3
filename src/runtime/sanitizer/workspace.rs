//! Gives a launch its [`State`] in the device's memory, and reads its findings back.

use super::observer::Observer;
use super::{Plan, findings};
use crate::backend::{Address, Fill, Launch, Memory, Op, Pitched, Placement, Stream};
use crate::compiler::sites::{Finding, State};
use crate::heap;
use crate::runtime::context::Reporter;
use crate::runtime::{Device, Result};
use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;

/// Groups that run at once and share a slot of cells may hide each other's races. So each compute unit gets this many
/// slots, within a limit on them all.
const SLOTS_FOR_A_UNIT: u64 = 32;
const MOST_CELL_BYTES: u64 = 64 << 20;

/// What a queue keeps from one launch to the next.
#[derive(Default)]
pub struct Workspace(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    state: Area,
    /// What `state` holds. A program that repeats a launch is spared the transfer.
    state_words: Vec<u64>,
    findings: Area,
    /// How many bytes of `findings` are known to be zero.
    clean_bytes: usize,
    cells: Area,
    /// Clears memory.
    stream: Option<Box<dyn Stream>>,
}

/// Device memory that grows on demand.
#[derive(Default)]
struct Area(Option<(Box<dyn Memory>, usize)>);

impl Area {
    fn of_size(&mut self, device: &Device, bytes: usize) -> Result<Pitched> {
        let (memory, _) = match self.0.take().filter(|&(_, size)| size >= bytes) {
            Some(kept) => self.0.insert(kept),
            None => self.0.insert((device.backend.allocate(bytes, Placement::Device)?, bytes)),
        };
        Ok(Pitched::linear(memory.address(), device.is_cpu()))
    }

    fn cleared(&mut self, device: &Device, stream: &dyn Stream, bytes: usize) -> Result<Pitched> {
        let to = self.of_size(device, bytes)?;
        // SAFETY: the area has that many bytes, and we wait for the fill.
        unsafe { stream.run(Op::Fill(Fill { to, extent: [bytes, 1, 1], pattern: [0; 4][..].into() })) }?;
        Ok(to)
    }
}

impl Workspace {
    /// Has `run` carry out the launch to its end.
    pub(in crate::runtime) fn around<T>(
        &self,
        device: &Device,
        reporter: &Reporter,
        plan: &Plan,
        mut launch: Launch,
        run: impl FnOnce(Launch) -> Result<T>,
    ) -> Result<T> {
        let (kept, header) = (&mut *self.0.lock(), *launch.header());
        let stream = match &mut kept.stream {
            Some(stream) => &**stream,
            empty => &**empty.insert(device.backend.stream()?),
        };
        let count = plan.sites.sites.len();
        let (bytes, clean_bytes) = (8 + count * size_of::<Finding>(), std::mem::take(&mut kept.clean_bytes));
        let findings = if bytes <= clean_bytes {
            kept.findings.of_size(device, bytes)?
        } else {
            kept.findings.cleared(device, stream, bytes)?
        };
        let observer = Observer::new(plan, device.caps().local_bytes);
        let mut state = State {
            findings: findings.address,
            allocation_count: plan.regions.len() as u64,
            observer: observer.address(),
            ..State::zeroed()
        };
        if !plan.sites.local_races.is_empty() {
            let groups: u64 = header.group_count.iter().product();
            state.slot_bytes = 2 * plan.local_bytes.max(4);
            let wanted = groups.min(SLOTS_FOR_A_UNIT * u64::from(device.caps().compute_units)).next_power_of_two();
            state.slot_bits = wanted.min(MOST_CELL_BYTES / state.slot_bytes).max(1).ilog2().into();
            state.rounds = groups.div_ceil(1 << state.slot_bits) | 1;
            state.cells = kept.cells.cleared(device, stream, (state.slot_bytes << state.slot_bits) as usize)?.address;
        }

        heap::check_room(4 * size_of_val(&plan.regions[..]) + count * size_of::<Finding>())?;
        let allocations = plan.regions.iter().flat_map(|region| bytemuck::cast::<_, [u64; 4]>(region.for_kernel()));
        let words: Vec<u64> =
            bytemuck::cast_slice(&[state]).iter().copied().chain(plan.extents()).chain(allocations).collect();
        let (previous, size) = (std::mem::take(&mut kept.state_words), size_of_val(&words[..]));
        let to = kept.state.of_size(device, size)?;
        if words != previous {
            // SAFETY: both sides have that many bytes.
            unsafe { device.backend.copy_now(to, Pitched::linear(words.as_ptr() as Address, true), size) }?;
        }
        kept.state_words = words;
        launch.header_mut().checks = to.address;
        let result = run(launch)?;

        // SAFETY: the area starts with one word, and has `count` findings after it.
        unsafe {
            if fetch::<u64>(device, findings, 1) == [0] {
                kept.clean_bytes = bytes.max(clean_bytes);
            } else {
                let list = fetch(device, Pitched { address: findings.address + 8, ..findings }, count);
                findings::report_all(plan, &header, &list, reporter);
            }
        }
        Ok(result)
    }
}

/// Gives zeros if the device has failed, which the stream reports.
///
/// # Safety
/// There are so many values.
unsafe fn fetch<T: Pod>(device: &Device, from: Pitched, count: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); count];
    let to = Pitched::linear(values.as_mut_ptr() as Address, true);
    // SAFETY: as the caller says.
    _ = unsafe { device.backend.copy_now(to, from, count * size_of::<T>()) };
    values
}
