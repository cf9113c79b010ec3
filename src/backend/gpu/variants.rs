//! Watches a kernel's launches, and has a variant compiled for them in the background once they are hot.
//!
//! A variant is for what all the launches had in common that found none since the last was ordered.

use super::module::{Entry, GpuFunction, Module};
use crate::backend::{Caps, Launch};
use crate::compiler::variant::gpu::{Facts, Source, Traits, Variant};
use crate::settings::{SETTINGS, Specialise};
use crate::trace::Span;
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock, OnceLock, Weak, mpsc};

const MOST_VARIANTS: usize = 6;
/// The first variant takes this many launches or work-items. Each further one takes twice the launches.
const HOT_LAUNCHES: u32 = 8;
const HOT_ITEMS: u64 = 1 << 21;
/// Merged groups have to leave each compute unit this many work-items: twice what it holds at once.
const ITEMS_FOR_A_UNIT: u64 = 4096;

pub struct Variants {
    source: Arc<Source>,
    /// Filled in order.
    slots: [OnceLock<Box<Ordered>>; MOST_VARIANTS],
    unserved: Mutex<Unserved>,
}

struct Ordered {
    facts: Facts,
    /// Comes later, or never.
    entry: OnceLock<Entry>,
}

#[derive(Default)]
struct Unserved {
    facts: Option<Facts>,
    launches: u32,
    items: u64,
}

impl Variants {
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, slots: Default::default(), unserved: Mutex::default() }
    }

    /// Counts a launch that no variant is for. Returns the slot of a new one, if it is time.
    fn note(&self, function: &GpuFunction, launch: &Launch, traits: Traits) -> Option<usize> {
        let mut unserved = self.unserved.lock();
        let slot = self.slots.iter().position(|slot| slot.get().is_none())?;
        unserved.launches += 1;
        unserved.items = unserved.items.saturating_add(launch.header().global_size.iter().product());
        unserved.facts.get_or_insert_with(|| Facts::of(&launch.block, traits)).widen(&launch.block, traits);
        let is_hot = unserved.launches >= HOT_LAUNCHES << slot || slot == 0 && unserved.items >= HOT_ITEMS;
        if !is_hot && SETTINGS.specialise != Specialise::Always {
            return None;
        }
        let facts = std::mem::take(&mut *unserved).facts?.useful_to(&function.kernel);
        self.slots[slot].get_or_init(|| Box::new(Ordered { facts, entry: OnceLock::new() }));
        Some(slot)
    }
}

impl GpuFunction {
    /// The code for the whole groups of a range that the device takes in one piece.
    pub fn variant_for<'a>(self: &'a Arc<Self>, launch: &Launch) -> Option<&'a Entry> {
        let (variants, traits) = (self.variants.as_ref()?, traits_of(launch, &self.general.module.gpu.caps));
        let mut ordered = variants.slots.iter().map_while(OnceLock::get);
        if let Some(variant) = ordered.find(|variant| variant.facts.hold_for(&launch.block, traits)) {
            return variant.entry.get();
        }
        let slot = variants.note(self, launch, traits)?;
        if SETTINGS.specialise == Specialise::Always {
            self.compile(slot);
            return variants.slots[slot].get()?.entry.get();
        }
        _ = ORDERS.send((Arc::downgrade(self), slot));
        None
    }

    fn compile(&self, slot: usize) {
        let Some(variants) = &self.variants else { return };
        let Some(Ordered { facts, entry }) = variants.slots[slot].get().map(|variant| &**variant) else { return };
        let name = &self.kernel.name;
        let _span = Span::of_build(|| format!("a variant of {name}"));
        match self.load(&variants.source, facts) {
            Ok(loaded) => {
                let merged = entry.get_or_init(|| loaded).merged;
                log::debug!("'{name}' has a variant, of {merged} groups in one");
            }
            Err(why) => log::debug!("'{name}' gets no variant: {}", why.trim_end()),
        }
    }

    fn load(&self, source: &Arc<Source>, facts: &Facts) -> Result<Entry, String> {
        let variant = source.variant(&self.kernel, facts)?;
        let module = Module::load(self.general.module.gpu, &variant.bytes);
        let entry = module.and_then(|module| module.find(&self.kernel)).map_err(|fault| fault.to_string())?;
        let (own, general) = (entry.needs, self.general.needs);
        if own.private_bytes > general.private_bytes {
            return if variant.merged > 1 {
                self.load(source, &facts.unmerged())
            } else {
                Err("it would spill".into())
            };
        } else if own.max_group_items < facts.group_items().unwrap_or(general.max_group_items) {
            return Err("it would not take the largest groups".into());
        }
        Ok(Entry { merged: variant.merged, ..entry })
    }
}

/// One thread compiles for all kernels, so that the application keeps the other cores.
static ORDERS: LazyLock<mpsc::Sender<(Weak<GpuFunction>, usize)>> = LazyLock::new(|| {
    let (orders, arrivals) = mpsc::channel::<(Weak<GpuFunction>, _)>();
    let serve = move || {
        arrivals.iter().for_each(|(function, slot)| _ = function.upgrade().inspect(|function| function.compile(slot)))
    };
    if let Err(error) = crate::process::spawn("variants", serve) {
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
        mergeable: Variant::MERGE_COUNTS.into_iter().find(|&count| may_merge(count.into())).unwrap_or(1),
    }
}
