"""Measuring every algorithm on the user's table, in full, to set beside what was predicted."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from math import sqrt
from pathlib import Path
from statistics import stdev

from msgspec import UNSET
from msgspec.structs import replace
from scipy.special import stdtrit

from recommender.advise.answer import Answer, Candidate, Estimate
from recommender.advise.probing import probe_engines
from recommender.advise.ranking import rank
from recommender.advise.request import FileRequest
from recommender.advise.table import advise_table, chance_notes
from recommender.algorithms import ALGORITHMS, Algorithm
from recommender.data.source import Source
from recommender.data.splits import SPLITS, first_train_rows
from recommender.data.tables import Table
from recommender.history.collection import Collection
from recommender.measure.case import AnyEngine, Case
from recommender.measure.engine import Engine
from recommender.measure.progress import Progress
from recommender.measure.record import Outcome, Plan, Record
from recommender.measure.spark import SparkEngine, missing_requirement
from recommender.metrics import METRICS, QualityMetric
from recommender.predict.quality_scale import sampling_margin
from recommender.predict.shape import Shape
from recommender.predict.store import current_predictor

DEFAULT_TIMEOUT = 300.0
_NOISE_OF_ONE_RUN = 0.15
_CURVE_ROWS = (1000, 4000)  # so that `train` learns how this table's costs grow


def table_cases(table: Table, algorithms: list[Algorithm], timeout: float) -> list[Case]:
    """Five splits, or as many as take no longer together than one fit may."""
    profile = table.dataset.profile
    source = Source(
        profile.name, profile.rows, profile.features, profile.classes, "file", lambda _: table.dataset
    )
    plan = Plan(
        timeout=timeout,
        repeat_seconds=timeout,
        curve_rows=tuple(rows for rows in _CURVE_ROWS if 8 * rows <= profile.rows),
        test_rows=sys.maxsize,
        scoring_seconds=timeout / 2,
    )
    return [Case(algorithm, source, plan) for algorithm in algorithms]


def bench(
    table: Table,
    request: FileRequest,
    timeout: float,
    storage: Path,
    spark_master: str,
    say: Callable[[str], None],
) -> Answer:
    """Goes on from an interrupted run on the same table, if there is one."""
    train_rows = first_train_rows(table.dataset.labels)
    say("Probing, for the predictions")
    with probe_engines() as engines:
        expected = advise_table(table, request, current_predictor(), engines, train_rows)
    candidates = sorted(
        expected.ranking + expected.ruled_out,
        key=lambda candidate: (
            ALGORITHMS[candidate.algorithm].on_spark,
            candidate.metrics["fit_seconds"].value,
        ),
    )
    progress = Progress([min(SPLITS * (c.metrics["fit_seconds"].value + 0.2), timeout) for c in candidates])
    cases = table_cases(table, [ALGORITHMS[candidate.algorithm] for candidate in candidates], timeout)
    collection = Collection(storage, f"bench-{table.dataset.profile.digest[:8]}", resume=True)
    problem = replace(expected.problem, train_rows=train_rows, budget=UNSET)
    saved = None
    try:
        for candidate, result in zip(
            candidates, _measure_all(collection, cases, request.cores, spark_master), strict=True
        ):
            _fill_in(candidate, result, request.quality_metric)
            progress.advance()
            say(f"{candidate.algorithm}: {candidate.failure or 'measured.'} {progress}")
        saved = collection.save()
    finally:
        collection.close(complete=saved is not None)
    if collection.records:
        problem.machine = str(collection.records[-1].environment.machine)
    notes = [
        *table.notes,
        *chance_notes(candidates, problem),
        f"Each figure is the mean of up to {SPLITS} splits, and times are for one fit on {train_rows:,} rows.",
    ]
    if saved:
        notes.append(f"Saved in {saved}. `recommender train` learns from it.")
    return rank(problem, candidates, notes)


def _measure_all(
    collection: Collection, cases: list[Case], cores: int, spark_master: str
) -> Iterator[Record | str]:
    """A record for each case, or what has to be installed for it."""
    with ExitStack() as stack:
        single = stack.enter_context(Engine(cores))
        spark: AnyEngine | None = None
        for case in cases:
            if not case.algorithm.on_spark:
                yield collection.measure(case, single)
            elif missing := missing_requirement():
                yield missing
            else:
                spark = spark or stack.enter_context(SparkEngine(spark_master))
                yield collection.measure(case, spark)


def _fill_in(candidate: Candidate, result: Record | str, quality_metric: QualityMetric) -> None:
    candidate.predicted, candidate.metrics, candidate.failure = candidate.metrics, {}, None
    if isinstance(result, str):
        candidate.failure = f"Not measured: {result.rstrip('.')}."
    elif not result.outcome.fits:
        candidate.failure = (
            f"Not measured ({result.outcome.status.replace('_', ' ')}): {result.outcome.detail}."
        )
    else:
        shape = Shape.of(result.dataset, result.outcome.train_rows)
        candidate.metrics = {name: _measured(result.outcome, name, quality_metric, shape) for name in METRICS}
        candidate.idle_mb, candidate.cluster = result.outcome.idle_mb, result.cluster


def _measured(outcome: Outcome, metric: str, quality_metric: QualityMetric, shape: Shape) -> Estimate:
    """The mean, and the 90% range of that mean."""
    values = [fit.value(metric, quality_metric) for fit in outcome.fits]
    mean, count = outcome.mean(metric, quality_metric), len(values)
    if count > 1:
        margin = float(stdtrit(count - 1, 0.95)) * stdev(values) / sqrt(count)
    elif metric == "quality":
        margin = sampling_margin(quality_metric, mean, shape, outcome.fits[0].test_rows)
    else:
        margin = mean * _NOISE_OF_ONE_RUN
    high = min(mean + margin, 1) if metric == "quality" else mean + margin
    value, low, high = (float(f"{figure:.5g}") for figure in (mean, max(mean - margin, 0), high))
    return Estimate(value, low, high, "measured")
