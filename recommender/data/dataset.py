"""A labelled table in the one form that the engines measure."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recommender.algorithms.declaration import MAX_ONE_HOT_LEVELS, Columns
from recommender.data.profile import Origin, Profile
from recommender.data.splits import MIN_ROWS_TO_TRAIN

_PROFILE_ROWS = 2000
_CONTINUOUS_VALUES = 32


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    origin: Origin
    family: str
    values: NDArray[np.float64]  # rows × features; NaN is a gap, and a category is its code from 0
    labels: NDArray[np.intp]  # codes from 0, none unused
    categorical: tuple[int, ...] = ()  # positions of the columns of categories

    @property
    def columns(self) -> Columns:
        return self.profile.columns

    @cached_property
    def profile(self) -> Profile:
        rows, features = self.values.shape
        counts = np.bincount(self.labels)
        learnt = counts[counts >= MIN_ROWS_TO_TRAIN]
        shares = (learnt if len(learnt) > 1 else counts) / rows
        sample = self.values[np.random.default_rng(0).choice(rows, min(rows, _PROFILE_ROWS), replace=False)]
        distinct = np.array([len(np.unique(column)) for column in sample.T])
        levels = [len(np.unique(self.values[:, position])) for position in self.categorical]
        digest = hashlib.sha256(np.ascontiguousarray(self.values).data)
        digest.update(self.labels.astype(np.int64).data)
        return Profile(
            name=self.name,
            origin=self.origin,
            family=self.family,
            digest=digest.hexdigest()[:16],
            rows=rows,
            features=features,
            classes=len(shares),
            minority_share=_rounded(shares.min()),
            majority_share=_rounded(shares.max()),
            categorical=len(levels),
            encoded_features=features + sum(min(count, MAX_ONE_HOT_LEVELS) - 1 for count in levels),
            missing_share=_rounded(np.isnan(self.values).mean()),
            value_bits=_rounded(np.log2(distinct).mean()),
            continuous_share=_rounded((distinct > _CONTINUOUS_VALUES).mean()),
            duplicate_share=_rounded(1 - len({row.tobytes() for row in sample}) / len(sample)),
        )


def _rounded(value: float | np.floating) -> float:
    return float(f"{value:.4g}")
