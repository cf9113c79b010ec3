#!/usr/bin/env bash
# tests/packages.sh FOLDER SAXPY: installs each package that `make dist` wrote, away from the checkout, and runs a checked
# kernel with it. SAXPY is that example, built.
set -euo pipefail
set -E
trap 'echo "FAILED packages.sh, line ${BASH_LINENO[0]} or $LINENO"' ERR
root=$(realpath "$(dirname "$0")/..")
dist=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$2" "$scratch/saxpy"
cd "$scratch"
unset OCL_ICD_VENDORS OCL_ICD_FILENAMES VIRTUAL_ENV CONDA_PREFIX
export FERRICL_CACHE=off PYOPENCL_NO_CACHE=1 PYTHONDONTWRITEBYTECODE=1

has() { grep -qE "$1" <<<"$2"; }

# The files of a prefix need nothing but an old glibc, and run a kernel.
check() {
    local files=("$1/bin/ferricl" "$1/lib/libferricl.so")
    [[ $(objdump -p "${files[@]}" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V - <(echo 2.28) | tail -1) == 2.28 ]]
    [[ -z $(objdump -p "${files[@]}" | awk '/NEEDED/ && !/ (lib(c|m|dl|pthread|gcc_s)|ld-linux-x86-64)\.so/') ]]
    has right "$("$1/bin/ferricl" run -- ./saxpy)"
}

cat >kernel.py <<'END'
import numpy as np, pyopencl as cl, pyopencl.array
[platform] = [platform for platform in cl.get_platforms() if platform.name == "FerriCL"]
values = cl.array.arange(cl.CommandQueue(cl.Context(platform.get_devices()[:1])), 1000, dtype=np.int32)
assert ((values * values).get() == np.arange(1000) ** 2).all()
END

tar xf "$dist"/*.tar.xz
mv ferricl-* tarball
check tarball
echo "ok tarball"

dpkg-deb -x "$dist"/*.deb deb
check deb/usr
[[ $(<deb/etc/OpenCL/vendors/ferricl.icd) == /usr/lib/libferricl.so ]]
echo "ok deb"

python3 -m venv venv
pip() { venv/bin/pip -q --disable-pip-version-check "$@"; }
pip install -c "$root/tests/requirements.txt" pyopencl
before=$(find venv | sort)
(($(stat -c %s "$dist"/*.whl) < 100000000))
pip install --no-index "$dist"/*.whl
check venv
venv/bin/python kernel.py
has 'FerriCL +is (the first )?platform' "$(venv/bin/ferricl doctor venv/bin/python)"
pip uninstall -y ferricl
[[ $(find venv | sort) == "$before" ]]
echo "ok wheel"

"$root/target/venv/bin/python" "$root/scripts/packages/conda_env.py" --channel "$dist/conda" conda ferricl clinfo
check conda
has FerriCL "$(conda/bin/clinfo -l)"
has 'conda/lib/libOpenCL' "$(conda/bin/ferricl doctor conda/bin/clinfo)"
echo "ok conda package"

# A root with glibc 2.28 and libgcc, and with no loader, compiler or LLVM.
if unshare -rm true 2>/dev/null; then
    mkdir -p old/{proc,dev,tmp,sys,opt}
    cp -a "$root/target/sysroot/x86_64-conda-linux-gnu/sysroot/lib64" old/
    cp -L "$root/target/sysroot/lib/libgcc_s.so.1" old/lib64
    cp -r tarball/* old/opt
    "$root/scripts/packages/cc" -I"$root/vendor-headers" -idirafter /usr/include "$root/examples/saxpy.c" -o old/saxpy \
        old/opt/lib/ferricl/libOpenCL.so.1
    in_old() { unshare -rm sh -c 'for d in proc dev sys; do mount --rbind /$d old/$d; done; exec chroot old "$@"' - "$@"; }
    has 'version 2\.28' "$(in_old /lib64/libc.so.6)"
    has right "$(in_old /opt/bin/ferricl run -- /saxpy)"
    has ' 0 failed' "$(in_old /opt/bin/ferricl selftest)"
    echo "ok on glibc 2.28"
else
    echo "skipped the run on glibc 2.28: this system has no user namespaces"
fi
