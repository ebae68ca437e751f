"""A real standalone cluster on loopback: a master and its workers, each a JVM of its own."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from recommender.errors import InputError
from recommender.measure.spark.failure import SparkError
from recommender.measure.spark.settings import LOOPBACK, memory_share, missing_requirement, spark_environment

_WORKERS = 2
_START_SECONDS = 120

# Spark's daemons outlive their parent. This ends a daemon's process group when our end of its pipe closes.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"'


class StandaloneCluster(NamedTuple):
    master: str  # the URL
    worker_pids: list[int]


@contextmanager
def standalone_cluster() -> Iterator[StandaloneCluster]:
    """Two workers, which share this machine's cores."""
    if missing := missing_requirement():
        raise InputError("spark", missing)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="recommender-cluster-")))
        master = stack.enter_context(_daemon("master.Master", folder / "master"))
        url = _wait_for(r"Starting Spark master at (spark://[\d.]+:\d+)", master, folder / "master")
        cores = max(1, (os.cpu_count() or 1) // _WORKERS)
        offer = ["--cores", str(cores), "--memory", memory_share(0.4), "--work-dir", "work", url]
        homes = [folder / f"worker-{number}" for number in range(_WORKERS)]
        workers = [stack.enter_context(_daemon("worker.Worker", home, *offer)) for home in homes]
        for worker, home in zip(workers, homes, strict=True):
            _wait_for("(Successfully registered with master)", worker, home)
        yield StandaloneCluster(url, [worker.pid for worker in workers])


@contextmanager
def _daemon(role: str, home: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    from pyspark.find_spark_home import _find_spark_home

    home.mkdir()
    spark_home = _find_spark_home()
    command = [f"{spark_home}/bin/spark-class", f"org.apache.spark.deploy.{role}"]
    address = ["--host", LOOPBACK, "--port", "0", "--webui-port", "0"]
    environment = spark_environment("local") | {
        "SPARK_HOME": spark_home,
        "SPARK_CONF_DIR": str(home),  # another cluster's settings could move the address or hide the log
        "SPARK_LOCAL_DIRS": str(home),
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
    }
    with (
        (home / "log").open("wb") as log,
        subprocess.Popen(
            ["sh", "-c", _TETHER, "sh", *command, *address, *arguments],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=home,
            env=environment,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _wait_for(pattern: str, process: subprocess.Popen[bytes], home: Path) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while not (found := re.search(pattern, log := (home / "log").read_text(errors="replace"))):
        if process.poll() is not None or time.monotonic() > deadline:
            raise SparkError(f"the cluster's {home.name} did not start:\n{log[-2000:]}")
        time.sleep(0.1)
    return found[1]
