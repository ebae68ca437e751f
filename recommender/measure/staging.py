"""A dataset on disk, from which each fit loads its rows."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from recommender.data.dataset import Dataset
from recommender.data.splits import Rows, positive_class, stratified_order

_WRITE_CELLS = 2**22


class Staged(Struct, frozen=True):
    """Raw values and labels, in `stratified_order`, so that a split is two long reads."""

    folder: str
    features: int
    classes: int
    positive: int
    levels: dict[int, int]  # the number of levels of each column of categories, by position

    def labels(self) -> Rows:
        return np.load(Path(self.folder, "labels.npy"))

    def read(self, rows: Rows) -> NDArray[np.float64]:
        """Each run of neighbouring rows is one read."""
        values = np.empty((len(rows), self.features))
        starts = [0, *(np.flatnonzero(np.diff(rows) != 1) + 1)]
        with Path(self.folder, "values").open("rb") as file:
            for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
                file.seek(int(rows[start]) * self.features * values.itemsize)
                file.readinto(values[start:end].data)
        return values

    def as_input(self, values: NDArray[np.float64]) -> Any:
        """The form that the pipeline takes."""
        if not self.levels:
            return values
        import pandas as pd

        def column(position: int) -> Any:
            if position not in self.levels:
                return values[:, position]
            codes = np.nan_to_num(values[:, position], nan=-1).astype(np.int32)
            return pd.Categorical.from_codes(codes, dtype=_categories(self.levels[position]))

        return pd.DataFrame({f"x{position}": column(position) for position in range(self.features)})


@cache
def _categories(levels: int) -> Any:
    import pandas as pd

    return pd.CategoricalDtype(pd.RangeIndex(levels).astype(str))


def stage(dataset: Dataset, folder: Path) -> Staged:
    order = stratified_order(dataset.labels)
    features = dataset.values.shape[1]
    labels = np.unique(dataset.labels[order], return_inverse=True)[1]
    np.save(folder / "labels.npy", labels)
    with (folder / "values").open("wb") as file:
        for part in np.array_split(order, 1 + len(order) * features // _WRITE_CELLS):
            dataset.values[part].astype(np.float64, copy=False).tofile(file)
    counts = np.bincount(labels)
    return Staged(
        folder=str(folder),
        features=features,
        classes=len(counts),
        positive=positive_class(counts),
        levels={
            position: int(np.nanmax(dataset.values[:, position], initial=0)) + 1
            for position in dataset.categorical
        },
    )
