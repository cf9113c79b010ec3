//! Compiles our overlay for each target, and packs it and libclc into the archives that the driver embeds.

use crate::llvm::Installation;
use crate::{files, out_dir, run, when_changed};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKER: &str = "build/pack.cpp";
const SHARED_HEADERS: &str = "src/compiler/builtins/cl";
const TARGETS: &str = "src/compiler/targets";

pub fn libclc() -> PathBuf {
    println!("cargo::rerun-if-env-changed=LIBCLC_DIR");
    env::var_os("LIBCLC_DIR").unwrap_or("/usr/lib/clc".into()).into()
}

pub fn pack(llvm: &Installation) {
    let (out, version, packer) = (out_dir(), llvm.version(), Path::new(PACKER));
    when_changed("packer", &version, &[packer], || llvm.build_tool(packer, &out.join("pack")));
    let pack = |bitcode: &Path, name: &str| {
        run(Command::new(out.join("pack")).arg(bitcode).arg(out.join(name)).arg(name));
    };

    for (file, name) in [("amdgcn-amd-amdhsa.bc", "libclc.amdgcn"), ("nvptx64--.bc", "libclc.generic")] {
        let bitcode = libclc().join(file);
        when_changed(name, &version, &[packer, &bitcode], || pack(&bitcode, name));
    }

    let targets = [("amdgcn", "amdgcn-amd-amdhsa"), ("ptx", "nvptx64-nvidia-cuda"), ("cpu", "nvptx64-nvidia-cuda")];
    for (target, triple) in targets {
        let name = format!("overlay.{target}");
        let folder = Path::new(TARGETS).join(target);
        let own: Vec<_> = files(&folder).into_iter().filter(|file| file.extension() != Some("rs".as_ref())).collect();
        let inputs: Vec<_> = own.iter().map(PathBuf::as_path).chain([packer, Path::new(SHARED_HEADERS)]).collect();
        when_changed(&name, &version, &inputs, || {
            let bitcode = out.join(format!("{name}.bc"));
            let mut clang = llvm.clang();
            clang.args(["-cc1", "-triple", triple, "-cl-std=CL3.0", "-cl-ext=+all", "-finclude-default-header"]);
            // With the full header, defining one overload hides no other.
            clang.args(["-fgnu-keywords", "-O2", "-Wall", "-Werror", "-emit-llvm-bc"]);
            run(clang.args(["-I", SHARED_HEADERS]).arg(folder.join("builtins.cl")).arg("-o").arg(&bitcode));
            pack(&bitcode, &name);
        });
    }
}
