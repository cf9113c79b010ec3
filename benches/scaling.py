#!/usr/bin/env python3
"""scaling.py VENDORS_DIR: how the CPU device's compute-bound kernels speed up from one processor to all.

Processors may share a core, which a virtual machine does not tell. So a copy of the benchmark is also run on each
processor at once: what those achieve together is linear scaling on this hardware.
"""
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import measures

# Sizes that keep 16 cores busy for a few milliseconds, and for a few tens.
SIZES = {
    "gemm_tiled": [1024, 2048],
    "hash": [1 << 21, 1 << 24],
    "mandelbrot": [2048, 4096],
    "nbody": [16384, 32768],
    "options": [1 << 23, 1 << 25],
}


def report(name: str, command: list[str], vendors: str) -> None:
    def speed(processors: list[int]) -> float:
        pinned = ["taskset", "-c", ",".join(map(str, processors)), *command]
        return 1 / measures.rows(measures.output_of(pinned, vendors))[f"kernel/{name}"][0]

    processors = sorted(os.sched_getaffinity(0))
    one, together = speed(processors[:1]), speed(processors)
    with ThreadPoolExecutor(len(processors)) as pool:
        apart = sum(pool.map(speed, [[processor] for processor in processors]))
    print(f"{name:12}{1e3 / together:10.1f}{together / one:10.1f}{apart / one:10.1f}{together / apart:10.0%}")


def main() -> None:
    print(f"{'':12}{'ms':>10}{'speed-up':>10}{'copies':>10}{'of linear':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        clbench = measures.compiled("clbench", scratch)
        for name, size in [(name, size) for name, sizes in SIZES.items() for size in sizes]:
            source, resized = (measures.HERE / f"kernels/{name}.cl").read_text(), Path(scratch, f"{name}.cl")
            resized.write_text(re.sub(r"size \d+", f"size {size}", source, count=1))
            report(name, [clbench, "cpu", str(resized)], sys.argv[1])


if __name__ == "__main__":
    main()
