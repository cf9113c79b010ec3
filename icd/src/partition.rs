//! Sub-devices, in the core's words and in those of cl_ext_device_fission.

use crate::prelude::*;
use driver::runtime::partition::{Domain, Scheme};

/// The tokens of one of the two vocabularies.
struct Words {
    equally: cl_uint,
    by_counts: cl_uint,
    by_names: Option<cl_uint>,
    by_domain: cl_uint,
    /// NUMA, the caches from the first level to the fourth, and "the next that divides".
    domains: [u64; 6],
    unknown_scheme: cl_int,
}

const CORE: Words = Words {
    equally: CL_DEVICE_PARTITION_EQUALLY,
    by_counts: CL_DEVICE_PARTITION_BY_COUNTS,
    by_names: None,
    by_domain: CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
    domains: [
        CL_DEVICE_AFFINITY_DOMAIN_NUMA,
        CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
        CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
        CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
        CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
        CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
    ],
    unknown_scheme: CL_INVALID_VALUE,
};

const FISSION: Words = Words {
    equally: CL_DEVICE_PARTITION_EQUALLY_EXT,
    by_counts: CL_DEVICE_PARTITION_BY_COUNTS_EXT,
    by_names: Some(CL_DEVICE_PARTITION_BY_NAMES_EXT),
    by_domain: CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT,
    domains: [CL_AFFINITY_DOMAIN_NUMA_EXT, 1, 2, 3, 4, CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT],
    unknown_scheme: CL_INVALID_PROPERTY,
};

const DOMAINS: [Option<Domain>; 6] = [
    Some(Domain::NumaNode),
    Some(Domain::Cache(1)),
    Some(Domain::Cache(2)),
    Some(Domain::Cache(3)),
    Some(Domain::Cache(4)),
    None,
];
const END_OF_NAMES: u64 = u64::MAX;

impl Words {
    fn parse(&self, list: In<u64>) -> Result<Scheme> {
        let (token, rest) = (list.required("properties")?, list.skip(1));
        let unknown = || error!(self.unknown_scheme, "the partition scheme {token:#x} is not supported as given");
        match cl_uint::try_from(token).map_err(|_| unknown())? {
            token if token == self.equally => Ok(Scheme::Equally(rest.required("the count")?)),
            token if token == self.by_counts => Ok(Scheme::ByCounts(heap::copy_of(rest.until(0, 1))?)),
            token if Some(token) == self.by_names => Ok(Scheme::ByNames(heap::copy_of(rest.until(END_OF_NAMES, 1))?)),
            token if token == self.by_domain => {
                let domain = rest.required("the domain")?;
                self.domains
                    .iter()
                    .position(|&known| known == domain)
                    .map(|at| Scheme::ByDomain(DOMAINS[at]))
                    .ok_or_else(unknown)
            }
            _ => Err(unknown()),
        }
    }

    fn domain(&self, domain: Option<Domain>) -> u64 {
        DOMAINS.iter().zip(self.domains).find(|&(&known, _)| known == domain).map_or(0, |(_, word)| word)
    }

    /// The list that made a sub-device.
    fn spell(&self, scheme: &Scheme) -> Vec<u64> {
        let (token, values) = match (scheme, self.by_names) {
            (Scheme::Equally(each), _) => (self.equally, vec![*each]),
            (Scheme::ByCounts(counts), _) => (self.by_counts, [&counts[..], &[0]].concat()),
            (Scheme::ByNames(names), Some(token)) => (token, [&names[..], &[END_OF_NAMES]].concat()),
            (Scheme::ByNames(names), None) => (self.by_counts, vec![names.len() as u64, 0]),
            (Scheme::ByDomain(domain), _) => (self.by_domain, vec![self.domain(*domain)]),
        };
        [&[token.into()], &values[..], &[0]].concat()
    }

    fn schemes(&self, device: &Device) -> Vec<u64> {
        if device.max_parts() == 0 {
            return vec![0];
        }
        let by_domain = (!device.domains().is_empty()).then_some(self.by_domain);
        [Some(self.equally), Some(self.by_counts), self.by_names, by_domain]
            .into_iter()
            .flatten()
            .map(u64::from)
            .collect()
    }

