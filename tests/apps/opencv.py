"""Runs OpenCV's operations on its OpenCL device and on the host. Each has to launch a kernel, and to agree."""
import os
from pathlib import Path

import cv2
import numpy as np

NOISE = np.random.default_rng(1).random((256, 320, 3), np.float32)
COLOUR = cv2.normalize(cv2.GaussianBlur(NOISE, (9, 9), 0), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
GREY, FLOATS = COLOUR[..., 0].copy(), NOISE[..., 0].copy()
TURN = cv2.getRotationMatrix2D((160, 128), 20, 1.1)

# The input, the operation, and how far the results may differ on average.
CASES = {
    "blur": (FLOATS, lambda a: cv2.GaussianBlur(a, (5, 5), 0), 1e-6),
    "box": (GREY, lambda a: cv2.blur(a, (7, 7)), 0.05),
    "median": (GREY, lambda a: cv2.medianBlur(a, 5), 0),
    "bilateral": (GREY, lambda a: cv2.bilateralFilter(a, 5, 30, 3), 0.6),
    "sobel": (FLOATS, lambda a: cv2.Sobel(a, cv2.CV_32F, 1, 0), 1e-6),
    "canny": (GREY, lambda a: cv2.Canny(a, 40, 90), 0.5),
    "dilate": (GREY, lambda a: cv2.dilate(a, np.ones((3, 3), np.uint8)), 0),
    "colour": (COLOUR, lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2HSV), 0.05),
    "resize": (COLOUR, lambda a: cv2.resize(a, (500, 300)), 0.5),
    "warp": (GREY, lambda a: cv2.warpAffine(a, TURN, (320, 256)), 0.5),
    "pyramid": (GREY, cv2.pyrDown, 0.05),
    "equalise": (GREY, cv2.equalizeHist, 0),
    "integral": (GREY, cv2.integral, 0),
    "transpose": (COLOUR, cv2.transpose, 0),
    "exp": (FLOATS, cv2.exp, 1e-6),
    "dft": (FLOATS, lambda a: cv2.dft(a, flags=cv2.DFT_COMPLEX_OUTPUT), 1e-3),
    "gemm": (FLOATS[:, :256].copy(), lambda a: cv2.gemm(a, a, 1, a, 2, flags=cv2.GEMM_2_T), 1e-3),
    "corners": (FLOATS, lambda a: cv2.cornerHarris(a, 3, 3, 0.04), 1e-6),
}


def launches():
    return Path(os.environ["FERRICL_TRACE"]).read_text().count('"cat":"kernel"')


assert cv2.ocl.useOpenCL()
for name, (values, operation, tolerance) in CASES.items():
    before = launches()
    got = operation(cv2.UMat(values)).get()
    error = np.abs(got.astype(float) - operation(values)).mean()
    assert launches() > before, f"{name} fell back to the host"
    assert error <= tolerance, f"{name} is off by {error}"
print("all agree")
