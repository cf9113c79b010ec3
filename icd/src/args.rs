//! The types of the entry points' parameters. Each has the layout of the C type that it stands for.
//!
//! Only a call from C can make these, and by making it the application promises that each pointer is null or as
//! valid as the specification demands. That promise is the reason for every `unsafe` block here. A count that is
//! passed to a method is always the one that the specification pairs with the pointer.

use driver::heap;
use driver::runtime::cl::*;
use driver::runtime::handle::{self, Object};
use driver::runtime::{HostPointer, PropertyNames, Result};
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::sync::Arc;

/// A handle that should be a `T`'s.
#[repr(transparent)]
pub struct Raw<T>(usize, PhantomData<fn() -> T>);

impl<T> Clone for Raw<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Raw<T> {}

impl<T: Object> Raw<T> {
    /// Borrows the object's handle.
    pub fn of(object: &Arc<T>) -> Self {
        Self(handle::of(object), PhantomData)
    }

    /// Gives the application a reference.
    pub fn give(object: &Arc<T>) -> Self {
        Self(handle::retain(object), PhantomData)
    }

    pub const NULL: Self = Self(0, PhantomData);

    pub fn get(self) -> Result<Arc<T>> {
        handle::find(self.0)
    }

    /// For a parameter that may be null.
    pub fn optional(self) -> Result<Option<Arc<T>>> {
        (self.0 != 0).then(|| self.get()).transpose()
    }

    pub fn retain(self) -> Result<()> {
        self.get().map(|object| _ = handle::retain(&object))
    }

    pub fn release(self) -> Result<()> {
        handle::release(&self.get()?).map(drop)
    }
}

/// A pointer to the application's input.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    pub fn required(self, name: &str) -> Result<T> {
        ensure!(!self.is_null(), CL_INVALID_VALUE, "{name} is null");
        // SAFETY: see the module.
        Ok(unsafe { self.0.read_unaligned() })
    }

    /// Empty if the pointer is null.
    pub fn slice<'a>(self, count: usize) -> &'a [T] {
        // SAFETY: see the module.
        if self.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(self.0, count) } }
    }

    /// A list whose pointer is null exactly if its count is 0.
    pub fn list<'a>(self, count: cl_uint, name: &str) -> Result<&'a [T]> {
        ensure!(self.is_null() == (count == 0), CL_INVALID_VALUE, "{name} does not go with a count of {count}");
        Ok(self.slice(count as usize))
    }

    pub fn non_empty<'a>(self, count: cl_uint, name: &str) -> Result<&'a [T]> {
        ensure!(count > 0, CL_INVALID_VALUE, "{name} is empty");
        self.list(count, name)
    }
}

impl In<u8> {
    /// For a parameter whose type another parameter decides.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn host_pointer(self) -> Option<HostPointer> {
        // SAFETY: see the module.
        unsafe { HostPointer::new(self.address()) }
    }
}

impl<T: Copy + Into<u64>> In<T> {
    /// The values before the first `end` that is at a multiple of `step`. Empty if the pointer is null.
    pub fn until<'a>(self, end: u64, step: usize) -> &'a [T] {
        // SAFETY: see the module; reading stops at the terminator.
        let is_end = |&index: &usize| unsafe { self.0.add(index).read() }.into() == end;
        self.slice((0..).step_by(step).take_while(|_| !self.is_null()).find(is_end).unwrap_or(0))
    }

    /// The rest of a list, of which `count` values have been read.
    pub fn skip(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }
}

impl In<u64> {
    /// A list of names and values, with its terminator. Empty if the pointer is null.
    pub fn properties(self) -> Result<Vec<u64>> {
        Ok(heap::copy_of(self.slice(self.until(0, 2).len() + 1))?)
    }

    /// The same where some values are lists themselves.
    pub fn properties_of(self, names: &PropertyNames) -> Result<Vec<u64>> {
        let word = |index| if self.is_null() { 0 } else { self.skip(index).slice(1)[0] };
        Ok(heap::copy_of(self.slice(names.measure(word)))?)
    }
}

/// The objects behind a list of handles.
pub fn objects<T: Object>(handles: &[Raw<T>]) -> Result<Vec<Arc<T>>> {
    collect(handles.iter().map(|raw| raw.get()))
}

/// Collects as many items as the application has given, up to the first error.
pub fn collect<T>(mut items: impl ExactSizeIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    all.try_reserve_exact(items.len())?;
    items.try_for_each(|item| item.map(|item| all.push(item))).map(|()| all)
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn bytes<'a>(self) -> Option<&'a [u8]> {
        // SAFETY: see the module.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn required<'a>(self, name: &str) -> Result<&'a [u8]> {
        self.bytes().ok_or_else(|| error!(CL_INVALID_VALUE, "{name} is null"))
    }

    /// A string of the given length, or with 0 up to its NUL.
    pub fn counted<'a>(self, length: usize) -> Option<&'a [u8]> {
        if length == 0 || self.0.is_null() { self.bytes() } else { Some(In(self.0.cast()).slice(length)) }
    }
}

/// A pointer to room for our output.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Out<T>(*mut T);

// SAFETY: where a command writes its output later, the specification has the application keep the room until then.
unsafe impl<T> Send for Out<T> {}

impl<T: Copy> Out<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Does nothing if the pointer is null.
    pub fn set(self, value: T) {
        self.set_all(&[value]);
    }

    /// Does nothing if the pointer is null. The caller has checked that the values fit.
    pub fn set_all(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: see the module.
            unsafe { self.0.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) };
        }
    }

    /// Zeroes these elements, unless the pointer is null. The caller has checked that there is room.
    pub fn clear(self, range: std::ops::Range<usize>) {
        if !self.is_null() {
            // SAFETY: see the module.
            unsafe { self.0.add(range.start).write_bytes(0, range.len()) };
        }
    }

    /// For a parameter that the application fills in before the call.
    pub fn as_input<U>(self) -> In<U> {
        In(self.0.cast())
    }
}

/// The application's own pointer, which we only hand back.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct UserData(usize);

impl UserData {
    pub fn is_null(self) -> bool {
        self.0 == 0
    }
}

/// A callback that gets an object and the user data.
pub type Callback<T> = Option<extern "C" fn(Raw<T>, UserData)>;

/// User data makes no sense without a callback.
pub fn check_callback<F>(callback: &Option<F>, data: UserData) -> Result<()> {
    ensure!(callback.is_some() || data.is_null(), CL_INVALID_VALUE, "user_data is given without a callback");
    Ok(())
}

pub fn required<F>(callback: Option<F>) -> Result<F> {
    callback.ok_or_else(|| error!(CL_INVALID_VALUE, "pfn_notify is null"))
}
