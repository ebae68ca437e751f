"""Measuring every algorithm on the user's table, in full, to set beside what was predicted."""

import sys
from collections.abc import Callable
from itertools import groupby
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
from recommender.data.splits import SPLITS, first_train_rows, train_rows
from recommender.data.tables import Table
from recommender.history.collection import Collection
from recommender.measure.case import Case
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
_CURVE_ROWS = (250, 1000, 4000, 16_000)  # so that `train` learns how this table's costs grow


def table_cases(table: Table, algorithms: list[Algorithm], timeout: float) -> list[Case]:
    """Five splits, or as many as take no longer together than one fit may."""
    profile = table.dataset.profile
    source = Source(
        profile.name, profile.rows, profile.features, profile.classes, "file", lambda _: table.dataset
    )
    plan = Plan(
        timeout=timeout,
        repeat_seconds=timeout,
        curve_rows=tuple(rows for rows in _CURVE_ROWS if 4 * rows <= profile.rows),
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
    rows = first_train_rows(table.dataset.labels)
    say("Probing, for the predictions")
    with probe_engines() as engines:
        expected = advise_table(table, request, current_predictor(), engines, rows)
    candidates = sorted(
        expected.ranking + expected.ruled_out,
        key=lambda candidate: (
            ALGORITHMS[candidate.algorithm].on_spark,
            candidate.metrics["fit_seconds"].value,
        ),
    )
    missing = any(ALGORITHMS[c.algorithm].on_spark for c in candidates) and missing_requirement()
    runnable = [
        ALGORITHMS[c.algorithm] for c in candidates if not (missing and ALGORITHMS[c.algorithm].on_spark)
    ]
    records, saved = measure_table(table, runnable, timeout, storage, say, request.cores, spark_master)
    measured = {record.algorithm: record for record in records}
    for candidate in candidates:
        _fill_in(candidate, measured.get(candidate.algorithm) or str(missing), request.quality_metric)
    problem = replace(expected.problem, train_rows=rows, budget=UNSET)
    if records:
        problem.machine = str(records[-1].environment.machine)
    notes = [
        *table.notes,
        *chance_notes(candidates, problem),
        f"Each figure is the mean of up to {SPLITS} splits, and times are for one fit on {rows:,} rows.",
    ]
    if saved:
        notes.append(f"Saved in {saved}. `recommender train` learns from it.")
    return rank(problem, candidates, notes)


def run_name(table: Table) -> str:
    return f"bench-{table.dataset.profile.digest[:8]}"


def measure_table(
    table: Table,
    algorithms: list[Algorithm],
    timeout: float,
    storage: Path,
    say: Callable[[str], None],
    cores: int = 1,
    spark_master: str = "local[2]",
) -> tuple[list[Record], Path | None]:
    """The records, and where they are saved. Goes on from an interrupted run on the same table."""
    cases = table_cases(table, algorithms, timeout)
    progress = Progress([expected_seconds(case) for case in cases])
    collection = Collection(storage, run_name(table), resume=True)
    saved = None
    try:
        for on_spark, group in groupby(cases, lambda case: case.algorithm.on_spark):
            with SparkEngine(spark_master) if on_spark else Engine(cores) as engine:
                for case in group:
                    status = collection.measure(case, engine).outcome.status
                    progress.advance()
                    say(f"{case.algorithm.id}: {status.replace('_', ' ')}. {progress}")
        saved = collection.save()
    finally:
        collection.close(complete=saved is not None)
    return collection.records, saved


def expected_seconds(case: Case) -> float:
    """For showing the time left."""
    predictor, source, plan = current_predictor(), case.source, case.plan
    if case.algorithm.id not in predictor.position:
        return plan.repeat_seconds
    costs = predictor.costs(Shape(train_rows(source.rows), source.features, source.classes))
    fit = float(costs.value[predictor.position[case.algorithm.id], 0]) + 0.05
    return min(max(fit, min(fit * plan.splits, plan.repeat_seconds)), plan.timeout)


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
