"""One line on why an algorithm stands where it does."""

from recommender.advise.answer import Candidate, Problem
from recommender.algorithms import ALGORITHMS
from recommender.metrics import METRICS, METRICS_BY_WEIGHT, QUALITY_LABELS, Metric

_WORTH_SAYING = 1.5


def reason_for(candidate: Candidate, first: Candidate, problem: Problem) -> str:
    cost = _cost_that_matters(problem.weights)
    quality, own_cost = candidate.metrics["quality"].value, candidate.metrics[cost.name].value
    label = QUALITY_LABELS[problem.quality_metric]
    if candidate is first:
        standing = (
            f"Best for your priorities, with {label} {quality:.3f} and {cost.label} {cost.format(own_cost)}"
        )
    else:
        points = 100 * (quality - first.metrics["quality"].value)
        ratio = max(own_cost, 1e-9) / max(first.metrics[cost.name].value, 1e-9)
        if abs(points) < 0.05:
            in_quality = f"Matches the first on {label}"
        else:
            in_quality = f"{abs(points):.1f} points {'above' if points > 0 else 'below'} the first on {label}"
        standing = f"{in_quality}, with {_times(ratio)} {cost.label}"
    risks = f" Risk: {'; '.join(candidate.risks)}." if candidate.risks else ""
    trait = ALGORITHMS[candidate.algorithm].trait
    return f"{standing}. {trait[0].upper()}{trait[1:]}.{risks}"


def _cost_that_matters(weights: dict[str, float]) -> Metric:
    costs = [name for name, weight in weights.items() if weight and name != "quality"]
    return METRICS_BY_WEIGHT[max(costs, key=weights.__getitem__)] if costs else METRICS["fit_seconds"]


def _times(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    if factor < _WORTH_SAYING:
        return "about the same"
    shown = f"{factor:,.0f}" if factor >= 3 else f"{factor:.1f}"
    return f"{shown}× the" if ratio > 1 else f"{shown}× less"
