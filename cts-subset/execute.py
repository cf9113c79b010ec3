"""Runs one sub-test in a process of its own, and tells how it ended."""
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


def verdict(status: int, report: Path, output: str) -> str:
    """A test has passed only if it says so: the CTS's in their report, piglit's in their output."""
    if status < 0:
        return "crash"
    try:
        said = set(json.loads(report.read_text())["results"].values())
    except (OSError, ValueError, KeyError):
        said = set(re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE))
    return "fail" if status or not said or said - {"pass", "skip"} else "pass" if "pass" in said else "skip"


def digest(output: str) -> str:
    """The first complaints, which may be far from the end, and the end."""
    complaints = re.findall(r"^.*(?:ERROR|FAIL).*\n", output[:-2000], re.MULTILINE)
    return "".join(complaints)[:1000] + output[-2000:]


def run(test: Test, device: str, limit: float) -> Result:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, open(f"{scratch}/output", "w+b") as output:
        report = Path(scratch, "report.json")
        settings = {"CL_DEVICE_TYPE": device, "CL_WIMPY_MODE": "1", "CL_CONFORMANCE_RESULTS_FILENAME": str(report)}
        if not test.is_wimpy:
            del settings["CL_WIMPY_MODE"]
        try:
            status = subprocess.run(
                test.command,
                cwd=Path(test.command[0]).parent,
                env=os.environ | settings,
                stdout=output,
                stderr=output,
                timeout=limit,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        output.seek(0)
        text = output.read().decode(errors="replace")
        outcome = "timeout" if status is None else verdict(status, report, text)
    return Result(test.key, outcome, round(time.monotonic() - start, 1), "" if outcome == "pass" else digest(text))
