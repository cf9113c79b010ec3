//! What happens when a command has ended.

use super::{InFlight, Scheduler, failed_dependency};
use crate::backend::Ticket;
use crate::clock::Times;
use crate::runtime::Error;
use crate::runtime::cl::*;
use crate::runtime::event::Progress;
use smallvec::SmallVec;

impl Scheduler {
    pub(super) fn retire(&self, reached: Ticket) {
        let mut last_end = self.retiring.lock();
        let mut state = self.state.lock();
        let count = state.in_flight.partition_point(|command| command.ticket <= reached);
        let ended: SmallVec<[_; 2]> = state.in_flight.drain(..count).collect();
        drop(state);

        let mut problem = None;
        for command in &ended {
            let outcome = self.stream.outcome(command.ticket).map_err(Error::from);
            if let Err(error) = &outcome {
                self.state.lock().failure = Some(problem.get_or_insert_with(|| error.clone()).clone());
            }
            let outcome = self.check_alive().and(outcome).and_then(|times| {
                let lost_input = command.waits.iter().any(|event| matches!(event.progress(), Progress::Failed));
                if lost_input { Err(failed_dependency()) } else { Ok(command.times.or(times)) }
            });
            if let Ok(Some(times)) = outcome {
                *last_end = self.note_times(command, times, *last_end);
            }
            command
                .event
                .as_ref()
                .inspect(|event| _ = event.end(outcome.map_or_else(|error| error.code, |_| CL_COMPLETE)));
        }
        // Dropping the commands may run destructor callbacks.
        drop(last_end);
        problem.inspect(|error| self.report(error));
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

    pub(super) fn report(&self, error: &Error) {
        log::warn!("a command failed: {error}");
        let is_news = ![CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_CONTEXT_TERMINATED_KHR].contains(&error.code);
        if let Some(context) = self.context.upgrade().filter(|_| is_news) {
            context.report(format!("FerriCL: a command failed: {error}"));
        }
    }
}
