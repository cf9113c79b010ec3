//! Sub-devices. Only the CPU has them: each runs on its own cores.

use super::cl::*;
use super::{Device, Result};
pub use crate::backend::Domain;
use std::sync::Arc;

#[derive(Clone)]
pub enum Scheme {
    /// As many as fit, of this many compute units each.
    Equally(u64),
    ByCounts(Vec<u64>),
    /// One of exactly these compute units.
    ByNames(Vec<u64>),
    /// With `None`, by the widest domain that divides the device.
    ByDomain(Option<Domain>),
}

impl Device {
    pub fn max_parts(&self) -> u32 {
        Some(self.caps().compute_units).filter(|&units| self.is_cpu() && units > 1).unwrap_or(0)
    }

    /// The domains that divide this device, the widest first.
    pub fn domains(&self) -> Vec<Domain> {
        let all = [Domain::NumaNode].into_iter().chain((1..=4).rev().map(Domain::Cache));
        all.filter(|&domain| self.backend.units_sharing(domain).len() > 1).collect()
    }

    pub fn partition(self: &Arc<Self>, mut scheme: Scheme) -> Result<Vec<Arc<Self>>> {
        let units = u64::from(self.max_parts());
        ensure!(units > 0, CL_INVALID_VALUE, "the device cannot be partitioned");
        let run = |start: u64, count: u64| (start as usize..(start + count) as usize).collect::<Vec<_>>();
        let parts: Vec<_> = match &mut scheme {
            &mut Scheme::Equally(each) => {
                ensure!(each > 0, CL_INVALID_VALUE, "a sub-device needs a compute unit");
                ensure!(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT, "{each} exceeds {units} compute units");
                ensure!(
                    each < units,
                    CL_DEVICE_PARTITION_FAILED,
                    "one part of all {units} compute units is no partition"
                );
                (0..units / each).map(|index| run(index * each, each)).collect()
            }
            Scheme::ByCounts(counts) => {
                let total = counts.iter().try_fold(0u64, |total, &count| total.checked_add(count));
                let fits = total.is_some_and(|total| (1..=units).contains(&total));
                ensure!(fits, CL_INVALID_DEVICE_PARTITION_COUNT, "{counts:?} do not fit {units} compute units");
                counts
                    .iter()
                    .scan(0, |start, &count| Some(run(std::mem::replace(start, *start + count), count)))
                    .collect()
            }
            Scheme::ByNames(names) => {
                ensure!(!names.is_empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "no compute unit is named");
                let is_valid =
                    names.iter().enumerate().all(|(index, name)| *name < units && !names[..index].contains(name));
                ensure!(is_valid, CL_INVALID_PARTITION_NAME_EXT, "{names:?} are not distinct units below {units}");
                vec![names.iter().map(|&name| name as usize).collect()]
            }
            Scheme::ByDomain(wanted) => {
                let domain = self.domains().into_iter().find(|&domain| wanted.is_none_or(|wanted| wanted == domain));
                let domain = domain
                    .ok_or_else(|| error!(CL_DEVICE_PARTITION_FAILED, "that domain does not divide the device"))?;
                *wanted = Some(domain);
                self.backend.units_sharing(domain)
            }
        };
        let parts = parts.iter().map(|units| self.part(units, scheme.clone())).collect::<Option<_>>();
        parts.ok_or_else(|| error!(CL_DEVICE_PARTITION_FAILED, "the cores are not known"))
    }
}
