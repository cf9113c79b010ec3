//! Finds the fastest of a kernel's codes, by letting them take turns at the launches that the program makes anyway.
//!
//! All give the same bits, and no launch runs twice.

use super::Gpu;
use super::api::Handle;
use super::call::Call;
use super::marker::Marker;
use crate::backend::Fault;

/// The launches that each code gets, unless it drops out. Its slowest does not count, since its first may have to load it.
const ROUNDS: usize = 4;
/// A rival wins only if all its launches take at most this share of the favourite's fastest. Launches differ in their
/// data, and in what else the device is doing.
const MARGIN: f64 = 0.97;
/// A rival drops out if its first launch takes this much longer than the favourite's.
const HOPELESS: f64 = 1.15;
/// The markers around a shorter launch measure mostly themselves.
const LEAST_NANOSECONDS: i64 = 20_000;

/// The entrants are numbered from 0, which is the favourite.
pub struct Race {
    /// Each entrant's times for a work-item so far. One that has dropped out has fewer.
    times: Vec<Vec<f64>>,
    /// The entrants that have yet to start in this stage, last first. The first stage is one round, the second the rest.
    turns: Vec<usize>,
    /// Those that have started in it.
    heats: Vec<Heat>,
}

struct Heat {
    entrant: usize,
    items: u64,
    start: Marker,
    end: Marker,
}

pub enum State {
    /// The next launch is this entrant's.
    Turn(usize),
    /// A launch has yet to end.
    Waiting,
    Won(usize),
}

impl Race {
    pub fn new(entrants: usize) -> Self {
        Self { times: vec![Vec::new(); entrants], turns: (0..entrants).rev().collect(), heats: Vec::new() }
    }

    /// It never waits.
    pub fn advance(&mut self, call: &Call) -> Result<State, Fault> {
        if let Some(&entrant) = self.turns.last() {
            return Ok(State::Turn(entrant));
        }
        for heat in self.heats.iter().rev() {
            if !call.has_passed(heat.end.handle)? {
                return Ok(State::Waiting);
            }
        }
        for Heat { entrant, items, start, end } in self.heats.drain(..) {
            match end.since(&start, call)? {
                ..LEAST_NANOSECONDS => return Ok(State::Won(0)),
                nanoseconds => self.times[entrant].push(nanoseconds as f64 / items as f64),
            }
        }
        if self.times[0].len() == 1 {
            self.turns = later_turns(&self.times);
        }
        Ok(self
            .turns
            .last()
            .map_or_else(|| State::Won(judge(std::mem::take(&mut self.times))), |&next| State::Turn(next)))
    }

    /// Times the launch of the entrant whose turn it is.
    pub fn run(
        &mut self,
        (gpu, call, stream): (&'static Gpu, &Call, Handle),
        items: u64,
        launch: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let start = Marker::record(gpu, call, stream, true);
        launch()?;
        // If there is no marker to be had, the entrant gets another turn.
        if let Ok((start, end)) = start.and_then(|start| Ok((start, Marker::record(gpu, call, stream, true)?))) {
            self.heats.extend(self.turns.pop().map(|entrant| Heat { entrant, items, start, end }));
        }
        Ok(())
    }
}

/// The second stage, from each entrant's first time. There is none if no rival has a chance.
fn later_turns(times: &[Vec<f64>]) -> Vec<usize> {
    let left: Vec<_> = (0..times.len()).rev().filter(|&entrant| times[entrant][0] <= HOPELESS * times[0][0]).collect();
    left.repeat(if left.len() > 1 { ROUNDS - 1 } else { 0 })
}

/// Takes each entrant's times.
fn judge(mut times: Vec<Vec<f64>>) -> usize {
    times.iter_mut().for_each(|own| own.sort_by(f64::total_cmp));
    let rivals = times.iter().enumerate().skip(1).filter_map(|(entrant, own)| Some((entrant, *own.get(ROUNDS - 2)?)));
    let clear = rivals.filter(|&(_, time)| time <= MARGIN * times[0][0]);
    clear.min_by(|(_, one), (_, other)| one.total_cmp(other)).map_or(0, |(entrant, _)| entrant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rival_wins_only_if_it_is_faster_every_time_but_one() {
        let favourite = || vec![12.0, 10.0, 10.1, 10.2];
        assert_eq!(judge(vec![favourite(), vec![30.0, 9.0, 9.1, 9.0], vec![8.0, 8.1, 8.0, 8.2]]), 2);
        assert_eq!(judge(vec![favourite(), vec![30.0, 9.0, 9.1, 9.0], vec![9.9, 9.9, 9.9, 9.9]]), 1);
        assert_eq!(judge(vec![favourite(), vec![5.0, 5.0, 11.0, 11.0]]), 0);
    }

    #[test]
    fn a_rival_that_is_far_behind_gets_no_second_launch() {
        assert_eq!(later_turns(&[vec![10.0], vec![30.0], vec![11.0]]), [2, 0, 2, 0, 2, 0]);
        assert!(later_turns(&[vec![10.0], vec![12.0]]).is_empty());
        assert_eq!(judge(vec![vec![10.0], vec![12.0]]), 0);
    }

    #[test]
    fn work_that_dwindles_from_launch_to_launch_makes_no_winner() {
        let times = |first: i32| (0..4).map(|round| 0.9f64.powi(first + 3 * round)).collect();
        assert_eq!(judge(vec![times(0), times(1), times(2)]), 0);
    }
}
