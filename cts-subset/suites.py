"""Reads a list of suites, and finds their sub-tests in a build of the CTS."""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# All that the driver's image formats have.
CHANNEL_TYPES = [
    *(f"{kind}_INT{bits}" for kind in ("UNORM", "SNORM") for bits in (8, 16)),
    *(f"{kind}_INT{bits}" for kind in ("UNSIGNED", "SIGNED") for bits in (8, 16, 32)),
    "HALF_FLOAT",
    "FLOAT",
]


@dataclass(frozen=True)
class Test:
    suite: str
    name: str
    command: tuple[str, ...]
    # It takes so much memory that nothing else may run.
    is_alone: bool = False
    is_wimpy: bool = True

    @property
    def company(self) -> tuple[str, ...] | None:
        """Sub-tests can share a process if they have this in common: their commands differ only in their names."""
        program, *words = self.command
        return (self.suite, program, *words[1:]) if words[:1] == [self.name] and not self.is_alone else None

    @property
    def key(self) -> str:
        return f"{self.suite}/{self.name}"


def lines_of(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text().splitlines()) if line and not line.startswith("#")]


def sub_tests(program: Path) -> list[str]:
    listing = subprocess.run([program, "--list"], capture_output=True, text=True, check=False).stdout
    return re.findall(r"^\t(\S+)$", listing, re.MULTILINE)


def read(path: Path, build: Path, is_cpu: bool) -> list[Test]:
    programs = {file.name: file for file in build.resolve().rglob("test_*") if file.is_file() and not file.suffix}
    tests = []
    for suite, name, *words in map(str.split, lines_of(path)):
        if "@cpu" in words and not is_cpu:
            continue
        program = programs.get(f"test_{name}")
        names = sub_tests(program) if program else []
        if not program or not names:
            raise SystemExit(f"{build} has no working test_{name}, which the suite {suite} needs")
        options = dict(word[1:].partition("=")[::2] for word in words if word.startswith("@"))
        arguments = [word for word in words if not word.startswith("@")]
        for sub_test in filter(re.compile(options.get("only", ".*")).fullmatch, names):
            if "part" in options:
                parts = {options["part"]: arguments}
            elif "by-channel-type" in options:
                parts = {f"{sub_test}/{channel}": [sub_test, f"CL_{channel}", *arguments] for channel in CHANNEL_TYPES}
            else:
                parts = {sub_test: [sub_test, *arguments]}
            is_alone, is_wimpy = "alone" in options, "exhaustive" not in options
            tests += [Test(suite, part, (str(program), *words), is_alone, is_wimpy) for part, words in parts.items()]
    return tests
