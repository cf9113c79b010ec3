#!/usr/bin/env python3
"""Runs sub-tests of the Khronos CTS, or piglit's, on the driver that the ICD loader offers.

Each result is appended to the results file at once. A later run with that file, on any machine, does the rest.
Exits 1 if an outcome differs from the expected one, and 2 if none does but sub-tests are left to run.
"""
import argparse
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from itertools import groupby, islice
from pathlib import Path

import execute
import piglit
import report
import suites
from execute import Result

HERE = Path(__file__).resolve().parent


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="a folder with the CTS's programs at any depth, or piglit's folder")
    parser.add_argument("--backend", choices=["cpu", "cuda", "hip"], default="cpu")
    parser.add_argument("--list", default="smoke", help="smoke, full, exhaustive, a file like theirs, or piglit")
    parser.add_argument("--expected", type=Path, help="in place of the back end's own file")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--junit", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="of SUITE/SUB-TEST")
    parser.add_argument("--retry", action="store_true", help="run again what ended otherwise than expected")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--hungry-jobs", type=int, default=1, help="how many memory-hungry sub-tests run at once")
    parser.add_argument("--together", type=int, default=1, metavar="COUNT",
                        help="run so many sub-tests in one process; any that does not pass there runs again alone")
    parser.add_argument("--time-limit", type=float, default=1800, metavar="SECONDS", help="for one sub-test")
    parser.add_argument("--budget", type=float, default=1e9, metavar="SECONDS", help="for the whole run")
    return parser.parse_args()


def batches(tests: list[suites.Test], most: int) -> Iterator[list[suites.Test]]:
    for company, members in groupby(tests, lambda test: test.company):
        while batch := list(islice(members, most if company else 1)):
            yield batch


def run_all(tests: list[suites.Test], args: argparse.Namespace) -> Iterator[Result]:
    end, device = time.monotonic() + args.budget, "cpu" if args.backend == "cpu" else "gpu"

    def run(test: suites.Test) -> Result | None:
        limit = min(args.time_limit, end - time.monotonic())
        result = execute.run(test, device, limit) if limit > 0 else None
        # What the budget cut short has not had its chance.
        return None if result and result.outcome == "timeout" and limit < args.time_limit else result

    def run_batch(batch: list[suites.Test]) -> list[Result]:
        limit = min(args.time_limit, end - time.monotonic())
        results = execute.run_together(batch, device, limit) if len(batch) > 1 and limit > 0 else []
        rest = [test for test in batch if all(result.key != test.key for result in results)]
        return results + list(filter(None, map(run, rest)))

    for is_alone, jobs in [(False, args.jobs), (True, args.hungry_jobs)]:
        pool = ThreadPoolExecutor(jobs)
        try:
            own = batches([test for test in tests if test.is_alone == is_alone], args.together)
            for future in as_completed([pool.submit(run_batch, batch) for batch in own]):
                yield from future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def show_progress(done: int, count: int) -> None:
    if sys.stderr.isatty():
        print(f"\r[{'#' * (40 * done // count):40}] {done}/{count}", end="\r\033[K" if done == count else "", file=sys.stderr)


def recorded(path: Path) -> dict[str, Result]:
    """A run that was killed may have left half a line."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {result.key: result for result in (Result(**json.loads(line)) for line in lines if line.endswith('"}'))}


def listed(name: str, build: Path, is_cpu: bool) -> list[suites.Test]:
    if name == "piglit":
        return piglit.read(build.resolve())
    return suites.read(HERE / f"{name}.txt" if (HERE / f"{name}.txt").exists() else Path(name), build, is_cpu)


def main() -> int:
    args = parse()
    os.environ["FERRICL_BACKENDS"] = args.backend
    tests = [test for test in listed(args.list, args.build, args.backend == "cpu") if re.search(args.only, test.key)]
    if not tests:
        raise SystemExit(f"no sub-test of {args.list} matches '{args.only}'")
    expected = report.Expectations(args.expected or HERE / "expected" / f"{args.backend}.txt", HERE / "expected/all.txt")
    results = recorded(args.results)

    def is_surprise(key: str) -> bool:
        return key in results and results[key].outcome not in expected.of(key).split("|")

    pending = [test for test in tests if test.key not in results or args.retry and is_surprise(test.key)]
    with args.results.open("a") as file:
        for done, result in enumerate(run_all(pending, args), 1):
            results[result.key] = result
            print("\n" + json.dumps(asdict(result)), end="", file=file, flush=True)
            show_progress(done, len(pending))

    surprises = [test.key for test in tests if is_surprise(test.key)]
    print(report.table(tests, results))
    for key in surprises:
        print(f"{key}: {results[key].outcome}, expected {expected.of(key)}")
    if args.junit:
        report.write_junit(args.junit, tests, results)
    return 1 if surprises else 2 if any(test.key not in results for test in tests) else 0


if __name__ == "__main__":
    sys.exit(main())
