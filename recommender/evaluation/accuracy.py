"""How near the predictions came."""

from math import log
from typing import NamedTuple

import numpy as np

from recommender.evaluation.trials import OURS, Trial, measured

# The baselines predict zero and below, which has no logarithm.
_LEAST_COST = 1e-6


class Accuracy(NamedTuple):
    cases: int
    within_2x: float
    median_factor: float
    log_r2: float


class Ranges(NamedTuple):
    coverage: float
    width: float  # the median of high over low for a cost, and of high minus low for quality


def finished(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.record.outcome.fits]


def cost_accuracy(trials: list[Trial], metric: str, method: str = OURS) -> Accuracy:
    pairs = [(measured(trial.record, metric), trial.predicted(method, metric)) for trial in trials]
    true, predicted = np.log(np.maximum(pairs, _LEAST_COST)).T
    errors = np.abs(predicted - true)
    return Accuracy(
        cases=len(trials),
        within_2x=float(np.mean(errors <= log(2))),
        median_factor=float(np.exp(np.median(errors))),
        log_r2=float(1 - np.mean(errors**2) / true.var()) if true.var() else float("nan"),
    )


def quality_error(trials: list[Trial], figure: str, method: str = OURS) -> float:
    return float(np.mean([abs(t.predicted(method, figure) - measured(t.record, figure)) for t in trials]))


def ranges(trials: list[Trial], figure: str, as_ratio: bool = True) -> Ranges:
    low, true, high = np.array(
        [(t.ours[figure].low, measured(t.record, figure), t.ours[figure].high) for t in trials]
    ).T
    width = high / np.maximum(low, _LEAST_COST) if as_ratio else high - low
    return Ranges(float(np.mean((low <= true) & (true <= high))), float(np.median(width)))


def stopped_fits_foreseen(trials: list[Trial], method: str = OURS) -> tuple[int, int]:
    """Of the fits that timed out: how many were predicted to take half the limit or more, and how many."""
    foreseen = [
        2 * trial.predicted(method, "fit_seconds") >= bound
        for trial in trials
        if (bound := trial.record.outcome.fit_seconds_at_least)
    ]
    return sum(foreseen), len(foreseen)
