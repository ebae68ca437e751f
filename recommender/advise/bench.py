"""Measuring every algorithm on the user's table, in full, to set beside what was predicted."""

from collections.abc import Callable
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
from recommender.advise.table import advise_table, chance_notes, tested_shape
from recommender.advise.table_run import measure_table
from recommender.algorithms import ALGORITHMS
from recommender.data.splits import SPLITS, first_train_rows
from recommender.data.tables import Table
from recommender.measure.record import Outcome, Record
from recommender.measure.spark import SparkEngine, missing_requirement
from recommender.metrics import METRICS, QualityMetric
from recommender.predict.quality_scale import sampling_margin
from recommender.predict.shape import Shape
from recommender.predict.store import current_predictor

_NOISE_OF_ONE_RUN = 0.15


def bench(
    table: Table,
    request: FileRequest,
    timeout: float,
    storage: Path,
    spark: SparkEngine,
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
    records, saved = measure_table(table, runnable, timeout, storage, say, request.cores, spark)
    shape = tested_shape(table, rows)
    measured = {record.algorithm: record for record in records}
    for candidate in candidates:
        result = measured.get(candidate.algorithm) or missing or "Spark did not start"
        _fill_in(candidate, result, request.quality_metric, shape)
    problem = replace(expected.problem, train_rows=rows, budget=UNSET)
    if records:
        problem.machine = str(records[-1].environment.machine)
    notes = [
        *table.notes,
        *chance_notes(candidates, problem, shape),
        f"Each figure is the mean of up to {SPLITS} splits, and times are for one fit on {rows:,} rows.",
    ]
    if saved:
        notes.append(f"Saved in {saved}. `recommender train` learns from it.")
    return rank(problem, candidates, notes)


def _fill_in(candidate: Candidate, result: Record | str, quality_metric: QualityMetric, shape: Shape) -> None:
    candidate.predicted, candidate.metrics, candidate.failure = candidate.metrics, {}, None
    if isinstance(result, str):
        candidate.failure = f"Not measured: {result.rstrip('.')}."
    elif not result.outcome.fits:
        candidate.failure = (
            f"Not measured ({result.outcome.status.replace('_', ' ')}): {result.outcome.detail}."
        )
    else:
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
