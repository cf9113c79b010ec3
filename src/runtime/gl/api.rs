//! The functions of OpenGL that we call. Each acts on the calling thread's context.

use super::system::System;
use crate::backend::Address;
use std::ffi::c_char;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[derive(Clone, Copy)]
        #[allow(non_snake_case, reason = "the names are OpenGL's")]
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            pub fn load(system: &dyn System) -> Result<Self, String> {
                // SAFETY: each function has the signature of its field, as Khronos's header declares it.
                unsafe { Ok(Self { $($name: system.typed(concat!("gl", stringify!($name)))?,)* }) }
            }
        }
    };
}

/// Calls a function of such a table.
macro_rules! gl {
    ($functions:expr, $name:ident($($argument:expr),*)) => {{
        // SAFETY: a context is current. GL checks names and tokens itself, each pointer is to a local of the size that
        // the call fills, and pixels go to and from a bound buffer.
        unsafe { ($functions.$name)($($argument),*) }
    }};
}

functions! {
    Finish();
    Flush();
    GetError() -> u32;
    GetString(u32) -> *const c_char;
    PixelStorei(u32, i32);

    IsBuffer(u32) -> u8;
    GenBuffers(i32, *mut u32);
    DeleteBuffers(i32, *const u32);
    BindBuffer(u32, u32);
    BufferData(u32, usize, Address, u32);
    GetBufferParameteri64v(u32, u32, *mut i64);
    CopyBufferSubData(u32, u32, usize, usize, usize);
    MapBufferRange(u32, usize, usize, u32) -> Address;
    UnmapBuffer(u32) -> u8;

    IsTexture(u32) -> u8;
    GenTextures(i32, *mut u32);
    DeleteTextures(i32, *const u32);
    BindTexture(u32, u32);
    TexParameteri(u32, u32, i32);
    GetTexParameteriv(u32, u32, *mut i32);
    GetTexLevelParameteriv(u32, i32, u32, *mut i32);
    GetTexImage(u32, i32, u32, u32, usize);
    TexImage2D(u32, i32, u32, i32, i32, i32, u32, u32, usize);
    TexSubImage1D(u32, i32, i32, i32, u32, u32, usize);
    TexSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, usize);
    TexSubImage3D(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, usize);
    CopyImageSubData(u32, u32, i32, i32, i32, i32, u32, u32, i32, i32, i32, i32, i32, i32, i32);

    IsRenderbuffer(u32) -> u8;
    BindRenderbuffer(u32, u32);
    GetRenderbufferParameteriv(u32, u32, *mut i32);
    GenFramebuffers(i32, *mut u32);
    DeleteFramebuffers(i32, *const u32);
    BindFramebuffer(u32, u32);
    FramebufferTexture2D(u32, u32, u32, u32, i32);
    FramebufferTextureLayer(u32, u32, u32, i32, i32);
    ReadPixels(i32, i32, i32, i32, u32, u32, usize);

    IsSync(usize) -> u8;
    FenceSync(u32, u32) -> usize;
    WaitSync(usize, u32, u64);
    ClientWaitSync(usize, u32, u64) -> u32;
    DeleteSync(usize);
}
