"""Reads a list of suites, and finds their sub-tests in a build of the CTS."""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Test:
    suite: str
    name: str
    command: tuple[str, ...]
    # It takes so much memory that nothing else may run.
    is_alone: bool

    @property
    def key(self) -> str:
        return f"{self.suite}/{self.name}"


def lines_of(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text().splitlines()) if line and not line.startswith("#")]


def sub_tests(program: Path) -> list[str]:
    listing = subprocess.run([program, "--list"], capture_output=True, text=True, check=False).stdout
    return re.findall(r"^\t(\S+)$", listing, re.MULTILINE)


def read(path: Path, build: Path) -> list[Test]:
    programs = {file.name: file for file in build.resolve().rglob("test_*") if file.is_file() and not file.suffix}
    tests = []
    for suite, name, *words in map(str.split, lines_of(path)):
        program = programs.get(f"test_{name}")
        names = sub_tests(program) if program else []
        if not program or not names:
            raise SystemExit(f"{build} has no working test_{name}, which the suite {suite} needs")
        options = dict(word[1:].partition("=")[::2] for word in words if word.startswith("@"))
        arguments = [word for word in words if not word.startswith("@")]
        for sub_test in filter(re.compile(options.get("only", ".*")).fullmatch, names):
            name_of_part = options.get("part")
            command = (str(program), *([] if name_of_part else [sub_test]), *arguments)
            tests.append(Test(suite, name_of_part or sub_test, command, "alone" in options))
    return tests
