#!/usr/bin/env bash
# tests/cli.sh FERRICL: tests of the ferricl command.
set -euo pipefail
trap 'echo "FAILED cli.sh, line $LINENO"' ERR
ferricl=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Prints the output of a command that has to fail.
refused() { ! "$@" 2>&1; }
has() { grep -qE "$1" <<<"$2"; }

"$ferricl" install --vendors "$scratch/vendors" >/dev/null
has FerriCL "$(OCL_ICD_VENDORS=$scratch/vendors clinfo -l)"
"$ferricl" uninstall --vendors "$scratch/vendors" >/dev/null
[[ -z $(ls "$scratch/vendors") ]]
output=$(refused "$ferricl" install --vendors /proc/nowhere)
has 'cannot change' "$output"

[[ $("$ferricl" run -- clinfo -l | grep -c '^Platform') == 1 ]]
status=0
"$ferricl" run -- sh -c 'exit 7' || status=$?
((status == 7))
output=$(refused "$ferricl" run -- no-such-program)
has 'cannot run no-such-program' "$output"

output=$(FERRICL_BACKENDS=cpu,hip FERRICL_HIP_LIBRARY=/no/such/hip.so "$ferricl" doctor)
has '/no/such/hip.so.*Install ROCm' "$output"
has 'FERRICL_BACKENDS leaves it out' "$output"
has 'found .*compute units' "$output"

has '^[1-9][0-9]* passed, 0 failed' "$("$ferricl" selftest)"
output=$(FERRICL_BACKENDS=none refused "$ferricl" selftest)
has 'no device' "$output"
echo "ok the ferricl command"
