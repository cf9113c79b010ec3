"""OpenCV: operations of a vision pipeline on a frame of video."""
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import stages

TURN = cv2.getRotationMatrix2D((400, 300), 20, 1.1)

# The input, the operation, and how far its result may differ from the host's on average.
OPERATIONS: dict[str, tuple[str, Callable[[Any], Any], float]] = {
    "blur": ("floats", lambda a: cv2.GaussianBlur(a, (9, 9), 0), 1e-6),
    "box": ("grey", lambda a: cv2.blur(a, (7, 7)), 0.05),
    "median": ("grey", lambda a: cv2.medianBlur(a, 5), 0),
    "bilateral": ("grey", lambda a: cv2.bilateralFilter(a, 5, 30, 3), 0.6),
    "sobel": ("floats", lambda a: cv2.Sobel(a, cv2.CV_32F, 1, 0), 1e-6),
    "canny": ("grey", lambda a: cv2.Canny(a, 40, 90), 0.5),
    "dilate": ("grey", lambda a: cv2.dilate(a, np.ones((3, 3), np.uint8)), 0),
    "colour": ("colour", lambda a: cv2.cvtColor(a, cv2.COLOR_BGR2HSV), 0.05),
    "resize": ("colour", lambda a: cv2.resize(a, None, fx=0.7, fy=0.7), 0.5),
    "warp": ("grey", lambda a: cv2.warpAffine(a, TURN, (1280, 720)), 0.5),
    "pyramid": ("grey", cv2.pyrDown, 0.05),
    "equalise": ("grey", cv2.equalizeHist, 0),
    "contrast": ("grey", lambda a: cv2.createCLAHE().apply(a), 0.5),
    "corners": ("floats", lambda a: cv2.cornerHarris(a, 3, 3, 0.04), 1e-6),
}


def prepare(on_gpu: bool) -> None:
    noise = np.random.default_rng(1).random((2160, 3840, 3) if on_gpu else (720, 1280, 3), np.float32)
    blurred = cv2.GaussianBlur(noise, (9, 9), 0)
    colour = ((blurred - blurred.min()) / np.ptp(blurred) * 255).astype(np.uint8)
    inputs: dict[str, Any] = {"colour": colour, "grey": colour[..., 0].copy(), "floats": noise[..., 0].copy()}
    np.savez("inputs", **inputs)
    np.savez("expected", **{name: operation(inputs[kind]) for name, (kind, operation, _) in OPERATIONS.items()})


def run(on_gpu: bool) -> None:
    inputs, expected = {kind: cv2.UMat(values) for kind, values in np.load("inputs.npz").items()}, np.load("expected.npz")
    for _ in range(200 if on_gpu else 20):
        results = {name: operation(inputs[kind]) for name, (kind, operation, _) in OPERATIONS.items()}
        cv2.ocl.finish()
    for name, (_, _, tolerance) in OPERATIONS.items():
        error = cv2.norm(results[name].get(), expected[name], cv2.NORM_L1) / expected[name].size
        stages.expect(error <= tolerance, f"{name} is off by {error}")


stages.main(prepare, run)
