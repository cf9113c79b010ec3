//! What happens when a command has ended.

use super::{InFlight, Scheduler, failed_dependency};
use crate::backend::Ticket;
use crate::clock::Times;
use crate::runtime::Error;
use crate::runtime::cl::*;
use crate::runtime::event::Progress;
use smallvec::SmallVec;

/// Commands are retired so many at a time, which bounds the memory that it takes.
const BATCH: usize = 1024;

impl Scheduler {
    pub(super) fn retire(&self, reached: Ticket) {
        while self.retire_batch(reached) == BATCH {}
    }

    fn retire_batch(&self, reached: Ticket) -> usize {
        let mut last_end = self.retiring.lock();
        let mut state = self.state.lock();
        let count = state.in_flight.partition_point(|command| command.ticket <= reached).min(BATCH);
        let ended: SmallVec<[_; 2]> = state.in_flight.drain(..count).collect();
        drop(state);

        for command in &ended {
            let outcome = self.stream.outcome(command.ticket).map_err(Error::from);
            let outcome = self.check_alive().and(outcome).and_then(|times| {
                let lost_input = command.waits.iter().any(|event| matches!(event.progress(), Progress::Failed));
                if lost_input { Err(failed_dependency()) } else { Ok(command.times.or(times)) }
            });
            match &outcome {
                Ok(Some(times)) => *last_end = self.note_times(command, *times, *last_end),
                Ok(None) => {}
                Err(error) => self.note_failure(error, command.event.as_ref(), &command.waits, command.has_effect),
            }
            let status = outcome.map_or_else(|error| error.code, |_| CL_COMPLETE);
            command.event.as_ref().inspect(|event| _ = event.end(status));
        }
        // Dropping the commands may run destructor callbacks.
        drop(last_end);
        count
    }

    /// A device's clock is matched to the host's only within microseconds, so the run is moved, if need be, to after
    /// its submission and after `not_before`. Returns when it ended.
    fn note_times(&self, command: &InFlight, [start, end]: Times, not_before: u64) -> u64 {
        let moved = start.max(not_before).max(command.event.as_ref().map_or(0, |event| event.submit_time()));
        let times = [moved, moved + (end - start)];
        command.event.as_ref().inspect(|event| event.note_run_times(times));
        self.track.zip(command.label.as_ref()).inspect(|(track, label)| track.record(label, times));
        times[1]
    }
}
