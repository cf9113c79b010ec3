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
    # The wheels' own OpenCL loader does not find the libraries that it needs.
    output = run(str(ENVIRONMENT / "bin/pytest"), "-q", "--pyargs", module, LD_LIBRARY_PATH=str(ENVIRONMENT / "lib"))
    assert re.search(r"\b[1-9]\d* passed", output)
