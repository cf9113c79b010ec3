"""Runs in the user's Python, for `ferricl doctor`.

installed PACKAGE...     prints those that there are
probe PACKAGE FERRICL    hands the loader that the package takes, and the environment that it leaves, to that command
"""
import importlib
import importlib.util
import os
import sys


def loader_of(package: str) -> str:
    module = importlib.import_module("tinygrad.runtime.autogen.opencl" if package == "tinygrad" else package)
    if package == "dpctl":
        module.get_platforms()
    with open("/proc/self/maps", "rb") as maps:
        files = [os.fsdecode(line.split(None, 5)[-1].rstrip(b"\n")) for line in maps]
    loaders = (file for file in files if os.path.basename(file).startswith("libOpenCL"))
    return next(loaders, "libOpenCL.so.1")


# With -c, files in the current folder would hide the packages.
sys.path = [folder for folder in sys.path if folder]
task, *words = sys.argv[1:]
if task == "installed":
    print(*filter(importlib.util.find_spec, words))
else:
    loader = loader_of(words[0])
    # Intel's loader needs libraries from its folder, which its package has loaded here.
    if words[0] == "dpctl":
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, [os.getenv("LD_LIBRARY_PATH"), os.path.dirname(loader)]))
    os.execv(words[1], [words[1], "probe-loader", loader])
