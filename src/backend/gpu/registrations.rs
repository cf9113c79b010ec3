//! Host memory that is not ours, registered with every GPU of one vendor.
//!
//! No byte may be registered twice: CUDA and HIP 7 refuse that, and HIP 6 loses track. So a range within one that is
//! registered shares that registration, and any other overlap is refused.

use super::Gpu;
use super::api::{HOST_PORTABLE_AND_MAPPED, Vendor};
use crate::backend::{Address, Fault, Memory};
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::ops::Range;

/// A vendor, and where a registration starts.
type Key = (usize, Address);

static REGISTRATIONS: RwLock<BTreeMap<Key, Registration>> = RwLock::new(BTreeMap::new());

struct Registration {
    gpu: &'static Gpu,
    end: Address,
    /// The ranges that use it. The application may have unmapped the rest.
    claims: Vec<Range<Address>>,
}

/// One use of a registration.
struct Claim {
    /// That of the registration.
    gpu: &'static Gpu,
    key: Key,
    on_host: Range<Address>,
    on_device: Address,
}

fn key_of(vendor: &dyn Vendor, address: Address) -> Key {
    (std::ptr::from_ref(vendor).addr(), address)
}

pub fn register(gpu: &'static Gpu, range: Range<Address>) -> Result<Box<dyn Memory>, Fault> {
    let call = gpu.enter()?;
    let on_device = || {
        let mut address = 0;
        vendor!(call.registered_address(&mut address, range.start, 0)).map(|()| address)
    };
    let overlaps = || Err(Fault::Failed("a part of the range is registered already".into()));
    let (mut all, below_end) = (REGISTRATIONS.write(), key_of(gpu.vendor, 0)..key_of(gpu.vendor, range.end));
    let last = loop {
        match all.range_mut(below_end.clone()).next_back().filter(|(_, last)| last.end > range.start) {
            Some((&key, last)) if last.gpu.check_loss().is_err() => _ = all.remove(&key),
            last => break last,
        }
    };
    if let Some((&key, last)) = last {
        if !last.claims.iter().any(|claim| claim.start <= range.start && range.end <= claim.end) {
            return overlaps();
        }
        let on_device = on_device()?;
        return Ok(Box::new(Claim { gpu: last.gpu, key, on_host: last.claims.push_mut(range).clone(), on_device }));
    }
    // The application may have pinned the memory itself, and then it keeps it so.
    match [range.start, range.end - 1].map(|address| call.allocation_id(address).ok()) {
        [None, None] => {}
        [first, last] if first == last => return Ok(Box::new(on_device()?)),
        _ => return overlaps(),
    }
    vendor!(call.register_host(range.start, (range.end - range.start) as usize, HOST_PORTABLE_AND_MAPPED))?;
    let on_device = on_device().inspect_err(|_| _ = vendor!(call.unregister_host(range.start)))?;
    let key = key_of(gpu.vendor, range.start);
    all.insert(key, Registration { gpu, end: range.end, claims: vec![range.clone()] });
    Ok(Box::new(Claim { gpu, key, on_host: range, on_device }))
}

/// How many bytes from `address` on lie in one registration, or in none. The vendors refuse a copy that leaves one.
pub fn bytes_alike(vendor: &dyn Vendor, address: Address) -> usize {
    let (all, here) = (REGISTRATIONS.read(), key_of(vendor, address));
    let around = all.range(key_of(vendor, 0)..=here).next_back().map(|(_, last)| last.end).filter(|&end| end > address);
    let next = || all.range(here..=key_of(vendor, Address::MAX)).next().map(|(&(_, start), _)| start);
    around.or_else(next).map_or(usize::MAX, |edge| (edge - address) as usize)
}

impl Memory for Claim {
    fn address(&self) -> Address {
        self.on_device
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let is_its = |registration: &Registration| std::ptr::eq(registration.gpu, self.gpu);
        let mut all = REGISTRATIONS.write();
        let Some(Registration { claims, .. }) = all.get_mut(&self.key).filter(|found| is_its(found)) else { return };
        claims.iter().rposition(|claim| *claim == self.on_host).inspect(|&index| _ = claims.swap_remove(index));
        if claims.is_empty() {
            drop(all);
            // HIP waits for the whole device. That cannot be put off, as the application may unmap the pages next.
            _ = self.gpu.enter().and_then(|call| vendor!(call.unregister_host(self.key.1)));
            REGISTRATIONS.write().extract_if(self.key..=self.key, |_, found| is_its(found)).for_each(drop);
        }
    }
}
