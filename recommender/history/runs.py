"""Saved runs: pytest-benchmark JSON whose `extra_info` holds a record.

pytest-benchmark has no place for a case without a time, so those go in a list of their own, `unfinished`.
"""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from recommender.algorithms import ALGORITHMS
from recommender.errors import InputError
from recommender.files import write_atomically
from recommender.formats import decode_format
from recommender.measure.record import FORMAT, Machine, Record

_PACKAGED_CORPUS = Path(__file__).parents[1] / "corpus"
_CHECKOUT_RESULTS = Path(__file__).parents[2] / "results"


class _Benchmark(Struct):
    extra_info: Raw


class _Run(Struct):
    benchmarks: list[_Benchmark]
    unfinished: list[_Benchmark] = []


def shipped_results() -> Path:
    return _PACKAGED_CORPUS if _PACKAGED_CORPUS.is_dir() else _CHECKOUT_RESULTS


def corpus_files() -> list[Path]:
    """The runs of the full suite, from which the shipped models are built."""
    return sorted(shipped_results().glob("*/*_full*.json"))


def run_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the saved runs anywhere under the folders."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError("results", f"{path} does not exist")
        files += sorted(path.rglob("*.json")) if path.is_dir() else [path]
    return list(dict.fromkeys(file.resolve() for file in files))


def read_run(path: Path) -> list[Record]:
    try:
        run = msgspec.json.decode(path.read_bytes(), type=_Run)
        return [decode_record(benchmark.extra_info) for benchmark in run.benchmarks + run.unfinished]
    except (OSError, ValueError) as error:
        raise InputError("results", f"{path} cannot be read as a saved run: {error}") from None


def read_runs(files: Iterable[Path]) -> list[Record]:
    return [record for file in files for record in read_run(file)]


def decode_record(text: bytes | Raw) -> Record:
    return decode_format(text, Record, FORMAT)


def latest(records: Iterable[Record]) -> list[Record]:
    """The newest record of each case in each setting, in an order that does not depend on the files'."""
    newest = {}
    for record in sorted(records, key=lambda record: record.measured_at):
        contents = record.dataset.digest if record.dataset.origin == "file" else ""
        newest[repr((record.case, record.setting)) + contents] = record
    return _told_apart([newest[key] for key in sorted(newest)])


def _told_apart(records: list[Record]) -> list[Record]:
    """Many a table is called train.csv. Those that differ get their digests added to their names."""
    tables = {(r.dataset.name, r.dataset.digest) for r in records if r.dataset.origin == "file"}
    namesakes = Counter(name for name, _ in tables)
    return [
        replace(r, dataset=replace(r.dataset, name=f"{r.dataset.name} ({r.dataset.digest[:6]})"))
        if namesakes[r.dataset.name] > 1
        else r
        for r in records
    ]


def machine_info(machine: Machine, versions: dict[str, str]) -> dict[str, Any]:
    """In place of pytest-benchmark's, which holds the host's name and its momentary clock speed."""
    return {
        "cpu": {"brand_raw": machine.cpu, "count": machine.cores},
        "memory_gb": machine.memory_gb,
        "system": machine.system,
        "versions": versions,
    }


def unfinished_entries(records: Iterable[Record]) -> list[dict[str, Any]]:
    return [_entry(record) for record in records if not record.outcome.fits]


def save_run(
    storage: Path, name: str, records: list[Record], commit_info: dict[str, Any] | None = None
) -> Path:
    """Save under the next number, where and as pytest-benchmark would, but one case to a line."""
    import pytest_benchmark
    from pytest_benchmark.utils import get_machine_id

    environment = records[-1].environment
    head = {
        "machine_info": machine_info(environment.machine, environment.versions),
        "commit_info": commit_info or {},
        "datetime": datetime.now(UTC).isoformat(),
        "version": pytest_benchmark.__version__,
    }
    lists = {
        "benchmarks": [
            _entry(record) | {"stats": _stats(record)} for record in records if record.outcome.fits
        ],
        "unfinished": unfinished_entries(records),
    }
    members = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
    for key, entries in lists.items():
        lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
        members.append(f'"{key}": [\n{lines}\n]')
    folder = storage / get_machine_id()
    number = 1 + max((int(file.name[:4]) for file in folder.glob("[0-9]" * 4 + "_*.json")), default=0)
    path = folder / f"{number:04}_{name}.json"
    write_atomically(path, ("{\n" + ",\n".join(members) + "\n}\n").encode())
    return path


def _entry(record: Record) -> dict[str, Any]:
    """Named as the case is in `benchmarks/`, so that pytest-benchmark can compare the two."""
    test = "test_spark" if ALGORITHMS[record.algorithm].on_spark else "test_single_machine"
    param = f"{record.dataset.name}-{record.algorithm}"
    return {
        "group": record.dataset.name,
        "name": f"{test}[{param}]",
        "fullname": f"benchmarks/{test}.py::{test}[{param}]",
        "params": {"dataset": record.dataset.name, "algorithm": record.algorithm},
        "param": param,
        "extra_info": msgspec.to_builtins(record),
        "options": {},
    }


def _stats(record: Record) -> dict[str, Any]:
    from pytest_benchmark.stats import Stats

    stats = Stats()
    for fit in record.outcome.fits:
        stats.update(fit.fit_seconds)
    figures = stats.as_dict() | {"iterations": 1, "data": stats.data}
    return {
        key: float(f"{value:.6g}") if isinstance(value, float) else value for key, value in figures.items()
    }
