#!/usr/bin/env python3
"""Runs other people's programs on several drivers, checks their results, and prints the first driver's speed over the
best of the rest.

Each program runs three times on each driver: with empty caches, with warm ones, and under a layer that sums its kernels'
times. Each VENDORS_DIR holds one driver's .icd file. A peer that fails or is wrong has no figure for that program. The
exit status is 1 if the first driver does.
"""
import argparse
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import workloads

SYSTEM_LOADER = Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1")
MEASURES = ["kernel time", "wall time, empty cache", "wall time, warm cache"]


class Failure(Exception):
    pass


@dataclass
class Trial:
    """One program on one driver, in a copy of the prepared folder, which is its home too."""

    workload: workloads.Workload
    folder: Path
    vendors: Path
    time_limit: float

    def run(self, **settings: str) -> float:
        """Returns the wall time."""
        # Where a driver or a program would keep a cache, or be told not to.
        own = ("XDG_", "FERRICL_CACHE", "CUDA_CACHE", "POCL_CACHE", "OCL_ICD_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        # hashcat does not find its home by HOME, and OpenCV has a cache elsewhere if that has none.
        env |= dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(self.folder / "home"))
        env |= {"OCL_ICD_VENDORS": str(self.vendors)} | self.workload.settings | settings
        # Some programs bring loaders that know no layers. A driver in a conda environment needs that one's C++ library.
        libraries = [SYSTEM_LOADER, self.vendors / "../../../lib/libstdc++.so.6"]
        env["LD_PRELOAD"] = " ".join(str(library) for library in libraries if library.exists())
        start = time.perf_counter()
        output = "".join(self.output_of(command, env) for command in self.workload.commands)
        seconds = time.perf_counter() - start
        if not self.workload.is_right(output):
            raise Failure(f"a wrong result: {output.strip()[-300:]}")
        return seconds

    def output_of(self, command: list[str], env: dict[str, str]) -> str:
        with subprocess.Popen(
            command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, encoding="utf-8", errors="replace", start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=self.time_limit)[0]
            except (subprocess.TimeoutExpired, KeyboardInterrupt) as cause:
                os.killpg(process.pid, signal.SIGKILL)
                raise cause if isinstance(cause, KeyboardInterrupt) else Failure("it passed the time limit") from None
        if process.returncode not in self.workload.statuses:
            raise Failure(f"exit status {process.returncode}: {output.strip()[-300:]}")
        return output

    def kernel_times(self, layer: Path) -> dict[str, float]:
        file, times = self.folder / "kernel-times", dict[str, float]()
        file.write_text("")
        self.run(OPENCL_LAYERS=str(layer), KERNEL_TIMES=str(file))
        for name, seconds in map(str.split, file.read_text().splitlines()):
            times[name] = times.get(name, 0) + float(seconds)
        if not sum(times.values()) > 0:
            raise Failure("no kernel was timed")
        return times


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("drivers", nargs="+", metavar="NAME=VENDORS_DIR")
    parser.add_argument("--only", action="append", choices=workloads.ALL, help="run just this program")
    parser.add_argument("--kernels", type=int, default=0, metavar="N", help="also print each program's N longest kernels")
    parser.add_argument("--capture", type=Path, metavar="DIR", help="time nothing, and have FerriCL capture in DIR/PROGRAM")
    parser.add_argument("--time-limit", type=float, default=600, metavar="SECONDS", help="for each command")
    return parser.parse_args()


def row(title: str, seconds: list[float]) -> float:
    """Prints the times, and returns their ratio. A missing time is infinite."""
    ratio = min(seconds[1:], default=math.inf) / seconds[0]
    cells = [f"{figure:12.3f}" if 0 < figure < math.inf else f"{'-':>12}" for figure in [*seconds, ratio]]
    print(f"  {title[:38]:38}{''.join(cells)}", flush=True)
    return ratio


def main() -> int:
    args = parse()
    drivers = {name: Path(folder).resolve() for name, folder in (driver.split("=", 1) for driver in args.drivers)}
    ratios: dict[str, dict[str, float]] = {measure: {} for measure in MEASURES}
    failed = []
    print(f"{'seconds':40}" + "".join(f"{name:>12}" for name in [*drivers, "ratio"]))
    for program in args.only or workloads.ALL:
        print(program, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            folder, prepared, layer = (Path(scratch, name) for name in ["work", "prepared", "kernel_time.so"])
            (folder / "home").mkdir(parents=True)
            workloads.call(folder, "cc", "-O2", "-shared", "-fPIC", str(workloads.HERE / "kernel_time.c"), "-o", str(layer))
            workload = workloads.ALL[program](folder, args.device)
            folder.rename(prepared)
            times, kernels = list[list[float]](), list[dict[str, float]]()
            for name, vendors in drivers.items():
                shutil.copytree(prepared, folder)
                trial = Trial(workload, folder, vendors, args.time_limit)
                try:
                    if args.capture:
                        trial.run(FERRICL_CAPTURE=str(args.capture.resolve() / program))
                        break
                    cold, warm, by_kernel = trial.run(), trial.run(), trial.kernel_times(layer)
                except Failure as failure:
                    print(f"  {name} failed: {failure!s:.400}".replace("\n", " "))
                    failed += [program] if not times else []
                    cold, warm, by_kernel = math.inf, math.inf, {}
                times.append([sum(by_kernel.values()) or math.inf, cold, warm])
                kernels.append(by_kernel)
                shutil.rmtree(folder)
        for measure, seconds in zip(MEASURES, zip(*times, strict=True), strict=False):
            ratios[measure][program] = row(measure, list(seconds))
        for kernel, _ in Counter(kernels[0] if kernels else {}).most_common(args.kernels):
            row(f"  {kernel}", [own.get(kernel) or math.inf for own in kernels])

    for measure, by_program in ratios.items():
        known = {program: ratio for program, ratio in by_program.items() if 0 < ratio < math.inf}
        if known:
            worst = min(known, key=known.__getitem__)
            mean = geometric_mean(known.values())
            print(f"{measure}: geometric mean {mean:.2f} over {len(known)} programs; the least is {known[worst]:.2f}, {worst}")
    if failed:
        print(f"FAILED: {' '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
