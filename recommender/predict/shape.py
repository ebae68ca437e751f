"""What the models are asked about, and the numbers that they see of it."""

from collections.abc import Sequence
from math import hypot, log
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from recommender.algorithms import Algorithm
from recommender.data.profile import Profile

ABSENT = -100.0  # the logarithm that switches a term off
_DISCRETE_BITS, _TYPICAL_VALUE_BITS, _CONTINUOUS_BITS = 1.8, 4.0, 9.5  # of a column
_TYPICAL_BALANCE = 0.55  # the rarest class's share over an equal one


class Shape(NamedTuple):
    rows: int  # to train on
    features: int
    classes: int = 2
    minority_share: float | None = None
    continuous_share: float | None = None
    profile: Profile | None = None  # when the data itself has been seen

    @classmethod
    def of(cls, profile: Profile, rows: int) -> Self:
        return cls(
            rows, profile.features, profile.classes, profile.minority_share, profile.continuous_share, profile
        )

    def as_told(self, with_continuous_share: bool = False) -> Self:
        """Only what a user can say without a file."""
        return self._replace(
            profile=None, continuous_share=self.continuous_share if with_continuous_share else None
        )

    @property
    def value_bits(self) -> float:
        if self.profile:
            return self.profile.value_bits
        if self.continuous_share is None:
            return _TYPICAL_VALUE_BITS
        return _DISCRETE_BITS + self.continuous_share * (_CONTINUOUS_BITS - _DISCRETE_BITS)

    @property
    def largeness(self) -> float:
        """From 0 to 1."""
        return self.rows / (self.rows + 20_000)

    @property
    def rarity(self) -> float:
        """Of the rarest of many classes, on which boosting can diverge. 0 from a tenth of an even share."""
        return min(max(-log(10 * self.balance), 0) / 3, 2) if self.classes > 2 else 0

    @property
    def balance(self) -> float:
        return min(self.minority_share * self.classes, 1) if self.minority_share else _TYPICAL_BALANCE


class Inputs(NamedTuple):
    """The logarithm of each term of a cost is linear in these. Those of a typical small table are near 0."""

    level: float = 0
    rows: float = 0
    # These two rise with the rows and then level off, as trees of bounded size and caches do.
    rows_to_hundreds: float = 0
    rows_to_thousands: float = 0
    features: float = 0
    one_hot_growth: float = 0
    models_per_class: float = 0  # two classes need one model, and more need one each
    many_classes: float = 0
    imbalance: float = 0
    any_categories: float = 0
    categories: float = 0
    gaps: float = 0
    value_bits: float = 0
    duplicates: float = 0
    generated: float = 0
    # The last three depend on the algorithm's declared regimes.
    past_regime: float = 0
    narrow: float = 0
    wide: float = 0


def inputs_of(shape: Shape, algorithms: Sequence[Algorithm]) -> NDArray[np.float64]:
    """A row of `Inputs` for each algorithm."""
    inputs = np.array([_common_inputs(shape)], dtype=float).repeat(len(algorithms), axis=0)
    columns = shape.profile.encoded_features if shape.profile else shape.features
    for row, algorithm in enumerate(algorithms):
        if algorithm.regime_rows and shape.rows > algorithm.regime_rows:
            inputs[row, -3] = 1
        if algorithm.regime_features and columns <= algorithm.regime_features:
            inputs[row, -2:] = 0, ABSENT
    return inputs


def _common_inputs(shape: Shape) -> Inputs:
    rows, profile = shape.rows, shape.profile
    categories = profile.categorical if profile else 0
    return Inputs(
        level=1,
        rows=log(rows / 1000),
        rows_to_hundreds=log(rows / hypot(rows, 400)),
        rows_to_thousands=log(rows / (rows + 5000)),
        features=log(shape.features / 20),
        one_hot_growth=log(profile.encoded_features / profile.features) if profile else 0,
        models_per_class=log(shape.classes) if shape.classes > 2 else 0,
        many_classes=shape.classes > 2,
        imbalance=-log(max(shape.balance, 0.02) / _TYPICAL_BALANCE),
        any_categories=0 if categories else ABSENT,
        categories=log(categories) if categories else ABSENT,
        gaps=bool(profile and profile.missing_share),
        value_bits=(shape.value_bits - _TYPICAL_VALUE_BITS) / 3,
        duplicates=profile.duplicate_share if profile else 0,
        generated=bool(profile and not profile.real),
        narrow=ABSENT,
    )
