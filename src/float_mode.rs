//! The thread's floating-point mode: rounding, flushing and traps.
//!
//! The application may have set any. Kernels, the compiler's constant folding, conversions of fill colours and `printf`
//! all need the default, and a thread that the driver starts inherits the mode of its parent.

use std::arch::asm;

/// Puts back the thread's own mode when it is dropped.
pub struct FloatMode {
    sse: u32,
    /// The C library reads the rounding mode from here.
    x87: u16,
}

const SSE_DEFAULT: u32 = 0x1f80;
const SSE_FLUSHES_SUBNORMALS: u32 = 0x8040;
/// The exceptions that have occurred, which are no part of the mode.
const SSE_STATUS: u32 = 0x3f;
const X87_DEFAULT: u16 = 0x37f;

impl FloatMode {
    /// Rounds to nearest and never traps. `None` if the thread does so already, as nearly all do.
    #[inline]
    pub fn enter_default() -> Option<Self> {
        let (sse, x87) = read();
        (sse & !SSE_STATUS != SSE_DEFAULT || x87 != X87_DEFAULT).then(|| Self::enter(false))
    }

    /// The same for a kernel, whose exceptions the application does not see afterwards.
    pub fn enter(flushes_subnormals: bool) -> Self {
        let (sse, x87) = read();
        write(SSE_DEFAULT | if flushes_subnormals { SSE_FLUSHES_SUBNORMALS } else { 0 }, X87_DEFAULT);
        Self { sse, x87 }
    }
}

impl Drop for FloatMode {
    fn drop(&mut self) {
        write(self.sse, self.x87);
    }
}

#[inline]
fn read() -> (u32, u16) {
    let (mut sse, mut x87) = (0, 0);
    // SAFETY: this stores the two control registers in these variables.
    unsafe { asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut sse, in(reg) &mut x87, options(nostack)) };
    (sse, x87)
}

fn write(sse: u32, x87: u16) {
    // SAFETY: the values are valid modes. Rust code computes with floats only in the default one: a kernel alone runs
    // with subnormals flushed, and the application's mode is back only once the driver's work is done.
    unsafe { asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) &sse, in(reg) &x87, options(nostack)) };
}
