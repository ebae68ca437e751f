"""Fitting one cost of one algorithm: a sum of power laws, in log space, under the priors."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from recommender.algorithms import Algorithm
from recommender.measure.record import Record
from recommender.predict.carry import cost_carry_inputs
from recommender.predict.fit_carry import fit_carry
from recommender.predict.observations import carry_weight, cost_probe, family_weights, lower_bound, points_of
from recommender.predict.priors import Belief, terms_of
from recommender.predict.shape import Inputs, Shape, inputs_of
from recommender.predict.solver import least_squares
from recommender.predict.stored import Carry, CostModel

_NOISE_WITHIN_DATASET = 0.2
_NOISE_BETWEEN_DATASETS = 0.3
_NOISE_OF_BOUND = 0.4
_DOUBT_OF_OTHER_SETTING = 0.3
_GENERATED_WEIGHT = 0.6
# Errors on the training cases are a little smaller than on new ones.
_NEW_DATA_WIDENING = 1.1
_LEAST_SPREAD = 0.02

Vector = NDArray[np.float64]


class Evidence(NamedTuple):
    """A record, with what it takes to bring it to the setting that the models are for."""

    record: Record
    other_setting: Hashable | None
    log_slowdown: dict[str, float]  # of its machine, by metric


class CostData:
    """One algorithm's fits as arrays, shared by all its metrics."""

    def __init__(self, algorithm: Algorithm, evidence: list[Evidence]) -> None:
        self.algorithm = algorithm
        self.evidence = evidence
        curves = [points_of(item.record) for item in evidence]
        self.points = [point for curve in curves for point in curve]
        self.case = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
        self.inputs = self.inputs_at([point.shape for point in self.points])
        self.told_inputs = self.inputs_at([point.shape.as_told() for point in self.points])
        self.real = np.array([item.record.dataset.real for item in evidence])
        self.weight = np.array(family_weights([item.record for item in evidence]))
        self.weight[~self.real] *= _GENERATED_WEIGHT
        others = list(dict.fromkeys(item.other_setting for item in evidence if item.other_setting))
        self.setting = np.array(
            [[item.other_setting == other for other in others] for item in evidence], float
        )

    def inputs_at(self, shapes: list[Shape]) -> Vector:
        rows = [inputs_of(shape, [self.algorithm])[0] for shape in shapes]
        return np.array(rows).reshape(len(shapes), len(Inputs._fields))


def fit_cost(data: CostData, metric: str) -> CostModel:
    slowdown = np.array([item.log_slowdown[metric] for item in data.evidence])
    costs = np.log([point.cost(metric) for point in data.points]) - slowdown[data.case]
    coefficients, offsets = _solve(data, metric, costs, slowdown)
    costs -= (data.setting @ offsets)[data.case]

    # Ranges are those of real data of which only the shape is known. On Spark that is nearly all overhead.
    real_only = data.real.sum() >= 10 and not data.algorithm.on_spark
    judged = data.real[data.case] if real_only else np.ones(len(costs), bool)
    told, told_shares = _evaluate(coefficients, data.told_inputs[judged])
    errors = costs[judged] - told
    largeness = np.array([[point.shape.largeness] for point in data.points])
    causes = np.hstack([told_shares, largeness[judged]])
    spreads = _spreads(causes, errors)
    low, high = np.quantile(errors / (causes @ spreads), [0.05, 0.95]) * _NEW_DATA_WIDENING

    predicted, shares = _evaluate(coefficients, data.inputs)
    return CostModel(
        terms=[
            {
                name: round(value, 4)
                for name, value in zip(Inputs._fields, term.tolist(), strict=True)
                if value
            }
            for term in coefficients
        ],
        term_spreads=spreads[:-1].round(4).tolist(),
        large_spread=round(float(spreads[-1]), 4),
        low=round(min(float(low), -1), 3),
        high=round(max(float(high), 1), 3),
        carry=_fit_cost_carry(data, costs - predicted, np.hstack([shares, largeness]) @ spreads),
    )


