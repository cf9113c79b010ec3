#!/usr/bin/env python3
"""Tests cts-subset/run.py on a stand-in for a suite, whose sub-tests end as their names say."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

RUN = Path(__file__).resolve().parent.parent / "cts-subset/run.py"
SUITE = """#!/bin/sh
say() { echo "{\\"results\\": {\\"$1\\": \\"$1\\"}}" >"$CL_CONFORMANCE_RESULTS_FILENAME"; }
echo "$1" >>ran
case $1 in
--list) printf '\\t%s\\n' pass fail skip crash timeout silent ;;
pass | skip) say "$1" ;;
fail) echo "ERROR: early"; seq 2000; say fail; exit 1 ;;
crash) kill -SEGV $$ ;;
timeout) exec sleep 60 ;;
esac
"""
AS_NAMED = "".join(f"*/{name} {name} it has to\n" for name in ["fail", "skip", "crash", "timeout"]) + "*/silent fail no report\n"


class Runner(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "test_demo").write_text(SUITE)
        (self.folder / "test_demo").chmod(0o755)
        (self.folder / "list").write_text("demo demo\n")

    def run_with(self, expected, *options):
        (self.folder / "expected").write_text(expected)
        command = [RUN, ".", "--list", "./list", "--expected", "expected", "--results", "results", "--time-limit", "2"]
        return subprocess.run([*command, *options], cwd=self.folder, capture_output=True, text=True, check=False)

    def test_outcomes_are_counted_apart(self):
        done = self.run_with(AS_NAMED, "--junit", "junit")
        self.assertEqual((done.returncode, done.stdout.splitlines()[-1].split()), (0, ["all", *"121110"]))
        cases = ElementTree.parse(self.folder / "junit").iter("testcase")
        self.assertEqual([[child.tag for child in case] for case in cases][:4], [[], ["failure"], ["skipped"], ["error"]])
        results = map(json.loads, (self.folder / "results").read_text().split("\n")[1:])
        self.assertIn("ERROR: early", next(result for result in results if result["key"] == "demo/fail")["output"])

    def test_a_skip_is_no_pass_and_an_unexpected_pass_fails_the_run(self):
        done = self.run_with("*/pass fail it used to\n", "--only", "pass|skip")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.splitlines()[-2:], ["demo/pass: pass, expected fail", "demo/skip: skip, expected pass"])

    def test_a_run_resumes_after_its_budget_and_after_half_a_line(self):
        self.assertEqual(self.run_with(AS_NAMED, "--only", "pass|timeout", "--budget", "1", "--jobs", "2").returncode, 2)
        with (self.folder / "results").open("a") as results:
            results.write('\n{"key": "demo/sk')
        self.assertEqual(self.run_with(AS_NAMED).returncode, 0)
        ran = (self.folder / "ran").read_text().split()
        self.assertEqual([ran.count(name) for name in ["pass", "skip", "timeout"]], [1, 1, 2])

    def test_sub_tests_that_share_a_process_run_again_alone_unless_they_pass_there(self):
        self.assertEqual(self.run_with(AS_NAMED, "--only", "pass|fail|crash", "--together", "3").returncode, 0)
        self.assertEqual((self.folder / "ran").read_text().split(), ["--list", "pass", "fail", "crash"])

    def test_an_expectation_needs_its_reason(self):
        self.assertIn("a reason", self.run_with("*/fail fail\n").stderr)


if __name__ == "__main__":
    unittest.main()
