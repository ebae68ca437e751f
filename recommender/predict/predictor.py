"""Asking the models about a shape. All algorithms and costs are answered in one pass of array arithmetic."""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.algorithms import ALGORITHMS
from recommender.measure.record import Environment
from recommender.metrics import COSTS, QUALITY_METRICS
from recommender.predict.observations import log_slowdown, workload_of
from recommender.predict.quality_scale import chance, prior_inputs
from recommender.predict.shape import ABSENT, Inputs, Shape, inputs_of
from recommender.predict.stored import StoredModels
from recommender.units import MB

Array = NDArray[np.float64]

# Each e-fold past the largest finished fit adds this much to half the range, in log space.
_WIDENING_PER_E_FOLD = 0.3
COST_COLUMN = {metric.name: column for column, metric in enumerate(COSTS)}
_MEMORY = COST_COLUMN["memory_mb"]
_EXTRAPOLATED_PAST = log(1.5)
_LARGEST_SKILL = 0.97  # shape alone never promises perfection


class Costs(NamedTuple):
    """Arrays of algorithms × costs, in the order of `Predictor.algorithms` and `COSTS`."""

    value: Array
    low: Array
    high: Array
    spread: Array  # the typical error, in log space
    widening: Array  # added to the range for lying past the measured cases
    extrapolated: NDArray[np.bool_]


class Predictor:
    def __init__(self, stored: StoredModels, calibrated: Environment | None = None) -> None:
        self.stored = stored
        self.calibrated = calibrated is not None
        self.machine = calibrated.machine if calibrated else stored.machine
        self.algorithms = [
            algorithm for algorithm in ALGORITHMS.values() if algorithm.id in stored.algorithms
        ]
        self.position = {algorithm.id: index for index, algorithm in enumerate(self.algorithms)}
        models = [stored.algorithms[algorithm.id] for algorithm in self.algorithms]
        costs = [[model.costs[metric.name] for metric in COSTS] for model in models]

        size = (len(models), len(COSTS), max(len(cost.terms) for row in costs for cost in row))
        self._coefficients = np.zeros((*size, len(Inputs._fields)))
        self._coefficients[..., 0] = ABSENT
        self._term_spreads = np.zeros(size)
        for a, m in np.ndindex(size[:2]):
            terms = [Inputs(**term) for term in costs[a][m].terms]
            self._coefficients[a, m, : len(terms)] = terms
            self._term_spreads[a, m, : len(terms)] = costs[a][m].term_spreads
        if calibrated:
            self._rescale(calibrated)
        self._large_spreads = np.array([[cost.large_spread for cost in row] for row in costs])
        self._quantiles = np.array([[(cost.low, cost.high) for cost in row] for row in costs])
        self._parallel = np.array([[cost.parallel_share for cost in row] for row in costs])
        self._cores = np.array([[model.cores] for model in models])
        self._most_cores = np.array([[model.reach.cores] for model in models])
        self._log_reach = np.log(
            [(m.reach.rows, m.reach.features, m.reach.classes, m.reach.cells) for m in models]
        )
        self._quality: dict[str, tuple[Array, Array]] = {
            name: (
                np.array([model.quality[name].coefficients for model in models]),
                np.array([(0, model.quality[name].low, model.quality[name].high) for model in models]),
            )
            for name in QUALITY_METRICS
        }

    def costs(self, shape: Shape, cores: int = 1) -> Costs:
        inputs = inputs_of(shape, self.algorithms)
        flat = self._coefficients.reshape(len(inputs), -1, inputs.shape[1]) @ inputs[:, :, None]
        terms = np.exp(flat).reshape(self._term_spreads.shape)
        value = terms.sum(axis=2)
        spread = (terms * self._term_spreads).sum(axis=2) / value + shape.largeness * self._large_spreads

        distance = self.distance(shape)[:, None] + np.zeros_like(value)
        extrapolated = distance > _EXTRAPOLATED_PAST
        if cores > 1:
            # Amdahl's law, for all but the fixed overhead. Spark never gets fewer cores than were measured.
            serial = 1 - self._parallel
            ratio = (serial + self._parallel / np.maximum(cores, self._cores)) / (
                serial + self._parallel / self._cores
            )
            value = value - (value - terms[:, :, 0]) * (1 - ratio)
            unmeasured = np.log(np.maximum(cores / self._most_cores, 1)) * (self._parallel > 0)
            distance += unmeasured * self._parallel / 2
            extrapolated |= unmeasured > 0
        widening = _WIDENING_PER_E_FOLD * distance
        factors = np.exp(np.abs(self._quantiles) * spread[:, :, None] + widening[:, :, None])
        low = value / factors[..., 0]
        table_mb = shape.rows * shape.features * 8 / MB  # no fit holds less than its data
        low[:, _MEMORY] = np.maximum(low[:, _MEMORY], np.minimum(value[:, _MEMORY], table_mb))
        return Costs(value, low, value * factors[..., 1], spread, widening, extrapolated)

    def distance(self, shape: Shape) -> Array:
        """How many e-folds the shape lies past each algorithm's largest finished fits."""
        asked = np.log((shape.rows, shape.features, shape.classes, float(shape.rows * shape.features)))
        past = np.maximum(asked - self._log_reach, 0)
        return np.maximum(past[:, 0] + past[:, 1], past[:, 3]) + past[:, 2]

    def quality(self, shape: Shape, quality_metric: str) -> Array:
        """A row for each algorithm: the prior's value, low and high."""
        coefficients, offsets = self._quality[quality_metric]
        skills = coefficients @ np.array(prior_inputs(shape))
        skills -= max(skills.max() - _LARGEST_SKILL, 0)
        guessing = chance(quality_metric, shape)
        return (guessing + (skills[:, None] + offsets) * (1 - guessing)).clip(0, 1)

    def _rescale(self, calibrated: Environment) -> None:
        for a, m in np.ndindex(self._term_spreads.shape[:2]):
            metric = COSTS[m].name
            overhead, work = (
                log_slowdown(kind, metric, calibrated.calibration, self.stored.calibration)
                for kind in ("interpreter", workload_of(self.algorithms[a], metric))
            )
            self._coefficients[a, m, 0, 0] += overhead
            self._coefficients[a, m, 1:, 0] += work
