"""Rows that a sample must not miss, because the loading code has to handle what they hold."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recommender.data.tables.cells import is_blank
from recommender.data.tables.columns import LARGEST, holds_numbers, is_nested, reading_rule
from recommender.data.tables.numbers import PLAIN
from recommender.data.tables.rule import Rule

_ROWS_PER_TRAIT = 200
_LEARNING_ROWS = 5000
_LONGEST_GAP = 8


class Witnesses:
    """Picks, for each column, the first row with a gap, an infinity, an unreadable or a second value."""

    def __init__(self, ignored: Collection[str], decimal_comma: bool | None) -> None:
        self.ignored = ignored
        self.decimal_comma = decimal_comma
        self.seen: dict[str, set[str]] = defaultdict(set)  # trait → columns
        self.spent: Counter[str] = Counter()
        self.first: dict[str, object] = {}
        self.rules: dict[str, Rule | None] = {}

    def pick(self, chunk: pd.DataFrame) -> NDArray[np.bool_]:
        self.picked = np.zeros(len(chunk), dtype=bool)
        numeric = {
            name: holds_numbers(dtype) for name, dtype in chunk.dtypes.items() if name not in self.ignored
        }
        self._watch_numbers(chunk[[name for name in numeric if numeric[name]]])
        for name in numeric:
            if not numeric[name] and not is_nested(column := chunk[name]):
                self._watch_text(str(name), column)
        return self.picked

    def _watch_numbers(self, block: pd.DataFrame) -> None:
        names = list(block.columns)
        numbers = block.to_numpy(dtype=float, na_value=np.nan)
        gaps = np.isnan(numbers)
        for at, (name, empty) in enumerate(zip(names, gaps.all(axis=0), strict=True)):
            if name not in self.first and not empty:
                self.first[name] = numbers[gaps[:, at].argmin(), at]
                self.rules[name] = PLAIN
                self._keep("value", name, ~gaps[:, at])
        first = np.array(
            [value if isinstance(value := self.first.get(name), float) else np.nan for name in names]
        )
        traits = {"gap": gaps, "overflow": np.abs(numbers) >= LARGEST, "variety": (numbers != first) & ~gaps}
        for trait, marks in traits.items():
            for at in np.flatnonzero(marks.any(axis=0)).tolist():
                self._keep(trait, names[at], marks[:, at])

    def _watch_text(self, name: str, column: pd.Series) -> None:
        self._keep("gap", name, column.isna().to_numpy())
        codes, uniques = pd.factorize(column)
        if not len(uniques):
            return
        values = pd.Series(uniques, dtype=column.dtype)
        if name not in self.first:
            self.first[name] = values.iloc[0]
            self.rules[name] = reading_rule(
                column.dropna().head(_LEARNING_ROWS), self.decimal_comma, tolerant=True
            )
            self._keep("value", name, codes >= 0)
        traits = {}
        if name not in self.seen["variety"]:
            traits["variety"] = np.array([value != self.first[name] for value in values.tolist()])
        texts = values.astype(str).str.strip()
        blank = texts.isin(
            [text for text in texts[texts.str.len() <= _LONGEST_GAP].tolist() if is_blank(text)]
        )
        traits |= {f"blank {text}": (texts == text).to_numpy() for text in texts[blank].unique()}
        rule = self.rules[name]
        if rule and rule.kind != "category":
            read = rule.apply(values)
            traits["unreadable"] = (read.isna() & ~blank).to_numpy()
            if rule.kind == "number":
                traits["overflow"] = (read.astype(float).abs() >= LARGEST).to_numpy()
        for trait, marks in traits.items():
            self._keep(trait, name, marks[codes] & (codes >= 0))

    def _keep(self, trait: str, name: str, marks: NDArray[np.bool_]) -> None:
        if name in self.seen[trait] or not marks.any():
            return
        self.seen[trait].add(name)
        if not (marks & self.picked).any() and self.spent[trait] < _ROWS_PER_TRAIT:
            self.spent[trait] += 1
            self.picked[marks.argmax()] = True
