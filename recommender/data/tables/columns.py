"""What a column holds, and the rule that reads it."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_timedelta64_dtype

from recommender.data.tables.cells import fold, is_blank, is_gap, looks_numeric, quoted
from recommender.data.tables.dates import date_rule, stored_date_rule, with_time_of_day
from recommender.data.tables.numbers import common_unit, number_rule
from recommender.data.tables.rule import AS_TEXT, Rule

LARGEST = 3e38  # trees work in float32
MAX_LEVELS = 5000

_FLOAT = ".astype(float)"
_TRUTH = ".str.strip().str.lower().map({'false': 0, 'true': 1})"
_TEXT_DTYPE = pd.Series(["text"]).dtype
FEW_LEVELS = 20
_LOOKED_AT = 200


def holds_numbers(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "iufb"


def is_nested(column: pd.Series) -> bool:
    if column.dtype == object:
        first = column.dropna().head(_LOOKED_AT)
        return infer_dtype(column, skipna=True) in ("mixed", "mixed-integer") and any(
            map(pd.api.types.is_list_like, first)
        )
    return isinstance(column.dtype, pd.ArrowDtype) and column.dtype.pyarrow_dtype.num_fields > 0


def reading_rule(
    column: pd.Series, decimal_comma: bool | None, *, declared_category: bool = False, tolerant: bool = False
) -> Rule | None:
    """How to read the column, or None if its cells are neither numbers, dates nor text.

    If `tolerant`, what is mostly numbers or dates is read as such, however much else there is.
    """
    if holds_numbers(column.dtype):
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind != "b"
        return Rule("number", after="" if plain else _FLOAT)
    if is_datetime64_any_dtype(column):
        return stored_date_rule(column)
    if is_timedelta64_dtype(column):
        return Rule("number", after=".dt.total_seconds()")
    if column.dtype.kind == "c" or is_nested(column):
        return None
    if column.dtype == object and infer_dtype(column, skipna=True) == "boolean":
        return Rule("number", after=".astype('boolean')" + _FLOAT)
    levels = _Levels(column)
    is_category = declared_category or isinstance(column.dtype, pd.CategoricalDtype)
    typed = None if is_category else _typed_rule(levels, decimal_comma)
    if typed and not tolerant:
        typed = _if_it_fits(typed, levels)
    return typed or _category_rule(levels.texts, levels.preparation)


class _Levels:
    """A column's distinct values, with their counts and their stripped texts."""

    def __init__(self, column: pd.Series) -> None:
        counts = column.value_counts(sort=False)
        counts = counts[counts > 0]
        self.counts = counts.to_numpy(dtype=int)
        self.values = pd.Series(counts.index.array, dtype=column.dtype)
        stored = self.values.tolist()
        self.strings = [value for value in stored if isinstance(value, str)]
        self.texts = [str(value).strip() for value in stored]
        self.is_text = column.dtype == _TEXT_DTYPE and len(self.strings) == len(stored)
        self.preparation = "" if self.is_text else AS_TEXT  # from the column to `texts`
        if self.texts != (stored if self.is_text else list(map(str, stored))):
            self.preparation += ".str.strip()"

    def typical(self) -> list[str]:
        """Some of the texts that are not blank, the commoner ones more often."""
        some = range(0, len(self.texts), max(1, len(self.texts) // _LOOKED_AT))
        filled = [at for at in some if not is_blank(self.texts[at])]
        repeats = np.ceil(self.counts[filled] * _LOOKED_AT / self.counts[filled].sum()).astype(int)
        return [self.texts[at] for at in np.repeat(filled, repeats)]


def _typed_rule(levels: _Levels, decimal_comma: bool | None) -> Rule | None:
    """The rule for truth values, dates or numbers written as text, if most of the values look like them."""
    if not (typical := levels.typical()):
        return None
    if {text.lower() for text in typical} <= {"true", "false"}:
        return Rule("number", after=AS_TEXT + _TRUTH + _FLOAT)
    if date := date_rule(typical, levels.texts, levels.preparation):
        return with_time_of_day(date, levels.values)
    unit = common_unit(typical) if len(levels.texts) > FEW_LEVELS else ""
    if not unit and sum(map(looks_numeric, typical)) < len(typical) / 2:
        return None
    rule = number_rule(levels.strings, decimal_comma, unit)
    return rule if levels.is_text else rule.then(_FLOAT)


def _if_it_fits(rule: Rule, levels: _Levels) -> Rule | None:
    read = rule.apply(levels.values).notna().to_numpy()
    odd = [at for at in np.flatnonzero(~read) if not is_blank(levels.texts[at])]
    if not odd:
        return rule
    odd_rows = levels.counts[odd].sum()
    rows = odd_rows + levels.counts[read].sum()
    # Codes such as 250 and V57 are categories, and so is a short scale such as 1, 2, "3 or more".
    if read.sum() > FEW_LEVELS and len(odd) <= 5:
        allowed = 0.5
    else:
        allowed = 0.1 if odd_rows == 1 or too_many_levels(len(read), rows) else 0.01
    if odd_rows > allowed * rows:
        return None
    what, example = "numbers" if rule.kind == "number" else "dates", quoted(levels.texts[odd[0]])
    return rule.remarking(f"holds {what}; values that are not, such as {example}, were read as gaps")


def _category_rule(texts: list[str], preparation: str) -> Rule:
    rule = Rule("category", after=preparation)
    levels = set(texts)
    if len(levels) > MAX_LEVELS:
        return rule
    if gaps := sorted(filter(is_gap, levels)):
        rule = rule.then(f".mask(lambda text: text.isin({gaps!r}))")
    # In short codes, such as Aa and aa, the case may be all that matters.
    words = [level for level in levels.difference(gaps) if len(level) > 2]
    if len(set(map(fold, words))) < len(words):
        rule = rule.then(".str.normalize('NFKC').str.lower().str.replace(' +', ' ', regex=True)")
        rule = rule.remarking("has values that differ only in case or blanks; they were taken as the same")
    return rule


def too_many_levels(levels: int, rows: int) -> bool:
    return levels > MAX_LEVELS or (levels > rows / 2 and levels > FEW_LEVELS) or levels == rows > 10
