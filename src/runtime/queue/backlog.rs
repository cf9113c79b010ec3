//! The commands that the host holds back, and which of them may go next.

use super::Order;
use std::collections::{BTreeMap, BTreeSet};

/// Commands go by their sequence number, which rises with each one enqueued.
pub struct Backlog<T> {
    held: BTreeMap<u64, Held<T>>,
    /// Those with no unmet dependency, unless they have to be the first.
    ready: BTreeSet<u64>,
    /// Those that no later command may overtake.
    barriers: BTreeSet<u64>,
}

struct Held<T> {
    command: T,
    after_all: bool,
    unmet: usize,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self { held: BTreeMap::new(), ready: BTreeSet::new(), barriers: BTreeSet::new() }
    }
}

impl<T> Backlog<T> {
    pub fn first(&self) -> Option<u64> {
        self.held.keys().next().copied()
    }

    /// Whether a new command could go before all that is held.
    pub fn lets_pass(&self, order: Order) -> bool {
        self.held.is_empty() || (!order.after_all && self.barriers.is_empty())
    }

    /// Holds a command until [`Backlog::meet`] has been called for it `unmet` times, which is at least once.
    pub fn hold(&mut self, sequence: u64, command: T, order: Order, unmet: usize) {
        self.held.insert(sequence, Held { command, after_all: order.after_all, unmet });
        if order.before_all {
            self.barriers.insert(sequence);
        }
    }

    pub fn meet(&mut self, sequence: u64) {
        if let Some(held) = self.held.get_mut(&sequence) {
            held.unmet -= 1;
            if held.unmet == 0 && !held.after_all {
                self.ready.insert(sequence);
            }
        }
    }

    pub fn next(&self) -> Option<u64> {
        let first = self.held.first_key_value().filter(|(_, held)| held.unmet == 0).map(|(sequence, _)| sequence);
        first.or_else(|| self.ready.range(..=self.barriers.first().copied().unwrap_or(u64::MAX)).next()).copied()
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(self).held.into_values().map(|held| held.command)
    }

    pub fn take_next(&mut self) -> Option<(u64, T)> {
        let sequence = self.next()?;
        self.ready.remove(&sequence);
        self.barriers.remove(&sequence);
        self.held.remove(&sequence).map(|held| (sequence, held.command))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: Order = Order { after_all: false, before_all: false };
    const MARKER: Order = Order { after_all: true, before_all: false };

    /// Holds commands 0, 1, ... and meets the dependency of all but the first. Returns the order in which they go
    /// before and after the first one's is met too.
    fn behind_a_waiting_command(orders: &[Order]) -> [Vec<u64>; 2] {
        let mut backlog = Backlog::default();
        (0..).zip(orders).for_each(|(sequence, &order)| backlog.hold(sequence, (), order, 1));
        (1..orders.len() as u64).for_each(|sequence| backlog.meet(sequence));
        let before = std::iter::from_fn(|| backlog.take_next()).map(|(sequence, ())| sequence).collect();
        backlog.meet(0);
        [before, std::iter::from_fn(|| backlog.take_next()).map(|(sequence, ())| sequence).collect()]
    }

    #[test]
    fn nothing_overtakes_in_order() {
        assert_eq!(behind_a_waiting_command(&[Order::TOTAL; 3]), [vec![], vec![0, 1, 2]]);
    }

    #[test]
    fn commands_overtake_a_marker_but_not_a_barrier() {
        let orders = [FREE, FREE, MARKER, FREE, Order::TOTAL, FREE];
        assert_eq!(behind_a_waiting_command(&orders), [vec![1, 3], vec![0, 2, 4, 5]]);
    }
}
