//! A stand-in for `libamdhip64` that ends the process on any broken rule of HIP.
//!
//! It has two devices, whose memory the host cannot touch, and streams that run late, on threads of their own. It
//! checks launches and runs no machine code. It has no stream callbacks, so nothing can call it from one.
//!
//! | variable | meaning |
//! |---|---|
//! | `STAND_IN_VERSION` | what `hipRuntimeGetVersion` answers |
//! | `STAND_IN_TARGET` | the devices' target id |
//! | `STAND_IN_MEMORY` | each device's memory, in MiB |
//! | `STAND_IN_LARGE_BAR` | if set, the host can touch that memory |
//! | `STAND_IN_MANAGED` | if set, the devices have managed memory |
//! | `STAND_IN_NO_MAPPING` | if set, `hipMemMap` does nothing, and says that it has succeeded |
//! | `STAND_IN_NO_PEERS` | if set, the devices cannot reach each other |

#![allow(non_snake_case)]

/// Ends the process unless a rule holds.
macro_rules! rule {
    ($holds:expr, $($why:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            $crate::broken(&format!($($why)*))
        }
    };
}

/// Exports functions that succeed unless they return early or a failure is injected. The attribute says whether one
/// may run out of memory. An output parameter is a reference, since the driver never passes null.
macro_rules! exports {
    ($(#[$kind:ident] fn $name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),*) -> i32 {
            $crate::thread_state::call(stringify!($name), || {
                if let Some(status) = $crate::failure::inject($crate::failure::Kind::$kind) {
                    return status;
                }
                $body;
                0
            })
        }
    )*};
}

mod device;
mod exit;
mod failure;
mod graph;
mod memory;
mod mesa;
mod module;
mod sharing;
mod stream;
mod thread_state;

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn broken(why: &str) -> ! {
    eprintln!("a rule of HIP is broken: {why}");
    std::process::abort()
}

/// The live objects of one kind. No handle is ever issued twice.
struct Table<T>(Mutex<BTreeMap<usize, Arc<T>>>);

impl<T> Table<T> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn add(&self, object: T) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let handle = NEXT.fetch_add(1, Relaxed);
        self.0.lock().insert(handle, Arc::new(object));
        handle
    }

    fn get(&self, handle: usize) -> Arc<T> {
        let found = self.0.lock().get(&handle).cloned();
        found.unwrap_or_else(|| broken(&format!("{handle} is no live {}", std::any::type_name::<T>())))
    }

    fn remove(&self, handle: usize) -> Arc<T> {
        let object = self.get(handle);
        self.0.lock().remove(&handle);
        object
    }
}
