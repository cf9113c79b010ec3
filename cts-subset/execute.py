"""Runs sub-tests in a process, and tells how they ended."""
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from suites import Test

OUTCOMES = ["pass", "fail", "skip", "crash", "timeout"]


@dataclass(frozen=True)
class Result:
    key: str
    outcome: str
    seconds: float
    # A part of the output, unless the test passed.
    output: str


def verdict(status: int, report: dict[str, str], output: str) -> str:
    """A test has passed only if it says so: the CTS's in their report, piglit's in their output."""
    if status < 0:
        return "crash"
    said = set(report.values() or re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE))
    return "fail" if status or not said or said - {"pass", "skip"} else "pass" if "pass" in said else "skip"


def digest(output: str) -> str:
    """The first complaints, which may be far from the end, and the end."""
    complaints = re.findall(r"^.*(?:ERROR|FAIL).*\n", output[:-2000], re.MULTILINE)
    return "".join(complaints)[:1000] + output[-2000:]


def start(test: Test, command: list[str], device: str, limit: float) -> tuple[int | None, dict[str, str], str]:
    """The exit status, or None if the time ran out; the CTS's report; and the output."""
    with tempfile.TemporaryDirectory() as scratch, open(f"{scratch}/output", "w+b") as output:
        report = Path(scratch, "report.json")
        settings = {"CL_DEVICE_TYPE": device, "CL_WIMPY_MODE": "1", "CL_CONFORMANCE_RESULTS_FILENAME": str(report)}
        environment = os.environ | settings
        if not test.is_wimpy:
            del environment["CL_WIMPY_MODE"]
        try:
            status = subprocess.run(
                command,
                cwd=Path(command[0]).parent,
                env=environment,
                stdout=output,
                stderr=output,
                timeout=limit,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        try:
            said = json.loads(report.read_text())["results"]
        except (OSError, ValueError, KeyError):
            said = {}
        output.seek(0)
        return status, said, output.read().decode(errors="replace")


def run(test: Test, device: str, limit: float) -> Result:
    began = time.monotonic()
    status, report, text = start(test, list(test.command), device, limit)
    outcome = "timeout" if status is None else verdict(status, report, text)
    return Result(test.key, outcome, round(time.monotonic() - began, 1), "" if outcome == "pass" else digest(text))


def run_together(tests: list[Test], device: str, limit: float) -> list[Result]:
    """The results of those that passed or skipped, in a process that did not crash. They share its time."""
    began, (program, _, *arguments) = time.monotonic(), tests[0].command
    status, report, _ = start(tests[0], [program, *(test.name for test in tests), *arguments], device, limit)
    seconds = round((time.monotonic() - began) / len(tests), 1)
    settled = [test for test in tests if status is not None and status >= 0 and report.get(test.name) in ("pass", "skip")]
    return [Result(test.key, report[test.name], seconds, "") for test in settled]
