//! Builds a captured program.

use crate::client::{Context, Handle, NONE, Object, call, make};
use anyhow::{Result, bail};
use cl_sys::cl_int;
use ferricl_capture::{Program, Reader};
use std::ffi::CString;

pub struct Builder<'a> {
    pub context: &'a Context,
    pub capture: &'a Reader<'a>,
    pub unoptimised: bool,
}

impl Builder<'_> {
    pub fn executable(&self, program: &Program) -> Result<Object> {
        match self.create(program)? {
            (linked, None) => Ok(linked),
            (created, Some(options)) => self.context.finish_build(created, &options),
        }
    }

    /// An input for the linker.
    fn part(&self, program: &Program) -> Result<Object> {
        let (part, options) = self.create(program)?;
        if let Some(options) = options.filter(|_| !matches!(program, Program::Binary(_))) {
            let options = CString::new(options)?;
            if call!(clCompileProgram(part.raw, 0u32, NONE, options.as_ptr(), 0u32, NONE, NONE, NONE, NONE)).is_err() {
                bail!("the build failed:\n{}", self.context.log(&part)?.trim_end());
            }
        }
        Ok(part)
    }

    /// The program object, with its options if it has yet to be built.
    fn create(&self, program: &Program) -> Result<(Object, Option<String>)> {
        let (created, options) = match program {
            Program::Source { text, options } => {
                (self.context.program_with_source(&self.capture.blob(text)?)?, &**options)
            }
            Program::Spirv { module, constants, options } => {
                let created = self.context.program_with_il(&self.capture.blob(module)?)?;
                for (id, value) in constants {
                    call!(clSetProgramSpecializationConstant(created.raw, *id, value.len(), value.as_ptr()))?;
                }
                (created, &**options)
            }
            Program::Binary(_) if self.unoptimised => bail!("a binary has no unoptimised form"),
            Program::Binary(binary) => (self.context.program_with_binary(&self.capture.blob(binary)?)?, ""),
            Program::Linked { parts, options } => {
                let parts = parts.iter().map(|part| self.part(part)).collect::<Result<Vec<_>>>()?;
                let (handles, options): (Vec<_>, _) =
                    (parts.iter().map(|part| part.raw).collect(), CString::new(&**options)?);
                let (context, count, handles) = (self.context.object.raw, handles.len() as u32, handles.as_ptr());
                let linked = make!(
                    clLinkProgram(context, 0u32, NONE, options.as_ptr(), count, handles, NONE, NONE),
                    "clReleaseProgram"
                );
                return Ok((linked?, None));
            }
        };
        Ok((created, Some(format!("{options}{}", if self.unoptimised { " -cl-opt-disable" } else { "" }))))
    }
}
