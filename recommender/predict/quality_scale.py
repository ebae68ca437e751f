"""Quality on scales where datasets can be compared: skill, and the log of the skill that is missing."""

from math import exp, log, sqrt

from recommender.data.splits import SCORED_EVEN_SHARE, SPLITS
from recommender.predict.shape import Shape

# Keeps the loss finite at perfect quality, and stops the last tenth of a point from counting for much.
_LEAST_LOSS = 0.02
DEVIATIONS_IN_A_MARGIN = 1.645  # a margin is half a 90% range


def chance(quality_metric: str, shape: Shape) -> float:
    """What guessing scores."""
    rarest = shape.minority_share or 1 / shape.classes
    if quality_metric == "roc_auc":
        return 0.5
    if quality_metric == "pr_auc" and shape.classes == 2:
        return rarest
    if quality_metric == "f1_weighted" and shape.classes == 2:
        return min(rarest**2 + (1 - rarest) ** 2, 0.999)
    return 1 / shape.classes


def skill(quality: float, guessing: float) -> float:
    """0 for guessing, 1 for perfect."""
    return (quality - guessing) / (1 - guessing)


def from_skill(skill: float, guessing: float) -> float:
    return min(max(guessing + skill * (1 - guessing), 0.0), 1.0)


def log_loss_of(quality: float, guessing: float) -> float:
    return log(1 + _LEAST_LOSS - skill(quality, guessing))


def from_log_loss(loss: float, guessing: float) -> float:
    return from_skill(1 + _LEAST_LOSS - exp(loss), guessing)


def sampling_margin(quality_metric: str, quality: float, shape: Shape, test_rows: int) -> float:
    """Half the 90% range that comes from testing on so few rows."""
    rarest = shape.minority_share or 1 / shape.classes
    if quality_metric == "f1_weighted":
        effective_rows = float(test_rows)
    else:  # the rare class decides these, and many classes average their noise out
        if quality_metric != "pr_auc":  # its rows are scored first, for as long as the test part has any
            first = min(SCORED_EVEN_SHARE / shape.classes, rarest * shape.rows / SPLITS / test_rows)
            rarest = max(rarest, first)
        effective_rows = test_rows * min(rarest * shape.classes**1.5, 1.5)
    # Against a plain share, ROC AUC is noisier near chance and steadier near 1.
    effective_rows *= {"roc_auc": max(2 * quality - 0.5, 0.5), "pr_auc": 0.4}.get(quality_metric, 1)
    variance = (quality * (1 - quality) + 1 / (effective_rows + 4)) / (effective_rows + 1)
    return DEVIATIONS_IN_A_MARGIN * sqrt(variance)


def prior_inputs(shape: Shape) -> list[float]:
    """Bounded, so that the prior stays put outside the shapes that real datasets had."""
    return [
        1,
        shape.rows / (shape.rows + 2000) - 0.4,
        shape.features / (shape.features + 20) - 0.5,
        (shape.classes > 2) - 0.5,
        0.55 - shape.balance,
        2 * shape.rarity * shape.largeness,
    ]
