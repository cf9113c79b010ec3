"""What the Python workloads share. Each is run as `SCRIPT prepare|run cpu|gpu`, in one folder.

`prepare` writes the inputs, and the results that the host gives. `run` is timed, and fails on a wrong result.
"""
import sys
from collections.abc import Callable


def main(prepare: Callable[[bool], None], run: Callable[[bool], None]) -> None:
    stage, device = sys.argv[1:]
    {"prepare": prepare, "run": run}[stage](device == "gpu")


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"wrong result: {what}")
