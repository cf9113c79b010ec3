"""Other people's programs, unmodified, on the first device. Start pytest with `ferricl run --`.

Many of them fall back in silence, or exit with 0 whatever happened. So each test checks the output, and the driver's
trace shows which kernels ran on which device.
"""
import json
import os
import re
import shutil
import subprocess

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes minutes")


class Runner:
    def __init__(self, home):
        self.home = home
        self.kernels = set()
        self.is_cpu = "TYPE_CPU" in self.device_says("CL_DEVICE_TYPE")

    def device_says(self, name):
        return self.run("clinfo", "-d", "0:0", "--prop", name).split(name, 1)[1].strip()

    def run(self, *command, **settings):
        """The output of a program that has to succeed, in an empty home."""
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        fresh = {name: str(self.home) for name in ["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"]}
        done = subprocess.run(
            command,
            cwd=self.home,
            env={name: value for name, value in (os.environ | fresh | settings).items() if value},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    def run_kernels(self, *command, **settings):
        """The same for a program that has to run kernels on the device. Their names are left in `kernels`."""
        trace = self.home / "trace.json"
        output = self.run(*command, FERRICL_TRACE=str(trace), **settings)
        with trace.open() as lines:
            events = (json.loads(line.rstrip(",\n")) for line in lines if re.search('"cat":"kernel"|"ph":"M"', line))
            queues, self.kernels = {}, set()
            for event in events:
                if event["ph"] == "M":
                    queues[event["pid"], event["tid"]] = event["args"]["name"]
                else:
                    self.kernels.add((queues[event["pid"], event["tid"]], event["name"]))
        trace.unlink()
        name = self.device_says("CL_DEVICE_NAME")
        board = self.device_says("CL_DEVICE_BOARD_NAME_AMD") if name.startswith("gfx") else name
        self.kernels = {name for queue, name in self.kernels if board in queue}
        assert self.kernels, f"no kernel ran on {board}:\n{output[-5000:]}"
        return output


@pytest.fixture
def app(tmp_path):
    return Runner(tmp_path)
