//! Short forms of calls, and ways to end a test early.

macro_rules! raw {
    ($call:expr) => {{
        // SAFETY: each test passes pointers that are null or valid for the call.
        unsafe { $call }
    }};
}

macro_rules! fails {
    ($status:expr, $call:expr) => {
        assert_eq!(raw!($call), $status, "{}", stringify!($call))
    };
}

macro_rules! ok {
    ($call:expr) => {
        fails!(CL_SUCCESS, $call)
    };
}

/// Calls a function whose last parameter receives the status.
macro_rules! try_make {
    ($function:ident($($argument:expr),*)) => {{
        let mut status = 1;
        let made = raw!($function($($argument,)* &mut status));
        assert_eq!(made.is_null(), status != CL_SUCCESS, "status {status}");
        if status == CL_SUCCESS { Ok(made) } else { Err(status) }
    }};
}

macro_rules! make {
    ($function:ident($($argument:expr),*)) => {
        try_make!($function($($argument),*)).expect(stringify!($function))
    };
}

/// The whole answer of a `clGet...Info` function, as a list.
macro_rules! ask {
    ($function:ident($($argument:expr),*)) => {
        $crate::support::answer(|room, value, size| raw!($function($($argument,)* room, value, size)))
    };
}

/// The same for a single value of the given type.
macro_rules! one {
    ($type:ty, $($call:tt)*) => {{
        let values: Vec<$type> = ask!($($call)*);
        assert_eq!(values.len(), 1);
        values[0]
    }};
}

macro_rules! text {
    ($($call:tt)*) => {
        std::ffi::CString::from_vec_with_nul(ask!($($call)*)).unwrap().to_string_lossy().into_owned()
    };
}

/// Enqueues with no wait list and no event, and gives the status.
macro_rules! enqueue {
    ($function:ident($($argument:expr),*)) => {
        raw!($function($($argument,)* 0, null(), null_mut()))
    };
}

/// Enqueues after the given events, and gives the command's own.
macro_rules! after {
    ($waits:expr, $function:ident($($argument:expr),*)) => {{
        let (waits, mut event): (&[Handle], _) = (&$waits, null_mut());
        ok!($function($($argument,)* waits.len() as u32, or_null(waits), &mut event));
        event
    }};
}

/// Ends a test that cannot run here.
macro_rules! skip {
    ($($why:tt)*) => {
        $crate::harness::skip(format!($($why)*))
    };
}

/// Runs the rest of the test in a process of its own, which has to be silent.
macro_rules! continue_alone {
    () => {
        if child_task().is_none() {
            return assert_eq!(in_child("", &[]).1, "");
        }
    };
}

/// The CPU in a context of its own.
macro_rules! cpu {
    () => {
        match Env::sharing(&devices()[devices().len() - 1..])[0] {
            env if env.is_cpu() => env,
            _ => skip!("the CPU is left out"),
        }
    };
}
