//! Describes the host's processor.

use crate::backend::{Caps, Maker};
use crate::compiler::Target;
use std::fs;
use std::io::{BufRead, BufReader};

/// Local memory is ordinary memory here; this much stays in the second-level cache.
const LOCAL_BYTES: u64 = 256 << 10;

pub fn host(compute_units: u32) -> Caps {
    // Only the first processor's paragraph: reading the rest is slow on a large machine.
    let lines = fs::File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
    let lines: Vec<_> = lines.map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let field = |key: &str| {
        let values = lines.iter().filter_map(|line| line.split_once(':'));
        values.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim()).next()
    };
    let name = field("model name").unwrap_or("x86-64 processor").to_owned();
    let maker = match field("vendor_id").unwrap_or("unknown") {
        name @ "GenuineIntel" => Maker { name: name.into(), id: 0x8086 },
        name @ "AuthenticAMD" => Maker { name: name.into(), id: 0x1022 },
        name => Maker { name: name.into(), id: 0 },
    };
    let clock_mhz = read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq").map(|khz| khz / 1000);
    let clock_mhz = clock_mhz.or_else(|| Some(field("cpu MHz")?.parse::<f64>().ok()? as u64));
    let mut uuid = [0; 16];
    blake3::Hasher::new().update(maker.name.as_bytes()).update(name.as_bytes()).finalize_xof().fill(&mut uuid);
    let target = Target::host();

    Caps {
        board: name.clone(),
        name,
        maker,
        uuid,
        compute_units,
        clock_mhz: clock_mhz.unwrap_or(0) as u32,
        memory_bytes: memory_bytes(),
        cache_bytes: last_level_cache(compute_units.into()).or(system(libc::_SC_LEVEL3_CACHE_SIZE)).unwrap_or(1 << 20),
        cache_line_bytes: system(libc::_SC_LEVEL1_DCACHE_LINESIZE).unwrap_or(64) as u32,
        local_bytes: LOCAL_BYTES,
        max_group_items: target.max_group_items as usize,
        max_group_size: [target.max_group_items as usize; 3],
        lanes: target.sub_group_size as usize,
        target,
        is_present: true,
        gpu: None,
    }
}

/// What so many processors have together. The C library answers for a whole socket, even in a virtual machine.
fn last_level_cache(processors: u64) -> Option<u64> {
    (2..5).rev().find_map(|index| {
        let read = |file| fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{file}")).ok();
        let kib: u64 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        let sharing: u32 =
            read("shared_cpu_map")?.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum();
        Some((kib << 10) * processors.div_ceil(sharing.max(1).into()))
    })
}

/// The machine's memory, or less if the container has less.
fn memory_bytes() -> u64 {
    let physical = system(libc::_SC_PHYS_PAGES).zip(system(libc::_SC_PAGESIZE)).map(|(pages, size)| pages * size);
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"].map(read_number);
    limits.into_iter().chain([physical]).flatten().min().unwrap_or(1 << 30)
}

pub fn available_memory() -> Option<u64> {
    let text = fs::read_to_string("/proc/meminfo").ok()?;
    let kib = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?.trim().strip_suffix(" kB")?;
    kib.parse::<u64>().ok().map(|kib| kib << 10)
}

fn read_number(path: &str) -> Option<u64> {
    fs::read_to_string(path).ok()?.trim().parse().ok()
}

fn system(name: libc::c_int) -> Option<u64> {
    // SAFETY: `sysconf` takes any name.
    u64::try_from(unsafe { libc::sysconf(name) }).ok().filter(|&value| value > 0)
}
