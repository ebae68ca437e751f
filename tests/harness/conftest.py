import json
import os
import subprocess
import sys

import pytest


class Benchmarks:
    """`pytest benchmarks/` as a user runs it, saving in a folder of its own."""

    def __init__(self, root, storage):
        self._root = root
        self.storage = storage

    def start(self, *arguments, **environment):
        # Loading the other installed plugins would take longer than the cases.
        plugins = ["-p", "benchmark", "-p", "no:cacheprovider"]
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *plugins, f"--benchmark-storage={self.storage}", *arguments],
            cwd=self._root,
            env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments, status=0, **environment):
        with self.start(*arguments, **environment) as process:
            output = process.communicate()[0]
        assert process.returncode == status, output
        return output

    @property
    def files(self):
        return sorted(self.storage.glob("*/*.json"))

    @property
    def last_run(self):
        return json.loads(self.files[-1].read_text())


@pytest.fixture
def benchmarks(pytestconfig, tmp_path):
    return Benchmarks(pytestconfig.rootpath, tmp_path / "results")
