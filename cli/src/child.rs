//! Runs a program as a child that stands in for this process: a signal for the one reaches the other, and they end alike.

use std::io;
use std::mem::zeroed;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

const PASSED_ON: [i32; 7] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2, libc::SIGALRM];

/// Needs a process of one thread.
pub fn run(program: &mut Command) -> io::Result<ExitStatus> {
    // SAFETY: the calls get valid sets, and those between `fork` and `exec` are safe there.
    unsafe {
        let [mut awaited, mut before]: [libc::sigset_t; 2] = zeroed();
        PASSED_ON.into_iter().chain([libc::SIGCHLD]).for_each(|signal| _ = libc::sigaddset(&mut awaited, signal));
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut before);
        let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        program.pre_exec(move || {
            libc::signal(libc::SIGCHLD, on_child);
            libc::sigprocmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
        let mut child = program.spawn()?;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            let mut details: libc::siginfo_t = zeroed();
            let signal = libc::sigwaitinfo(&awaited, &mut details);
            // A terminal's signals reach the child by themselves.
            if PASSED_ON.contains(&signal) && details.si_code != libc::SI_KERNEL {
                libc::kill(child.id() as i32, signal);
            }
        }
    }
}

/// As a shell gives it.
pub fn code_of(status: ExitStatus) -> i32 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0))
}

/// Ends this process by the signal that has ended the child, if one has. The child has left the core dump.
pub fn share_fate(status: ExitStatus) {
    let Some(signal) = status.signal() else { return };
    // SAFETY: the calls get a valid set.
    unsafe {
        let mut only: libc::sigset_t = zeroed();
        libc::sigaddset(&mut only, signal);
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &only, std::ptr::null_mut());
        libc::raise(signal);
    }
}
