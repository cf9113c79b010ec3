#!/usr/bin/env python3
"""Compares FerriCL's AMDGPU code for captured kernels with clang's and ROCm's device libraries.

    amd_captures.py FERRICL BITCODE_DIR PROCESSOR CAPTURE...

Prints each kernel that has a lower occupancy than ROCm's, or scratch memory where that has none. Each cell is
ours / ROCm's. It takes programs of one source, and leaves out those that either compiler refuses.
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from amd_code import output, rocm_compiler

# ROCm's driver also drops the functions that no kernel calls, and takes what older versions of clang took.
AS_A_DRIVER = ["-mllvm", "-amdgpu-internalize-symbols", "-Wno-incompatible-pointer-types", "-x", "cl"]


class Needs(NamedTuple):
    registers: int
    occupancy: int
    scratch: int


def needs_of(assembly: str, kernel: str) -> Needs:
    rest = assembly[assembly.index(f".amdhsa_kernel {kernel}\n") :]
    return Needs(*(int(re.findall(rf"; {name}: (\d+)", rest)[0]) for name in ["NumVgprs", "Occupancy", "ScratchSize"]))


def programs_in(capture: Path) -> dict[tuple[Path, str], set[str]]:
    """The launched kernels of each source and its options."""
    programs = defaultdict(set)
    for file in sorted(capture.glob("*.launch.json")):
        record = json.loads(file.read_text())
        program = record.get("launch", {}).get("program", {})
        parts = program["linked"]["parts"] if "linked" in program else [program]
        if len(parts) == 1 and (source := parts[0].get("source")):
            programs[capture / "data" / source["text"]["blake3"], source["options"]].add(record["kernel"])
    return programs


def main() -> int:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    ferricl, bitcode, processor, *captures = sys.argv[1:]
    counts = Counter[str]()
    print("| capture | kernel | vector registers | waves per SIMD | scratch |\n|---|---|---|---|---|")
    for capture in map(Path, captures):
        for (source, options), kernels in programs_in(capture).items():
            try:
                ours = output(ferricl, "compile", "--target", processor, "--emit", "asm", f"--options={options}", "-o", "-", source)
                theirs = output(*rocm_compiler(bitcode, processor), *AS_A_DRIVER, *options.split(), source)
            except subprocess.CalledProcessError:
                counts["left out"] += len(kernels)
                continue
            for kernel in sorted(kernels):
                own, peer = needs_of(ours, kernel), needs_of(theirs, kernel)
                if own.occupancy < peer.occupancy or own.scratch and not peer.scratch:
                    counts["behind"] += 1
                    print(f"| {capture.name} | {kernel} | " + " | ".join(f"{a} / {b}" for a, b in zip(own, peer)) + " |", flush=True)
                else:
                    counts["ahead" if own.occupancy > peer.occupancy or peer.scratch and not own.scratch else "level"] += 1
    print(", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
    return 1 if counts["behind"] else 0


if __name__ == "__main__":
    sys.exit(main())
