"""`ferricl run --sanitize` on the first device. Start pytest with `ferricl run --`."""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FERRICL = Path(os.environ["OCL_ICD_VENDORS"]).with_name("ferricl")
CASES = [sys.executable, HERE / "cases.py"]


def planted():
    """For each kernel, the kind of its mistake and the lines that are marked with that."""
    marks, kernel = {}, None
    for number, line in enumerate((HERE / "planted.cl").read_text().splitlines(), 1):
        kernel = match[1] if (match := re.match(r"kernel void (\w+)", line)) else kernel
        if match := re.search(r"// ! (\S+) ?(\w*)$", line):
            marks.setdefault(match[2] or kernel, (match[1], set()))[1].add(number)
    return marks


PLANTED = planted()


def run(folder, checks, *words):
    command = [FERRICL, "run", f"--sanitize={checks}", "--sanitize-report", folder / "report.json", "--", *CASES, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    done.output = json.loads(done.stdout)
    done.errors = [report for report in json.loads((folder / "report.json").read_text()) if report["is_error"]]
    return done


@pytest.fixture(scope="module")
def by_default(tmp_path_factory):
    return run(tmp_path_factory.mktemp("default"), "default", "wrong")


@pytest.fixture(scope="module")
def on_request(tmp_path_factory):
    return run(tmp_path_factory.mktemp("all"), "all", "wrong", *[name for name in PLANTED if name.startswith("all_")])


def reports_of(done, kernel):
    return [report for report in done.errors if report["kernel"] == kernel]


@pytest.mark.parametrize("kernel", PLANTED)
def test_a_planted_mistake_is_reported_at_its_lines(kernel, by_default, on_request):
    kind, lines = PLANTED[kernel]
    if kernel.startswith("all_"):
        assert not reports_of(by_default, kernel)
        if not by_default.output["is_cpu"] and not kernel.startswith("all_unset"):
            pytest.skip("only the CPU has this check")
    reports = reports_of(on_request if kernel.startswith("all_") else by_default, kernel)
    assert {report["kind"] for report in reports} == {kind}
    places = [report[side][0] for report in reports for side in ("place", "other_place") if report[side]]
    assert {place["line"] for place in places} == (set() if kind == "mapped-buffer" else lines)
    assert all("// ! " + kind in place["text"] for place in places)


def test_the_mended_twins_give_no_report_and_the_results_of_an_ordinary_run(tmp_path):
    checked = run(tmp_path, "all", "mended")
    assert (checked.returncode, checked.errors) == (0, [])
    assert checked.output == json.loads(subprocess.check_output([*CASES, "mended"]))
    assert checked.output["results"]["barrier_in_an_uneven_loop"] == [2 * (i % 64) + 64 for i in range(128)]


def test_a_report_has_the_access_the_object_and_the_callers(by_default):
    [report] = reports_of(by_default, "in_a_callee")
    assert [place["function"] for place in report["place"]] == ["put", "put_next", "in_a_callee"]
    facts = [report[key] for key in ("count", "work_item", "object", "offset", "bytes")]
    assert facts == [1, [127, 0, 0], {"name": "a", "size": 512}, 512, 4]
    assert "work-item 127 writes 4 bytes at offset 512 of argument 'a' (a buffer of 512 bytes)" in by_default.stderr
    assert by_default.returncode == 1


def test_a_place_has_one_report_with_its_count(by_default):
    counts = {"loop_one_too_long": 128, "private_array_past_end": 25, "barrier_after_a_return": 36}
    assert {kernel: [report["count"] for report in reports_of(by_default, kernel)] for kernel in counts} == {
        kernel: [count] for kernel, count in counts.items()
    }


def test_only_the_bad_access_is_dropped(by_default):
    results = by_default.output["results"]
    assert results["read_past_end"] == [*range(1, 128), 0]
    assert results["sub_buffer_into_parent"] == [7 if 256 < i < 384 else i for i in range(1024)]
    assert results["barrier_after_a_return"] == [0] * 64 + [64] * 36 + [*range(100, 128)]


def test_a_check_can_be_left_out(tmp_path):
    done = run(tmp_path, "default,-flags,-barriers", "wrong", "write_to_read_only", "barrier_in_a_branch", "two_writers")
    assert [report["kernel"] for report in done.errors] == ["two_writers"]


def test_an_unknown_check_is_refused():
    done = subprocess.run([FERRICL, "run", "--sanitize=bonds", "--", "true"], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and 'no check "bonds"' in done.stderr


def test_a_crash_names_the_kernel(by_default):
    if not by_default.output["is_cpu"]:
        pytest.skip("a GPU's fault does not end the process")
    command = [FERRICL, "run", "--profile", "--", *CASES, "wrong", "null_argument"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == -11
    assert "while kernel 'null_argument' was running" in done.stderr and "--sanitize" in done.stderr
    assert "No kernel ran to its end" in done.stderr


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
@pytest.mark.parametrize("twin", ["wrong", "mended"])
def test_oclgrind_finds_nothing_else(twin, tmp_path):
    # It has no OpenCL C 3.0 and no SVM, so it gets the other kernels.
    command = ["oclgrind", "--data-races", "--max-errors", "100000", "--log", tmp_path / "log", *CASES, twin]
    subprocess.run(command, capture_output=True, check=True)
    found = set(re.findall(r"Kernel: (\w+)", (tmp_path / "log").read_text()))
    assert (len(found) > 30 and found <= set(PLANTED)) if twin == "wrong" else not found
