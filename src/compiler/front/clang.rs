//! Runs clang on one source.

use super::Unit;
use crate::compiler::Flags;
use crate::compiler::llvm::{Clang, Linkage, Module, Session};
use crate::compiler::target::DebugInfo;

const SOURCE_NAME: &str = "<source>";
pub const OWN_FOLDER: &str = "/<ferricl>";
const BASE_HEADER: &[u8] = include_bytes!(concat!(env!("CLANG_INCLUDE"), "/opencl-c-base.h"));

/// Each is added to the prelude once a source has missed a name that starts so: programs have functions of these names
/// themselves, and most would only pay for the declarations.
const ON_DEMAND: [(&str, &str); 2] = [
    ("popcnt'", "#define popcnt __builtin_elementwise_popcount\n"),
    (
        "intel_sub_group_",
        concat!(
            include_str!("intel_sub_groups.h"),
            include_str!("../builtins/cl/intel_sub_group_list.h"),
            "#pragma OPENCL EXTENSION cl_khr_fp16 : disable\n"
        ),
    ),
];

const ALWAYS: &[&str] = &[
    "-cl-kernel-arg-info",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-fno-builtin",
    "-fgnu-keywords",
    // Neither a loop with no side effect nor the end of a function with no `return` is taken to be unreachable.
    "-fno-finite-loops",
    "-fno-strict-return",
    "-O3",
    "-disable-llvm-passes",
    // It would print its findings. Ours go to the log.
    "-disable-llvm-verifier",
    "-discard-value-names",
    "-disable-pragma-debug-crash",
    "-ferror-limit",
    "20",
    // A file that is no text would get one for every few bytes.
    "-Wno-null-character",
    "-D__OPENCL_VERSION__=310",
    "-DCL_VERSION_3_1=310",
    "-D__IMAGE_SUPPORT__=1",
    // Older compilers only warned about these, so kernels in the field have them.
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=return-mismatch",
];

fn arguments(unit: &Unit) -> Vec<Vec<u8>> {
    let target = &unit.target;
    let mut words = vec!["-triple", target.family.source_abi().triple];
    // A work-item cannot wait for another to construct a static variable.
    words.extend(if unit.options.is_cxx() {
        &["-xclcpp", "-fno-threadsafe-statics", "-fno-rtti"][..]
    } else {
        &["-xcl"]
    });
    words.extend(target.family.clang_arguments(target));
    // Clang would warn at the pragmas of these, which programs use. The prelude declares them instead.
    let undeclared = [
        "cl_khr_subgroup_",
        "cl_ext_float_atomics",
        "__opencl_c_ext_",
        "integer_dot",
        "extended_bit_ops",
        "kernel_clock",
        "required_subgroup_size",
        "cl_intel_spirv_",
        "cl_nv_",
    ];
    let is_for_clang = |name: &&&str| !undeclared.iter().any(|part| name.contains(part));
    let enabled: String = unit.language.iter().filter(is_for_clang).map(|name| format!(",+{name}")).collect();
    let enabled = format!("-cl-ext=-all,+cl_clang_storage_class_specifiers{enabled}");
    let prelude = format!("{OWN_FOLDER}/prelude.h");
    // Clang knows no 3.1, which adds nothing to the language itself. The prelude then sets the version.
    let standard = match unit.options.standard {
        "" => "-cl-std=CL1.2".into(),
        "CL3.1" => "-cl-std=CL3.0".into(),
        standard => format!("-cl-std={standard}"),
    };
    words.extend(ALWAYS);
    words.extend([&standard, &enabled, "-isystem", OWN_FOLDER, "-include", &prelude, SOURCE_NAME]);

    let mut arguments: Vec<Vec<u8>> = words.into_iter().map(Into::into).collect();
    arguments.extend(debug_arguments(unit));
    let own = unit.options.clang.iter().cloned();
    // The given headers lie in the working folder, over whatever is there.
    let here = [b"-I.".to_vec()];
    if unit.headers.is_empty() {
        arguments.extend(own.chain(here))
    } else {
        arguments.extend(here.into_iter().chain(own))
    }
    arguments
}

