//! Finds LLVM 22, compiles the shim against it and links both statically.

use crate::{files, out_dir, run, when_changed};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const SHIM: &str = "src/compiler/llvm/shim";
const TARGETS: [&str; 3] = ["X86", "AMDGPU", "NVPTX"];
const COMPONENTS: &str = "x86 amdgpu nvptx passes lto dtlto option orcjit orcdebugging coverage frontenddriver frontendhlsl \
                          frontendopenmp windowsdriver irreader linker plugins";
/// Each library comes before those it needs.
const CLANG_AND_LLD: &str = "clangCodeGen clangFrontend clangDriver clangOptions clangSerialization clangParse \
                             clangSema clangAPINotes clangAnalysisLifetimeSafety clangAnalysis clangASTMatchers \
                             clangEdit clangAST clangLex clangBasic clangSupport lldELF lldCommon";

pub struct Installation {
    config: PathBuf,
}

impl Installation {
    pub fn find() -> Self {
        println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
        let found = Self { config: env::var_os("LLVM_CONFIG").unwrap_or("llvm-config-22".into()).into() };
        assert!(found.version().starts_with("22."), "FerriCL needs LLVM 22; point LLVM_CONFIG at its llvm-config");
        found
    }

    fn ask(&self, question: &str) -> String {
        run(Command::new(&self.config).args(question.split_whitespace()))
    }

    pub fn version(&self) -> String {
        self.ask("--version")
    }

    pub fn clang(&self) -> Command {
        Command::new(Path::new(&self.ask("--bindir")).join("clang"))
    }

    fn cxx(&self) -> cc::Build {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").opt_level(1).debug(false).cargo_metadata(false).define("NDEBUG", None);
        build.flags(["-fno-exceptions", "-isystem", &self.ask("--includedir")]);
        build
    }

    /// Compiles a build-time program against the shared libLLVM.
    pub fn build_tool(&self, source: &Path, program: &Path) {
        let mut command = self.cxx().opt_level(0).get_compiler().to_command();
        command.arg(source).arg("-o").arg(program).arg(format!("-Wl,-rpath,{}", self.ask("--libdir")));
        run(command.args(self.ask("--ldflags --libs").split_whitespace()));
    }

    pub fn build_shim(&self) {
        when_changed("shim", &self.version(), &[Path::new(SHIM)], || {
            let built = self.ask("--targets-built");
            let unused = built.split_whitespace().filter(|target| !TARGETS.contains(target));
            let unused: Vec<_> = unused.map(|target| format!("X({target})")).collect();
            let sources = files(Path::new(SHIM)).into_iter().filter(|f| f.extension().is_some_and(|e| e == "cpp"));
            self.cxx().define("UNUSED_TARGETS(X)", &*unused.join(" ")).files(sources).compile("shim");
        });
        let resources = run(self.clang().arg("-print-resource-dir"));
        println!("cargo::rustc-env=CLANG_INCLUDE={resources}/include");
        println!("cargo::rustc-env=LLVM_TOOLS={}", self.ask("--bindir"));
    }

    pub fn link(&self) {
        println!("cargo::rustc-link-search=native={}", out_dir().display());
        println!("cargo::rustc-link-search=native={}", self.ask("--libdir"));
        let system = ["z", "zstd", "stdc++"];
        for library in system {
            let archive = run(self.cxx().get_compiler().to_command().arg(format!("-print-file-name=lib{library}.a")));
            let folder = Path::new(&archive).parent().filter(|folder| folder.is_absolute());
            let folder = folder.unwrap_or_else(|| panic!("{archive} is missing; `make setup` installs it"));
            println!("cargo::rustc-link-search=native={}", folder.display());
        }
        let names = self.ask(&format!("--link-static --libnames {COMPONENTS}"));
        let llvm = names.split_whitespace().filter_map(|file| file.strip_prefix("lib")?.strip_suffix(".a"));
        let llvm = llvm.filter(|name| !name.starts_with("Polly"));
        for library in ["shim"].into_iter().chain(CLANG_AND_LLD.split_whitespace()).chain(llvm).chain(system) {
            println!("cargo::rustc-link-lib=static:-bundle={library}");
        }
    }
}
