//! Runs the IR files in `tests/passes` through single passes, and gives the result to FileCheck.
//!
//! `docs/compiler.md` describes the files. `TEST_PASS=NAME` runs those of one pass, and prints their output.

use super::{Job, Pass};
use crate::compiler::abi::{Header, Kernel};
use crate::compiler::budget::Budget;
use crate::compiler::facts::{Facts, Groups, Traits};
use crate::compiler::llvm::{Editor, Module, Session, isolated};
use crate::compiler::passes::describe;
use crate::compiler::targets::PIPELINES;
use crate::compiler::{Flags, Target};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Each file with the pass that it tests, which starts its name.
fn files() -> Vec<(PathBuf, String)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes")).unwrap();
    let named = |path: PathBuf| (path.clone(), path.file_prefix().unwrap().to_str().unwrap().to_owned());
    let paths: BTreeSet<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.into_iter().map(named).collect()
}

/// A line such as `; RUN(PREFIX): sm_90 simplify merge-groups | kernel=k mergeable=4`.
#[derive(Clone)]
struct Run {
    prefix: String,
    processor: String,
    passes: Vec<String>,
    settings: Vec<(String, String)>,
}

impl Run {
    fn parse(line: &str) -> Option<Self> {
        let (label, rest) = line.strip_prefix("; RUN")?.split_once(':')?;
        let (command, settings) = rest.split_once('|').unwrap_or((rest, ""));
        let mut words = command.split_whitespace().map(str::to_owned);
        let setting =
            |word: &str| word.split_once('=').map_or((word.into(), String::new()), |(k, v)| (k.into(), v.into()));
        Some(Self {
            prefix: if label.is_empty() { "CHECK" } else { label.trim_matches(['(', ')']) }.to_owned(),
            processor: words.next()?,
            passes: words.collect(),
            settings: settings.split_whitespace().map(setting).collect(),
        })
    }

    /// Removes a setting, so that those left at the end are the misspelt ones.
    fn take(&mut self, key: &str) -> Option<String> {
        self.settings.iter().position(|(own, _)| own == key).map(|at| self.settings.remove(at).1)
    }

    fn take_number(&mut self, key: &str) -> Option<u32> {
        self.take_sides(key).map(|[number]| number)
    }

