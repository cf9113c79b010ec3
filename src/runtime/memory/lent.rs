//! cl_khr_gl_sharing: the memory objects of OpenGL's buffers, textures and renderbuffers.

use super::loan::{Lender, Loan};
use super::storage::Storage;
use super::{Image, Memory};
use crate::runtime::cl::*;
use crate::runtime::gl::{self, Name};
use crate::runtime::{Context, Result};
use std::sync::Arc;

impl Memory {
    pub fn of_gl(context: Arc<Context>, flags: cl_mem_flags, name: Name) -> Result<Arc<Self>> {
        let group = context.gl()?.clone();
        let flags = if flags == 0 { CL_MEM_READ_WRITE } else { flags };
        let is_valid = [CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY].contains(&flags);
        ensure!(is_valid, CL_INVALID_VALUE, "the flags {flags:#x} are not valid for an object of OpenGL's");
        let description = group.describe(name)?;
        let image = description.image.map(|(format, geometry)| Image::new(format, geometry)).transpose()?;
        super::check_size(&context, description.bytes).map_err(|error| error.with_code(CL_OUT_OF_RESOURCES))?;
        let size = description.bytes;
        let object = gl::Object::new(group, description, context.only_device());
        let storage = match object.in_place.clone().zip(context.only_device()) {
            Some((memory, device)) => Storage::homed_in(device, Box::new(memory), size, true),
            None => Storage::new(&context, size, false),
        };
        let (loan, image) = (Some(Loan::new(Lender::Gl(object))), image.map(Box::new));
        Ok(Arc::new(Self { loan, image, ..Self::over(storage.into(), context, flags, size) }))
    }

    pub fn gl_object(&self) -> Result<&gl::Object> {
        match self.loan.as_deref().map(|loan| &loan.lender) {
            Some(Lender::Gl(object)) => Ok(object),
            _ => Err(error!(CL_INVALID_GL_OBJECT, "the memory object was not made from one of OpenGL's")),
        }
    }

    /// Notes where GL's buffer is, now that it has been acquired.
    pub(in crate::runtime) fn follow_move(&self) {
        self.storage.follow_move();
    }
}
