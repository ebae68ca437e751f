import os
import subprocess
import sys

import pytest

from recommender import recommend
from recommender.cli import calibrate
from recommender.cli.main import main


@pytest.fixture
def core_shared_with_a_busy_loop():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    # The kernel shares a core out between sessions first, and the engine has one of its own.
    with subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True) as loop:
        yield
        loop.kill()
    os.sched_setaffinity(0, cores)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to pin processes to a core")
def test_a_busy_core_stretches_wall_time_and_not_cpu_time(core_shared_with_a_busy_loop, monkeypatch):
    def wall_over_cpu():
        (tree,) = recommend(rows=100_000, features=20, algorithms=["sklearn.decision_tree"]).ranking
        return tree.metrics["fit_seconds"].value / tree.metrics["cpu_seconds"].value

    before = wall_over_cpu()
    monkeypatch.setattr(calibrate, "_SECONDS", 0)  # one round of the workloads
    assert main(["calibrate"]) == 0
    assert wall_over_cpu() > 1.5 * before
    assert "calibrated to your machine" in " ".join(recommend(rows=100, features=2).notes)
