#!/usr/bin/env python3
"""Tells how build time and memory grow from 100 kernels in a program to 1,000. Linear growth is a ratio of 10."""
import argparse
import os
import subprocess
import tempfile
from pathlib import Path

KERNEL = """
float part_{0}(float x) {{ return sin(x) * {0} + sqrt(x); }}
kernel void kernel_{0}(global float *p, local float *shared, int count) {{
    float sum = 0;
    for (int i = 0; i < count; i++) sum += part_{0}(p[i]);
    shared[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = shared[{0} % get_local_size(0)];
}}
"""


def cost(ferricl: str, target: str, kernels: int) -> tuple[float, float]:
    """Processor seconds and MiB."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "kernels.cl")
        source.write_text("".join(map(KERNEL.format, range(kernels))))
        command = [ferricl, "compile", "--target", target, "-o", f"{scratch}/out", str(source)]
        with subprocess.Popen(command, env=os.environ | {"FERRICL_CACHE": "off"}) as child:
            _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"the build for {target} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferricl", help="the command")
    ferricl = parser.parse_args().ferricl
    print(f"{'target':10}{'seconds':>16}{'ratio':>7}{'MiB more than for one kernel':>30}{'ratio':>7}")
    for target in ["cpu", "sm_90", "gfx1100"]:
        (_, base), (time, memory), (long_time, much_memory) = (cost(ferricl, target, count) for count in [1, 100, 1000])
        memory, much_memory = memory - base, much_memory - base
        print(f"{target:10}{time:8.2f}{long_time:8.2f}{long_time / time:7.1f}", end="")
        print(f"{memory:22.0f}{much_memory:8.0f}{much_memory / memory:7.1f}")


if __name__ == "__main__":
    main()
