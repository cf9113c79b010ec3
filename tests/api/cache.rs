//! The disk cache.

use crate::support::*;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

fn entries(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache)
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().len() == 64)
        .map(|entry| entry.path())
        .collect()
}

/// In a child, builds and checks the programs with the numbers that the parent gave. Each takes about 200 KiB.
macro_rules! serve_parent {
    () => {
        if let Some(task) = child_task() {
            return task.split(' ').for_each(|number| check_program(number.parse().unwrap()));
        }
    };
}

fn check_program(number: u32) {
    let mut random = Random(number.into());
    let table: Vec<_> = (0..10_000).map(|_| random.next() as u32).collect();
    let listed: String = table.iter().map(|value| format!("{value}, ")).collect();
    let (env, source) =
        (Env::new(), format!("constant uint t[] = {{{listed}}}; kernel void k(global uint *p) {{ *p = t[*p]; }}"));
    assert_eq!(env.apply(env.build(source, ""), &[number]), [table[number as usize]]);
}

/// How many of the programs came from a cache of 1 MiB.
fn hits(cache: &Path, numbers: &str) -> usize {
    let settings = [("FERRICL_CACHE", cache.to_str().unwrap()), ("FERRICL_CACHE_SIZE", "1"), ("FERRICL_LOG", "debug")];
    in_child(numbers, &settings).1.matches("build served from the cache").count()
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_and_nothing_that_is_not_its_own() {
    serve_parent!();
    let cache = tempfile::tempdir().unwrap();
    let (cache, [notes, draft]) =
        (cache.path(), ["notes", ".ferricl-draft-of-the-killed"].map(|name| cache.path().join(name)));
    [&notes, &draft].iter().for_each(|file| fs::write(file, "half").unwrap());
    assert_eq!(hits(cache, "0 1 0 2 0 3 0 4 0 5 0 6 0 7 0 8 0 9 0 10 0 11 0 12 0"), 12);
    let bytes: u64 = entries(cache).iter().map(|entry| entry.metadata().unwrap().len()).sum();
    assert!((1 << 18..=1 << 20).contains(&bytes) && notes.exists() && !draft.exists(), "{bytes}");
    assert_eq!([hits(cache, "0 12"), hits(cache, "1")], [2, 0]);
}

#[test]
fn sixteen_processes_share_a_cache_that_is_too_small_for_them() {
    serve_parent!();
    let cache = tempfile::tempdir().unwrap();
    let served: usize = std::thread::scope(|scope| {
        let start = |process: usize| {
            let numbers = format!("0 {0} {0} 0", process / 2 + 1);
            let (thread, cache) = (std::thread::Builder::new().name(test_name()), cache.path());
            thread.spawn_scoped(scope, move || hits(cache, &numbers)).unwrap()
        };
        (0..16).map(start).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert!(served > 0);
}

#[test]
fn an_entry_counts_only_if_it_is_private_whole_and_under_its_own_name() {
    serve_parent!();
    let scratch = tempfile::tempdir().unwrap();
    let cache = &scratch.path().join("cache");
    assert_eq!(hits(cache, "1 2"), 0);
    assert!(entries(cache).iter().chain([cache]).all(|path| path.metadata().unwrap().permissions().mode() & 0o77 == 0));
    type Spoiler = fn(&Path, &[u8]) -> std::io::Result<()>;
    let spoilers: [Spoiler; 4] = [
        |entry, _| fs::set_permissions(entry, PermissionsExt::from_mode(0o666)),
        |entry, _| fs::write(entry, ""),
        |entry, _| fs::File::options().write(true).open(entry)?.set_len(100),
        |entry, other| fs::write(entry, other),
    ];
    for spoil in spoilers {
        let all = entries(cache);
        let contents: Vec<_> = all.iter().map(|entry| fs::read(entry).unwrap()).collect();
        all.iter().zip(contents.iter().cycle().skip(1)).for_each(|(entry, other)| spoil(entry, other).unwrap());
        assert_eq!(hits(cache, "1 2 1 2"), 2);
    }
}

#[test]
fn a_spoilt_entry_goes_before_a_sound_one() {
    serve_parent!();
    let cache = tempfile::tempdir().unwrap();
    hits(cache.path(), "1");
    entries(cache.path()).iter().for_each(|entry| fs::write(entry, vec![0; 400 << 10]).unwrap());
    hits(cache.path(), "2");
    // Without a tally, the next write counts the entries and finds too many.
    fs::remove_file(cache.path().join(format!(".ferricl-tally-{}", raw!(libc::geteuid())))).unwrap();
    assert_eq!(hits(cache.path(), "1 2"), 1);
}

#[test]
fn builds_work_in_silence_with_a_full_disk_and_with_no_home_to_write_to() {
    if child_task().as_deref() == Some("full") {
        assert_eq!(raw!(libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 30_000, rlim_max: 30_000 })), 0);
        (0..1000).for_each(|_| _ = devices());
        return check_program(1);
    }
    serve_parent!();
    let cache = tempfile::tempdir().unwrap();
    let trace = tempfile::NamedTempFile::new().unwrap();
    for (setting, path) in [("FERRICL_CACHE", cache.path()), ("FERRICL_TRACE", trace.path())] {
        // A vendor's runtime has files of its own, which may not stand the limit.
        assert_eq!(in_child("full", &[(setting, path.to_str().unwrap()), ("FERRICL_BACKENDS", "cpu")]).1, "");
    }
    assert!(fs::read_dir(&cache).unwrap().flatten().all(|entry| entry.metadata().unwrap().len() < 30_000));
    for home in ["", "/proc", "/dev/null/missing"] {
        assert_eq!(in_child("1 1", &[("FERRICL_CACHE", ""), ("XDG_CACHE_HOME", ""), ("HOME", home)]).1, "");
    }
}

#[test]
fn the_cache_serves_only_what_a_fresh_build_would_give() {
    if let Some(task) = child_task() {
        let (env, (value, options)) = (Env::new(), task.split_once(' ').unwrap());
        let program =
            env.build("#include <value.h>\n#warning careful\nkernel void k(global uint *p) { *p = VALUE; }", options);
        assert!(env.log(program).contains("careful"));
        return assert_eq!(env.apply(program, &[0u32]), [value.parse::<u32>().unwrap()]);
    }
    let scratch = tempfile::tempdir().unwrap();
    let [cache, early, late] = ["cache", "early", "late"].map(|name| format!("{}/{name}", scratch.path().display()));
    let is_hit = |value: u32, options: &str| {
        let task = format!("{value} -I {early} -I {late} {options}");
        in_child(&task, &[("FERRICL_CACHE", &cache), ("FERRICL_LOG", "debug")]).1.contains("from the cache")
    };
    let define = |folder: &str, value: &str| {
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(format!("{folder}/value.h"), format!("#define VALUE {value}")))
            .unwrap();
    };

    define(&late, "1");
    assert_eq!([is_hit(1, ""), is_hit(1, ""), is_hit(1, "-DOTHER")], [false, true, false]);
    define(&late, "2");
    assert_eq!([is_hit(2, ""), is_hit(2, "")], [false, true]);
    define(&early, "3");
    assert_eq!([is_hit(3, ""), is_hit(3, "")], [false, true], "a new header hides the old one");
    for entry in entries(cache.as_ref()) {
        let mut bytes = fs::read(&entry).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!([is_hit(3, ""), is_hit(3, "")], [false, true], "a damaged entry is replaced");
    define(&early, "sizeof __TIME__");
    assert_eq!([is_hit(9, ""), is_hit(9, "")], [false, false]);
}
