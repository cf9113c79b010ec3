//! Watches a kernel's launches, has a variant compiled for them in the background once they are hot, and then finds out
//! whether other code does better.

use super::api::Handle;
use super::call::Call;
use super::module::{Entry, GpuFunction};
use super::race::{Race, State};
use crate::backend::variants::Slot;
use crate::backend::{Caps, Fault, Launch};
use crate::compiler::facts::{Facts, MERGE_COUNTS, Traits};
use crate::compiler::variant::{Choice, Source};
use crate::settings::{SETTINGS, Specialise};
use crate::trace;
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock, OnceLock, mpsc};

/// Merged groups have to leave each compute unit this many work-items: twice what it holds at once.
const ITEMS_FOR_A_UNIT: u64 = 4096;

/// The codes for the launches that one slot is for.
pub struct Candidates {
    /// What the compiler's rules of thumb give. `None` if an earlier run has chosen the general code.
    favourite: Option<Entry>,
    /// The same with its groups not merged, if they are.
    unmerged: OnceLock<Entry>,
    /// From when all the entrants are loaded until the choice is made.
    race: Mutex<Option<Race>>,
    choice: OnceLock<Choice>,
}

impl Candidates {
    /// In the order of the race.
    fn entrants(&self) -> &'static [Choice] {
        match self.unmerged.get() {
            Some(_) => &[Choice::Favourite, Choice::General, Choice::Unmerged],
            None => &[Choice::Favourite, Choice::General],
        }
    }

    /// `None` stands for the general code.
    fn code(&self, choice: Choice) -> Option<&Entry> {
        match choice {
            Choice::Favourite => self.favourite.as_ref(),
            Choice::Unmerged => self.unmerged.get().or(self.favourite.as_ref()),
            Choice::General => None,
        }
    }

    /// The best so far.
    pub fn best(&self) -> Option<&Entry> {
        self.code(self.choice.get().copied().unwrap_or(Choice::Favourite))
    }
}

