//! The host's processors: which ones we may use, and what they share.

use crate::backend::Domain;
use crate::threads;
use std::{fs, thread};

/// The processors that the process's main thread may run on, which other threads may have narrowed for themselves.
pub fn allowed_cores() -> Vec<usize> {
    // SAFETY: an all-zero set is valid, and the calls stay within its size.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sched_getaffinity(libc::getpid(), size_of_val(&set), &mut set);
        (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &set)).collect()
    }
}

/// How many of `cores` the cgroup's quota can keep busy. The answer goes by the affinity of the thread that asks.
pub fn usable(cores: &[usize]) -> usize {
    let ask = || {
        confine_thread(cores);
        thread::available_parallelism().ok()
    };
    let count = thread::scope(|scope| threads::spawn_scoped(threads::named("cpu"), scope, ask).ok()?.join().ok()?);
    count.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// If the system refuses, the thread runs wherever it did.
pub fn confine_thread(cores: &[usize]) {
    // SAFETY: an all-zero set is valid, and the cores come from such a set.
    unsafe {
        let mut set = std::mem::zeroed();
        cores.iter().for_each(|&core| libc::CPU_SET(core, &mut set));
        libc::sched_setaffinity(0, size_of_val(&set), &set);
    }
}

/// A name that two cores have in common exactly if they share `domain`.
fn label(core: usize, domain: Domain) -> Option<String> {
    let folder = format!("/sys/devices/system/cpu/cpu{core}");
    match domain {
        Domain::NumaNode => {
            let names = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
            names.into_iter().find(|name| name.starts_with("node"))
        }
        Domain::Cache(level) => (0..8).find_map(|index| {
            let read = |file| fs::read_to_string(format!("{folder}/cache/index{index}/{file}")).ok();
            let is_it = read("level")?.trim().parse() == Ok(level) && read("type")?.trim() != "Instruction";
            read("shared_cpu_list").filter(|_| is_it)
        }),
    }
}

/// The indices into `cores`, grouped by `domain`.
pub fn group(cores: &[usize], domain: Domain) -> Option<Vec<Vec<usize>>> {
    let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
    for (index, &core) in cores.iter().enumerate() {
        let label = label(core, domain)?;
        match groups.iter_mut().find(|(known, _)| *known == label) {
            Some((_, members)) => members.push(index),
            None => groups.push((label, vec![index])),
        }
    }
    Some(groups.into_iter().map(|(_, members)| members).collect())
}
