"""Programs for pictures. Each is compared with its own code for the host."""
import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

VIDEO = "-f lavfi -i testsrc2=s=320x240:d=0.2"


def psnr(one, other):
    assert one.shape == other.shape and other.std() > 1
    return cv2.PSNR(one, other)


@pytest.mark.parametrize(
    ("ours", "theirs", "decibels"),
    [
        ("transpose_opencl=dir=clock", "transpose=dir=clock", 100),
        ("pad_opencl=w=400:h=300:x=20:y=30", "pad=w=400:h=300:x=20:y=30", 100),
        ("erosion_opencl", "erosion", 40),
        ("dilation_opencl", "dilation", 40),
        ("avgblur_opencl=3", "avgblur=3", 40),
        ("unsharp_opencl", "unsharp", 40),
        ("sobel_opencl=planes=1", "sobel=planes=1", 30),
        ("convolution_opencl='1 1 1 1 1 1 1 1 1':0rdiv=1/9", "convolution='1 1 1 1 1 1 1 1 1':0rdiv=1/9", 40),
        ("nlmeans_opencl=s=5:r=5", "nlmeans=s=5:r=5", 35),
    ],
)
def test_ffmpeg(app, ours, theirs, decibels):
    command, to = ["ffmpeg", "-v", "error", *VIDEO.split()], ["-f", "rawvideo"]
    device = ["-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"]
    app.run_kernels(*command, *device, "-vf", f"format=yuv420p,hwupload,{ours},hwdownload,format=yuv420p", *to, "ours")
    app.run(*command, "-vf", f"format=yuv420p,{theirs}", *to, "theirs")
    assert psnr(*(np.fromfile(app.home / name, np.uint8) for name in ["ours", "theirs"])) > decibels


def test_opencv(app):
    script, kind = Path(__file__).with_name("opencv.py"), "CPU" if app.is_cpu else "GPU"
    output = app.run_kernels(sys.executable, script, OPENCV_OPENCL_DEVICE=f":{kind}:0", OPENCV_OPENCL_RAISE_ERROR="1")
    assert "all agree" in output


@pytest.mark.slow
def test_pyopencl_shares_with_opengl(app):
    """PyPI's wheel is built without GL, so this takes the distribution's."""
    app.run_kernels("xvfb-run", "-a", "/usr/bin/python3", Path(__file__).with_name("pyopencl_gl.py"))
    assert app.kernels == {"draw"}


@pytest.mark.slow
def test_darktable(app):
    y, x = np.mgrid[:600, :800]
    picture = np.dstack([x / 800, y / 600, np.sin(x / 9) * np.cos(y / 7) / 2 + 0.5])
    cv2.imwrite(app.home / "in.pfm", picture.astype(np.float32))
    core = ["--width", "500", "--core", "--configdir", "dt", "--cachedir", "dt"]
    assert "opencl is AVAILABLE" in app.run("darktable-cltest", *core[3:]) or app.is_cpu
    # darktable turns a CPU device off when it first sees one, by the eighth number of its line.
    settings = app.home / "dt/darktablerc"
    settings.write_text(re.sub(r"^(cldevice_v4_[^=]*=(?:\S+ ){7})1", r"\g<1>0", settings.read_text(), flags=re.MULTILINE))
    app.run_kernels("darktable-cli", "in.pfm", "ours.png", *core, "--conf", "opencl=TRUE", "-d", "opencl")
    app.run("darktable-cli", "in.pfm", "theirs.png", *core, "--disable-opencl")
    assert psnr(*(cv2.imread(app.home / name) for name in ["ours.png", "theirs.png"])) > 45
