"""What would make every score misleading: columns that give the label away, and duplicate rows."""

import shlex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recommender.data.dataset import Dataset
from recommender.data.splits import SEED
from recommender.data.tables.cells import quoted
from recommender.data.tables.limits import MIN_CLASS_ROWS
from recommender.data.tables.names import listed

_LEAK_ROWS = 4000
_MIN_LEAK_ROWS = 200
_CELLS = 4_000_000
_LEAK_STRENGTH = 0.9
_CLASS_LEAK_STRENGTH = 0.95
_CLASS_LEAK_ROWS = 30
_STATUS_LEVELS = 10
_NAMED_LEAKS = 5
_MANY_DUPLICATES = 0.1


def leak_notes(dataset: Dataset, origins: list[str], classes: list[str]) -> list[str]:
    """`origins` has, for each of the dataset's columns, the table's column that it came from."""
    overall, by_class = _leak_strength(dataset)
    suspects: dict[str, str] = {}
    for at in np.argsort(-overall, kind="stable")[: int((overall >= _LEAK_STRENGTH).sum())]:
        suspects.setdefault(origins[at], "the label")
    for at, code in np.argwhere(by_class >= _CLASS_LEAK_STRENGTH):
        suspects.setdefault(origins[at], f"class {quoted(classes[code])}")
    notes = [
        f"Suspected leak: {quoted(name)} alone gives {what} away. Leave it out with "
        f"--drop{'=' if name.startswith('-') else ' '}{shlex.quote(name)} "
        "if it is not known in time to predict."
        for name, what in list(suspects.items())[:_NAMED_LEAKS]
    ]
    if others := list(suspects)[_NAMED_LEAKS:]:
        notes.append(f"These columns are suspected leaks too: {listed(others)}.")
    return notes


def _leak_strength(dataset: Dataset) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How well a row's neighbour in each column predicts its label, and each class: 0 is chance, 1 always.

    A row never predicts itself, so a column of many levels gains nothing by memorising.
    """
    features = dataset.values.shape[1]
    rows = _balanced_rows(dataset.labels, min(_LEAK_ROWS, max(_MIN_LEAK_ROWS, _CELLS // features)))
    labels = dataset.labels[rows]
    counts = np.bincount(labels)
    shares = counts / len(labels)
    values = dataset.values[rows].T
    values = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values))
    order = np.argsort(values, axis=1, kind="stable")
    values, ordered = np.take_along_axis(values, order, axis=1), labels[order]
    steps = values[:, 1:] != values[:, :-1]
    differs = ordered[:, 1:] != ordered[:, :-1]

    chance = 1 - (shares**2).sum()
    wrong = differs.astype(float)
    for at in dataset.categorical:
        wrong[at, steps[at]] = chance  # the next level is no neighbour
    unavoidable = np.count_nonzero(counts) - 1
    overall = 1 - (wrong.sum(axis=1) - unavoidable) / (chance * (len(labels) - 1))

    # A measurement may well set one class apart. A flag or a status that does so is another outcome.
    by_class = np.zeros((features, len(counts)))
    judged = counts >= _CLASS_LEAK_ROWS
    for at in np.flatnonzero(steps.sum(axis=1) < _STATUS_LEVELS).tolist():
        clashes = np.flatnonzero(differs[at] & ~steps[at])
        missed = np.bincount(ordered[at, np.concatenate([clashes, clashes + 1])], minlength=len(counts))
        by_class[at, judged] = 1 - missed[judged] / (2 * counts * (1 - shares))[judged]
    return overall, by_class


def _balanced_rows(labels: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """Shuffled rows with a like share for each class, so that a rare class weighs as much as any."""
    counts = np.bincount(labels)
    shuffled = np.random.default_rng(SEED).permutation(np.flatnonzero(counts[labels] >= MIN_CLASS_ROWS))
    rank = pd.Series(shuffled).groupby(labels[shuffled]).cumcount().to_numpy()
    return shuffled[rank < max(MIN_CLASS_ROWS, size // int((counts >= MIN_CLASS_ROWS).sum()))]


def duplicate_notes(dataset: Dataset, *, sampled: bool) -> list[str]:
    rows, features = dataset.values.shape
    weights = np.random.default_rng(SEED).integers(2**63, size=features, dtype=np.uint64) * 2 + 1
    hashes = dataset.labels.astype(np.uint64)
    step = max(1, _CELLS // 4 // features)
    for start in range(0, rows, step):
        block = dataset.values[start : start + step]
        hashes[start : start + step] += pd.util.hash_array(block.ravel()).reshape(block.shape) @ weights
    share = 1 - len(pd.unique(hashes)) / rows
    if share < _MANY_DUPLICATES:
        return []
    return [
        f"{share:.0%} of the {'sampled ' * sampled}rows are duplicates of another in every column used. "
        "Copies fall on both sides of a split, so scores may be too high for new data."
    ]
