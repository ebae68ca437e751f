"""The records that may stand side by side: those of one machine, cluster and version of a library."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from statistics import fmean

import pandas as pd

from recommender.algorithms import ALGORITHMS, Algorithm
from recommender.measure.record import Record
from recommender.metrics import METRICS

LARGE_ROWS = 10_000
MANY_FEATURES = 50


class Study:
    def __init__(self, records: list[Record]) -> None:
        self.records = records
        measured = {record.algorithm for record in records}
        self.algorithms = [algorithm for algorithm in ALGORITHMS.values() if algorithm.id in measured]
        self.on_spark = self.algorithms[0].on_spark
        self.title = "Spark" if self.on_spark else "Single machine"
        self.profiles = {record.dataset.name: record.dataset for record in records}
        self.setting = describe_setting(records)
        self._values: dict[str, pd.DataFrame] = {}

    def of(self, algorithm: Algorithm) -> list[Record]:
        return [record for record in self.records if record.algorithm == algorithm.id]

    def values(self, metric: str) -> pd.DataFrame:
        """Datasets × algorithms, for a cost or a quality. A stopped fit counts as what it had used."""
        if metric not in self._values:
            columns: dict[str, dict[str, float | None]] = {algorithm.id: {} for algorithm in self.algorithms}
            for record in self.records:
                splits = split_values(record, metric)
                value = fmean(splits) if splits else stopped_at(record, metric)
                columns[record.algorithm][record.dataset.name] = value
            self._values[metric] = pd.DataFrame(columns, index=list(self.profiles), dtype=float)
        return self._values[metric]

    def by_family(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The same data under several names gets one vote."""
        return frame.groupby(lambda name: self.profiles[name].family).mean()

    @cached_property
    def slices(self) -> dict[str, list[str]]:
        """The names of the datasets of each kind."""
        large = {name for name, profile in self.profiles.items() if profile.rows >= LARGE_ROWS}
        wide = {name for name, profile in self.profiles.items() if profile.features >= MANY_FEATURES}
        return {
            "all data": list(self.profiles),
            "few features": sorted(self.profiles.keys() - wide),
            "many features": sorted(wide),
            "small data": sorted(self.profiles.keys() - large),
            "large data": sorted(large),
        }


def split_values(record: Record, metric: str) -> list[float]:
    return [getattr(fit if metric in METRICS else fit.test, metric) for fit in record.outcome.fits]


def stopped_at(record: Record, metric: str) -> float | None:
    """What a stopped fit is known to exceed."""
    if metric in ("fit_seconds", "cpu_seconds"):
        return record.outcome.fit_seconds_at_least
    return record.outcome.memory_mb_at_least if metric == "memory_mb" else None


def describe_setting(records: list[Record]) -> str:
    first = records[0]
    libraries = ", ".join(sorted({record.setting[1] for record in records}))
    use = first.cluster or f"{first.cores} core{'s' * (first.cores > 1)} for each fit"
    return f"{first.environment.machine}; {use}; {libraries}"


def choose_studies(records: list[Record]) -> tuple[list[Study], Counter[str]]:
    """A study for one machine and one for Spark, each in its commonest setting, and a count of the rest."""
    known = [record for record in records if record.algorithm in ALGORITHMS]
    studies = []
    for on_spark in (False, True):
        side = [record for record in known if ALGORITHMS[record.algorithm].on_spark == on_spark]
        if not side:
            continue
        by_library = defaultdict(list)
        for record in _commonest(side, lambda r: (r.environment.machine, r.cores, r.cluster)):
            by_library[ALGORITHMS[record.algorithm].library].append(record)
        studies.append(
            Study([r for group in by_library.values() for r in _commonest(group, lambda r: r.setting)])
        )
    shown = {id(record) for study in studies for record in study.records}
    return studies, Counter(
        describe_setting([record])
        if record.algorithm in ALGORITHMS
        else f"unknown algorithm {record.algorithm}"
        for record in records
        if id(record) not in shown
    )


def _commonest(records: list[Record], key: Callable[[Record], Hashable]) -> list[Record]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return max(groups.values(), key=lambda group: (len(group), max(record.measured_at for record in group)))
