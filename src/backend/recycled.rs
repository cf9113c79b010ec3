//! Lists that reuse the memory of earlier ones, so that a command allocates nothing and is cheap to move.

use parking_lot::Mutex;
use std::ops::{Deref, DerefMut};

/// A pool keeps this many lists, of at most this many bytes each.
const MOST_KEPT: usize = 4096;
const LARGEST_KEPT: usize = 4096;

pub type Pool<T> = Mutex<Vec<Vec<T>>>;

pub trait Recyclable: Sized + 'static {
    fn pool() -> &'static Pool<Self>;
}

impl Recyclable for u64 {
    fn pool() -> &'static Pool<Self> {
        static POOL: Pool<u64> = Pool::new(Vec::new());
        &POOL
    }
}

pub struct Recycled<T: Recyclable>(Vec<T>);

impl<T: Recyclable> Default for Recycled<T> {
    fn default() -> Self {
        Self(T::pool().lock().pop().unwrap_or_default())
    }
}

impl<T: Recyclable + Clone> From<&[T]> for Recycled<T> {
    fn from(items: &[T]) -> Self {
        let mut list = Self::default();
        list.extend_from_slice(items);
        list
    }
}

impl<T: Recyclable + Clone> Clone for Recycled<T> {
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl<T: Recyclable> Deref for Recycled<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Recyclable> DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T: Recyclable> Drop for Recycled<T> {
    fn drop(&mut self) {
        // Dropping an item may run a callback, so not under the lock.
        self.0.clear();
        let mut pool = T::pool().lock();
        if pool.len() < MOST_KEPT && self.0.capacity() * size_of::<T>() <= LARGEST_KEPT {
            pool.push(std::mem::take(&mut self.0));
        }
    }
}
