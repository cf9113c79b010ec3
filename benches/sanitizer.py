#!/usr/bin/env python3
"""Times the benchmark's kernels under the sanitizer, as ratios to an ordinary run and to Oclgrind.

Oclgrind runs smaller ranges, beside all of our checks on the same ranges. It is left out if it is not installed. Its check
for unset values, which would slow it further, is off: it fails on these kernels.
"""
import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import measures


def times(command: list[str]) -> measures.Figures:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command[:3])} failed: {done.stderr[-1000:]}")
    return {name: figure for name, figure in measures.rows(done.stdout).items() if name.startswith("kernel/")}


def smaller(kernel: Path, folder: str) -> str:
    """A copy of a kernel's file, with 1/256 of the work-items."""
    text = kernel.read_text()
    is_square = "//! global N N" in text

    def shrunk(match: re.Match[str]) -> str:
        size = int(match[1]) // 16 if is_square else max(int(match[1]) // 256, 256)
        return f"//! size {size} {size}"

    copy = Path(folder, kernel.name)
    copy.write_text(re.sub(r"//! size (\d+) \d+", shrunk, text))
    return str(copy)


def ratios(slow: measures.Figures, fast: measures.Figures) -> dict[str, float]:
    for name, (_, checksum) in fast.items():
        if not measures.agrees(slow[name][1], checksum):
            sys.exit(f"{name}: the results differ")
    return {name: slow[name][0] / seconds for name, (seconds, _) in fast.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ferricl")
    parser.add_argument("device", choices=["cpu", "gpu"])
    args = parser.parse_args()
    kernels = sorted(measures.HERE.glob("kernels/*.cl"))
    with tempfile.TemporaryDirectory() as scratch:
        clbench = measures.compiled("clbench", scratch)

        def ours(checks: str, files: list[str]) -> measures.Figures:
            return times([args.ferricl, "run", f"--sanitize={checks}", "--", clbench, args.device, *files])

        whole, small = [str(kernel) for kernel in kernels], [smaller(kernel, scratch) for kernel in kernels]
        ordinary = ours("off", whole)
        columns = {f"{checks} / off": ratios(ours(checks, whole), ordinary) for checks in ("bounds", "default")}
        if shutil.which("oclgrind"):
            peer = times(["oclgrind", "--data-races", clbench, "cpu", *small])
            columns["Oclgrind / all"] = ratios(peer, ours("all", small))
    print(f"{'':20}" + "".join(f"{heading:>16}" for heading in columns))
    for name in ordinary:
        print(f"{name:20}" + "".join(f"{column[name]:16.2f}" for column in columns.values()))
    print(f"{'geometric mean':20}" + "".join(f"{geometric_mean(column.values()):16.2f}" for column in columns.values()))


if __name__ == "__main__":
    main()