impl GpuFunction {
    /// For the whole groups of a small range that the device takes in one piece.
    pub fn slot_for<'a>(self: &'a Arc<Self>, launch: &Launch) -> Option<&'a Slot<Candidates>> {
        if self.source.is_none() || SETTINGS.specialise == Specialise::Off {
            return None;
        }
        let traits = traits_of(launch, &self.general.module.gpu.caps);
        if let Some(slot) = self.variants.find(&launch.block, &traits) {
            return Some(slot);
        }
        let is_forced = SETTINGS.specialise == Specialise::Always;
        let index = self.variants.claim_if_hot(&self.kernel, launch, &traits, is_forced)?;
        if is_forced {
            return self.variants.slot(index).inspect(|slot| _ = self.compile(slot, Some(Choice::Favourite)));
        }
        self.in_background(move |function| {
            _ = function.variants.slot(index).and_then(|slot| function.prepare_race(slot))
        });
        None
    }

    /// Has `issue` launch one of the slot's codes in `stream`: the best, or the one whose turn it is.
    pub fn launch_from(
        self: &Arc<Self>,
        slot: &Slot<Candidates>,
        (call, stream, items): (&Call, Handle, u64),
        issue: impl FnOnce(Option<&Entry>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Some(candidates) = slot.code() else { return issue(None) };
        if candidates.choice.get().is_none()
            && let Some(mut guard) = candidates.race.try_lock()
            && let Some(race) = &mut *guard
        {
            match race.advance(call) {
                Ok(State::Turn(entrant)) => {
                    let code = candidates.code(candidates.entrants()[entrant]);
                    return race.run((self.general.module.gpu, call, stream), items, || issue(code));
                }
                Ok(State::Waiting) => {}
                Ok(State::Won(entrant)) => {
                    let (choice, facts) = (candidates.entrants()[entrant], slot.facts().clone());
                    (_, *guard) = (candidates.choice.set(choice), None);
                    log::debug!("'{}' runs fastest as {choice:?}", self.kernel.name);
                    if matches!(choice, Choice::General) {
                        trace::note_code(&self.kernel.name, || "the general code has proved the fastest".into());
                    }
                    self.in_background(move |own| {
                        own.source.iter().for_each(|from| from.keep_choice(&own.kernel, &facts, choice))
                    });
                }
                Err(_) => (_, *guard) = (candidates.choice.set(Choice::Favourite), None),
            }
        }
        issue(candidates.best())
    }

    /// The favourite is in use as soon as it is loaded.
    fn prepare_race(&self, slot: &Slot<Candidates>) -> Option<()> {
        let source = self.source.as_ref()?;
        let candidates = self.compile(slot, source.kept_choice(&self.kernel, slot.facts()))?;
        if candidates.choice.get().is_none() {
            if candidates.favourite.as_ref()?.fit.merged > 1 {
                _ = self.load(source, &slot.facts().unmerged()).map(|entry| candidates.unmerged.set(entry));
            }
            *candidates.race.lock() = Some(Race::new(candidates.entrants().len()));
        }
        Some(())
    }

    /// If the choice is made already, only that code is loaded.
    fn compile<'a>(&self, slot: &'a Slot<Candidates>, choice: Option<Choice>) -> Option<&'a Candidates> {
        let (source, name) = (self.source.as_ref()?, &self.kernel.name);
        let compiled = slot.code_or_compile(&self.kernel, |facts| {
            let favourite = match choice {
                None | Some(Choice::Favourite) => Some(self.load(source, facts)?),
                Some(Choice::Unmerged) => Some(self.load(source, &facts.unmerged())?),
                Some(Choice::General) => None,
            };
            let choice = choice.map(OnceLock::from).unwrap_or_default();
            Ok(Candidates { favourite, unmerged: OnceLock::new(), race: Mutex::default(), choice })
        });
        match compiled.as_ref().map(|candidates| candidates.best()) {
            Ok(Some(entry)) => log::debug!("'{name}' has a variant, of {} groups in one", entry.fit.merged),
            Ok(None) => self.note_no_variant("an earlier run found it slower"),
            Err(why) => self.note_no_variant(why.trim_end()),
        }
        compiled.ok()
    }

    fn note_no_variant(&self, why: &str) {
        log::debug!("'{}' gets no variant: {why}", self.kernel.name);
        trace::note_code(&self.kernel.name, || format!("not specialised, since {why}"));
    }

    /// Nothing is done for a kernel that has been released meanwhile.
    fn in_background(self: &Arc<Self>, job: impl FnOnce(&Self) + Send + 'static) {
        let function = Arc::downgrade(self);
        _ = ORDERS.send(Box::new(move || {
            if let Some(function) = function.upgrade() {
                job(&function);
            }
        }));
    }

    fn load(&self, source: &Arc<Source>, facts: &Facts) -> Result<Entry, String> {
        let entry = self.load_variant(source, facts)?;
        let (own, general) = (entry.needs, self.general.needs);
        if own.private_bytes > general.private_bytes {
            return if entry.fit.merged > 1 {
                self.load(source, &facts.unmerged())
            } else {
                Err("it would spill".into())
            };
        } else if own.max_group_items < facts.group_items().unwrap_or(general.max_group_items) {
            return Err("it would not take the largest groups".into());
        }
        Ok(entry)
    }
}

type Order = Box<dyn FnOnce() + Send>;

/// One thread compiles for all kernels, so that the application keeps the other cores.
static ORDERS: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
    let (orders, arrivals) = mpsc::channel::<Order>();
    let serve = move || arrivals.iter().for_each(|order| order());
    if let Err(error) = crate::threads::spawn("variants", serve) {
        log::warn!("no kernel gets a variant: {error}");
    }
    orders
});

fn traits_of(launch: &Launch, caps: &Caps) -> Traits {
    let (items, in_x) = (launch.header().global_size.iter().product::<u64>(), launch.header().group_count[0]);
    // The groups that are left over take a launch of their own, so they have to be few.
    let is_worth =
        |count: u64| items / count >= u64::from(caps.compute_units) * ITEMS_FOR_A_UNIT && in_x % count <= in_x / 64;
    let may_merge = |count: u64| count <= in_x && (is_worth(count) || SETTINGS.specialise == Specialise::Always);
    Traits {
        opaque: launch.opaque,
        local_bytes: Some(launch.local_bytes),
        has_distinct_buffers: launch.reach.are_distinct,
        mergeable: MERGE_COUNTS.into_iter().find(|&count| may_merge(count.into())).unwrap_or(1),
        is_small: true,
        ..Traits::NONE
    }
}
