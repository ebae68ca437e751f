"""The code that turns `frame` into `X` and `y`. The reader runs these same lines on its sample."""

import math
from collections.abc import Hashable
from typing import Any

from recommender.data.tables.dates import PARTS
from recommender.data.tables.labels import Classes
from recommender.data.tables.names import unused_name
from recommender.data.tables.rule import Rule
from recommender.data.tables.source import Code, wrapped


def naming_lines(columns: list[Hashable], names: list[str]) -> list[str]:
    if columns == names:
        return []
    if list(map(str, columns)) == names:
        return ["frame = frame.set_axis([str(name) for name in frame.columns], axis=1)"]
    return [wrapped("frame = frame.set_axis([", map(repr, names), "], axis=1)")]


def label_lines(target: str, classes: Classes, *, every_row_labelled: bool) -> list[str]:
    sizes = list(classes.counts.values())
    codes = {label: code for label, code in classes.code_of.items() if sizes[code] > 1}
    labels = f"frame[{target!r}]"
    if not all(map(_is_literal, codes)):
        labels += ".map(str)"
        codes = {str(label): code for label, code in codes.items()}
    lines = [wrapped("classes = {", (f"{_literal(label)}: {code}" for label, code in codes.items()), "}")]
    if not every_row_labelled or 1 in sizes:
        lines.append(f"frame = frame[{labels}.isin(list(classes))]  # other rows cannot be learnt from")
    return [*lines, f"y = {labels}.map(classes).to_numpy(dtype=int)"]


def _is_literal(label: Any) -> bool:
    return type(label) in (str, int, bool, bytes) or (type(label) is float and math.isfinite(label))


def _literal(label: Any) -> str:
    return repr(int(label) if isinstance(label, float) and label.is_integer() else label)


def feature_lines(names: list[str], rules: dict[str, Rule]) -> list[str]:
    unused = [name for name in names if name not in rules]
    if len(unused) <= len(rules):
        lines = [wrapped("X = frame.drop(columns=[", map(repr, unused), "])")]
    else:
        lines = [wrapped("X = frame[[", map(repr, rules), "]].copy()")]
    alike: dict[Rule, list[str]] = {}
    for name, rule in rules.items():
        if rule.kind not in PARTS and rule.after:
            alike.setdefault(rule, []).append(name)
    for rule, group in alike.items():
        if len(group) == 1:
            lines.append(f"X[{group[0]!r}] = {rule.expression(f'X[{group[0]!r}]')}")
        else:
            lines += [
                wrapped("for name in [", map(repr, group), "]:"),
                f"    X[name] = {rule.expression('X[name]')}",
            ]
    lines += _date_lines(rules)
    if categories := [name for name, rule in rules.items() if rule.kind == "category"]:
        listing = wrapped("text_columns = [", map(repr, categories), "]")
        return [*lines, listing, "X = X.astype(dict.fromkeys(text_columns, 'category'))"]
    return [*lines, "X = X.to_numpy(dtype=float)"]


def _date_lines(rules: dict[str, Rule]) -> list[str]:
    lines = []
    taken = set(rules)
    for name, rule in rules.items():
        if rule.kind in PARTS:
            lines.append(f"when = {rule.expression(f'X.pop({name!r})')}")
            for part, expression in PARTS[rule.kind].items():
                taken.add(column := unused_name(f"{name.strip()}_{part}", taken))
                lines.append(f"X[{column!r}] = {expression}")
    return lines


def script(reading: Code, lines: list[str]) -> str:
    imports = [*(f"import {module}" for module in reading.modules), "import pandas as pd"]
    return "\n".join([*imports, "", *reading.lines, *lines])


def origins(rules: dict[str, Rule]) -> list[str]:
    """For each column of `X`, the table's column that it is made from."""
    plain = [name for name, rule in rules.items() if rule.kind not in PARTS]
    return plain + [name for name, rule in rules.items() for _ in PARTS.get(rule.kind, ())]
