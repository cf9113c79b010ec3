//! `FERRICL_DUMP` and `FERRICL_PASSES`.

use crate::support::*;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

/// Runs a kernel on the CPU in another process, and returns the folders of its program and of its variant.
fn dump_with(passes: &str, settings: &[(&str, &str)]) -> Option<(tempfile::TempDir, [PathBuf; 2])> {
    if child_task().is_some() {
        let env = cpu!();
        assert_eq!(env.apply(env.build(ADD_ONE, ""), &[1u32; 4096]), [2; 4096]);
        return None;
    }
    let parent = tempfile::tempdir().unwrap();
    in_child(
        "",
        &[&[("FERRICL_DUMP", parent.path().to_str().unwrap()), ("FERRICL_PASSES", passes)], settings].concat(),
    );
    let mut folders: Vec<_> = fs::read_dir(&parent).unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    Some((parent, folders.try_into().unwrap()))
}

/// The number, the name and the rest of each line of a folder's list.
fn passes_in(folder: &std::path::Path) -> Vec<(usize, String, String)> {
    let row = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        (words[0].parse().unwrap(), words[1].to_owned(), words[2..].join(" "))
    };
    fs::read_to_string(folder.join("passes.txt")).unwrap().lines().map(row).collect()
}

#[test]
fn a_dump_has_every_pass_the_facts_and_the_code_even_of_a_cached_program() {
    let cache = tempfile::tempdir().unwrap();
    let cached = [("FERRICL_CACHE", cache.path().to_str().unwrap())];
    if child_task().is_none() {
        in_child("", &cached);
    }
    let Some((_parent, [program, variant])) = dump_with("", &cached) else { return };
    for folder in [&program, &variant] {
        assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o077, 0, "others can read the user's code");
        assert!(passes_in(folder).len() > 20);
        for (number, name, _) in passes_in(folder) {
            let text = fs::read_to_string(folder.join(format!("{number:03}-{name}.ll"))).unwrap();
            assert!(text.contains("target triple"), "{name}");
        }
    }
    assert!(fs::read_to_string(variant.join("facts.txt")).unwrap().contains("has_distinct_buffers: true"));
    assert!(fs::read_to_string(variant.join("code.s")).unwrap().contains("retq"));
}

#[test]
fn a_named_pass_is_left_out() {
    let Some((_parent, [_, variant])) = dump_with("-choose-team", &[]) else { return };
    let passes = passes_in(&variant);
    let left_out: Vec<_> = passes.iter().filter(|(.., rest)| rest.ends_with("left out")).map(|row| &row.1).collect();
    assert_eq!(left_out, ["choose-team"]);
    assert!(passes.iter().all(|(_, name, _)| name != "widen"));
}

#[test]
fn a_number_leaves_out_the_optional_passes_after_it() {
    for last in [0, 52] {
        let Some((_parent, folders)) = dump_with(&last.to_string(), &[]) else { return };
        for (number, name, rest) in folders.iter().flat_map(|folder| passes_in(folder)) {
            assert_eq!(rest.ends_with("left out"), number > last && rest.starts_with("optional"), "{name}");
        }
    }
}

#[test]
fn a_name_that_is_no_optional_pass_s_fails_the_build() {
    let Some(word) = child_task() else {
        return ["-chose-team", "-widen", "choose-team"]
            .into_iter()
            .for_each(|word| _ = in_child(word, &[("FERRICL_PASSES", word)]));
    };
    let env = Env::new();
    let (_, log) = env.try_build(env.program(ADD_ONE), "").unwrap_err();
    assert!(log.contains(&format!("FERRICL_PASSES: '{word}'")), "{log}");
}

/// A dump that cannot be written is the one way to make a launch's compilation fail.
#[test]
fn a_launch_that_cannot_be_compiled_fails_its_event_and_the_next_blocking_call() {
    let Some(folder) = child_task() else {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("dump").to_str().unwrap().to_owned();
        in_child(&folder, &[("FERRICL_DUMP", &folder)]);
        return;
    };
    let env = cpu!();
    let (kernel, buffer) = (env.kernel(ADD_ONE), env.buffer(&[1u32]));
    fs::remove_dir_all(&folder).and_then(|()| fs::write(&folder, "")).unwrap();
    let (event, mut value) = (env.run(kernel, &[Arg::Mem(buffer)], &[1], &[]), 0u32);
    let to = (&raw mut value).cast();
    fails!(CL_OUT_OF_RESOURCES, clEnqueueReadBuffer(env.queue, buffer, CL_TRUE, 0, 4, to, 0, null(), null_mut()));
    assert_eq!(one!(cl_int, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS)), CL_OUT_OF_RESOURCES);

    fs::remove_file(&folder).unwrap();
    env.run(kernel, &[Arg::Mem(buffer)], &[1], &[]);
    assert_eq!(env.read::<u32>(buffer), [2]);
}
