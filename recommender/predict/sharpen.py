"""Predictions for one dataset, corrected by what probes on it have shown."""

from collections import defaultdict
from math import exp, hypot, log
from statistics import fmean, median
from typing import NamedTuple

from recommender.algorithms import ALGORITHMS
from recommender.measure.record import Outcome
from recommender.metrics import METRICS
from recommender.predict.carry import (
    CostProbe,
    QualityProbe,
    carried,
    cost_carry_inputs,
    quality_carry_inputs,
    stakes,
)
from recommender.predict.observations import PAST_THE_LIMIT, Point, cost_probe, quality_probe
from recommender.predict.predictor import COST_COLUMN, Costs, Predictor
from recommender.predict.quality_scale import chance, from_log_loss, log_loss_of, sampling_margin
from recommender.predict.shape import Shape

# Half the 90% range between a probe and another run of the same fit, in log space. Short times vary the most.
_RUN_TO_RUN = {
    "fit_seconds": 0.25,
    "cpu_seconds": 0.25,
    "predict_seconds": 0.3,
    "latency_ms": 0.3,
    "memory_mb": 0.22,
    "disk_mb": 0.003,
    "model_mb": 0.02,
}
_OWN_LUCK, _COMMON_LUCK = 0.6, 0.8  # the parts of the test rows' noise, whose squares add up to 1
_SAME_MACHINE_WITHIN = 0.25
_UNPROBED_MARGIN = 0.2  # in skill, of an algorithm known only by its usual lead over the probed ones
_DOUBT_HELD_AGAINST = 0.05  # of an unprobed algorithm's margin, so that its probed relative wins a tie
_RELATIVES_AGREE = 0.7  # how much of a relative's surprise in cost is shared


class Range(NamedTuple):
    value: float
    low: float
    high: float


