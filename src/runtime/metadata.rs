//! cl_amd_object_metadata: one pointer per key on any object. Keys are process-wide and never freed.

use super::cl::*;
use super::{Result, handle};
use dashmap::DashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

pub const MAX_KEYS: usize = 8;

pub type Destructor = Option<extern "C" fn(usize)>;

/// Key `n` has index `n - 1`.
static KEYS: [OnceLock<Destructor>; MAX_KEYS] = [const { OnceLock::new() }; MAX_KEYS];
static KEYS_ASKED_FOR: AtomicUsize = AtomicUsize::new(0);
/// By handle; 0 is no value.
static VALUES: LazyLock<DashMap<usize, [usize; MAX_KEYS]>> = LazyLock::new(DashMap::new);

pub fn create_key(destructor: Destructor) -> Result<usize> {
    let index = KEYS_ASKED_FOR.fetch_add(1, Relaxed);
    KEYS.get(index)
        .ok_or_else(|| error!(CL_OUT_OF_RESOURCES, "all {MAX_KEYS} keys are taken"))?
        .get_or_init(|| destructor);
    Ok(index + 1)
}

/// Runs `body` on the key's index while the object is sure to live.
fn with_object<T>(object: usize, key: usize, body: impl FnOnce(usize) -> Result<T>) -> Result<T> {
    let _alive = handle::find_any(object).map_err(|problem| error!(CL_INVALID_OBJECT_AMD, "the object {problem}"))?;
    let index = key.checked_sub(1).filter(|&index| KEYS.get(index).is_some_and(|key| key.get().is_some()));
    body(index.ok_or_else(|| error!(CL_INVALID_KEY_AMD, "key {key} was never created"))?)
}

pub fn get(object: usize, key: usize) -> Result<usize> {
    with_object(object, key, |index| {
        let value = VALUES.get(&object).map(|values| values[index]).filter(|&value| value != 0);
        value.ok_or_else(|| error!(CL_INVALID_KEY_AMD, "the object has no value for key {key}"))
    })
}

pub fn set(object: usize, key: usize, value: usize) -> Result<()> {
    with_object(object, key, |index| {
        ensure!(value != 0, CL_INVALID_VALUE, "value is null");
        let old = std::mem::replace(&mut VALUES.entry(object).or_default()[index], value);
        dispose(index, old);
        Ok(())
    })
}

/// Called when an object dies.
pub(super) fn destroy(object: usize) {
    if KEYS[0].get().is_some()
        && let Some((_, values)) = VALUES.remove(&object)
    {
        values.into_iter().enumerate().for_each(|(index, value)| dispose(index, value));
    }
}

fn dispose(index: usize, value: usize) {
    if let Some(Some(destructor)) = KEYS[index].get().filter(|_| value != 0) {
        destructor(value);
    }
}
