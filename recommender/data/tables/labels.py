"""From the target's values as they are spelled to classes, or to a refusal."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median
from typing import Any

import pandas as pd

from recommender.data.splits import MIN_ROWS_TO_TEST
from recommender.data.tables import limits
from recommender.data.tables.cells import fold, is_blank, looks_numeric, quoted
from recommender.data.tables.names import listed
from recommender.errors import InputError

_SPELLINGS_PER_CLASS = 3
_FEW_CLASSES = 20
_RARE_ROWS = 10
_FOOTER_ROWS = 10
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale?|sum|summe|gesamt|average|mean)\b.{0,20}")


@dataclass(frozen=True)
class Classes:
    counts: dict[str, int]  # in order of code
    code_of: dict[Any, int]  # for every spelling that is a label
    notes: list[str]


def check_label_count(target: str, labels: Collection[Any]) -> None:
    """Refuse early, so that a price or an identifier does not cost a whole pass."""
    if len(labels) > limits.MAX_CLASSES * _SPELLINGS_PER_CLASS:
        raise _not_classes(target, labels, f"more than {limits.MAX_CLASSES:,} distinct values")


def stray_labels(target: str, counts: dict[Any, int], sample: pd.DataFrame) -> dict[Any, str]:
    """Labels of rows that are not data, each with a note: repeated headers, closing totals and remarks."""
    strays = {}
    if target in counts:
        row = sample[sample[target].isin([target])].iloc[0]
        if sum(str(cell) == name for name, cell in row.items()) > len(row) / 2:
            strays[target] = "The header is repeated among the rows; the repeats were skipped."
    if 1 not in counts.values():
        return strays
    numeric = {label: count for label, count in counts.items() if isinstance(label, int | float)}
    label_sum = sum(label * count for label, count in numeric.items())
    usual = sample.head(100).notna().sum(axis=1).median()
    for _, row in sample.tail(_FOOTER_ROWS).astype(object).iloc[::-1].iterrows():
        cells = row.dropna().tolist()
        is_total = any(isinstance(cell, str) and _TOTAL.fullmatch(fold(cell)) for cell in cells[:3])
        is_total |= row[target] in numeric and row[target] == label_sum / 2 > limits.MIN_CLASS_ROWS
        if counts.get(row[target]) != 1 or not (is_total or len(cells) <= usual / 2):
            break
        strays[row[target]] = (
            f"A closing row, {quoted(cells[0])}, looks like a total or a remark and was skipped."
        )
    return strays


def find_classes(target: str, counts: dict[Any, int]) -> Classes:
    """Codes go by falling count, then by first appearance, so that they do not depend on spelling."""
    keys = _class_keys(list(counts))
    spellings: dict[str, list[Any]] = {}
    for label, key in keys.items():
        spellings.setdefault(key, []).append(label)
    groups = sorted(spellings.values(), key=lambda group: -sum(counts[label] for label in group))
    sizes = {
        _name(max(group, key=counts.__getitem__)): sum(counts[label] for label in group) for group in groups
    }
    notes = _check(target, sizes)
    if merged := [group for group in groups if len(set(map(_name, group))) > 1]:
        notes.append(
            f"Labels that differ only in spelling were taken as one class, such as {listed(merged[0])}."
        )
    return Classes(sizes, {label: code for code, group in enumerate(groups) for label in group}, notes)


def _name(label: Any) -> str:
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label).strip()


def _class_keys(labels: list[Any]) -> dict[Any, str]:
    keys = {label: re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(_name(label))) for label in labels}
    # Where most labels have a twin in another case, as in a set of letters, the case is the label.
    letters = {_name(label) for label in labels if len(_name(label)) == 1}
    if len(letters) - len(set(map(fold, letters))) > 5:
        return {label: _name(label) for label in labels}
    return keys


def _numbers(labels: Collection[Any]) -> bool:
    present = [text for text in map(str, labels) if not is_blank(text)]
    return sum(map(looks_numeric, present)) >= 0.9 * len(present)


def _not_classes(target: str, labels: Collection[Any], cause: str) -> InputError:
    if _numbers(labels):
        return InputError(
            "target",
            f"{quoted(target)} holds numbers with {cause}, so this is a regression problem; "
            "only classification is covered. Choose a column of classes, or cut this one into bands",
        )
    return InputError("target", f"{quoted(target)} has {cause}, so it does not look like a column of classes")


def _check(target: str, sizes: dict[str, int]) -> list[str]:
    rows, classes = sum(sizes.values()), len(sizes)
    if rows < limits.MIN_ROWS:
        raise InputError(
            "target",
            f"comparing classifiers needs at least {limits.MIN_ROWS} rows with a label in {quoted(target)}, "
            f"and the table has {rows}",
        )
    many_numbers = classes > _FEW_CLASSES and _numbers(sizes)
    if classes > min(limits.MAX_CLASSES, rows / 2) or (many_numbers and _is_quantity(sizes)):
        raise _not_classes(target, sizes, f"{classes:,} distinct values in {rows:,} rows")
    if classes == 1:
        raise InputError(
            "target", f"every label in {quoted(target)} is {listed(list(sizes))}; two classes are needed"
        )
    if sorted(sizes.values())[-2] < limits.MIN_CLASS_ROWS:
        raise InputError(
            "target",
            f"two classes of at least {limits.MIN_CLASS_ROWS} rows are needed, "
            f"and {quoted(target)} has {_with_sizes(sizes)}",
        )
    notes = []
    if many_numbers:
        notes.append(
            f"The {classes} numbers in {quoted(target)} were taken as classes. "
            "If they measure a quantity, this is a regression problem and the advice does not apply."
        )
    if untested := {name: size for name, size in sizes.items() if size < MIN_ROWS_TO_TEST}:
        notes.append(f"Too rare to evaluate, and in no score: {_with_sizes(untested)}.")
    rare = max(_RARE_ROWS, min(50, rows / classes / 5))
    if scarce := {name: size for name, size in sizes.items() if MIN_ROWS_TO_TEST <= size < rare}:
        notes.append(f"Very rare, so that scores rest on few test rows: {_with_sizes(scarce)}.")
    return notes


def _is_quantity(sizes: dict[str, int]) -> bool:
    """Class numbers are whole, and either nearly consecutive or few and well used."""
    numbers = [name for name in sizes if looks_numeric(name)]
    if not all(re.fullmatch(r"-?\d{1,18}", name) for name in numbers):
        return True
    values = sorted(map(int, numbers))
    scattered = values[-1] - values[0] > 2 * len(values)
    rounded = math.gcd(*values) >= 50
    typical = median(sizes.values())
    return typical < limits.MIN_CLASS_ROWS or (scattered and (rounded or len(values) > 100 or typical < 20))


def _with_sizes(sizes: dict[str, int], most: int = 10) -> str:
    shown = [
        f"class {quoted(name)} ({size:,} row{'s' * (size > 1)})" for name, size in list(sizes.items())[:most]
    ]
    return ", ".join(shown) + (f" and {len(sizes) - most:,} more" if len(sizes) > most else "")
