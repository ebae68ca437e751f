"""One line on why an algorithm stands where it does."""

from recommender.advise.answer import Candidate, Problem
from recommender.algorithms import ALGORITHMS
from recommender.metrics import METRICS, METRICS_BY_WEIGHT, QUALITY_LABELS, Metric

_WORTH_SAYING = 1.5
_TRAITS = {name: each.trait[0].upper() + each.trait[1:] for name, each in ALGORITHMS.items()}


def explain(ranking: list[Candidate], problem: Problem) -> None:
    """Fills in each candidate's reason, set against the first."""
    cost, label = _cost_that_matters(problem.weights), QUALITY_LABELS[problem.quality_metric]
    figures = [(each.metrics["quality"].value, each.metrics[cost.name].value) for each in ranking]
    for candidate, (quality, own_cost) in zip(ranking, figures, strict=True):
        if candidate is ranking[0]:
            standing = f"Best for your priorities, with {label} {quality:.3f} and {cost.label} "
            standing += cost.format(own_cost)
        else:
            first_quality, first_cost = figures[0]
            times = _times(max(own_cost, 1e-9) / max(first_cost, 1e-9))
            standing = (
                f"{_gap(100 * (quality - first_quality))} the first on {label}, with {times} {cost.label}"
            )
        risks = f" Risk: {'; '.join(candidate.risks)}." if candidate.risks else ""
        candidate.reason = f"{standing}. {_TRAITS[candidate.algorithm]}.{risks}"


def _gap(points: float) -> str:
    if abs(points) < 0.05:
        return "Matches"
    return f"{abs(points):.1f} points {'above' if points > 0 else 'below'}"


def _cost_that_matters(weights: dict[str, float]) -> Metric:
    costs = [name for name, weight in weights.items() if weight and name != "quality"]
    return METRICS_BY_WEIGHT[max(costs, key=weights.__getitem__)] if costs else METRICS["fit_seconds"]


def _times(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    if factor < _WORTH_SAYING:
        return "about the same"
    shown = f"{factor:,.0f}" if factor >= 3 else f"{factor:.1f}"
    return f"{shown}× the" if ratio > 1 else f"{shown}× less"
