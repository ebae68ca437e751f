"""Times each feature through each interface, and prints the page."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
import requests

from benchmarks.product.inputs import conversations, shapes, write_table
from benchmarks.product.load import CLIENTS, Server, apply_load, running_server
from recommender import recommend
from recommender.chat import ChatRequest, respond
from recommender.data.tables import read_table
from recommender.evaluation.markdown import table, verdict
from recommender.history.runs import corpus_files
from recommender.measure.environment import this_machine
from recommender.units import format_seconds

_REQUESTS = 20_000
_ROUNDS = 4  # the routes take turns, so that a slow spell of the machine hits them all
_FILE_ROWS = (1000, 500_000, 5_000_000)
_SAME_MEMORY_MB = 2


def seconds(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    """The median over the inputs."""
    times = []
    for given in inputs:
        start = time.perf_counter()
        work(given)
        times.append(time.perf_counter() - start)
    return median(times)


def python(arguments: list[Any]) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def command_seconds(*arguments: Any, repeats: int = 1) -> float:
    return seconds(python, [["-m", "recommender", *arguments]] * repeats)


def shape_targets() -> Iterator[list[str]]:
    each = seconds(lambda shape: recommend(**shape), shapes(2000))
    yield ["A shape answer in Python, all algorithms", format_seconds(each), "2 ms", verdict(each <= 0.002)]
    ours = command_seconds("recommend", "--rows", 50_000, "--features", 20, repeats=15)
    theirs = seconds(python, [["-c", "import sklearn.ensemble"]] * 15)
    found = f"{format_seconds(ours)} against {format_seconds(theirs)}: {ours / theirs:.2f}"
    yield [
        "`recommend --rows`, cold, over importing `sklearn.ensemble`",
        found,
        "0.5",
        verdict(2 * ours <= theirs),
    ]


def server_targets(server: Server) -> Iterator[list[str]]:
    bodies = {
        "/health": [None] * _REQUESTS,
        "/recommend": shapes(_REQUESTS),
        "/chat": conversations(_REQUESTS),
    }
    for path, own in bodies.items():
        apply_load(server, path, own[:1000])
    idle = server.resident_mb
    rounds = [
        {path: apply_load(server, path, own[turn::_ROUNDS]) for path, own in bodies.items()}
        for turn in range(_ROUNDS)
    ]
    rates = {path: median(loads[path].per_second for loads in rounds) for path in bodies}
    for path in ("/recommend", "/chat"):
        share, errors = rates[path] / rates["/health"], sum(loads[path].errors for loads in rounds)
        found = f"{rates[path]:,.0f} against {rates['/health']:,.0f} a second: {share:.2f}, {errors} errors"
        label = f"`POST {path}` over `/health`, {CLIENTS} clients, {_REQUESTS:,} requests"
        yield [label, found, "0.25, no errors", verdict(share >= 0.25 and not errors)]
    after = server.resident_mb
    met = after < 150 and after - idle < _SAME_MEMORY_MB
    yield [
        "The idle server, before and after those",
        f"{idle:.0f} and {after:.0f} MB",
        "150 MB, no growth",
        verdict(met),
    ]


def file_figures(server: Server, path: Path) -> list[float]:
    def upload(_: object) -> None:
        with path.open("rb") as file:
            url = f"http://127.0.0.1:{server.port}/recommend"
            requests.post(url, data={"target": "y"}, files={"file": file}, timeout=600).raise_for_status()

    return [
        seconds(lambda _: read_table(path, "y"), range(3)),
        seconds(lambda _: recommend(path, target="y"), range(1)),
        command_seconds("recommend", path, "--target", "y"),
        seconds(upload, range(1)),
    ]


def file_targets(short: list[float], long: list[float]) -> Iterator[list[str]]:
    reading, probing = long[0] / short[0], (long[1] - long[0]) / (short[1] - short[0])
    yield ["A file ten times as long: reading time", f"{reading:.1f}×", "10×", verdict(reading <= 10)]
    yield [
        "A file ten times as long: probing time",
        f"{probing:.2f}×",
        "the same, within 10%",
        verdict(probing <= 1.1),
    ]


def other_figures(folder: Path) -> Iterator[tuple[str, float]]:
    asked = [msgspec.convert(body, ChatRequest) for body in conversations(1000)]
    yield "A chat reply in Python", seconds(respond, asked)
    yield "`chat MESSAGE`, cold", command_seconds("chat", "1.2M rows, 64 features", repeats=5)
    yield "`compare`, a run of the corpus with itself", command_seconds("compare", *corpus_files()[:1] * 2)
    yield "`report`, the corpus", command_seconds("report", "--output", folder / "report.html")
    yield "`train`, the corpus", command_seconds("train", *corpus_files())
    yield "`calibrate`", command_seconds("calibrate")


def main(folder: Path) -> None:
    os.environ["RECOMMENDER_HOME"] = str(folder / "home")
    targets = list(shape_targets())
    with running_server() as server:
        targets += server_targets(server)
        files = {rows: file_figures(server, write_table(folder, rows)) for rows in _FILE_ROWS}
    targets += file_targets(*list(files.values())[-2:])
    sections = [
        "# Speed",
        f"Written by `python -m benchmarks.product` on {this_machine()}. Quick figures are medians over "
        "random shapes. The server and its clients share the machine.",
        table(["", "measured", "target", ""], targets),
        "A whole answer from a CSV file of 12 columns, with the default budget:",
        table(
            ["rows", "reading alone", "Python", "command line", "upload"],
            [[f"{rows:,}", *map(format_seconds, figures)] for rows, figures in files.items()],
        ),
        table(
            ["The rest", "time"], [[label, format_seconds(spent)] for label, spent in other_figures(folder)]
        ),
    ]
    print("\n\n".join(sections))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
