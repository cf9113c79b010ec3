//! Finds the fastest of a kernel's codes, by letting them take turns at the launches that the program makes anyway.
//!
//! All give the same bits, and no launch runs twice.

use super::Gpu;
use super::api::Handle;
use super::call::Call;
use super::marker::Marker;
use crate::backend::Fault;

/// The launches that each code gets. Its slowest does not count, since its first may have to load it.
const ROUNDS: usize = 4;
/// A rival wins only if all its launches take at most this share of the favourite's fastest. Launches differ in their
/// data, and in what else the device is doing.
const MARGIN: f64 = 0.97;
/// The markers around a shorter launch measure mostly themselves.
const LEAST_NANOSECONDS: i64 = 20_000;

/// The entrants are numbered from 0, which is the favourite.
pub struct Race {
    entrants: usize,
    /// In the order of their start. The entrants take turns.
    heats: Vec<Heat>,
}

struct Heat {
    items: u64,
    start: Marker,
    end: Marker,
}

impl Race {
    pub fn new(entrants: usize) -> Self {
        Self { entrants, heats: Vec::new() }
    }

    /// The entrant whose turn it is, unless all have had their turns.
    pub fn next(&self) -> Option<usize> {
        (self.heats.len() < ROUNDS * self.entrants).then_some(self.heats.len() % self.entrants)
    }

    /// Times the launch of [`Race::next`].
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
            self.heats.push(Heat { items, start, end });
        }
        Ok(())
    }

    /// `None` while a launch has yet to end. It never waits.
    pub fn winner(&self, call: &Call) -> Result<Option<usize>, Fault> {
        for heat in self.heats.iter().rev() {
            if !call.has_passed(heat.end.handle)? {
                return Ok(None);
            }
        }
        let mut times = vec![Vec::new(); self.entrants];
        for (index, Heat { items, start, end }) in self.heats.iter().enumerate() {
            match end.since(start, call)? {
                ..LEAST_NANOSECONDS => return Ok(Some(0)),
                nanoseconds => times[index % self.entrants].push(nanoseconds as f64 / *items as f64),
            }
        }
        Ok(Some(judge(times)))
    }
}

/// Takes each entrant's times.
fn judge(mut times: Vec<Vec<f64>>) -> usize {
    times.iter_mut().for_each(|own| own.sort_by(f64::total_cmp));
    let rivals = times.iter().map(|own| own[ROUNDS - 2]).enumerate().skip(1);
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
    fn work_that_dwindles_from_launch_to_launch_makes_no_winner() {
        let times = |first: i32| (0..4).map(|round| 0.9f64.powi(first + 3 * round)).collect();
        assert_eq!(judge(vec![times(0), times(1), times(2)]), 0);
    }
}
