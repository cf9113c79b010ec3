"""Finds the tests of piglit's `cl` profile, which the runner takes in place of the CTS's."""
from pathlib import Path

from suites import Test


def read(root: Path) -> list[Test]:
    tester = root / "bin/cl-program-tester"
    if not tester.exists():
        raise SystemExit(f"{root} has no {tester.name}")
    programs = [program for program in sorted(root.glob("bin/cl-*")) if program != tester]
    tests = [Test("piglit-api", program.name.removeprefix("cl-"), (str(program),)) for program in programs]
    for suite, folder in [("piglit-program", root / "tests/cl/program"), ("piglit-generated", root / "generated_tests/cl")]:
        files = [file for file in sorted(folder.rglob("*")) if file.suffix in (".cl", ".program_test")]
        # A kernel that a .program_test names is no test by itself.
        files = [file for file in files if file.suffix != ".cl" or "/*!" in file.read_text(errors="replace")]
        tests += [Test(suite, str(file.relative_to(folder)), (str(tester), str(file))) for file in files]
    return tests
