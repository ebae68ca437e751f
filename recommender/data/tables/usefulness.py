"""Whether a column, once read, is worth learning from."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from recommender.data.tables.columns import FEW_LEVELS, LARGEST, holds_numbers, too_many_levels
from recommender.data.tables.rule import Rule

_FINITE = f".where(lambda number: number.abs() < {LARGEST})"
_TELLING_REPEATS = 9
_LOOKED_AT = 200
_ID_NAME = re.compile(
    r"\b(id|uid|uuid|guid|identifier)\b|\b(key|no|nr|nbr|num|number|code|ref|serial|phone)\W*$"
    r"|^(index|idx|row|unnamed \d+)$|(user|customer|client|order|item|product|patient|record|row)id$"
)


def judge(name: str, column: pd.Series, rule: Rule, file_rows: int, varying: Collection[str]) -> Rule | str:
    """The final rule for a column, or the reason to leave it out."""
    read = rule.apply(column) if rule.after else column
    if rule.kind == "number":
        numbers = read.to_numpy(dtype=float)
        if (np.abs(numbers) >= LARGEST).any():
            rule = rule.then(_FINITE).remarking("has infinite or immense values, which were read as gaps")
        present = numbers[np.abs(numbers) < LARGEST]
        filled, single = len(present), len(present) > 0 and present.min() == present.max()
    else:
        counts = read.value_counts(sort=False)
        filled, single = int(counts.sum()), len(counts) == 1
    if not filled:
        return "empty"
    if single and filled == len(column) and not (name in varying and holds_numbers(column.dtype)):
        return "constant"
    if rule.kind == "number":
        return _numeric_identifier(name, present, file_rows) or rule
    if rule.kind == "category" and too_many_levels(len(counts), filled):
        words = np.mean([len(str(level).split()) for level in counts.index[:_LOOKED_AT]])
        what = "free text" if words > 4 else "identifier"
        return f"{what}: {len(counts):,} distinct values in {filled:,} rows"
    return rule


def _numeric_identifier(name: str, numbers: np.ndarray, file_rows: int) -> str | None:
    if len(numbers) < FEW_LEVELS or (numbers[:_LOOKED_AT] % 1).any():
        return None
    span = numbers.max() - numbers.min() + 1
    if span <= len(numbers) / 2 or (numbers % 1).any():
        return None
    distinct = len(np.unique(numbers))
    if distinct == len(numbers) >= FEW_LEVELS:
        steps = np.diff(numbers)
        in_order = (steps > 0).all() or (steps < 0).all()
        # Measurements that fill so narrow a range would have repeated.
        repeats_due = distinct**2 / (2 * span)
        if span <= 3 * file_rows and (in_order or repeats_due >= _TELLING_REPEATS):
            return "identifier: a running number"
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().strip()
    if distinct > len(numbers) / 2 and distinct > FEW_LEVELS and _ID_NAME.search(words):
        return f"identifier: {distinct:,} distinct codes in {len(numbers):,} rows"
    return None
