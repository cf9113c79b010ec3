"""Runs one benchmark program on one driver, and reads its figures as times."""
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEM_LIBRARIES = "/usr/lib/x86_64-linux-gnu"
HASHCAT_MODES = {"md5": 0, "sha256": 1400, "sha512": 1700}

# Seconds and a checksum, by "group/name".
Figures = dict[str, tuple[float, float]]
# Takes the folder with a driver's .icd file.
Measure = Callable[[str], Figures]


def output_of(command: list[str], vendors: str, home: str | None = None) -> str:
    # A driver in a conda environment needs that one's C++ library. The CUDA toolkit's loader ignores
    # OCL_ICD_VENDORS, so the system's has to come before it.
    paths = [f"{vendors}/../../../lib", SYSTEM_LIBRARIES, os.environ.get("LD_LIBRARY_PATH", "")]
    env = {**os.environ, "OCL_ICD_VENDORS": vendors, "CUDA_CACHE_DISABLE": "1", "LD_LIBRARY_PATH": ":".join(filter(None, paths))}
    # The cache knows a kernel by its code, which clbench's fresh constant does not reach.
    with tempfile.TemporaryDirectory() as cache:
        env |= {"FERRICL_CACHE": cache} | ({"HOME": home} if home else {})
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{vendors}: {Path(command[0]).name} failed: {(done.stderr or done.stdout).strip()[-300:]}")
    return done.stdout


def compiled(name: str, scratch: str, *libraries: str) -> str:
    program = f"{scratch}/{name}"
    subprocess.run(["cc", "-O2", HERE / f"{name}.c", "-o", program, "-lOpenCL", *libraries], check=True)
    return program


def rows(text: str) -> Figures:
    return {name: (float(seconds), float(total)) for name, seconds, total in map(str.split, text.splitlines())}


def agrees(checksum: float, expected: float) -> bool:
    return abs(checksum - expected) <= 2e-5 * abs(expected)


def kernels(device: str, scratch: str) -> Measure:
    command = [compiled("clbench", scratch), device, *sorted(map(str, HERE.glob("kernels/*.cl")))]
    return lambda vendors: rows(output_of(command, vendors))


def api(device: str, scratch: str) -> Measure:
    command = [compiled("clbench", scratch), device, "api"]
    return lambda vendors: rows(output_of(command, vendors))


def kernels_in(folder: str, group: str, device: str, scratch: str) -> Measure:
    command = [compiled("clbench", scratch), device, *sorted(map(str, HERE.glob(f"{folder}/*.cl")))]
    return lambda vendors: rows(output_of(command, vendors).replace("kernel/", f"{group}/").replace("build/", f"build-of-{group}/"))


def shapes(device: str, scratch: str) -> Measure:
    return kernels_in("shapes", "shape", device, scratch)


def slow(device: str, scratch: str) -> Measure:
    return kernels_in("slow", "slow", device, scratch)


def clblast(device: str, scratch: str) -> Measure:
    command = [compiled("gemm", scratch, "-l:libclblast.so.1"), device]
    return lambda vendors: rows(output_of(command, vendors))


def clpeak(_device: str, _scratch: str) -> Measure:
    """The time for a gigabyte or a billion operations, for each vector width."""

    def measure(vendors: str) -> Figures:
        figures: Figures = {}
        for name in ["global-bandwidth", "compute-sp", "compute-dp", "compute-integer"]:
            text = output_of(["clpeak", "-p", "0", "-d", "0", f"--{name}"], vendors)
            for width, rate in re.findall(r"^ +((?:float|double|int)\d*) *: ([\d.]+)", text, re.MULTILINE):
                figures[f"clpeak/{name}-{width}"] = (1 / float(rate), 0)
        return figures

    return measure


def hashcat(device: str, scratch: str) -> Measure:
    """The time for a million hashes. hashcat checks a known answer first."""
    options = ["-D", "1" if device == "cpu" else "2", "--force", "--backend-ignore-cuda", "--backend-ignore-hip"]

    def seconds(mode: int, vendors: str) -> float:
        text = output_of(["hashcat", "-b", "--machine-readable", "-m", str(mode), *options], vendors, home=scratch)
        return 1e6 / float(re.findall(rf"^\d+:{mode}:.*:(\d+)$", text, re.MULTILINE)[0])

    return lambda vendors: {f"hashcat/{name}": (seconds(mode, vendors), 0) for name, mode in HASHCAT_MODES.items()}


ALL = {make.__name__: make for make in [kernels, api, shapes, slow, clblast, clpeak, hashcat]}
