"""Options and fixtures of `pytest benchmarks/`."""

import argparse
import os
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from recommender.errors import InputError
from recommender.units import MB_IN, SECONDS_IN, parse_amount

_RUN = "recommender-run"


def _quantity(units: dict[str, float]) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            return parse_amount(text, units, "")
        except InputError as error:
            raise argparse.ArgumentTypeError(error.cause) from None

    return parse


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("recommender").addoption
    add("--suite", choices=["quick", "full"], default="quick", help="quick (offline; the default) or full")
    add("--table", metavar="FILE", help="benchmark your own table instead of a suite")
    add("--target", metavar="COLUMN", help="the label column of --table")
    add("--drop", metavar="COLUMN", action="append", default=[], help="leave a column of --table out")
    add("--resume", action="store_true", help="go on from where an interrupted run stopped")
    add("--missing", action="store_true", help="measure only what this suite's saved runs lack")
    add(
        "--fit-timeout", dest="timeout_per_fit", type=_quantity(SECONDS_IN), help="for each fit, such as 5min"
    )
    add("--memory-limit", type=_quantity(MB_IN), help="for each single-machine case, such as 8GB")
    add("--cores", type=int, default=1, help="threads for each single-machine fit")
    add("--spark-master", default="local[2]", help="local[N], spark://HOST:PORT or yarn")
    add("--spark-conf", metavar="KEY=VALUE", action="append", default=[], help="a Spark setting")
    add("--spark-staging", metavar="URI", help="where to stage Parquet, such as hdfs://...")


def pytest_configure(config: pytest.Config) -> None:
    for origin in ("pmlb", "bundled", "generated", "file"):
        config.addinivalue_line("markers", f"{origin}: a case on {origin} data")
    if config.option.benchmark_storage == "file://./.benchmarks":
        config.option.benchmark_storage = str(config.rootpath / "results")
    if config.option.table and not config.option.target:
        raise pytest.UsageError("--table needs --target")
    if config.option.cores < 1:
        raise pytest.UsageError("--cores must be at least 1")
    if not all("=" in setting for setting in config.option.spark_conf):
        raise pytest.UsageError("--spark-conf takes KEY=VALUE")


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Not while parametrizing, where pytest would bury a bad option's message in a traceback."""
    plugins = collector.config.pluginmanager
    is_benchmark = isinstance(collector, pytest.Module) and collector.path.parent.name == "benchmarks"
    if is_benchmark and not plugins.has_plugin(_RUN):
        from benchmarks.run import Run

        try:
            plugins.register(Run(collector.config), _RUN)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "profiler" in metafunc.fixturenames:
        metafunc.config.pluginmanager.get_plugin(_RUN).parametrize(metafunc)


def pytest_benchmark_generate_machine_info() -> dict[str, Any]:
    from recommender.history.runs import machine_info
    from recommender.measure.environment import library_versions, this_machine

    return machine_info(this_machine(), library_versions())


@pytest.fixture(scope="session")
def engine(pytestconfig: pytest.Config) -> Iterator[Any]:
    from recommender.measure.engine import Engine

    with Engine(pytestconfig.option.cores) as started:
        yield started


@pytest.fixture(scope="session")
def spark(pytestconfig: pytest.Config) -> Iterator[Any]:
    from recommender.measure.spark import SparkEngine, missing_requirement

    if missing := missing_requirement():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    option = pytestconfig.option
    settings = dict(setting.partition("=")[::2] for setting in option.spark_conf)
    with SparkEngine(option.spark_master, settings, option.spark_staging) as started:
        yield started


@pytest.fixture
def profiler(
    pytestconfig: pytest.Config, benchmark: Any, dataset: str, algorithm: str
) -> Callable[[Any], None]:
    """Measures the case's time, CPU, memory, disk and quality on an engine, and records them."""
    run = pytestconfig.pluginmanager.get_plugin(_RUN)
    return lambda engine: run.measure(run.cases[dataset, algorithm], engine, benchmark)
