"""Carrying a result on a sample over to more rows, as the corpus's learning curves did."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from recommender.predict.stored import Carry


class CostProbe(NamedTuple):
    rows: int
    error: float  # log of measured over predicted
    spread: float  # of the prediction


class QualityProbe(NamedTuple):
    """Quality as log loss of skill (see `quality_scale`), so lower is better."""

    rows: int
    test: float
    train: float
    rarity: float


def remoteness(probed_rows: int, rows: int) -> float:
    """0 at the probe's own size, and towards 1 far from it."""
    return 1 - (min(probed_rows, rows) / rows) ** 0.35


def cost_carry_inputs(probes: Sequence[CostProbe], rows: int, spread: float) -> list[float]:
    """They predict the change in the error, from the last probe to `rows`."""
    last = probes[-1]
    trend = (last.error - probes[-2].error) / log(last.rows / probes[-2].rows) if len(probes) > 1 else 0
    # A probe that is mostly overhead shows only part of how this data differs.
    hidden = min(spread / last.spread, 3) - 1
    remote = remoteness(last.rows, rows)
    return [remote, remote * last.error, remote * trend, last.error * hidden]


def quality_carry_inputs(probes: Sequence[QualityProbe], rows: int, best_rival: float) -> list[float]:
    """They predict the change in the loss, from the last probe to `rows`."""
    last = probes[-1]
    trend = (last.test - probes[-2].test) / log(last.rows / probes[-2].rows) if len(probes) > 1 else 0
    remote = remoteness(last.rows, rows)
    small = (1000 / last.rows) ** 0.3
    features = [
        1,
        small,
        last.test,
        min(last.test - last.train, 2),
        trend,
        max(last.test - best_rival, 0),
        last.rarity * last.test,
    ]
    return [remote * feature for feature in features]


def carried(carry: Carry, inputs: list[float]) -> tuple[float, float]:
    """The change, and half its 90% range."""
    change = sum(coefficient * value for coefficient, value in zip(carry.coefficients, inputs, strict=True))
    return change, sum(spread * abs(value) for spread, value in zip(carry.spread, [1, *inputs], strict=True))