    /// From `64x4`, for one.
    fn take_sides<const N: usize>(&mut self, key: &str) -> Option<[u32; N]> {
        self.take(key)
            .map(|text| text.split('x').map(|side| side.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap())
    }

    fn job(&mut self) -> Job {
        let name = &self.processor;
        let nvidia = name.strip_prefix("sm_").and_then(|capability| Target::nvidia(capability.parse().ok()?));
        let mut target = nvidia.or_else(|| Target::amd(name)).or_else(|| Target::x86_64_level(name)).unwrap();
        target.stoppable = self.take("stoppable").is_some();
        target.settings = Default::default();
        target.settings.cpu_team = self.take("team").and_then(|text| crate::settings::team(&text));
        target.settings.cpu_as_gpu = self.take("as-gpu").is_some();
        target.settings.checks = self.take("sanitize").and_then(|list| crate::settings::Checks::parse(&list).unwrap());
        let flags = [
            ("debug", Flags::DEBUG),
            ("unoptimised", Flags::UNOPTIMISED),
            ("fast-math", Flags::FAST_MATH),
            ("exact-divide-sqrt", Flags::EXACT_DIVIDE_SQRT),
            ("flush-subnormals", Flags::FLUSH_SUBNORMALS),
        ];
        let registers = self.take_number("registers").unwrap_or(0);
        let flags = flags.into_iter().filter(|(key, _)| self.take(key).is_some());
        let flags = flags.fold(Flags::default(), |all, (_, flag)| all | flag).with_register_limit(registers);
        let job = Job::for_program(&target, flags).unwrap();
        let budget = self.take("tiny-budget").map_or(Budget::USUAL, |_| Budget::TINY);
        Job { budget, local_limits: [48 << 10, 228 << 10], tag: "0123456789abcdef".into(), ..job }
    }

    fn facts(&mut self, kernel: &Kernel) -> Facts {
        let tiles =
            self.take_sides("tiles").map(|tile| Groups::Ignored { tile, is_ragged: self.take("ragged").is_some() });
        let (is_small, [first, second]) = (self.take("small").is_some(), self.take_sides("opaque").unwrap_or([0, 0]));
        let traits = Traits {
            groups: tiles.or(self.take_sides("groups").map(Groups::Sized)).unwrap_or(Groups::Any),
            is_small,
            has_no_offset: is_small,
            reach_bits: self.take_number("reach").unwrap_or(64),
            has_distinct_buffers: self.take("distinct").is_some(),
            streams_from_bytes: self.take_number("streams").unwrap_or(u32::MAX),
            opaque: std::array::from_fn(|at| [first, second].get(at).copied().unwrap_or(0)),
            local_bytes: self.take_number("local-bytes"),
            mergeable: self.take_number("mergeable").unwrap_or(1),
        };
        // Two launches that agree on the values that are named, and in no other bit.
        let mut blocks = [0, u64::MAX].map(|word| vec![word; kernel.extents().end as usize / 8]);
        for (name, value) in std::mem::take(&mut self.settings) {
            let argument = kernel.arguments.iter().find(|argument| argument.name == name);
            let extent = || Some(kernel.extents().start + 8 * name.strip_prefix("extent_word_")?.parse::<u32>().ok()?);
            let word = Header::word(&name).or_else(extent).map(|at| (at, 8));
            let place = argument.map(|argument| (argument.offset, argument.size)).or(word);
            let (offset, size) =
                place.unwrap_or_else(|| panic!("'{name}' is no setting, argument or word of the header"));
            for block in &mut blocks {
                let bytes = &mut bytemuck::cast_slice_mut(block)[offset as usize..][..size as usize];
                bytes.copy_from_slice(&value.parse::<u64>().unwrap().to_le_bytes()[..size as usize]);
            }
        }
        let mut facts = Facts::of(&blocks[0], traits);
        facts.widen(&blocks[1], &traits);
        facts
    }

    /// The IR after the passes and what they have left in the job, or else the build log.
    fn output(mut self, text: &str) -> Result<String, String> {
        let (session, mut job) = (Session::default(), self.job());
        let has = |words| text.lines().any(|line| !line.trim_start().starts_with(';') && line.contains(words));
        // The parser takes the default alignments from the data layout.
        let (mut empty, source_machine) =
            (session.parse_text("").unwrap(), job.target.family.source_machine(&job.target)?);
        if has("target triple") { &source_machine } else { &job.machine }.adopt(&mut empty);
        let mut module = session.parse_text(&(empty.text() + text)).unwrap();
        module.verify().unwrap();
        if !has("!kernel_arg_name") {
            module.edit(name_arguments);
            module.edit(|module| describe::kernels(module, &mut job))?;
        }
        self.take("kernel").inspect(|name| job.kernels.retain(|kernel| kernel.name == *name));
        if let Some(kernel) = job.kernels.first() {
            job.facts = self.facts(kernel);
        }
        assert!(self.settings.is_empty(), "unknown settings: {:?}", self.settings);
        self.passes.iter().try_for_each(|name| run_named(name, &mut module, &mut job))?;
        let kernels: String = job.kernels.iter().map(|kernel| format!("; {kernel:?}\n")).collect();
        Ok(format!("{}\n{kernels}; {:?}\n; {:?}\n", module.text(), job.fit, job.host_variables))
    }
}

/// Adds the metadata that clang would. An argument whose name starts with `image` or `sampler` is one.
fn name_arguments(module: &Editor<'_>) {
    for kernel in module.functions().filter(|function| function.is_kernel()) {
        let attach = |kind, text: &dyn Fn(&str) -> &str| {
            let texts = kernel.parameters().into_iter().map(|parameter| module.context.text(text(&parameter.name())));
            kernel.set_metadata(kind, &texts.collect::<Vec<_>>());
        };
        attach("kernel_arg_name", &|name| name);
        attach("kernel_arg_type", &|_| "");
        attach("kernel_arg_type_qual", &|_| "");
        attach("kernel_arg_access_qual", &|name| if name.starts_with("image") { "read_only" } else { "none" });
        attach("kernel_arg_base_type", &|name| {
            let types = [("image", "image2d_t"), ("sampler", "sampler_t")];
            types.into_iter().find(|(start, _)| name.starts_with(start)).map_or("", |(_, spelling)| spelling)
        });
    }
}

/// Runs a pass if any of its rows in the target's table applies.
fn run_named(name: &str, module: &mut Module<'_>, job: &mut Job) -> Result<(), String> {
    let rows: Vec<&Pass> = job.target.pipeline().passes().map(|row| row.2).filter(|pass| pass.name == name).collect();
    assert!(!rows.is_empty(), "{} has no pass '{name}'", job.target.processor);
    if let Some(pass) = rows.into_iter().find(|pass| pass.applies(module, job)) {
        pass.run(module, job)?;
        module.verify().unwrap();
    }
    Ok(())
}

/// Returns FileCheck's complaint. A build log is checked as if it were the output.
fn check(file: &Path, run: Run, is_shown: bool) -> Result<(), String> {
    let (text, prefix) = (fs::read_to_string(file).unwrap(), run.prefix.clone());
    let output = isolated(move || Ok(run.output(&text).unwrap_or_else(|log| log)))?;
    if is_shown {
        println!("---- {} {prefix}\n{output}", file.display());
    }
    let mut command = Command::new(concat!(env!("LLVM_TOOLS"), "/FileCheck"));
    command.arg(file).args(["--dump-input=never", "--check-prefix", &prefix]);
    let mut child =
        command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("`make test` installs FileCheck");
    _ = child.stdin.take().unwrap().write_all(output.as_bytes());
    let ended = child.wait_with_output().unwrap();
    if ended.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&ended.stderr).into_owned()) }
}

#[test]
fn each_file_passes_with_its_pass_and_fails_without() {
    let (only, mut failures) = (env::var("TEST_PASS").ok(), String::new());
    for (file, pass) in files().into_iter().filter(|(_, pass)| only.as_ref().is_none_or(|only| only == pass)) {
        let runs: Vec<_> = fs::read_to_string(&file).unwrap().lines().filter_map(Run::parse).collect();
        let complaints = runs.iter().filter_map(|run| check(&file, run.clone(), only.is_some()).err());
        failures.extend(complaints.map(|complaint| format!("{}: {complaint}\n", file.display())));
        let without =
            |run: &Run| Run { passes: run.passes.iter().filter(|&own| *own != pass).cloned().collect(), ..run.clone() };
        if runs.iter().all(|run| check(&file, without(run), false).is_ok()) {
            failures += &format!("{} also passes without '{pass}'\n", file.display());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn each_pass_has_a_file() {
    let tested: BTreeSet<_> = files().into_iter().map(|(_, pass)| pass).collect();
    let passes = PIPELINES.into_iter().flat_map(|pipeline| pipeline.passes()).map(|(.., pass)| pass.name.to_owned());
    let mismatches = &tested ^ &passes.collect();
    assert!(mismatches.is_empty(), "these have a file or a pass, but not both: {mismatches:?}");
}
