//! Watches a kernel's launches, and has a variant compiled for them in the background once they are hot.

use super::module::{Entry, GpuFunction, Module};
use crate::backend::{Caps, Launch};
use crate::compiler::facts::{Facts, MERGE_COUNTS, Traits};
use crate::compiler::variant::Source;
use crate::settings::{SETTINGS, Specialise};
use std::sync::{Arc, LazyLock, Weak, mpsc};

/// Merged groups have to leave each compute unit this many work-items: twice what it holds at once.
const ITEMS_FOR_A_UNIT: u64 = 4096;

impl GpuFunction {
    /// The code for the whole groups of a small range that the device takes in one piece.
    pub fn variant_for<'a>(self: &'a Arc<Self>, launch: &Launch) -> Option<&'a Entry> {
        let traits = self.source.as_ref().map(|_| traits_of(launch, &self.general.module.gpu.caps))?;
        if let Some(slot) = self.variants.find(&launch.block, &traits) {
            return slot.code();
        }
        let is_forced = SETTINGS.specialise == Specialise::Always;
        let index = self.variants.claim_if_hot(&self.kernel, launch, &traits, is_forced)?;
        if is_forced {
            return self.compile(index);
        }
        _ = ORDERS.send((Arc::downgrade(self), index));
        None
    }

    fn compile(&self, index: usize) -> Option<&Entry> {
        let (source, name) = (self.source.as_ref()?, &self.kernel.name);
        let compiled = self.variants.slot(index)?.code_or_compile(&self.kernel, |facts| self.load(source, facts));
        match &compiled {
            Ok(entry) => log::debug!("'{name}' has a variant, of {} groups in one", entry.fit.merged),
            Err(why) => log::debug!("'{name}' gets no variant: {}", why.trim_end()),
        }
        compiled.ok()
    }

    fn load(&self, source: &Arc<Source>, facts: &Facts) -> Result<Entry, String> {
        let variant = source.variant(&self.kernel, facts)?;
        let module = Module::load(self.general.module.gpu, &variant.bytes);
        let entry = module.and_then(|module| module.find(&self.kernel)).map_err(|fault| fault.to_string())?;
        let (own, general) = (entry.needs, self.general.needs);
        if own.private_bytes > general.private_bytes {
            return if variant.fit.merged > 1 {
                self.load(source, &facts.unmerged())
            } else {
                Err("it would spill".into())
            };
        } else if own.max_group_items < facts.group_items().unwrap_or(general.max_group_items) {
            return Err("it would not take the largest groups".into());
        }
        Ok(Entry { fit: variant.fit, ..entry })
    }
}

/// One thread compiles for all kernels, so that the application keeps the other cores.
static ORDERS: LazyLock<mpsc::Sender<(Weak<GpuFunction>, usize)>> = LazyLock::new(|| {
    let (orders, arrivals) = mpsc::channel::<(Weak<GpuFunction>, _)>();
    let serve = move || {
        arrivals
            .iter()
            .for_each(|(function, slot)| _ = function.upgrade().inspect(|function| _ = function.compile(slot)))
    };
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
