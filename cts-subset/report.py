"""Holds results against what is expected, and writes them out."""
import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

from execute import OUTCOMES, Result
from suites import Test, lines_of


class Expectations:
    """Lines of a pattern, an outcome and a reason. The first that matches counts, and all else has to pass."""

    def __init__(self, *paths: Path) -> None:
        self.rules = [line.split(maxsplit=2) for path in paths for line in lines_of(path)]
        for rule in self.rules:
            if len(rule) < 3 or not set(rule[1].split("|")) <= set(OUTCOMES):
                raise SystemExit(f"'{' '.join(rule)}' is not a pattern, an outcome and a reason")

    def of(self, key: str) -> str:
        """One outcome, or several with "|" between them."""
        return next((outcome for pattern, outcome, _ in self.rules if fnmatchcase(key, pattern)), "pass")


def table(tests: list[Test], results: dict[str, Result]) -> str:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for test in tests:
        counts[test.suite][results[test.key].outcome if test.key in results else "not run"] += 1
    counts["all"] = sum(counts.values(), Counter())
    columns = [*OUTCOMES, "not run"]
    rows = [f"{suite:32}" + "".join(f"{count[column]:9}" for column in columns) for suite, count in counts.items()]
    return "\n".join([f"{'':32}" + "".join(f"{column:>9}" for column in columns), *rows])


def write_junit(path: Path, tests: list[Test], results: dict[str, Result]) -> None:
    root = ElementTree.Element("testsuites")
    suites = {name: ElementTree.SubElement(root, "testsuite", name=name) for name in dict.fromkeys(t.suite for t in tests)}
    for test in tests:
        if result := results.get(test.key):
            case = ElementTree.SubElement(suites[test.suite], "testcase", classname=test.suite, name=test.name)
            case.set("time", str(result.seconds))
            if result.outcome != "pass":
                tag = {"fail": "failure", "skip": "skipped"}.get(result.outcome, "error")
                ElementTree.SubElement(case, tag, message=result.outcome).text = re.sub(r"[^\n\t -~]", "?", result.output)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
