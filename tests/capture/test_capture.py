"""`ferricl run --capture` and `ferricl replay`. Start pytest with `ferricl run --`."""
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).resolve().parent
LIBRARY = Path(os.environ["OCL_ICD_VENDORS"])


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ferricl(*words, status=0, **settings):
    command = [LIBRARY.with_name("ferricl"), *words]
    done = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    assert done.returncode == status, done.stdout.decode()
    return done.stdout.decode()


def capture(*programs, **settings):
    return ferricl("run", "--capture", "capture", "--", sys.executable, HERE / "programs.py", *programs, **settings)


def replay(*options, folder="capture", status=0):
    return ferricl("replay", "--repeat", "1", *options, folder, status=status)


def results(output):
    return {launch: result for result, launch in re.findall(r"  (\S+) +(\w+ #\d+)$", output, re.MULTILINE)}


def records():
    return [json.loads(file.read_text()) for file in Path("capture").glob("*.json")]


def test_a_few_launches_are_captured_with_the_memory_that_they_began_with():
    assert "holds 3 launches of 1 kernels" in capture("counting")
    for record in records():
        blob = Path("capture/data", record["launch"]["memory"][0]["contents"]["blake3"])
        assert (np.fromfile(blob, np.int32) == np.arange(1024) + record["number"] - 1).all()
    output = replay()
    assert "unoptimised us" in output and results(output) == {f"step #{n}": "same" for n in [1, 10, 100]}


@pytest.mark.parametrize("program", ["arguments", "images", "pointers", "headers", "linked", "spirv"])
@pytest.mark.parametrize("peer", [["--alone"], ["--driver", LIBRARY]], ids=["alone", "through the loader"])
def test_a_launch_has_all_that_it_needs(program, peer):
    assert capture(program).strip().endswith("holds 1 launches of 1 kernels.")
    Path("capture").rename("a folder with -spaces")
    assert results(replay(*peer, folder="a folder with -spaces")) == {f"{program} #1": "same"}


def test_a_capture_of_format_1_opens():
    names = ["arguments", "headers", "images", "linked", "pointers", "spirv"]
    output = replay(folder=HERE / "version-1")
    assert results(output) == {f"{name} #1": "same" for name in names} and "stateful is left out" in output


def test_a_capture_is_private():
    ferricl("run", "--capture", "capture", "--", "sh", "-c", 'umask 0; "$@"', "-", sys.executable, HERE / "programs.py", "linked")
    assert {path.stat().st_mode & 0o77 for path in [Path("capture"), *Path("capture").rglob("*")]} == {0} and records()
    Path("capture").chmod(0o777)
    assert "anyone may write" in ferricl("run", "--capture", "capture", "--", "true", status=1)


def test_a_capture_keeps_to_its_size_and_says_what_it_lacks():
    output = capture("large_and_small", "stateful", FERRICL_CAPTURE_SIZE="6")
    assert sum(path.stat().st_size for path in Path("capture").rglob("*")) <= 6 << 20
    assert sorted(record["kernel"] for record in records() if "launch" in record) == ["medium0", "medium1", "small"]
    for text in [output, replay()]:
        assert "large is left out: it does not fit in FERRICL_CAPTURE_SIZE" in text and "medium3 is left out" in text
        assert "stateful is left out: its program has global variables" in text


def test_kernels_are_chosen_by_name():
    capture("large_and_small", FERRICL_CAPTURE_KERNELS="small, medium2")
    assert sorted(record["kernel"] for record in records()) == ["medium2", "small"]
    assert results(replay("--kernel", "small")) == {"small #1": "same"}
    assert "no such launch" in replay("--kernel", "large", status=1)


def test_a_binary_whose_source_was_never_seen_is_kept_as_it_is():
    Path("stored.cl").write_text("kernel void stored(global int *p) { *p = 1; }")
    ferricl("compile", "--target", "cpu", "-o", "binary", "stored.cl")
    assert "it came as a binary" in capture("from_binary", FERRICL_BACKENDS="cpu")
    assert results(replay("--device", "cpu", "--driver", LIBRARY)) == {"stored #1": "same"}


def test_a_kernel_that_differs_crashes_or_hangs_spoils_only_its_own_row():
    capture("unlike", FERRICL_BACKENDS="cpu")
    output = replay("--device", "cpu", "--time-limit", "3", status=1)
    expected = {"addresses": "DIFFERS", "crashes": "FAILED", "hangs": "FAILED", "ticks": "varies", "well": "same"}
    assert results(output) == {f"{name} #1": result for name, result in expected.items()}
    assert "'p' differs in 1 of 512 values; [5] is" in output and "it crashed" in output and "time limit" in output
    assert "a line of the kernel's" not in output


@pytest.mark.parametrize(
    ("pattern", "damage", "reason"),
    [
        ("images.*.json", lambda text: text.replace(b'"width":8', b'"width":9'), "checksum in its name"),
        ("images.*.json", lambda text: text[:40], "checksum in its name"),
        ("images.*.json", lambda text: text.replace(b'"version":1', b'"version":2'), "format version 2"),
        ("data/*", lambda contents: contents[:-1], "truncated"),
        ("data/*", lambda contents: contents + b"x", "too long"),
        ("data/*", lambda contents: bytes([contents[0] ^ 1]) + contents[1:], "checksum is wrong"),
        ("data/*", None, "No such file"),
    ],
)
def test_a_damaged_capture_is_refused_before_anything_runs(pattern, damage, reason):
    file = min(shutil.copytree(HERE / "version-1", Path("capture")).glob(pattern))
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    output = replay(status=1)
    assert "the capture is refused" in output and file.name in output and reason in output and not results(output)


def test_a_driver_that_cannot_be_loaded_is_named():
    assert "nothing.so cannot replay" in replay("--driver", "nothing.so", folder=HERE / "version-1", status=1)