    fn domains(&self, device: &Device) -> Vec<u64> {
        let named = device.domains();
        let next = (!named.is_empty()).then_some(None);
        named.into_iter().map(Some).chain(next).map(|domain| self.domain(domain)).collect()
    }
}

/// The device queries about partitioning; `None` for any other.
pub fn answer(device: &Device, name: cl_uint, out: Reply) -> Option<Result<()>> {
    let (parent, scheme) = device.origin.as_ref().map(|(parent, scheme)| (parent, scheme)).unzip();
    Some(match name {
        CL_DEVICE_PARENT_DEVICE_EXT..=CL_DEVICE_PARTITION_STYLE_EXT
            if !device.has_extension("cl_ext_device_fission") =>
        {
            return None;
        }
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARENT_DEVICE_EXT => out.handle(parent),
        CL_DEVICE_REFERENCE_COUNT | CL_DEVICE_REFERENCE_COUNT_EXT if parent.is_some() => out.references(device),
        CL_DEVICE_REFERENCE_COUNT | CL_DEVICE_REFERENCE_COUNT_EXT => out.put::<cl_uint>(1),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => out.put::<cl_uint>(device.max_parts()),
        CL_DEVICE_PARTITION_PROPERTIES => out.list(&CORE.schemes(device)),
        CL_DEVICE_PARTITION_TYPES_EXT => out.list(&FISSION.schemes(device)),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => out.put::<cl_device_affinity_domain>(CORE.domains(device).iter().sum()),
        CL_DEVICE_AFFINITY_DOMAINS_EXT => out.list(&FISSION.domains(device)),
        CL_DEVICE_PARTITION_TYPE => out.list(&scheme.map_or(Vec::new(), |scheme| CORE.spell(scheme))),
        CL_DEVICE_PARTITION_STYLE_EXT => out.list(&scheme.map_or(vec![0], |scheme| FISSION.spell(scheme))),
        _ => return None,
    })
}

fn deliver(parts: &[Arc<Device>], room: cl_uint, devices: Out<Raw<Device>>, count: Out<cl_uint>) {
    if !devices.is_null() {
        devices.set_all(&parts.iter().take(room as usize).map(Raw::give).collect::<Vec<_>>());
    }
    count.set(parts.len() as cl_uint);
}

pub extern "C" fn clCreateSubDevices(
    device: Raw<Device>,
    list: In<u64>,
    room: cl_uint,
    devices: Out<Raw<Device>>,
    count: Out<cl_uint>,
) -> cl_int {
    guard(|| {
        let parts = device.get()?.partition(CORE.parse(list)?)?;
        ensure!(
            devices.is_null() || room as usize >= parts.len(),
            CL_INVALID_VALUE,
            "there are {} sub-devices, not {room}",
            parts.len()
        );
        deliver(&parts, room, devices, count);
        Ok(())
    })
}

pub extern "C" fn clCreateSubDevicesEXT(
    device: Raw<Device>,
    list: In<u64>,
    room: cl_uint,
    devices: Out<Raw<Device>>,
    count: Out<cl_uint>,
) -> cl_int {
    guard(|| {
        let (device, scheme) = (device.get()?, FISSION.parse(list)?);
        crate::device::check_list_outputs(room, devices, count)?;
        let parts = device.partition(scheme).map_err(|mut error| {
            error.code = match error.code {
                CL_INVALID_VALUE if device.max_parts() == 0 => CL_INVALID_PROPERTY,
                CL_INVALID_VALUE | CL_INVALID_DEVICE_PARTITION_COUNT => CL_INVALID_PARTITION_COUNT_EXT,
                CL_DEVICE_PARTITION_FAILED => CL_DEVICE_PARTITION_FAILED_EXT,
                code => code,
            };
            error
        })?;
        deliver(&parts, room, devices, count);
        Ok(())
    })
}
