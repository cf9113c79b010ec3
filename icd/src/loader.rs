//! cl_khr_icd 1.0 and 2.0: what a loader looks up by name.
//!
//! An exported name may bind to the loader's function of that name, so the dispatch table never holds one.

use crate::prelude::*;
use crate::{dispatch, platform};
use handle::LoaderWord;
use std::sync::Once;

/// The platforms, ready to be handed out.
fn start() -> &'static [Arc<Platform>] {
    static START: Once = Once::new();
    START.call_once(|| {
        driver::logging::start();
        driver::trace::start();
        driver::runtime::sanitizer::start();
        // Python packages bring a loader of their own. If such a second loader gets a handle without ever having set
        // the dispatch data, it follows that word all the same, expecting a table.
        for word in [LoaderWord::Dispatch, LoaderWord::DispatchData] {
            handle::set_loader_word(word, dispatch::TABLE.as_ptr().expose_provenance());
        }
    });
    Platform::all()
}

pub mod exported {
    use super::*;

    #[unsafe(no_mangle)]
    extern "C" fn clIcdGetPlatformIDsKHR(room: cl_uint, platforms: Out<Raw<Platform>>, count: Out<cl_uint>) -> cl_int {
        super::clIcdGetPlatformIDsKHR(room, platforms, count)
    }

    #[unsafe(no_mangle)]
    extern "C" fn clGetPlatformInfo(
        raw: Raw<Platform>,
        name: cl_uint,
        room: usize,
        value: Out<u8>,
        size: Out<usize>,
    ) -> cl_int {
        platform::clGetPlatformInfo(raw, name, room, value, size)
    }

    #[unsafe(no_mangle)]
    extern "C" fn clGetExtensionFunctionAddress(name: Text) -> usize {
        super::clGetExtensionFunctionAddress(name)
    }
}

pub extern "C" fn clIcdGetPlatformIDsKHR(room: cl_uint, platforms: Out<Raw<Platform>>, count: Out<cl_uint>) -> cl_int {
    guard(|| {
        let all = start();
        crate::device::check_list_outputs(room, platforms, count)?;
        platforms.set_all(&all.iter().take(room as usize).map(Raw::of).collect::<Vec<_>>());
        count.set(all.len() as cl_uint);
        Ok(())
    })
}

pub extern "C" fn clGetExtensionFunctionAddress(name: Text) -> usize {
    match name.bytes() {
        // Older loaders ask for this one by name too.
        Some(b"clGetPlatformInfo") => platform::clGetPlatformInfo as *const () as usize,
        name => name.and_then(dispatch::extension_function).unwrap_or(0),
    }
}

pub extern "C" fn clGetExtensionFunctionAddressForPlatform(raw: Raw<Platform>, name: Text) -> usize {
    raw.get().map_or(0, |_| clGetExtensionFunctionAddress(name))
}

pub extern "C" fn clIcdGetFunctionAddressForPlatformKHR(raw: Raw<Platform>, name: Text) -> usize {
    raw.get().ok().and(name.bytes()).and_then(dispatch::any_function).unwrap_or(0)
}

pub extern "C" fn clIcdSetPlatformDispatchDataKHR(raw: Raw<Platform>, data: usize) -> cl_int {
    guard(|| raw.get().map(|_| handle::set_loader_word(LoaderWord::DispatchData, data)))
}
