"""SYCL, by a sample of dpnp's and dpctl's own tests. They have an environment of their own, with Intel's runtime."""
import re
from pathlib import Path

import pytest

ENVIRONMENT = Path(__file__).resolve().parents[2] / "target/sycl"
SAMPLE = [
    "dpctl.tests.test_sycl_usm",
    "dpctl.tests.test_sycl_kernel_submit",
    "dpnp.tests.tensor.elementwise.test_exp",
    "dpnp.tests.tensor.test_tensor_statistical_functions",
    "dpnp.tests.tensor.test_usm_ndarray_searchsorted",
    "dpnp.tests.tensor.test_usm_ndarray_unique",
    "dpnp.tests.test_sum",
]


@pytest.mark.slow
@pytest.mark.parametrize("module", SAMPLE)
def test_dpnp(app, module):
    run = app.run if module.endswith("usm") else app.run_kernels
    output = run(str(ENVIRONMENT / "bin/pytest"), "-q", "--pyargs", module)
    assert re.search(r"\b[1-9]\d* passed", output)


@pytest.mark.slow
def test_doctor_asks_the_wheels_own_loader(app):
    ferricl = ENVIRONMENT.parent / "release/ferricl"
    assert f"{ENVIRONMENT}/lib/libOpenCL" in app.run(str(ferricl), "doctor", str(ENVIRONMENT / "bin/python"))
