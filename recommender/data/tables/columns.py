"""What each column holds, and whether it is of use."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_timedelta64_dtype

from recommender.data.tables.cells import fold, is_blank, is_gap, looks_numeric, quoted
from recommender.data.tables.dates import date_rule, stored_date_rule, with_time_of_day
from recommender.data.tables.numbers import number_rule
from recommender.data.tables.rule import AS_TEXT, Rule

LARGEST = 3e38  # trees work in float32
MAX_LEVELS = 5000

_FINITE = f".where(lambda number: number.abs() < {LARGEST})"
_FLOAT = ".astype(float)"
_TEXT_DTYPE = pd.Series(["text"]).dtype
_FEW_LEVELS = 20
_LOOKED_AT = 200
_ID_NAME = re.compile(
    r"\b(id|uid|uuid|guid|identifier)\b|\b(key|no|nr|nbr|num|number|code|ref|serial|phone)\W*$"
    r"|^(index|idx|row|unnamed \d+)$|(user|customer|client|order|item|product|patient|record|row)id$"
)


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
    column: pd.Series, decimal_comma: bool | None, *, declared_category: bool = False
) -> Rule | None:
    """How to read the column, or None if its cells are neither numbers, dates nor text."""
    if holds_numbers(column.dtype):
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind != "b"
        return Rule("number", after="" if plain else _FLOAT)
    if is_datetime64_any_dtype(column):
        return stored_date_rule(column)
    if is_timedelta64_dtype(column):
        return Rule("number", after=".dt.total_seconds()")
    if column.dtype.kind == "c" or is_nested(column):
        return None
    if infer_dtype(column, skipna=True) == "boolean" and column.dtype == object:
        return Rule("number", after=".astype('boolean')" + _FLOAT)
    counts = column.value_counts(sort=False)
    counts = counts[counts > 0]
    values = counts.index.tolist()
    is_text = column.dtype == _TEXT_DTYPE and all(isinstance(value, str) for value in values)
    texts = values if is_text else list(map(str, values))
    preparation = "" if is_text else AS_TEXT
    if any(text != text.strip() for text in texts):
        preparation += ".str.strip()"
        texts = [text.strip() for text in texts]
    if not declared_category and not isinstance(column.dtype, pd.CategoricalDtype):
        distinct = pd.Series(values, dtype=column.dtype)
        typed = _typed_rule(distinct, texts, counts.to_numpy(dtype=int), preparation, decimal_comma)
        if typed:
            return typed
    return _category_rule(texts, preparation)


def _typed_rule(
    values: pd.Series, texts: list[str], counts: np.ndarray, preparation: str, decimal_comma: bool | None
) -> Rule | None:
    """The rule for truth values, dates or numbers written as text, if nearly all of the values are such."""
    some = [text for text in texts[:: max(1, len(texts) // _LOOKED_AT)] if not is_blank(text)]
    if not some:
        return None
    if {text.lower() for text in some} <= {"true", "false"}:
        rule = Rule(
            "number", after=f"{AS_TEXT}.str.strip().str.lower().map({{'false': 0, 'true': 1}}){_FLOAT}"
        )
    elif date := date_rule(
        [text for text in texts if text[-1:].isalnum() and len(text) > 3] or some, preparation
    ):
        rule = with_time_of_day(date, values)
    elif sum(map(looks_numeric, some)) >= len(some) / 2:
        rule = number_rule([value for value in values.tolist() if isinstance(value, str)], decimal_comma)
        if values.dtype != _TEXT_DTYPE:
            rule = rule.then(_FLOAT)
    else:
        return None
    failed = np.flatnonzero(rule.apply(values).isna())
    odd = [at for at in failed if not is_blank(texts[at])]
    if not odd:
        return rule
    share = counts[odd].sum() / (counts.sum() - counts[failed].sum() + counts[odd].sum())
    # Codes such as 250 and V57 are categories, and so is a short scale such as 1, 2, "3 or more".
    measured = len(texts) - len(failed) > _FEW_LEVELS
    allowed = 0.5 if measured and len(odd) <= 5 else 0.1 if _too_many(len(texts), counts.sum()) else 0.01
    if share > allowed:
        return None
    what = "numbers" if rule.kind == "number" else "dates"
    return rule.remarking(
        f"holds {what}; values that are not, such as {quoted(texts[odd[0]])}, were read as gaps"
    )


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


def _too_many(levels: int, rows: int) -> bool:
    return levels > MAX_LEVELS or (levels > rows / 2 and levels > _FEW_LEVELS) or levels == rows > 10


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
    if rule.kind == "category" and _too_many(len(counts), filled):
        words = np.mean([len(str(level).split()) for level in counts.index[:_LOOKED_AT]])
        return f"{'free text' if words > 4 else 'identifier'}: {len(counts):,} distinct values in {filled:,} rows"
    return rule


def _numeric_identifier(name: str, numbers: np.ndarray, file_rows: int) -> str | None:
    if len(numbers) < _FEW_LEVELS or (numbers[:_LOOKED_AT] % 1).any():
        return None
    span = numbers.max() - numbers.min() + 1
    if span <= len(numbers) / 2 or (numbers % 1).any():
        return None
    distinct = len(np.unique(numbers))
    if distinct == len(numbers) >= _FEW_LEVELS:
        steps = np.diff(numbers)
        in_order = (steps > 0).all() or (steps < 0).all()
        # Measurements that fill so narrow a range would have repeated.
        if span <= file_rows * (1.5 if in_order or distinct < 200 else 5) or (
            in_order and span <= 3 * file_rows
        ):
            return "identifier: a running number"
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().strip()
    if distinct > len(numbers) / 2 and distinct > _FEW_LEVELS and _ID_NAME.search(words):
        return f"identifier: {distinct:,} distinct codes in {len(numbers):,} rows"
    return None