class Sharpened:
    def __init__(self, predictor: Predictor, shape: Shape, quality_metric: str) -> None:
        self.predictor = predictor
        self.shape = shape
        self.points: dict[str, list[Point]] = defaultdict(list)  # by algorithm, smallest first
        self._quality_metric = quality_metric
        self._guessing = chance(quality_metric, shape)
        self._stopped: dict[str, tuple[int, float]] = {}  # the rows and seconds of a fit that timed out
        self._costs: dict[tuple[int, int], Costs] = {}
        self._losses: dict[str, list[QualityProbe]] = {}
        self._log_slowdown = 0.0

    def add(self, algorithm: str, outcome: Outcome) -> None:
        if outcome.fit_seconds_at_least:
            self._stopped[algorithm] = (outcome.train_rows, outcome.fit_seconds_at_least)
        if not outcome.fits:
            return
        points = self.points[algorithm]
        if outcome.fits[0].split > 0:
            points[-1].fits.extend(outcome.fits)
        else:
            points.append(Point(self.shape._replace(rows=outcome.train_rows), list(outcome.fits)))
        self._losses = self._losses_without_luck()
        # Scoring one row is nearly all overhead, so it shows this machine's speed and not the data's ways.
        latencies = [self._probes(name, "latency_ms", 0)[-1].error for name in self._losses]
        slowdown = median(latencies) if len(latencies) >= 3 else 0
        self._log_slowdown = slowdown if abs(slowdown) > _SAME_MACHINE_WITHIN else 0

    def probed(self, algorithm: str) -> bool:
        return algorithm in self._losses

    def cost(self, algorithm: str, metric: str, rows: int, cores: int = 1) -> Range:
        at = self.predictor.position[algorithm], COST_COLUMN[metric]
        prior = self._prior(rows, cores)
        machine = self._log_slowdown * METRICS[metric].is_time
        value, low, high = (float(figure[at]) * exp(machine) for figure in prior[:3])
        relative = ALGORITHMS[algorithm].relative
        if self.probed(algorithm):
            error, margin = self._carried_error(algorithm, metric, rows, machine)
            # Features and classes past the corpus's are no longer unknown once a probe has had them.
            seen = self._prior(self.points[algorithm][-1].shape.rows).widening[at]
            margin = hypot(margin, _RUN_TO_RUN.get(metric, 0)) + max(float(prior.widening[at] - seen), 0)
            value *= exp(error)
            low, high = value / exp(margin), value * exp(margin)
        elif relative and self.probed(relative) and not ALGORITHMS[algorithm].on_spark:
            factor = exp(_RELATIVES_AGREE * self._carried_error(relative, metric, rows, machine)[0])
            value, low, high = value * factor, low * factor, high * factor
        if metric in ("fit_seconds", "cpu_seconds") and algorithm in self._stopped:
            stopped_rows, seconds = self._stopped[algorithm]
            least = seconds * float(prior.value[at] / self._prior(stopped_rows).value[at])
            if rows >= stopped_rows and value < least * PAST_THE_LIMIT:
                return Range(least * PAST_THE_LIMIT, least, max(high, 5 * least))
        return Range(value, low, high)

    def quality(self, algorithm: str, rows: int, for_comparing: bool = False) -> Range:
        """`for_comparing` leaves out the luck of the test rows that all algorithms have in common."""
        if self.probed(algorithm):
            return self._probed_quality(algorithm, rows, for_comparing)
        prior = self.predictor.quality(self.shape, self._quality_metric)
        position = self.predictor.position
        if not self._losses:
            return Range(*prior[position[algorithm]].tolist())
        relative = ALGORITHMS[algorithm].relative
        span = 1 - self._guessing
        if relative and self.probed(relative):
            lead, margin = (
                self.predictor.stored.algorithms[algorithm].quality[self._quality_metric].from_relative
            )
            known = self._probed_quality(relative, rows, for_comparing)
            lead = min(lead, -_DOUBT_HELD_AGAINST * margin)
            return _around(known.value + lead * span, hypot(margin * span, (known.high - known.low) / 2))
        probed = {name: self._probed_quality(name, rows, False).value for name in self._losses}
        level = median(value - prior[position[name], 0] for name, value in probed.items())
        return _around(
            min(float(prior[position[algorithm], 0] + level), max(probed.values())), _UNPROBED_MARGIN * span
        )

    def _probed_quality(self, algorithm: str, rows: int, for_comparing: bool) -> Range:
        probes = self._losses[algorithm]
        last = probes[-1]
        rival = min(
            (other[-1].test for name, other in self._losses.items() if name != algorithm), default=last.test
        )
        carry = self.predictor.stored.algorithms[algorithm].quality[self._quality_metric].carry
        inputs = quality_carry_inputs(probes, rows, rival)
        change, margin = carried(carry, inputs)
        value, low, high = (
            from_log_loss(last.test + stakes(last, rival) * (change + step), self._guessing)
            for step in (0, margin, -margin)
        )
        fits = self.points[algorithm][-1].fits
        tested = sum(fit.test_rows for fit in fits)
        # The common luck is known from as many splits as any algorithm has run.
        own, common = (
            sampling_margin(self._quality_metric, value, self.shape, tested * splits // len(fits))
            for splits in (len(fits), self._most_splits())
        )
        noise = hypot(_OWN_LUCK * own, 0 if for_comparing else _COMMON_LUCK * common)
        return Range(
            value, max(value - hypot(value - low, noise), 0), min(value + hypot(high - value, noise), 1)
        )

    def _most_splits(self) -> int:
        return max(len(points[-1].fits) for points in self.points.values() if points)

    def _losses_without_luck(self) -> dict[str, list[QualityProbe]]:
        """Some splits are easier than others. The algorithms that ran on most of them show by how much."""
        curves = {name: points for name, points in self.points.items() if points}
        most = self._most_splits()
        by_split = [
            [log_loss_of(getattr(fit.test, self._quality_metric), self._guessing) for fit in points[-1].fits]
            for points in curves.values()
            if len(points[-1].fits) == most
        ]
        luck = [median(losses[split] - fmean(losses) for losses in by_split) for split in range(most)]

        def without_luck(point: Point) -> QualityProbe:
            probe = quality_probe(point, self._quality_metric)
            splits = len(point.fits)
            return probe._replace(test=probe.test - (fmean(luck[:splits]) if splits < most else 0))

        return {name: [without_luck(point) for point in points] for name, points in curves.items()}

    def _carried_error(self, algorithm: str, metric: str, rows: int, machine: float) -> tuple[float, float]:
        probes = self._probes(algorithm, metric, machine)
        spread = float(self._prior(rows).spread[self.predictor.position[algorithm], COST_COLUMN[metric]])
        carry = self.predictor.stored.algorithms[algorithm].costs[metric].carry
        change, margin = carried(carry, cost_carry_inputs(probes, rows, spread))
        return probes[-1].error + change, margin

    def _probes(self, algorithm: str, metric: str, machine: float) -> list[CostProbe]:
        at = self.predictor.position[algorithm], COST_COLUMN[metric]
        probes = []
        for point in self.points[algorithm][-2:]:
            prior = self._prior(point.shape.rows)
            error = log(point.cost(metric) / prior.value[at]) - machine
            probes.append(cost_probe(point, error, float(prior.spread[at])))
        return probes

    def _prior(self, rows: int, cores: int = 1) -> Costs:
        if (rows, cores) not in self._costs:
            self._costs[rows, cores] = self.predictor.costs(self.shape._replace(rows=rows), cores)
        return self._costs[rows, cores]


def _around(value: float, margin: float) -> Range:
    value = min(max(value, 0), 1)
    return Range(value, max(value - margin, 0), min(value + margin, 1))
