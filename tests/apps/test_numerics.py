"""Numerical libraries, by their own tests."""
import os
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CLBLAST = sorted({file.name for folder in os.get_exec_path() for file in Path(folder).glob("clblast_test_*")})
# The reference of the first writes half of an index, and those of the others are NaN. Intel's runtime fails them too.
WRONGLY_TESTED = ("iHAMAX", "HAXPYBATCHED", "HGEMMBATCHED")


@pytest.mark.parametrize(
    "program", [name if name.endswith("xaxpy") else pytest.param(name, marks=pytest.mark.slow) for name in CLBLAST]
)
def test_clblast(app, program):
    run = app.run if program.endswith(("preprocessor", "parameters")) else app.run_kernels
    # The status only says whether a test failed.
    output = re.sub(r"\033\[\d*m", "", run("sh", "-c", f"{program} -q || [ $? = 1 ]"))
    assert re.search(r" [1-9]\d* test\(s\) passed", output) or program.endswith("diagnostics")
    for routine in output.split("Starting tests for the '")[1:] or [output]:
        assert routine.startswith(WRONGLY_TESTED) or re.findall(r"(\d+) test\(s\) failed", routine) in (["0"], [])
        assert "test(s) failed" in routine or program.endswith("diagnostics")


@pytest.mark.parametrize("options", ["-x 1024", "-x 105", "-x 60 --double", "-x 64 -y 48 -o", "-x 16 -y 32 -z 8", "-x 1048576"])
def test_clfft(app, options):
    output = app.run_kernels("clFFT-client", "-c" if app.is_cpu else "-g", *options.split())
    assert re.search("Internal Client Test.*PASS", output)


# Its test_get_info asks for an attribute that PyOpenCL itself has dropped.
PYTEST = "import sys, pyopencl, pytest; pyopencl.Image.image = property(lambda self: self); sys.exit(pytest.main())"


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted(ROOT.glob("target/pyopencl/test/test_*.py")), ids=lambda file: file.stem)
def test_pyopencl(app, file):
    command = [sys.executable, "-c", PYTEST, "-q", "-p", "no:cacheprovider", "-c", os.devnull, "--disable-warnings", file]
    output = (app.run if file.stem == "test_enqueue_copy" else app.run_kernels)(*command, PYOPENCL_TEST="0:0")
    print(output.splitlines()[-1])
    assert re.search(r"\d+ passed", output)


@pytest.mark.parametrize("precision", ["single", *(pytest.param(name, marks=pytest.mark.slow) for name in ["mixed", "double"])])
def test_openmm(app, precision):
    # In the larger box OpenMM sorts with kernels whose work-items exchange values through `restrict` pointers.
    side = "2.0" if app.is_cpu else "6.2"
    assert "the energies are right" in app.run_kernels(sys.executable, ROOT / "tests/apps/openmm_water.py", side, precision)


def test_mpi_ranks_exchange_halos_and_share_a_cache(app):
    source, headers = ROOT / "examples/mpi/halo.c", ROOT / "vendor-headers"
    app.run("mpicc", "-O2", "-Wall", "-Wextra", "-Werror", "-I", headers, source, "-o", "halo", "-lOpenCL")
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4", "./halo"]
    for _ in range(2):
        output = app.run_kernels(*command, FERRICL_CACHE=str(app.home / "cache"), FERRICL_LOG="debug")
        assert output.count("cells are right") == 4
    assert output.count("build served from the cache") == 4
