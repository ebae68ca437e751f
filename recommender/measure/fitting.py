"""The child's work: load, fit, save and score, once for each sample and split."""

import pickle
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from recommender.algorithms.pipeline import build, pipeline_source
from recommender.data.splits import SCORED_TRAIN_ROWS, Rows, scoring_order, split_rows
from recommender.measure import meters
from recommender.measure.protocol import Event, Fitted, Fitting, Job, Measured
from recommender.measure.quality import measure_quality
from recommender.measure.record import Fit, Quality
from recommender.measure.scoring import Scorer
from recommender.units import MB

_WARM_UP_ROWS = 60


def warm_up(job: Job) -> None:
    """Fit a few rows for a few rounds, so that the first real fit does not pay for loading the library."""
    labels = job.data.labels()
    rows, _ = split_rows(labels[: 100 * _WARM_UP_ROWS], 0, _WARM_UP_ROWS)
    model = _new_model(job)
    rounds = {name: 2 for name in ("n_estimators", "max_iter") if name in model[-1].get_params()}
    model[-1].set_params(**rounds)
    model.fit(job.data.as_input(job.data.read(rows)), np.unique(labels[rows], return_inverse=True)[1])
    pickle.dumps(model)
    model.predict(job.data.as_input(job.data.read(rows[:2])))


def run_case(job: Job, send: Callable[[Event], None]) -> None:
    plan = job.plan
    labels = job.data.labels()
    for rows in plan.curve_rows:
        fit = _measure_fit(job, labels, 0, rows, send)
        send(Measured(fit, on_curve=True))
        if fit.fit_seconds > plan.timeout / 8:
            break  # keep the time for the fit that counts
    start = time.monotonic()
    for split in range(plan.first_split, plan.splits):
        send(Measured(_measure_fit(job, labels, split, plan.sample_rows, send), on_curve=False))
        if not plan.has_time_for_another(split + 1 - plan.first_split, time.monotonic() - start):
            break


def _new_model(job: Job) -> Any:
    return build(pipeline_source(job.algorithm, job.columns, job.cores))


def _measure_fit(
    job: Job, labels: Rows, split: int, sample_rows: int | None, send: Callable[[Event], None]
) -> Fit:
    train, test = split_rows(labels, split, sample_rows)
    model = _new_model(job)
    send(Fitting(meters.resident_mb()))

    traffic_before = meters.traffic_mb()
    features, target = job.data.as_input(job.data.read(train)), labels[train]
    data_mb = len(train) * (job.data.features + 1) * 8 / MB
    meters.release_free_memory()
    meters.reset_peak()
    loaded_mb, library_mb = meters.resident_mb(), meters.library_mb()
    cpu_start, start = time.process_time(), time.monotonic()
    model.fit(features, target)
    end, cpu_end = time.monotonic(), time.process_time()
    peak_mb = meters.peak_mb()
    loaded_mb += meters.library_mb() - library_mb
    send(Fitted((start, loaded_mb), (end, meters.resident_mb()), data_mb))

    with tempfile.TemporaryFile(dir=job.data.folder) as file:
        pickle.dump(model, file, pickle.HIGHEST_PROTOCOL)
        model_mb = file.tell() / MB
    traffic_after = meters.traffic_mb()

    scorer = Scorer(model, job.data, test[: job.plan.test_rows])

    def quality_on(part: Rows, most: int, seconds: float) -> tuple[Quality, int]:
        rows = part[scoring_order(labels[part])[:most]]
        scores = scorer.scores(rows, seconds)
        whole = np.bincount(labels[part], minlength=job.data.classes)
        return measure_quality(labels[rows[: len(scores)]], scores, job.data.positive, whole), len(scores)

    test_quality, tested = quality_on(test, job.plan.test_rows, job.plan.scoring_seconds)
    train_quality, _ = quality_on(train, SCORED_TRAIN_ROWS, job.plan.scoring_seconds / 10)
    return Fit(
        split=split,
        train_rows=len(train),
        test_rows=tested,
        fit_seconds=end - start,
        predict_seconds=scorer.batch_seconds(),
        latency_ms=scorer.latency_seconds * 1000,
        cpu_seconds=cpu_end - cpu_start,
        memory_mb=data_mb + max(peak_mb - loaded_mb, 0),
        memory_mb_seconds=0,  # the engine, which samples this process, fills it in
        disk_mb=traffic_after - traffic_before if traffic_before and traffic_after else data_mb + model_mb,
        model_mb=model_mb,
        test=test_quality,
        train=train_quality,
    )