fn debug_arguments(unit: &Unit) -> Vec<Vec<u8>> {
    let (kind, more): (_, &[_]) = match unit.target.settings.checks {
        // Its reports quote the source, and name variables.
        Some(_) => (DebugInfo::Variables, &["-gembed-source"]),
        None if unit.options.flags.has(Flags::DEBUG) => (unit.target.family.debug_info(), &[]),
        None => return Vec::new(),
    };
    let kind = match kind {
        DebugInfo::LineDirectives => "-debug-info-kind=line-directives-only",
        DebugInfo::LineTables => "-debug-info-kind=line-tables-only",
        DebugInfo::Variables => "-debug-info-kind=limited",
    };
    let words = [kind, "-dwarf-version=5", "-main-file-name", SOURCE_NAME].into_iter().chain(more.iter().copied());
    let renaming = |path: &Vec<u8>| [format!("-fdebug-prefix-map={SOURCE_NAME}=").as_bytes(), path].concat();
    words.map(Into::into).chain(unit.options.source_path.as_ref().map(renaming)).collect()
}

/// Defines the macros that clang does not define itself, and makes each extension known to its pragma.
fn prelude(unit: &Unit) -> String {
    let declare = |name: &&str| match name.starts_with("cl_") {
        // It adds a language, not a macro.
        true if *name == "cl_ext_cxx_for_opencl" => String::new(),
        true => format!(
            "#ifndef {name}\n#pragma OPENCL EXTENSION {name} : begin\n#pragma OPENCL EXTENSION {name} : end\n\
             #define {name} 1\n#endif\n"
        ),
        false => {
            // The features of an extension come with it, in any version that it is for.
            let earlier =
                [("__opencl_c_ext_", 200), ("__opencl_c_integer_dot_product", 100), ("__opencl_c_kernel_clock", 100)];
            let since = earlier.iter().find(|(start, _)| name.starts_with(start)).map_or(300, |&(_, since)| since);
            format!("#if __OPENCL_C_VERSION__ >= {since} && !defined({name})\n#define {name} 1\n#endif\n")
        }
    };
    // The vendors' compilers allow `static` and `extern` in OpenCL C 1.0 and 1.1 too.
    let start = "#pragma clang system_header\n#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n";
    let is_latest = unit.options.standard == "CL3.1";
    let version = if is_latest { "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 310\n" } else { "" };
    start.to_owned() + &unit.language.iter().map(declare).collect::<String>() + version
}

fn with_clang<T>(source: &[u8], unit: &Unit, prelude: &str, run: impl FnOnce(Clang<'_>) -> T) -> T {
    let [base_name, prelude_name] = ["opencl-c-base.h", "prelude.h"].map(|name| format!("{OWN_FOLDER}/{name}"));
    let mut files = vec![
        (SOURCE_NAME.as_bytes(), source),
        (base_name.as_bytes(), BASE_HEADER),
        (prelude_name.as_bytes(), prelude.as_bytes()),
    ];
    files.extend(unit.headers.iter().map(|(name, text)| (&name[..], &text[..])));
    run(Clang { arguments: arguments(unit), files })
}

pub fn inline_includes(source: &[u8], unit: &Unit) -> Result<Vec<u8>, String> {
    with_clang(source, unit, &prelude(unit), |clang| clang.inline_includes(OWN_FOLDER))
}

pub fn parse<'s>(
    session: &'s Session,
    source: &[u8],
    unit: &Unit,
    mut probed: impl FnMut(&[u8]),
) -> Result<(Module<'s>, String), String> {
    let (mut prelude, mut unused) = (prelude(unit), ON_DEMAND.to_vec());
    let (mut module, log) = loop {
        let log = match with_clang(source, unit, &prelude, |clang| clang.compile(session, &mut probed)) {
            (Some(module), log) => break (module, log),
            (None, log) => log,
        };
        let missed = unused.iter().position(|(name, _)| log.contains(&format!("undeclared identifier '{name}")));
        prelude += unused.remove(missed.ok_or(log)?).1;
    };
    module.verify()?;
    // By C99 a plain `inline` function has its real definition elsewhere. Kernels never supply one.
    module.edit(|module| {
        for function in module.functions().filter(|f| f.linkage() == Linkage::LLVMAvailableExternallyLinkage) {
            function.set_linkage(Linkage::LLVMLinkOnceAnyLinkage);
        }
    });
    Ok((module, log))
}
