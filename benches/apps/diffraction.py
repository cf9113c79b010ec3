"""pyFAI: the rings of a diffraction image, summed by a sparse matrix, by a histogram, and with outliers clipped."""
from typing import Any

import numpy as np
import stages
from pyFAI.integrator.azimuthal import AzimuthalIntegrator


def profiles(engine: str, rounds: int) -> list[Any]:
    image = np.load("image.npy")
    geometry = AzimuthalIntegrator(dist=0.1, poni1=0.05, poni2=0.05, detector="Pilatus1M", wavelength=1e-10)
    for _ in range(rounds):
        results = [
            geometry.integrate1d(image, 1000, unit="2th_deg", method=("bbox", "csr", engine)),
            geometry.integrate1d(image, 1000, unit="2th_deg", method=("no", "histogram", engine)),
            geometry.sigma_clip(image, npt=1000, unit="2th_deg", method=("no", "csr", engine), error_model="poisson"),
        ]
    return [result.intensity for result in results]


def prepare(_on_gpu: bool) -> None:
    y, x = np.mgrid[:1043, :981]
    rings = 200 + 150 * np.sin(np.hypot(y - 290, x - 290) / 20)
    np.save("image", np.random.default_rng(1).poisson(rings).astype(np.int32))
    np.save("expected", profiles("cython", 1))


def run(on_gpu: bool) -> None:
    for found, expected in zip(profiles("opencl", 500 if on_gpu else 10), np.load("expected.npy"), strict=True):
        error = np.nanmean(np.abs(found - expected))
        stages.expect(error < 0.1, f"a profile is off by {error}")


stages.main(prepare, run)
