"""One pass over a source: count its labels, and keep a uniform sample of its rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from recommender.data.splits import SEED
from recommender.data.tables.cells import is_gap, quoted
from recommender.data.tables.columns import holds_numbers, is_nested
from recommender.data.tables.labels import check_label_count
from recommender.data.tables.witnesses import Witnesses
from recommender.errors import InputError

ROWS_PER_CLASS = 10
_WITNESS = -1.0  # below every random key


@dataclass(frozen=True)
class Scan:
    sample: pd.DataFrame  # in the source's order; the index counts labelled rows
    spellings: NDArray[np.intp]  # of each sampled row's label, as a position in `counts`
    counts: dict[Any, int]  # of each label as it is spelled, in order of first appearance
    all_rows: int
    unlabelled: int  # wholly empty rows aside
    varying: Collection[str]  # columns known to hold two values, whatever the sample shows
    mixed: set[str]  # columns whose type differs between chunks


class _Reservoir:
    """The rows with the lowest random keys, and those with the lowest keys in each class."""

    def __init__(self, capacity: int | None) -> None:
        self.capacity = capacity
        self.frames: list[pd.DataFrame] = []
        self.keys = np.empty(0)
        self.spellings = np.empty(0, dtype=np.intp)
        self.highest_key = 1.0

    def add(self, frame: pd.DataFrame, keys: NDArray[np.float64], spellings: NDArray[np.intp]) -> None:
        if self.highest_key < 1:
            kept = (keys <= self.highest_key) | _lowest_in_class(keys, spellings)
            frame, keys, spellings = frame[kept], keys[kept], spellings[kept]
        self.frames.append(frame)
        self.keys = np.concatenate([self.keys, keys])
        self.spellings = np.concatenate([self.spellings, spellings])
        if self.capacity is not None and len(self.keys) > 1.5 * self.capacity:
            self.shrink()

    def shrink(self) -> None:
        if self.capacity is None or len(self.keys) <= self.capacity:
            return
        needed = _lowest_in_class(self.keys, self.spellings) | (self.keys == _WITNESS)
        order = np.argsort(np.where(needed, _WITNESS, self.keys), kind="stable")
        size = max(self.capacity, int(needed.sum()))
        if size == len(order):
            return
        self.highest_key = min(self.highest_key, self.keys[order[size]])
        kept = np.zeros(len(order), dtype=bool)
        kept[order[:size]] = True
        parts = np.split(kept, np.cumsum([len(frame) for frame in self.frames])[:-1])
        self.frames = [pd.concat([frame[part] for frame, part in zip(self.frames, parts, strict=True)])]
        self.keys, self.spellings = self.keys[kept], self.spellings[kept]


def _lowest_in_class(keys: NDArray[np.float64], classes: NDArray[np.intp]) -> NDArray[np.bool_]:
    # A key far above what a class needs cannot be among its lowest, which spares most of the sorting.
    likely = np.flatnonzero(keys * np.bincount(classes)[classes] < 10 * ROWS_PER_CLASS)
    lowest = np.zeros(len(keys), dtype=bool)
    lowest[likely] = pd.Series(keys[likely]).groupby(classes[likely]).rank(method="first") <= ROWS_PER_CLASS
    return lowest


class _LabelCounter:
    def __init__(self, target: str) -> None:
        self.target = target
        self.position: dict[Any, int] = {}
        self.counts = np.zeros(0, dtype=np.intp)

    def count(self, labels: pd.Series) -> NDArray[np.intp]:
        """The position of each row's label among all spellings, or -1 if it has none."""
        if is_nested(labels):
            raise InputError("target", f"{quoted(self.target)} holds lists; each row needs a single label")
        codes, uniques = pd.factorize(labels)
        positions = [
            -1 if is_gap(label) else self.position.setdefault(label, len(self.position))
            for label in uniques.tolist()
        ]
        check_label_count(self.target, self.position)
        spellings = np.array([*positions, -1], dtype=np.intp)[codes]
        counts = np.bincount(spellings[spellings >= 0], minlength=len(self.position))
        counts[: len(self.counts)] += self.counts
        self.counts = counts
        return spellings


class _Types:
    """The types that each column has had in the chunks where it was not empty."""

    def __init__(self) -> None:
        self.kinds: dict[str, set[str]] = defaultdict(set)
        self.dtypes: dict[str, Any] = {}

    def record(self, chunk: pd.DataFrame) -> None:
        for name, dtype, filled in zip(chunk.columns, chunk.dtypes, chunk.notna().any(), strict=True):
            if not filled:
                continue
            if dtype.kind == "b" or (dtype == np.dtype(object) and infer_dtype(chunk[name]) == "boolean"):
                self.kinds[name].add("truth")
            elif holds_numbers(dtype):
                self.kinds[name].add("number")
            else:
                self.kinds[name].add("other")
                self.dtypes[name] = "category" if isinstance(dtype, pd.CategoricalDtype) else dtype

    def mixed(self) -> set[str]:
        return {name for name, kinds in self.kinds.items() if len(kinds) > 1}

    def restored(self, sample: pd.DataFrame) -> pd.DataFrame:
        """Joining chunks loses a type when one of them is empty, or has other categories."""
        dtypes = self.dtypes | dict.fromkeys(self.mixed(), object)
        lost = {name: dtype for name, dtype in dtypes.items() if sample[name].dtype != dtype}
        return sample.astype(lost) if lost else sample


def scan(
    chunks: Iterable[pd.DataFrame], names: list[str], target: str, capacity: int | None, witnesses: Witnesses
) -> Scan:
    random = np.random.default_rng(SEED)
    reservoir, counter = _Reservoir(capacity), _LabelCounter(target)
    types = _Types()
    index = pd.Index(names)
    all_rows = rows = unlabelled = 0
    for chunk in chunks:
        # A copy joins the parser's one block per column, which makes wide tables several times faster.
        chunk = chunk.set_axis(index, axis=1).copy()
        all_rows += len(chunk)
        types.record(chunk)
        spellings = counter.count(chunk[target])
        if not (labelled := spellings >= 0).all():
            unlabelled += int(chunk[~labelled].notna().any(axis=1).sum())
            chunk, spellings = chunk[labelled], spellings[labelled]
        chunk.index = pd.RangeIndex(rows, rows + len(chunk))
        keys = random.random(len(chunk))
        if capacity is not None and rows + len(chunk) > capacity and len(chunk):
            if rows <= capacity and rows:  # only now is it clear that there will be a sample
                earlier = [witnesses.pick(frame) for frame in reservoir.frames if len(frame)]
                reservoir.keys[np.concatenate(earlier)] = _WITNESS
            keys[witnesses.pick(chunk)] = _WITNESS
        rows += len(chunk)
        reservoir.add(chunk, keys, spellings)
    reservoir.shrink()
    sample = pd.concat(reservoir.frames) if reservoir.frames else pd.DataFrame(columns=index)
    return Scan(
        sample=types.restored(sample),
        spellings=reservoir.spellings,
        counts=dict(zip(counter.position, counter.counts.tolist(), strict=True)),
        all_rows=all_rows,
        unlabelled=unlabelled,
        varying=witnesses.seen["variety"],
        mixed=types.mixed(),
    )
