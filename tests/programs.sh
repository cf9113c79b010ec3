#!/usr/bin/env bash
# Runs other people's programs, unmodified, on the first device. Start it with `ferricl run --`.
set -euo pipefail

# Many programs exit with 0 whatever happened, so the output decides.
expect() {
    local name=$1 wanted=$2 unwanted=$3 output
    shift 3
    if ! command -v "$1" >/dev/null; then
        echo "skipped $name: $1 is not installed"
    elif output=$("$@" 2>&1) && grep -qE "$wanted" <<<"$output" && ! grep -E "$unwanted" <<<"$output"; then
        echo "ok $name"
    else
        printf '%s\nFAILED %s\n' "$output" "$name"
        exit 1
    fi
}

expect clinfo 'Platform Name +FerriCL' '<.*(error|size mismatch)' clinfo
expect 'clinfo --offline' 'Device Name +gfx942' '<.*(error|size mismatch)' clinfo --offline
expect CLBlast '[1-9][0-9]* test\(s\) passed' ' [1-9][0-9]* test\(s\) failed' clblast_test_xaxpy -q
