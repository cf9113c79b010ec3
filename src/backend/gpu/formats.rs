//! The code of a kernel for the formats of a launch's images, which stands in for the general code.
//!
//! The general code calls a routine for any format at each access, so it is quick to build and slow to run. A launch
//! therefore waits for this code, as one on the CPU does for its variant.

use super::module::{Entry, GpuFunction};
use crate::backend::Launch;
use crate::backend::variants::Slot;
use crate::compiler::facts::Traits;

impl GpuFunction {
    /// A slot holds `None` if there is no such code to be had.
    fn slot_for_formats(&self, launch: &Launch) -> Option<&Slot<Option<Entry>>> {
        let formats = self.formats.as_ref()?;
        let traits = Traits { opaque: launch.opaque, has_distinct_buffers: launch.reach.are_distinct, ..Traits::NONE };
        Some(formats.find_or_claim(&self.kernel, &[], &traits))
    }

    pub fn lacks_code_for_formats(&self, launch: &Launch) -> bool {
        self.slot_for_formats(launch).is_some_and(|slot| slot.code().is_none())
    }

    pub fn compile_for_formats(&self, launch: &Launch) {
        let Some((slot, source)) = self.slot_for_formats(launch).zip(self.source.as_ref()) else { return };
        let name = &self.kernel.name;
        _ = slot.code_or_compile(&self.kernel, |facts| {
            let code = self.load_variant(source, facts).inspect(|_| log::debug!("'{name}' has code for its formats"));
            Ok(code.inspect_err(|why| log::debug!("'{name}' gets no code for its formats: {}", why.trim_end())).ok())
        });
    }

    /// The code that takes any part of this launch.
    pub fn general_for(&self, launch: &Launch) -> &Entry {
        let items = || launch.header().enqueued_size.iter().product::<u64>();
        let own = self.slot_for_formats(launch).and_then(|slot| slot.code()?.as_ref());
        own.filter(|code| items() <= code.needs.max_group_items as u64).unwrap_or(&self.general)
    }
}
