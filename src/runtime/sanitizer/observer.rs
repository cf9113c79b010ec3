//! Hears of each access that a CPU's kernel makes, and finds races in global memory and reads of unwritten memory.

use super::{Plan, Written, checks};
use crate::backend::Address;
use crate::compiler::Field;
use crate::compiler::sites::{Effect, Observe, Observed};
use crate::heap;
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Accesses are remembered by words of four bytes, in pages of this many.
const PAGE_WORDS: usize = 256;

/// The fields of the racing access in what [`observe`] returns. A number that does not fit, or stands for several, is
/// the highest of its field.
pub struct Rival;

impl Rival {
    const IS_FOUND: u64 = 2;
    pub const SITE: Field = Field { shift: 2, bits: 22 };
    pub const ITEM: Field = Field { shift: 24, bits: 13 };
    pub const GROUP: Field = Field { shift: 37, bits: 27 };
}

/// For one launch.
#[repr(C)]
pub struct Observer<'a> {
    observe: Observe,
    plan: &'a Plan,
    /// Differs from that of every other launch.
    number: u64,
    /// A power of two that is no less than a group's local memory; 0 if writes to that are not tracked.
    local_bytes: usize,
    pages: DashMap<Address, Box<[Word]>, FxBuildHasher>,
}

/// The latest write, and the latest other access.
#[derive(Clone, Copy, Default)]
struct Word([Access; 2]);

#[derive(Clone, Copy, Default)]
struct Access {
    group: u32,
    epoch: u32,
    /// The [`Observed::SITE`] above the [`Observed::VALUE`].
    site_and_value: u32,
    item: u16,
    effect: u8,
    /// A bit for each; none if there was no access.
    bytes: u8,
}

/// Stand for several groups, and for several work-items of one.
const GROUPS: u32 = u32::MAX;
const ITEMS: u16 = u16::MAX;

impl Access {
    fn is_concurrent_with(&self, other: &Self) -> bool {
        self.bytes & other.bytes != 0
            && (self.group != other.group || self.epoch == other.epoch && self.item != other.item)
    }

    /// Only writes have a value, and two of the same value do no harm.
    fn races_with(&self, other: &Self) -> bool {
        self.is_concurrent_with(other)
            && (self.effect, self.site_and_value as u8) != (other.effect, other.site_and_value as u8)
    }

    fn as_rival(&self) -> u64 {
        let item = if self.item == ITEMS { u64::MAX } else { self.item.into() };
        let site = Rival::SITE.with((self.site_and_value >> 8).into());
        Rival::IS_FOUND | site | Rival::ITEM.with(item) | Rival::GROUP.with(self.group.into())
    }
}

impl Word {
    fn note(&mut self, own: Access) -> Option<u64> {
        let rival = self.0.iter().find(|old| old.races_with(&own)).map(Access::as_rival);
        let old = &mut self.0[usize::from(own.effect != Effect::Write as u8)];
        let joins = own.effect != Effect::Write as u8 && (old.effect, old.bytes) == (own.effect, own.bytes);
        match joins && old.is_concurrent_with(&own) {
            true if old.group == own.group => old.item = ITEMS,
            true => (old.group, old.item) = (GROUPS, ITEMS),
            false => *old = own,
        }
        rival
    }
}

thread_local! {
    /// The launch and the group that this thread ran last, and what that has written of its local memory.
    static LOCAL: RefCell<Option<([u64; 2], Written)>> = const { RefCell::new(None) };
}

impl<'a> Observer<'a> {
    pub fn new(plan: &'a Plan, local_bytes: u64) -> Self {
        static LAUNCHES: AtomicU64 = AtomicU64::new(0);
        let local_bytes =
            checks().filter(|checks| checks.unwritten).map_or(0, |_| local_bytes.next_power_of_two() as usize);
        Self { observe, plan, number: LAUNCHES.fetch_add(1, Relaxed), local_bytes, pages: DashMap::default() }
    }

