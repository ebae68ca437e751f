"""Run the Spark benchmarks on a standalone cluster that is started on loopback and then stopped."""

import argparse
import subprocess
import sys
from pathlib import Path

from recommender.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pytest_arguments", nargs="*", metavar="PYTEST_ARG", help="passed to pytest, after --"
    )


def run(arguments: argparse.Namespace) -> int:
    from recommender.measure.spark import standalone_cluster

    if not Path("benchmarks").is_dir():
        raise InputError("benchmarks", "no such folder here; run this from a checkout of the project")
    with standalone_cluster() as cluster:
        print(f"Started a master and {len(cluster.worker_pids)} workers at {cluster.master}", flush=True)
        pytest = [sys.executable, "-m", "pytest", "benchmarks/", "-k", "spark"]
        return subprocess.call([*pytest, "--spark-master", cluster.master, *arguments.pytest_arguments])