def _evaluate(coefficients: Vector, inputs: Vector) -> tuple[Vector, Vector]:
    """The log cost, and each term's share of it."""
    terms = np.exp(inputs @ coefficients.T)
    total = terms.sum(axis=1)
    return np.log(total), terms / total[:, None]


def _solve(data: CostData, metric: str, costs: Vector, slowdown: Vector) -> tuple[Vector, Vector]:
    bounds = {
        case: bound for case, item in enumerate(data.evidence) if (bound := lower_bound(item.record, metric))
    }
    stopped = [data.evidence[case].record for case in bounds]
    inputs = np.vstack(
        [data.inputs, data.inputs_at([Shape.of(r.dataset, r.outcome.train_rows) for r in stopped])]
    )
    case = np.array([*data.case, *bounds])
    targets = np.append(costs, np.log(list(bounds.values())) - slowdown[list(bounds)])
    finished = len(costs)

    distance = np.abs(data.inputs[:, [Inputs._fields.index("rows"), Inputs._fields.index("features")]]).sum(
        axis=1
    )
    typical = float(np.median(costs[distance <= np.quantile(distance, 0.3)]))
    beliefs = np.array(
        [
            [term.get(name, Belief(0)) for name in Inputs._fields]
            for term in terms_of(data.algorithm, metric, typical)
        ]
    )
    means, doubts, least = np.moveaxis(beliefs, -1, 0)
    free_term, free_input = free = np.nonzero(doubts)
    others = data.setting.shape[1]

    # The fits of one dataset share its own level. Taking most of that out lets them teach growth.
    members = np.bincount(data.case)[data.case]
    shared = (1 - (1 + members * (_NOISE_BETWEEN_DATASETS / _NOISE_WITHIN_DATASET) ** 2) ** -0.5) / members
    first_of_case, group = np.unique(data.case, return_index=True, return_inverse=True)[1:]

    def unpack(parameters: Vector) -> tuple[Vector, Vector]:
        coefficients = means.copy()
        coefficients[free] = parameters[others:]
        return coefficients, parameters[:others]

    def errors_and_slopes(parameters: Vector) -> Vector:
        coefficients, offsets = unpack(parameters)
        predicted, shares = _evaluate(coefficients, inputs)
        setting = data.setting[case]
        errors = predicted + setting @ offsets - targets
        table = np.column_stack([errors, setting, shares[:, free_term] * inputs[:, free_input]])
        table[:finished] -= shared[:, None] * np.add.reduceat(table[:finished], first_of_case)[group]
        table[:finished] /= _NOISE_WITHIN_DATASET
        table[finished:] *= (errors[finished:, None] < 0) / _NOISE_OF_BOUND
        return table

    return unpack(
        least_squares(
            errors_and_slopes,
            weights=data.weight[case],
            means=np.append(np.zeros(others), means[free]),
            doubts=np.append(np.full(others, _DOUBT_OF_OTHER_SETTING), doubts[free]),
            least=np.append(np.full(others, -np.inf), least[free]),
        )
    )


def _spreads(causes: Vector, errors: Vector) -> Vector:
    """The typical error that each cause brings. One that few cases show gets the mean."""
    pull = np.eye(causes.shape[1]) * 1.5
    sizes = np.abs(errors)
    spreads = nnls(np.vstack([causes, pull]), np.append(sizes, pull.diagonal() * sizes.mean()))[0]
    return np.maximum(spreads, max(_LEAST_SPREAD, sizes.mean() / 3))


def _fit_cost_carry(data: CostData, errors: Vector, spreads: Vector) -> Carry:
    rows, targets, weights = [], [], []
    for case in np.unique(data.case):
        indices = np.flatnonzero(data.case == case)
        probes = [cost_probe(data.points[index], errors[index], spreads[index]) for index in indices]
        for seen in range(1, len(probes)):
            for later in probes[seen:]:
                rows.append(cost_carry_inputs(probes[:seen], later.rows, later.spread))
                targets.append(later.error - probes[seen - 1].error)
                weights.append(data.weight[case] * carry_weight(probes[seen - 1].rows, later.rows))
    return fit_carry(
        rows, targets, weights, size=len(cost_carry_inputs([cost_probe(data.points[0], 0, 1)], 1, 1))
    )
