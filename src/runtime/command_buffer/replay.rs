//! Joins recorded commands into one.

use crate::backend::{Address, Memory as _, Op, Sequence, Stream};
use crate::heap;
use crate::runtime::attendant::{Attendant, Attended};
use crate::runtime::cl::*;
use crate::runtime::context::Reporter;
use crate::runtime::pointers::Allocation;
use crate::runtime::queue::{Use, Work};
use crate::runtime::transfer::{self, End};
use crate::runtime::{Command, Device, Memory, Queue, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::{Arc, Weak};

/// Work that can be done again.
#[derive(Clone)]
enum Step {
    Device(Op),
    Attended(Attended),
    Relay(End, End, usize),
}

/// What a command keeps alive while it is in flight. In between, the application may free SVM and USM, and a
/// blocking free must not wait for that.
#[derive(Default)]
struct Needs {
    uses: Vec<Use>,
    allocations: Vec<Weak<Allocation>>,
    reaches_any: bool,
    /// The buffers that OpenGL may move, each with where it was when the command was recorded.
    movable: Vec<(Arc<Memory>, Address)>,
}

pub struct Recorded {
    step: Step,
    needs: Needs,
}

impl Recorded {
    pub fn of(mut command: Command) -> Result<Arc<Self>> {
        command.check_writable()?;
        let step = match command.work {
            Work::Device(op) => Step::Device(op),
            Work::Attended(launch) => Step::Attended(*launch),
            Work::Relay(to, from, bytes) => Step::Relay(to, from, bytes),
            Work::Host(_) | Work::After(..) => {
                return Err(error!(CL_INVALID_OPERATION, "the command cannot be recorded"));
            }
        };
        let others = command.resources.others;
        let reaches_any = others.iter().any(|other| other.is::<()>());
        let allocations =
            others.into_iter().filter_map(|other| Some(Arc::downgrade(&other.downcast().ok()?))).collect();
        let uses: Vec<_> = command.resources.uses.drain(..).collect();
        let movable =
            uses.iter().filter_map(|used| Some((used.memory.clone(), movable_address(&used.memory)?))).collect();
        Ok(Arc::new(Self { step, needs: Needs { uses, allocations, reaches_any, movable } }))
    }
}

fn movable_address(memory: &Memory) -> Option<Address> {
    Some(memory.gl_object().ok()?.in_place.as_ref()?.address())
}

pub struct Replay {
    /// Those for the device are sequences.
    steps: Vec<Step>,
    needs: Needs,
    /// If the host has to do some of the steps.
    stream: Mutex<Option<Box<dyn Stream>>>,
    attendant: Attendant,
}

impl Replay {
    pub fn of(commands: &[&Recorded]) -> Self {
        let op_of = |command: &&Recorded| if let Step::Device(op) = &command.step { Some(op.clone()) } else { None };
        let is_for_device = |command: &Recorded| matches!(command.step, Step::Device(_));
        let step = |run: &[&Recorded]| match &run[0].step {
            Step::Device(_) => {
                let ops = run.iter().filter_map(op_of).filter(|op| !matches!(op, Op::Nothing));
                Step::Device(Op::Sequence(Arc::new(Sequence::new(ops.collect()))))
            }
            other => other.clone(),
        };
        let steps = commands.chunk_by(|one, next| is_for_device(one) && is_for_device(next)).map(step).collect();

        let (mut needs, mut uses, mut allocations) = (Needs::default(), FxHashSet::default(), FxHashSet::default());
        for Recorded { needs: own, .. } in commands {
            let is_new = |used: &&Use| uses.insert((Arc::as_ptr(&used.memory), used.range.clone(), used.access as u8));
            needs.uses.extend(own.uses.iter().filter(is_new).cloned());
            needs.allocations.extend(own.allocations.iter().filter(|kept| allocations.insert(kept.as_ptr())).cloned());
            needs.reaches_any |= own.reaches_any;
            needs.movable.extend_from_slice(&own.movable);
        }
        Self { steps, needs, stream: Mutex::default(), attendant: Attendant::default() }
    }

    pub fn command(self: Arc<Self>, queue: &Queue) -> Result<Command> {
        heap::check_room(2 * size_of::<Use>() * (self.needs.uses.len() + self.needs.allocations.len()))?;
        let has_moved = self.needs.movable.iter().any(|(memory, then)| movable_address(memory) != Some(*then));
        ensure!(!has_moved, CL_INVALID_OPERATION, "OpenGL has moved a buffer since the commands were recorded");
        let work = match &self.steps[..] {
            [] => Work::Device(Op::Nothing),
            [Step::Device(op)] => Work::Device(op.clone()),
            _ => {
                let (replay, device, reporter) = (self.clone(), queue.device.clone(), queue.context.reporter.clone());
                Work::Host(Box::new(move || replay.run_by_steps(&device, &reporter)))
            }
        };
        Ok(Command::new(CL_COMMAND_COMMAND_BUFFER_KHR, work)
            .using(self.needs.uses.iter().cloned())
            .keeping_all(self.needs.allocations.iter().filter_map(Weak::upgrade))
            .keeping_all(self.needs.reaches_any.then(|| queue.context.begin_indirect_access()))
            .keeping(self))
    }

    fn run_by_steps(&self, device: &Device, reporter: &Reporter) -> Result<()> {
        let mut slot = self.stream.lock();
        let stream = match &mut *slot {
            Some(stream) => stream,
            empty => empty.insert(device.backend.stream()?),
        };
        let run = |op| {
            // SAFETY: the operation was validated when it was recorded, and the command keeps what it refers to.
            Ok(unsafe { stream.run(op) }?)
        };
        self.steps.iter().try_for_each(|step| match step {
            Step::Device(op) => run(op.clone()),
            Step::Attended(launch) => {
                self.attendant.around(device, reporter, launch.clone(), |launch| run(Op::Launch(launch)))
            }
            // SAFETY: as above.
            Step::Relay(to, from, bytes) => unsafe { transfer::copy(to, from, *bytes) },
        })
    }
}
