"""Predictions for unseen cases, beside what was measured."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from recommender.advise.answer import Estimate
from recommender.evaluation.baselines import BASELINES
from recommender.evaluation.folds import Fold
from recommender.measure.record import Record
from recommender.metrics import COSTS, METRICS, QUALITY_METRICS
from recommender.predict.predictor import Predictor
from recommender.predict.shape import Shape
from recommender.predict.train import train

OURS = "ours"
TOLD_MORE = "ours, told more"
# Each measure of quality is a figure of its own.
FIGURES = (*QUALITY_METRICS, *(metric.name for metric in COSTS))


class Trial(NamedTuple):
    record: Record
    fold: int
    ours: dict[str, Estimate]  # by figure
    others: dict[str, dict[str, float]]  # by method, then by figure

    def predicted(self, method: str, figure: str) -> float:
        return self.ours[figure].value if method == OURS else self.others[method][figure]


def measured(record: Record, figure: str) -> float:
    if figure in METRICS:
        return record.outcome.mean(figure)
    return record.outcome.mean("quality", figure)  # type: ignore[arg-type]


def run_trials(folds: Iterable[Fold]) -> list[Trial]:
    trials = []
    for number, fold in enumerate(folds):
        predictor = Predictor(train(fold.seen))
        new = [
            _trial(predictor, record, number)
            for record in fold.unseen
            if record.algorithm in predictor.position
        ]
        for seen, group in _comparable_groups(fold.seen, new):
            _add_baselines(seen, group)
        trials += new
    return trials


def _trial(predictor: Predictor, record: Record, fold: int) -> Trial:
    told_more = {figure: estimate.value for figure, estimate in from_shape(predictor, record, True).items()}
    others: dict[str, dict[str, float]] = {TOLD_MORE: told_more} | {name: {} for name in BASELINES}
    return Trial(record, fold, from_shape(predictor, record), others)


def from_shape(
    predictor: Predictor, record: Record, with_continuous_share: bool = False
) -> dict[str, Estimate]:
    """From what a user can say: rows, features, classes and the rarest class's share."""
    shape = Shape.of(record.dataset, record.outcome.train_rows).as_told(with_continuous_share)
    at = predictor.position[record.algorithm]
    qualities = [predictor.quality(shape, name)[at] for name in QUALITY_METRICS]
    ranges = np.vstack([qualities, np.array(predictor.costs(shape)[:3])[:, at].T]).tolist()
    return {
        figure: Estimate(value, low, high, "predicted")
        for figure, (value, low, high) in zip(FIGURES, ranges, strict=True)
    }


def _comparable_groups(seen: list[Record], trials: list[Trial]) -> Iterator[tuple[list[Record], list[Trial]]]:
    """A baseline learns real data from real data, as published: huge generated cases would swamp it."""
    for algorithm, real in sorted({(t.record.algorithm, t.record.dataset.real) for t in trials}):
        finished = [record for record in seen if record.algorithm == algorithm and record.outcome.fits]
        alike = [record for record in finished if record.dataset.real == real]
        group = [t for t in trials if (t.record.algorithm, t.record.dataset.real) == (algorithm, real)]
        yield (alike if len(alike) > 1 else 2 * finished), group


def _add_baselines(seen: list[Record], trials: list[Trial]) -> None:
    seen_shapes, unseen_shapes = (
        np.array([(record.outcome.train_rows, record.dataset.features) for record in records], dtype=float)
        for records in (seen, [trial.record for trial in trials])
    )
    for figure in FIGURES:
        values = np.array([measured(record, figure) for record in seen])
        for name, baseline in BASELINES.items():
            for trial, value in zip(trials, baseline(seen_shapes, values, unseen_shapes), strict=True):
                trial.others[name][figure] = float(value)
