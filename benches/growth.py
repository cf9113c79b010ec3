#!/usr/bin/env python3
"""Tells how time and memory grow with ten times the program to build, or ten times the objects on the first device.

Linear growth is a ratio of 10. The exit status is 1 if some ratio is over 15.
"""
import argparse
import os
import resource
import signal
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TARGETS = ["cpu", "sm_90", "gfx1100"]
DEVICE = "device"
MOST_RATIO = 15
# The allocator's own steps would decide a ratio of less memory than this.
LEAST_MIB = 4


def repeat(count: int, text: str, between: str = "\n") -> str:
    """`{n}` counts from 0, `{m}` from 1, and `{r}` is a number that follows no pattern."""
    return between.join(text.format(n=n, m=n + 1, r=pow(7, n + 11, 65521)) for n in range(count))


def kernel(body: str, name: str = "k", arguments: str = "int count") -> str:
    return f"""
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void {name}(global uint *p, global uint *q, global float *f, {arguments}) {{
    local uint shared[64];
    uint i = get_global_id(0), l = get_local_id(0), x = p[i], y = q[i];
    float a = f[i], b = a * a;
    {body}
    p[i] = x + y;
    f[i] = a + b;
}}
"""


def statements(text: str) -> Callable[[int], str]:
    return lambda count: kernel(repeat(count, text))


def in_loop(text: str) -> Callable[[int], str]:
    return lambda count: kernel("for (int j = 0; j < count; j++) {" + repeat(count, text) + "}")


def unrolled(count: int) -> str:
    return kernel(f"\n#pragma unroll\nfor (int j = 0; j < {count}; j++) x = (x ^ q[i + j]) * 5 + j;")


def kernels(count: int) -> str:
    body = "for (int j = 0; j < count; j++) a += part_{0}(f[j]); shared[l] = x; {1} x = shared[{0} % 64];"
    part = "float part_{0}(float x) {{ return sin(x) * {0} + sqrt(x); }}"
    return "".join(part.format(n) + kernel(body.format(n, BARRIER), f"k{n}") for n in range(count))


def live_values(count: int) -> str:
    """Each value is live across each of the barriers that follow it."""
    start = repeat(count, "uint v{n} = shared[(l + {n}) % 64]; shared[l] = v{n} + {r};" + BARRIER)
    return kernel(start + repeat(count, "x = x * 3 + v{n};"))


def switch(count: int) -> str:
    return kernel("switch (x) {" + repeat(count, "case {n}: y = y * {r} + q[i + {n}]; break;") + "}")


def arguments(count: int) -> str:
    return kernel(repeat(count, "b{n}[i] += x; x ^= b{n}[l];"), arguments=repeat(count, "global uint *b{n}", ", "))


def calls(count: int) -> str:
    mix = "uint mix_in(uint x, uint y) { return (x ^ y) * 5 + (x >> 3); }"
    return mix + kernel(repeat(count, "x = mix_in(x, y + {r});"))


def call_chain(count: int) -> str:
    links = repeat(count, "uint f{m}(uint x, uint y) {{ return f{n}(x * {r} + y, y) ^ (x >> 3); }}")
    return "uint f0(uint x, uint y) { return x + y; }" + links + kernel(f"x = f{count}(x, y);")


def images(count: int) -> str:
    reads = repeat(count, "a += read_imagef(image, sampler, (float2)(a, {n})).x;")
    return kernel(reads, arguments="read_only image2d_t image, sampler_t sampler")


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
EXCHANGE = "shared[l] = x;" + BARRIER + "x += shared[(l + {m}) % 64] * {r};"

# The smaller size of each, and its source.
BUILDS: dict[str, tuple[int, Callable[[int], str]]] = {
    "kernels": (100, kernels),
    "barriers": (60, statements(EXCHANGE)),
    "barriers-in-branches": (60, statements("if (count > {n}) {{" + EXCHANGE + "}}")),
    "barriers-in-loops": (60, statements("for (int j = 0; j < count; j++) {{" + EXCHANGE + "}}")),
    "barriers-in-a-loop": (60, in_loop(EXCHANGE)),
    "barriers-after-return": (60, lambda count: kernel("if (i >= count) return;" + repeat(count, EXCHANGE))),
    "live-values": (60, live_values),
    "integers": (600, statements("x = (x ^ y) * {r} + (y >> 3); y += x;")),
    "floats": (600, statements("a = a * b + {r}.0f; b -= a;")),
    "divisions": (600, statements("x = (x + {r}) / (y | 1) + x;")),
    "copies": (600, statements("p[i * count + {n}] = q[i * count + {n}] + {r};")),
    "lookups": (600, statements("x += q[(x + {r}) % 1024]; p[i + {m} * count] = x;")),
    "conditionals": (600, statements("if (x & {r}) q[i + {n}] = x; else x += y * {r};")),
    "selections": (600, statements("x = x > y ? x - {r} : x * 3 + y;")),
    "returns": (600, statements("x = x * 3 + y; if (x == {r}) return;")),
    "built-ins": (200, statements("a = clamp(mad(a, b, {r}.0f), -b, b); x = rotate(x, y) + popcount(x);")),
    "math": (60, statements("a = sin(a) + exp(b + {n});")),
    "atomics": (600, statements("x += atomic_add(q + {n}, x);")),
    "atomic-maxima": (600, statements("x += atomic_max(q + {n}, x);")),
    "else-ifs": (60, lambda count: kernel(repeat(count, "if (x < {m} * y) q[i + {n}] = {r};", " else "))),
    "loop-body": (600, in_loop("x = x * {r} + q[j + {n}];")),
    "unrolled": (600, unrolled),
    "cases": (600, switch),
    "arguments": (45, arguments),
    "calls": (600, calls),
    "call-chain": (60, call_chain),
    "loops": (60, statements("for (int j = 0; j < count; j++) x = x * {r} + q[j + {n}];")),
    "arrays": (60, statements("uint t{n}[8] = {{x, y, {r}}}; t{n}[y % 8] = i; x += t{n}[x % 8];")),
    "sub-groups": (60, statements("x += sub_group_reduce_add(x ^ {r});")),
    "work-groups": (60, statements("x += work_group_reduce_add(x ^ {r});")),
    "images": (6, images),
    "printf": (60, statements('printf("{n}: %u\\n", x + {r});')),
}

