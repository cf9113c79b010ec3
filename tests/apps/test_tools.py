"""clinfo and hashcat."""
import hashlib
import re

import pytest


@pytest.mark.parametrize(("options", "wanted"), [([], "Platform Name +FerriCL"), (["--offline"], "Device Name +gfx942")])
def test_clinfo(app, options, wanted):
    output = app.run("clinfo", *options)
    assert re.search(wanted, output) and not re.search("<.*(error|size mismatch)", output)


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "name"), [(0, "md5"), (1400, "sha256"), (1700, "sha512"), (17400, "sha3_256")])
@pytest.mark.parametrize("identity", ["", "vendor"])
def test_hashcat(app, mode, name, identity):
    digest = hashlib.new(name, b"rust").hexdigest()
    options = f"-m {mode} -a 3 -D {1 if app.is_cpu else 2} --backend-ignore-cuda --backend-ignore-hip --potfile-disable --quiet"
    assert f"{digest}:rust" in app.run_kernels("hashcat", *options.split(), digest, "?l?l?l?l", FERRICL_IDENTITY=identity)
