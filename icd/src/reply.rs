//! The answer to a query. Only this knows about sizes and null pointers.

use crate::args::Out;
use bytemuck::NoUninit;
use driver::runtime::Result;
use driver::runtime::cl::*;
use driver::runtime::features::Feature;
use driver::runtime::handle::{self, Object};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Reply {
    pub room: usize,
    pub value: Out<u8>,
    size: Out<usize>,
}

impl Reply {
    pub fn new(room: usize, value: Out<u8>, size: Out<usize>) -> Self {
        Self { room, value, size }
    }

    /// Checks that an answer of `size` bytes fits, and reports that size.
    pub fn reserve(self, size: usize) -> Result<()> {
        let room = self.room;
        ensure!(self.value.is_null() || room >= size, CL_INVALID_VALUE, "the answer has {size} bytes, not {room}");
        self.size.set(size);
        Ok(())
    }

    pub fn list<T: NoUninit>(self, values: &[T]) -> Result<()> {
        self.reserve(size_of_val(values))?;
        self.value.set_all(bytemuck::cast_slice(values));
        // As AMD's driver does: programs read a narrow answer into a wider variable.
        self.value.clear(size_of_val(values)..self.room);
        Ok(())
    }

    pub fn put<T: NoUninit>(self, value: T) -> Result<()> {
        self.list(&[value])
    }

    pub fn flag(self, value: bool) -> Result<()> {
        self.put(cl_bool::from(value))
    }

    pub fn text(self, text: impl AsRef<[u8]>) -> Result<()> {
        let text = text.as_ref();
        self.reserve(text.len() + 1)?;
        self.value.set_all(text);
        self.value.clear(text.len()..self.room);
        Ok(())
    }

    pub fn handles<'a, T: Object>(self, objects: impl IntoIterator<Item = &'a Arc<T>>) -> Result<()> {
        self.list(&objects.into_iter().map(handle::of).collect::<Vec<_>>())
    }

    /// A handle, or null.
    pub fn handle<'a, T: Object>(self, object: impl Into<Option<&'a Arc<T>>>) -> Result<()> {
        self.put(object.into().map_or(0, handle::of))
    }

    pub fn references(self, object: &impl Object) -> Result<()> {
        self.put::<cl_uint>(object.handle().references())
    }

    pub fn names<'a>(self, features: impl IntoIterator<Item = &'a Feature>) -> Result<()> {
        self.text(features.into_iter().map(|feature| feature.name).collect::<Vec<_>>().join(" "))
    }

    pub fn versions<'a>(self, features: impl IntoIterator<Item = &'a Feature>) -> Result<()> {
        self.list(&features.into_iter().map(|f| cl_name_version::new(f.name, f.version)).collect::<Vec<_>>())
    }

    pub fn unknown(self, name: cl_uint) -> Result<()> {
        Err(error!(CL_INVALID_VALUE, "{name:#x} is not a query that this object answers"))
    }
}