    pub fn address(&self) -> Address {
        std::ptr::from_ref(self).expose_provenance() as Address
    }

    fn is_unwritten_in_group(&self, group: u64, address: Address, bytes: usize, writes: bool) -> bool {
        let check = |local: &RefCell<Option<([u64; 2], Written)>>| {
            let (mut local, owner) = (local.borrow_mut(), [self.number, group]);
            // Twice the size holds an access that goes on past a multiple of it.
            *local = local.take().or_else(|| Some((owner, Written::new(2 * self.local_bytes)?)));
            let (last, written) = local.as_mut()?;
            if std::mem::replace(last, owner) != owner {
                written.clear();
            }
            let start = address as usize & (self.local_bytes - 1);
            if writes {
                written.add(0..(start + bytes).saturating_sub(self.local_bytes));
            }
            Some(is_unwritten(written, start..start + bytes, writes))
        };
        self.local_bytes > 0 && LOCAL.try_with(check) == Ok(Some(true))
    }

    fn is_unwritten_in_buffer(&self, address: Address, bytes: usize, writes: bool) -> bool {
        let buffer = self.plan.tracked.iter().find(|&&(start, end, _)| (start..end).contains(&address));
        buffer.is_some_and(|(start, _, written)| {
            let offset = (address - start) as usize;
            is_unwritten(written, offset..offset + bytes, writes)
        })
    }

    fn find_rival(&self, bytes: Range<Address>, access: Access) -> Option<u64> {
        let (mut rival, words, page_words) = (None, bytes.start / 4..bytes.end.div_ceil(4), PAGE_WORDS as u64);
        for number in words.start / page_words..words.end.div_ceil(page_words) {
            // Without memory, races go unseen.
            let new = || heap::check().map(|()| vec![Word::default(); PAGE_WORDS].into());
            let Ok(mut page) = self.pages.entry(number).or_try_insert_with(new) else { break };
            for word in words.start.max(number * page_words)..words.end.min((number + 1) * page_words) {
                let below = |end: Address| (1 << end.saturating_sub(4 * word).min(4)) - 1;
                let own = Access { bytes: below(bytes.end) & !below(bytes.start), ..access };
                rival = page[word as usize % PAGE_WORDS].note(own).or(rival);
            }
        }
        rival
    }
}

/// Whether none of the bytes was written before this access.
fn is_unwritten(written: &Written, bytes: Range<usize>, writes: bool) -> bool {
    let is_unwritten = !written.has_any(bytes.clone());
    if writes {
        written.add(bytes);
    }
    is_unwritten
}

/// # Safety
/// `observer` is the address of the launch's.
unsafe extern "C" fn observe(observer: u64, address: u64, bytes: u64, group: u64, fields: u64, epoch: u32) -> u64 {
    // SAFETY: it lives until the launch has ended.
    let observer = unsafe { &*std::ptr::with_exposed_provenance::<Observer<'_>>(observer as usize) };
    let (effect, writes) = (Observed::EFFECT.of(fields) as u8, Observed::EFFECT.of(fields) != Effect::Read as u64);
    if bytes == 0 {
        return 0;
    } else if Observed::IS_LOCAL.of(fields) == 1 {
        return observer.is_unwritten_in_group(group, address, bytes as usize, writes).into();
    }
    let site_and_value = (Observed::SITE.of(fields) << 8 | Observed::VALUE.of(fields)) as u32;
    let item = Observed::ITEM.of(fields) as u16;
    let access = Access { group: group as u32, epoch, site_and_value, item, effect, bytes: 0 };
    let rival = (Observed::MAY_RACE.of(fields) == 1).then(|| observer.find_rival(address..address + bytes, access));
    rival.flatten().unwrap_or(0) | u64::from(observer.is_unwritten_in_buffer(address, bytes as usize, writes))
}
