//! The handles that the application holds.
//!
//! The ICD loader reads a handle's first words before we see it, even if it was released long ago. So a handle is
//! the address of a slot in a slab that is never freed. A handle is checked by its address alone, so a null,
//! foreign or stale one is never dereferenced here. A slot is reused as late as possible.

use super::cl::cl_int;
use super::{Context, Result, metadata};
use parking_lot::Mutex;
use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

/// Something that the application can hold a handle to.
pub trait Object: Any + Send + Sync {
    const NAME: &str;
    /// The error for a handle that should be one of these.
    const INVALID: cl_int;

    fn handle(&self) -> &Handle;

    fn context(&self) -> Option<&Context> {
        None
    }
}

/// Implements [`Object`] for a struct with a field `handle`. The path to its context, if it has one, comes last.
macro_rules! object {
    ($type:ty, $name:literal, $invalid:expr $(, $($field:ident).+)?) => {
        impl $crate::runtime::handle::Object for $type {
            const NAME: &str = $name;
            const INVALID: $crate::runtime::cl::cl_int = $invalid;

            fn handle(&self) -> &$crate::runtime::handle::Handle {
                &self.handle
            }

            $(fn context(&self) -> Option<&$crate::runtime::Context> {
                Some(&self.$($field).+)
            })?
        }
    };
}
pub(super) use object;

type AnyObject = dyn Any + Send + Sync;

#[derive(Default)]
#[repr(C)]
struct Slot {
    /// The two words that cl_khr_icd puts at the start of every object.
    loader: [AtomicUsize; 2],
    owner: Mutex<Owner>,
}

#[derive(Default)]
struct Owner {
    object: Option<Weak<AnyObject>>,
    /// The application's references, which together hold one `Arc`.
    references: u32,
    held: Option<Arc<AnyObject>>,
}

const LEAST_SLAB_SLOTS: usize = 2048;
/// So many other objects are released before a slot comes round again.
const QUARANTINE: usize = 1024;

static SLABS: [OnceLock<Box<[Slot]>>; 256] = [const { OnceLock::new() }; _];
static FREE: Mutex<VecDeque<&'static Slot>> = Mutex::new(VecDeque::new());
static LOADER_WORDS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

fn slabs() -> impl Iterator<Item = &'static [Slot]> {
    SLABS.iter().map_while(|slab| Some(&**slab.get()?))
}

/// Which of a handle's first words.
#[derive(Clone, Copy)]
pub enum LoaderWord {
    Dispatch,
    DispatchData,
}

/// Sets a word in every handle, present and future.
pub fn set_loader_word(word: LoaderWord, value: usize) {
    let _no_growth = FREE.lock();
    LOADER_WORDS[word as usize].store(value, Relaxed);
    slabs().flatten().for_each(|slot| slot.loader[word as usize].store(value, Relaxed));
}

fn free_slot() -> &'static Slot {
    let mut free = FREE.lock();
    loop {
        if free.len() > QUARANTINE
            && let Some(slot) = free.pop_front()
        {
            return slot;
        }
        add_slab(&mut free);
    }
}

/// Doubles the slots, or adds fewer if memory is short.
fn add_slab(free: &mut VecDeque<&'static Slot>) {
    let (present, mut slots) = (slabs().map(<[_]>::len).sum::<usize>(), Vec::new());
    let mut count = present.max(LEAST_SLAB_SLOTS);
    // The list has room for every slot, so that no release allocates.
    let mut has_room = |count| {
        slots = Vec::new();
        slots.try_reserve_exact(count).is_ok() && free.try_reserve_exact(present + count - free.len()).is_ok()
    };
    while !has_room(count) && count > LEAST_SLAB_SLOTS {
        count /= 2;
    }
    let slot = |_| Slot { loader: LOADER_WORDS.each_ref().map(|word| word.load(Relaxed).into()), ..Slot::default() };
    slots.extend((0..count).map(slot));
    SLABS[slabs().count()].get_or_init(|| slots.into()).iter().rev().for_each(|slot| free.push_front(slot));
}

/// An object's claim on a slot, taken when the application first gets to see the object.
#[derive(Default)]
pub struct Handle(OnceLock<&'static Slot>);

impl Handle {
    /// 0 if the application has never seen the object.
    pub fn address(&self) -> usize {
        self.0.get().map_or(0, |&slot| std::ptr::from_ref(slot).expose_provenance())
    }

    pub fn references(&self) -> u32 {
        self.0.get().map_or(0, |slot| slot.owner.lock().references)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let address = self.address();
        if let Some(slot) = self.0.take() {
            slot.owner.lock().object = None;
            metadata::destroy(address);
            FREE.lock().push_back(slot);
        }
    }
}

fn slot_of<T: Object>(object: &Arc<T>) -> &'static Slot {
    object.handle().0.get_or_init(|| {
        let slot = free_slot();
        slot.owner.lock().object = Some(Arc::downgrade(object) as _);
        slot
    })
}

/// The object's handle, with no new reference.
pub fn of<T: Object>(object: &Arc<T>) -> usize {
    slot_of(object);
    object.handle().address()
}

/// The object's handle, with one more reference.
pub fn retain<T: Object>(object: &Arc<T>) -> usize {
    let mut owner = slot_of(object).owner.lock();
    owner.references = owner.references.saturating_add(1);
    owner.held.get_or_insert_with(|| object.clone());
    object.handle().address()
}

/// Drops one of the application's references; returns whether it was the last.
pub fn release<T: Object>(object: &Arc<T>) -> Result<bool> {
    let mut owner = slot_of(object).owner.lock();
    ensure!(owner.references > 0, T::INVALID, "the {} was already released", T::NAME);
    owner.references -= 1;
    // The caller's `Arc` keeps the object from being destroyed under the lock.
    Ok(owner.references == 0 && owner.held.take().is_some())
}

/// The live object of any kind behind a handle, or what is wrong with the handle.
pub(super) fn find_any(handle: usize) -> Result<Arc<AnyObject>, &'static str> {
    let slot = slabs().find_map(|slab| {
        let offset = handle.checked_sub(slab.as_ptr().addr()).filter(|offset| offset % size_of::<Slot>() == 0)?;
        slab.get(offset / size_of::<Slot>())
    });
    let slot = slot.ok_or(if handle == 0 { "is null" } else { "is not one of this driver's" })?;
    slot.owner.lock().object.as_ref().and_then(Weak::upgrade).ok_or("was released")
}

/// The objects that the application has not released. It waits for no lock.
pub(super) fn held() -> impl Iterator<Item = Arc<AnyObject>> {
    slabs().flatten().filter_map(|slot| slot.owner.try_lock()?.held.clone())
}

/// The live object behind a handle. It stays valid while other objects or commands use it.
pub fn find<T: Object>(handle: usize) -> Result<Arc<T>> {
    let object = find_any(handle).and_then(|object| object.downcast().map_err(|_| "is another kind of object"));
    object.map_err(|problem| error!(T::INVALID, "the {} {handle:#x} {problem}", T::NAME))
}
