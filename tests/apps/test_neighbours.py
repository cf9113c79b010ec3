"""FerriCL in one process with other drivers and another LLVM, in either order.

The other drivers are the installed ones, and those whose libraries `TEST_DRIVERS` lists between colons. A driver
from conda-forge may need a newer `libstdc++.so.6` than the system's, which numpy loads: name its own in `LD_PRELOAD`.
"""
import os
import sys
from pathlib import Path

import pytest

INSTALLED = [file.read_text().strip() for file in Path("/etc/OpenCL/vendors").glob("*.icd") if file.stem != "ferricl"]
OTHERS = [*INSTALLED, *filter(None, os.environ.get("TEST_DRIVERS", "").split(":"))]

COMPUTE = """
import ctypes, os, sys
import numpy as np

def compute_everywhere():
    import pyopencl as cl, pyopencl.array
    for platform in sorted(cl.get_platforms(), key=lambda it: (it.name == "FerriCL") == (sys.argv[1] == "last")) * 2:
        context = cl.Context(platform.get_devices()[:1])
        queue = cl.CommandQueue(context)
        values = np.arange(1000, dtype=np.float32)
        assert ((cl.array.to_device(queue, values) * 3).get() == values * 3).all()
        print("right on", platform.name)

def use_llvm():
    llvm = ctypes.CDLL(sys.argv[2], os.RTLD_GLOBAL)
    llvm.LLVMInitializeX86TargetInfo()
    llvm.LLVMGetFirstTarget.restype = llvm.LLVMGetTargetName.restype = ctypes.c_void_p
    target = ctypes.c_void_p(llvm.LLVMGetFirstTarget())
    print("LLVM knows", ctypes.string_at(llvm.LLVMGetTargetName(target)).decode())
"""


@pytest.mark.parametrize("place", ["first", "last"])
@pytest.mark.parametrize("other", OTHERS)
def test_beside_another_driver(app, other, place):
    libraries = [os.environ["OCL_ICD_FILENAMES"], other][:: 1 if place == "first" else -1]
    script = f"{COMPUTE}\nlist(map(ctypes.CDLL, {libraries}))\ncompute_everywhere()"
    for index, library in enumerate(libraries):
        (app.home / f"{index}.icd").write_text(library)
    output = app.run(sys.executable, "-c", script, place, OCL_ICD_VENDORS=str(app.home), OCL_ICD_FILENAMES="")
    assert output.count("right on FerriCL") == 2
    if output.count("right on") == 2:
        pytest.skip(f"{other} has no platform here")


@pytest.mark.parametrize("order", ["use_llvm(); compute_everywhere()", "compute_everywhere(); use_llvm()"])
@pytest.mark.parametrize("llvm", sorted(map(str, Path("/usr/lib").glob("llvm-*/lib/libLLVM-*.so"))))
def test_beside_another_llvm(app, llvm, order):
    output = app.run_kernels(sys.executable, "-c", f"{COMPUTE}\n{order}", "first", llvm)
    assert "right on FerriCL" in output and "LLVM knows x86" in output
