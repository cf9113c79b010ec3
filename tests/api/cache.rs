//! The disk cache.

use crate::support::*;
use std::fs;

#[test]
fn the_cache_serves_only_what_a_fresh_build_would_give() {
    if let Some(task) = child_task() {
        let (env, (value, options)) = (Env::new(), task.split_once(' ').unwrap());
        let program =
            env.build("#include <value.h>\n#warning careful\nkernel void k(global uint *p) { *p = VALUE; }", options);
        assert!(env.log(program).contains("careful"));
        return assert_eq!(env.apply(program, &[0u32]), [value.parse().unwrap()]);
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
    for entry in fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()) {
        let mut bytes = fs::read(&entry).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!([is_hit(3, ""), is_hit(3, "")], [false, true], "a damaged entry is replaced");
    define(&early, "sizeof __TIME__");
    assert_eq!([is_hit(9, ""), is_hit(9, "")], [false, false]);
}
