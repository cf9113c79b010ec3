#!/usr/bin/env bash
# tests/cli.sh FERRICL SAXPY: tests of the ferricl command. SAXPY is that example, built.
set -euo pipefail
set -E
trap 'echo "FAILED cli.sh, line ${BASH_LINENO[0]} or $LINENO"' ERR
ferricl=$(realpath "$1")
saxpy=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Prints the output of a command that has to fail.
refused() { ! "$@" 2>&1; }
has() { grep -qE "$1" <<<"$2"; }

"$ferricl" install --vendors "$scratch/vendors" >/dev/null
has FerriCL "$("$ferricl" run -- env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$scratch/vendors" clinfo -l)"
"$ferricl" uninstall --vendors "$scratch/vendors" >/dev/null
[[ -z $(ls "$scratch/vendors") ]]
output=$(refused "$ferricl" install --vendors /proc/nowhere)
has 'cannot change' "$output"

# Programs are asked about with the loader and the settings that they would have.
alone() { env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$scratch/vendors" "$@"; }
output=$(refused alone "$ferricl" doctor "$saxpy")
has 'FerriCL +is not found. OCL_ICD_VENDORS chooses' "$output"
"$ferricl" install --vendors "$scratch/vendors" >/dev/null
has 'ICD loader +/.*libOpenCL' "$(alone "$ferricl" doctor "$saxpy")"
has 'FerriCL +is the first platform' "$(FERRICL_IDENTITY=amd alone "$ferricl" doctor clinfo)"
output=$(refused "$ferricl" doctor no-such-program)
has 'there is no program' "$output"

venv=$scratch/"it's a venv"
if python3 -m venv --without-pip "$venv" 2>/dev/null; then
    active() { env -u OCL_ICD_FILENAMES -u OCL_ICD_VENDORS VIRTUAL_ENV="$venv" "$@"; }
    named() { active "$venv/bin/python" -c 'import os; print(os.environ.get("OCL_ICD_FILENAMES"))'; }
    before=$(find "$venv")
    active "$ferricl" install >/dev/null
    [[ $(named) == /*/libferricl.so ]]
    has "it's a venv/bin/python" "$(active "$ferricl" doctor)"
    active "$ferricl" uninstall >/dev/null
    [[ $(named) == None && $(find "$venv") == "$before" ]]
else
    echo "skipped the virtual environment: Python cannot make one"
fi
mkdir -p "$scratch/conda/conda-meta"
env -u VIRTUAL_ENV CONDA_PREFIX="$scratch/conda" "$ferricl" install >/dev/null
[[ -e $(<"$scratch/conda/etc/OpenCL/vendors/ferricl.icd") ]]

[[ $("$ferricl" run -- clinfo -l | grep -c '^Platform') == 1 ]]
has 'Platform #0: NVIDIA CUDA' "$("$ferricl" run --identity nvidia -- clinfo -l)"
status=0
"$ferricl" run -- sh -c 'exit 7' || status=$?
((status == 7))
output=$(refused "$ferricl" run -- no-such-program)
has 'cannot run no-such-program' "$output"

output=$(FERRICL_BACKENDS=cpu,hip FERRICL_HIP_LIBRARY=/no/such/hip.so "$ferricl" doctor)
has '/no/such/hip.so.*Install ROCm' "$output"
has 'FERRICL_BACKENDS leaves it out' "$output"
has 'found .*compute units' "$output"

stand_in=$(dirname "$ferricl")/libhip_stand_in.so
if [[ -e $stand_in ]]; then
    doctor() { FERRICL_BACKENDS=cpu,hip FERRICL_HIP_LIBRARY=$stand_in "$ferricl" doctor; }
    has 'found +Stand-in .gfx942' "$(doctor)"
    has 'it is HIP 5.2. Install ROCm 6.0' "$(STAND_IN_VERSION=50221153 doctor)"
    has 'does not know the processor gfx803.*HSA_OVERRIDE_GFX_VERSION' "$(STAND_IN_TARGET=gfx803 doctor)"
else
    echo "skipped the diagnosis of HIP: its stand-in has not been built here"
fi
if [[ -e /dev/kfd ]]; then
    echo "skipped the missing /dev/kfd: this machine has one"
else
    has '/dev/kfd does not exist' "$(FERRICL_BACKENDS=cpu,hip "$ferricl" doctor)"
fi

output=$("$ferricl" selftest --report "$scratch/report")
has '^[1-9][0-9]* passed, 0 failed' "$output"
[[ $output != *'has no check'* ]]
has 'ok +OpenGL' "$output"
for part in 'ICD loader' 'lists .*cl_khr_icd' 'speed .*GB/s' ' 0 failed'; do grep -q "$part" "$scratch/report"; done
output=$(refused "$ferricl" selftest --report /proc/nowhere/report)
has 'cannot write' "$output"
output=$(FERRICL_BACKENDS=none refused "$ferricl" selftest)
has 'no device' "$output"
has ' 0 failed' "$(FERRICL_BACKENDS=cpu taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" "$ferricl" selftest)"

cd "$scratch"
echo '#define STEP 3' >step.h
printf '#include "step.h"\nkernel void k(global int *p) { *p += STEP; }\n' >k.cl
for target in gfx1100 sm_90 cpu; do
    for form in binary code asm ir; do "$ferricl" compile --target $target --emit $form -o $target.$form k.cl; done
    has ': suits' "$("$ferricl" check --target $target $target.binary)"
    grep -q '^define' $target.ir
done
grep -q s_endpgm gfx1100.asm
grep -q '^.target sm_90' sm_90.code
has 'gfx1100: suits' "$("$ferricl" check --target gfx90a --target gfx1100 gfx1100.code)"
has 'sm_100: suits' "$("$ferricl" check --target sm_100 sm_90.code)"
output=$(refused "$ferricl" check --target gfx90a --target sm_80 --target cpu sm_90.binary)
[[ $(grep -c 'does not suit: it was built for sm_90' <<<"$output") == 3 ]]
head -c 200 cpu.binary >cut
output=$(refused "$ferricl" check cut)
has truncated "$output"
output=$(refused "$ferricl" compile --options -DSTEP=oops\ -Werror -o out k.cl)
has 'k.cl:1' "$output"
output=$(refused "$ferricl" compile --target gfx1 -o out k.cl)
has 'does not know gfx1' "$output"
mkdir sub && cp k.cl sub && echo '#error its own header' >sub/step.h
output=$(refused "$ferricl" compile -o out sub/k.cl)
has 'its own header' "$output"
[[ ! -e out ]]
if clang-22 --target=spirv64v1.4 -c k.cl -o k.spv 2>/dev/null; then
    "$ferricl" compile --target gfx1100 --emit asm -o spirv.asm k.spv
    grep -q s_endpgm spirv.asm
    has 'sm_90: suits' "$("$ferricl" check --target sm_90 k.spv)"
    head -c 102 k.spv >cut.spv
    output=$(refused "$ferricl" check cut.spv)
    has truncated "$output"
else
    echo "skipped SPIR-V files: clang-22 is not installed"
fi

export FERRICL_CACHE=$scratch/cache
"$ferricl" compile -o out k.cl
has 'entries +[1-9]' "$("$ferricl" cache)"
touch cache/notes
has 'entries +0' "$("$ferricl" cache --clear)"
[[ $(ls -A cache) == notes ]]
has 'is off' "$(FERRICL_CACHE=off "$ferricl" cache)"
output=$(FERRICL_CACHE=k.cl refused "$ferricl" cache)
has 'k.cl: Not a directory' "$output"

status=0
output=$("$ferricl" run --profile -- sh -c '"$0" && "$0" && exit 7' "$saxpy" 2>&1) || status=$?
((status == 7))
has '100.0% +2 +[0-9.]+ +saxpy' "$output"
has 'transfer' "$output"
has ', [1-9][0-9]* bytes' "$output"
FERRICL_TRACE=trace.json "$ferricl" run --profile -- "$saxpy" >/dev/null 2>&1
[[ $(stat -c %a trace.json) == 600 && $(tail -n1 trace.json) == ']' ]]
has 'No kernel ran' "$("$ferricl" run --profile -- true 2>&1)"
has 'bytes private' "$output"

map=/tmp/perf-$(FERRICL_BACKENDS=cpu "$ferricl" run --perf-map -- sh -c 'echo $$; exec "$0" >/dev/null' "$saxpy").map
grep -q saxpy "$map"
rm "$map"

# A signal for the command reaches the program.
status=0
"$ferricl" run -- sh -c 'trap "exit 9" TERM; kill $PPID; while :; do sleep 0.01; done' || status=$?
((status == 9))

# The passes hold LLVM's values by raw pointers. This kernel makes them delete instructions ahead of where they are.
cat >deletes.cl <<'END'
kernel void k(global float *out, global const float4 *shared, global const int *at) {
    float own[8];
    for (int i = 0; i < 8; i++) own[i] = shared[i].x * out[get_global_id(0)] + shared[i].z;
    own[at[get_global_id(0)] & 7] = 1;
    out[get_global_id(0)] = own[at[get_global_id(0) + 1] & 7];
}
END
if command -v valgrind >/dev/null; then
    for target in cpu sm_90 gfx1100; do
        FERRICL_CACHE=off valgrind -q --undef-value-errors=no --error-exitcode=1 \
            "$ferricl" compile --target $target --emit ir -o deletes.ll deletes.cl
    done
else
    echo "skipped the check of the compiler's memory: valgrind is not installed"
fi
echo "ok the ferricl command"
