#!/usr/bin/env python3
"""Tabulates FerriCL's AMDGPU code for the benchmark kernels beside clang's with ROCm's device libraries.

    amd_code.py FERRICL BITCODE_DIR [PROCESSOR...]

BITCODE_DIR holds ROCm's opencl.bc, ocml.bc and the rest. Each cell is ours / ROCm's. Exits 1 if a kernel of ours
uses scratch memory, or is more than 10% worse in instructions, occupancy or allocated registers.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

KERNELS = Path(__file__).resolve().parent / "kernels"
TOLERANCE = 1.1
# Vector registers are allocated in blocks of at least this many, so a smaller difference changes nothing.
REGISTER_BLOCK = 8


class Code(NamedTuple):
    instructions: int
    vector_registers: int
    scalar_registers: int
    occupancy: int
    scratch: int


def measure(assembly: str) -> Code:
    """Counts in the kernel `run`; ROCm's build also keeps an out-of-line copy of its body."""
    kernel = assembly[assembly.index("\nrun:") :]
    body = kernel[: kernel.index(".amdhsa_kernel")]
    waits = ("s_waitcnt", "s_wait_", "s_delay_alu", "s_nop", "s_clause")
    count = sum(not name.startswith(waits) for name in re.findall(r"^\t([a-z]\w+)", body, re.MULTILINE))

    def stated(name: str) -> int:
        return int(re.findall(rf"; {name}: (\d+)", kernel)[0])

    return Code(count, stated("NumVgprs"), stated("TotalNumSgprs"), stated("Occupancy"), stated("ScratchSize"))


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rocm_compiler(bitcode: str, processor: str) -> list[str]:
    """The start of a command that prints assembly."""
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-mcode-object-version=5"]
    return ["clang-22", *target, "-O3", f"--rocm-device-lib-path={bitcode}", "-w", "-S", "-o", "-"]


def blocks(code: Code) -> int:
    return -(-code.vector_registers // REGISTER_BLOCK)


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    ferricl, bitcode, *processors = sys.argv[1:]
    behind = []
    print("| kernel | processor | instructions | vector registers | scalar registers | waves per SIMD | scratch |")
    print("|---|---|---|---|---|---|---|")
    for source in sorted(KERNELS.glob("*.cl")):
        for processor in processors or ["gfx942", "gfx1100"]:
            ours = measure(output(ferricl, "compile", "--target", processor, "--emit", "asm", "-o", "-", source))
            theirs = measure(output(*rocm_compiler(bitcode, processor), source))
            print(f"| {source.stem} | {processor} | " + " | ".join(f"{a} / {b}" for a, b in zip(ours, theirs)) + " |")
            costs = [(ours.instructions, theirs.instructions), (blocks(ours), blocks(theirs))]
            if ours.scratch or any(a > TOLERANCE * b for a, b in [*costs, (theirs.occupancy, ours.occupancy)]):
                behind.append(f"{source.stem} on {processor}")
    if behind:
        print("behind: " + ", ".join(behind), file=sys.stderr)
    return 1 if behind else 0


if __name__ == "__main__":
    sys.exit(main())
