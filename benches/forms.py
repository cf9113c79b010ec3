#!/usr/bin/env python3
"""Compares two forms of the same work on one driver: SPIR-V with source, and a command buffer with enqueuing.

A ratio above 1 means that the first form is faster. Exits 1 on a failed run or a checksum that differs.
"""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import measures

CLANG = ["clang-22", "--target=spirv64v1.4", "-cl-std=CL3.0", "-O2", "-c"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("vendors", help="a folder with the driver's .icd file")
    parser.add_argument("--modules", type=Path, help="where the .spv files are kept; clang makes those that are missing")
    parser.add_argument("--rounds", type=int, default=3)
    return parser.parse_args()


def main() -> int:
    args = parse()
    sources = sorted(measures.HERE.glob("kernels/*.cl"))
    with tempfile.TemporaryDirectory() as scratch:
        modules = args.modules or Path(scratch)
        for source in sources:
            if not (module := modules / f"{source.stem}.spv").exists():
                subprocess.run([*CLANG, source, "-o", module], check=True)
        command = [measures.compiled("clbench", scratch), args.device]
        forms = [[f"spirv={modules}", *map(str, sources)], [*map(str, sources), "replay"]]
        rounds = [[measures.rows(measures.output_of(command + form, args.vendors)) for form in forms] for _ in range(args.rounds)]

    def show(name: str, first: tuple[int, str], second: tuple[int, str]) -> float:
        one, other = (median(turn[form][key][0] for turn in rounds) for form, key in (first, second))
        print(f"{name:24}{one * 1e6:12.1f}{other * 1e6:12.1f}{other / one:8.2f}")
        return other / one

    keys = [key for key in rounds[0][0] if key.startswith("kernel/")]
    print(f"{'microseconds':24}{'SPIR-V':>12}{'source':>12}{'ratio':>8}")
    ratios = [show(key, (0, key), (1, key)) for key in keys]
    print(f"geometric mean {geometric_mean(ratios):.2f} (worst {min(ratios):.2f})")
    print(f"{'microseconds':24}{'replayed':>12}{'enqueued':>12}{'ratio':>8}")
    show("100 small kernels", (1, "replay/replayed"), (1, "replay/enqueued"))
    wrong = [key for key in keys for ours, theirs in rounds if not measures.agrees(ours[key][1], theirs[key][1])]
    print(f"WRONG RESULT: {' '.join(wrong)}" if wrong else "The results agree.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