# The rows of objects.c, each with its smaller size.
OBJECTS = dict.fromkeys(["mappings", "svm-mappings", "sub-buffers", "buffers", "allocations", "wait-list"], 20_000)
OBJECTS |= {"command-buffer": 20_000, "queue-barriers": 20_000, "queues": 1000}


class Cost(NamedTuple):
    seconds: float
    mib: float
    was_stopped: bool


class Row(NamedTuple):
    name: str
    target: str
    size: int
    # Gives the command for a size. It may write its files to the folder.
    command: Callable[[int, Path], list[str]]


def build(ferricl: str, target: str, source: Callable[[int], str], size: int, folder: Path) -> list[str]:
    (folder / "program.cl").write_text(source(size))
    # The CPU's code is made at each kernel's first launch, and offline only for a listing.
    form = "asm" if target == "cpu" else "binary"
    options = ["--target", target, "--emit", form, "--options", "-cl-std=CL3.0"]
    return [ferricl, "compile", *options, "-o", str(folder / "out"), str(folder / "program.cl")]


def use_objects(ferricl: str, name: str, size: int, folder: Path) -> list[str]:
    program, headers = str(folder / "objects"), f"-I{HERE.parent / 'vendor-headers'}"
    subprocess.run(["cc", "-O1", headers, str(HERE / "objects.c"), "-o", program, "-lOpenCL"], check=True)
    return [ferricl, "run", "--", program, name, str(size)]


def rows(ferricl: str) -> list[Row]:
    objects = [Row(name, DEVICE, size, partial(use_objects, ferricl, name)) for name, size in OBJECTS.items()]
    return objects + [
        Row(name, target, size, partial(build, ferricl, target, source))
        for name, (size, source) in BUILDS.items()
        for target in TARGETS
    ]


def cost(row: Row, size: int, most_seconds: int) -> Cost:
    """The processor's time and the peak memory of one run."""
    with tempfile.TemporaryDirectory() as folder:
        command = row.command(size, Path(folder))
        with subprocess.Popen(command, env=os.environ | {"FERRICL_CACHE": "off"}, stdout=subprocess.DEVNULL) as child:
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (most_seconds, most_seconds))
            _, status, usage = os.wait4(child.pid, 0)
    was_stopped = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL
    if status and not was_stopped:
        raise SystemExit(f"{row.name} failed on {row.target} at size {size}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, was_stopped)


def measure(row: Row, most_seconds: int) -> bool:
    """Prints a line, and tells whether its ratios are within the limit."""
    base, small, large = (cost(row, size, most_seconds) for size in [1, row.size, 10 * row.size])
    little, much = (max(each.mib - base.mib, LEAST_MIB) for each in [small, large])
    time, memory = large.seconds / small.seconds, much / little
    verdict = "stopped" if large.was_stopped else "over" if max(time, memory) > MOST_RATIO else ""
    print(f"{row.name:22}{row.size:6} {row.target:8}{small.seconds:8.2f}{large.seconds:8.2f}{time:7.1f}", end="")
    print(f"{little:8.0f}{much:8.0f}{memory:7.1f}  {verdict}".rstrip(), flush=True)
    return not verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferricl", help="the command")
    parser.add_argument("--rows", nargs="+", metavar="ROW", help="runs only these")
    parser.add_argument("--targets", nargs="+", choices=[DEVICE, *TARGETS], default=[DEVICE, *TARGETS])
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--seconds", type=int, default=120, help="stops a run that takes longer")
    request = parser.parse_args()
    known = rows(request.ferricl)
    names = list(dict.fromkeys(row.name for row in known))
    if not set(request.rows or []) <= set(names):
        parser.error("the rows are " + ", ".join(names))
    chosen = [row for row in known if row.name in (request.rows or names) and row.target in request.targets]
    print(f"{'row':22}{'size':>6} {'target':8}{'seconds':>16}{'ratio':>7}{'MiB over size 1':>16}{'ratio':>7}")
    are_within = [measure(row._replace(size=round(row.size * request.scale)), request.seconds) for row in chosen]
    raise SystemExit(not all(are_within))


if __name__ == "__main__":
    main()
