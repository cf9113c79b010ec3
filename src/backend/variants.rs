//! A kernel's variants, each for the launches that its [`Facts`] hold for. The CPU and the GPUs keep theirs alike.
//!
//! A slot is claimed for some facts first, and gets its code later or never. Launches find it without a lock.

use super::Launch;
use crate::compiler::abi::Kernel;
use crate::compiler::facts::{Facts, Traits};
use crate::trace::Span;
use parking_lot::Mutex;
use std::sync::OnceLock;

const MOST_VARIANTS: usize = 8;
/// The first variant takes this many launches or work-items. Each further one takes twice the launches.
const HOT_LAUNCHES: u32 = 8;
const HOT_ITEMS: u64 = 1 << 21;

/// `T` is a back end's loaded code.
pub struct Variants<T> {
    /// Claimed in order.
    slots: [OnceLock<Box<Slot<T>>>; MOST_VARIANTS],
    /// Assumes nothing. Only a kernel that has no general code needs it.
    fallback: OnceLock<Box<Slot<T>>>,
    /// Held while a slot is claimed.
    unserved: Mutex<Unserved>,
}

pub struct Slot<T> {
    facts: Facts,
    code: OnceLock<T>,
    /// Held while the code is made, so that it is made once.
    compiling: Mutex<()>,
}

/// The launches that have found no variant since the last slot was claimed.
#[derive(Default)]
struct Unserved {
    facts: Option<Facts>,
    launches: u32,
    items: u64,
}

impl<T> Default for Variants<T> {
    fn default() -> Self {
        Self { slots: Default::default(), fallback: OnceLock::new(), unserved: Mutex::default() }
    }
}

impl<T> Variants<T> {
    pub fn slot(&self, index: usize) -> Option<&Slot<T>> {
        self.slots[index].get().map(Box::as_ref)
    }

    fn claimed(&self) -> impl Iterator<Item = &Slot<T>> {
        (0..MOST_VARIANTS).map_while(|index| self.slot(index))
    }

    fn claim(&self, index: usize, facts: Facts) -> &Slot<T> {
        self.slots[index].get_or_init(|| Slot::new(facts))
    }

    /// The first variant that a launch may use.
    pub fn find(&self, block: &[u64], traits: &Traits) -> Option<&Slot<T>> {
        self.claimed().find(|slot| slot.facts.hold_for(block, traits))
    }

    /// For a kernel that has general code to run meanwhile. Counts a launch that no variant is for, and once such
    /// launches are hot, claims a slot for what they have in common and returns its index.
    pub fn claim_if_hot(&self, kernel: &Kernel, launch: &Launch, traits: &Traits, is_forced: bool) -> Option<usize> {
        let mut unserved = self.unserved.lock();
        let index = Some(self.claimed().count()).filter(|&count| count < MOST_VARIANTS)?;
        unserved.launches += 1;
        unserved.items = unserved.items.saturating_add(launch.header().global_size.iter().product());
        unserved.facts.get_or_insert_with(|| Facts::of(&launch.block, *traits)).widen(&launch.block, traits);
        let is_hot = unserved.launches >= HOT_LAUNCHES << index || index == 0 && unserved.items >= HOT_ITEMS;
        if !is_hot && !is_forced {
            return None;
        }
        self.claim(index, std::mem::take(&mut *unserved).facts?.useful_to(kernel));
        Some(index)
    }

    /// For a kernel that has no general code. Returns the slot for exactly these traits while there is room.
    pub fn find_or_claim(&self, kernel: &Kernel, block: &[u64], traits: &Traits) -> &Slot<T> {
        let find = || self.claimed().find(|slot| slot.facts.traits == *traits && slot.facts.hold_for(block, traits));
        find().unwrap_or_else(|| {
            let _claiming = self.unserved.lock();
            find().unwrap_or_else(|| match self.claimed().count() {
                MOST_VARIANTS => self.fallback(),
                free => self.claim(free, Facts::of(block, *traits).useful_to(kernel)),
            })
        })
    }

    pub fn fallback(&self) -> &Slot<T> {
        self.fallback.get_or_init(|| Slot::new(Facts::NONE))
    }
}

impl<T> Slot<T> {
    fn new(facts: Facts) -> Box<Self> {
        Box::new(Self { facts, code: OnceLock::new(), compiling: Mutex::default() })
    }

    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    pub fn code(&self) -> Option<&T> {
        self.code.get()
    }

    /// A failure is not remembered, since it may have been for lack of memory.
    pub fn code_or_compile(
        &self,
        kernel: &Kernel,
        compile: impl FnOnce(&Facts) -> Result<T, String>,
    ) -> Result<&T, String> {
        if let Some(code) = self.code() {
            return Ok(code);
        }
        let _alone = self.compiling.lock();
        let _span = self.code().is_none().then(|| Span::of_build(|| format!("a variant of {}", kernel.name)));
        self.code().map_or_else(|| compile(&self.facts).map(|code| self.code.get_or_init(|| code)), Ok)
    }
}
