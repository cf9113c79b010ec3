//! Finds data races, by keeping for each byte who last touched it and after how many barriers.

use super::{Result, Undefined};
use crate::tree::Atomic;

/// Stands for an id in which several accesses differ.
const SEVERAL: u16 = u16::MAX;

/// Who makes an access, and when. A phase counts the barriers so far that fence the accessed address space.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub group: u16,
    pub sub_group: u16,
    pub item: u16,
    pub group_phase: u16,
    pub sub_group_phase: u16,
}

impl Stamp {
    fn happens_before(self, later: Self) -> bool {
        self.group == later.group
            && (self.item == later.item
                || self.group_phase < later.group_phase
                || self.sub_group == later.sub_group && self.sub_group_phase < later.sub_group_phase)
    }

    /// A stamp that happens before only what both of these do.
    fn join(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier.filter(|earlier| !earlier.happens_before(self)) else { return self };
        let common = |a, b| if a == b { a } else { SEVERAL };
        Self {
            group: common(self.group, earlier.group),
            sub_group: common(self.sub_group, earlier.sub_group),
            item: common(self.item, earlier.item),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// An atomic operation that commutes with others of its kind, and whose result is not used.
    Update(Atomic),
}

/// The accesses to one byte in this launch.
#[derive(Clone, Copy, Default)]
pub struct History {
    write: Option<Stamp>,
    reads: Option<Stamp>,
    updates: Option<(Atomic, Stamp)>,
}

impl History {
    pub fn record(&mut self, access: Access, now: Stamp) -> Result<()> {
        // To any other kind of access, a run of updates is a write.
        if let Some((_, stamp)) = self.updates.take_if(|(operation, _)| access != Access::Update(*operation)) {
            self.write = Some(stamp);
        }
        let conflicts = [self.write, self.reads.filter(|_| access != Access::Read)];
        if !conflicts.into_iter().flatten().all(|earlier| earlier.happens_before(now)) {
            return Err(Undefined::DataRace);
        }
        match access {
            Access::Read => self.reads = Some(now.join(self.reads)),
            Access::Write => self.write = Some(now),
            Access::Update(operation) => self.updates = Some((operation, now.join(self.updates.map(|last| last.1)))),
        }
        Ok(())
    }
}
