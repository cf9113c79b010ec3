"""Runs one sub-test in a process of its own, and tells how it ended."""
import json
import os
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
    # The end of the output, unless the test passed.
    output: str


def verdict(status: int, report: Path) -> str:
    """A test has passed only if its own report says so."""
    if status < 0:
        return "crash"
    try:
        said = set(json.loads(report.read_text())["results"].values())
    except (OSError, ValueError, KeyError):
        return "fail"
    return "fail" if status or "fail" in said else "pass" if "pass" in said else "skip"


def run(test: Test, device: str, limit: float) -> Result:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, open(f"{scratch}/output", "w+b") as output:
        report = Path(scratch, "report.json")
        settings = {"CL_DEVICE_TYPE": device, "CL_WIMPY_MODE": "1", "CL_CONFORMANCE_RESULTS_FILENAME": str(report)}
        try:
            done = subprocess.run(
                test.command,
                cwd=Path(test.command[0]).parent,
                env=os.environ | settings,
                stdout=output,
                stderr=output,
                timeout=limit,
                check=False,
            )
            outcome = verdict(done.returncode, report)
        except subprocess.TimeoutExpired:
            outcome = "timeout"
        output.seek(max(0, output.tell() - 3000))
        text = "" if outcome == "pass" else output.read().decode(errors="replace")
    return Result(test.key, outcome, round(time.monotonic() - start, 1), text)
