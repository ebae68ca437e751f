"""Deciding, from a scan of the table, which rows and columns to use and how to read them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recommender.data.tables.cells import quoted
from recommender.data.tables.columns import holds_numbers, reading_rule
from recommender.data.tables.labels import Classes, find_classes, stray_labels
from recommender.data.tables.names import listed, text_names
from recommender.data.tables.numbers import PLAIN
from recommender.data.tables.rule import Rule
from recommender.data.tables.scan import Scan, scan
from recommender.data.tables.source import Source
from recommender.data.tables.usefulness import judge
from recommender.data.tables.witnesses import Witnesses
from recommender.errors import InputError

_REMARKS = 8
_LOOKED_AT = 1000

Chunks = Callable[[Iterable[Hashable]], Iterator[pd.DataFrame]]


@dataclass(frozen=True)
class Plan:
    sample: pd.DataFrame
    labels: NDArray[np.intp]
    target: str
    classes: Classes
    every_row_labelled: bool
    rules: dict[str, Rule]  # for the columns used, in the table's order
    dropped: dict[str, str]
    texts: set[str]  # values met in columns of text
    notes: list[str]


def make_plan(source: Source, chunks: Chunks, target: str, unwanted: set[str], capacity: int | None) -> Plan:
    names = text_names(source.columns)

    def scanned(as_text: Iterable[str]) -> Scan:
        columns = [source.columns[names.index(name)] for name in as_text]
        return scan(
            chunks(columns), names, target, capacity, Witnesses({target, *unwanted}, source.decimal_comma)
        )

    found = scanned(())
    doubtful = found.mixed - unwanted
    if source.guesses_types and not all(
        name != target and _is_plain(found, name, source) for name in doubtful
    ):
        # Some chunks lost their spelling by being read as numbers, and here the spelling matters.
        found = scanned(doubtful)
    return _plan(source, found, target, unwanted)


def _is_plain(found: Scan, name: str, source: Source) -> bool:
    rule = reading_rule(found.sample[name], source.decimal_comma)
    return not source.decimal_comma and rule is not None and rule.after.startswith(PLAIN.after)


def _plan(source: Source, found: Scan, target: str, unwanted: set[str]) -> Plan:
    strays = stray_labels(target, found.counts, found.sample) if found.counts else {}
    counts = {label: count for label, count in found.counts.items() if label not in strays}
    classes = find_classes(target.strip(), counts)
    labels = np.array([classes.code_of.get(label, -1) for label in found.counts], dtype=np.intp)[
        found.spellings
    ]
    sample = found.sample[labels >= 0] if strays else found.sample
    rows = sum(counts.values())
    verdicts: dict[str, Rule | str] = {}
    for name, column in sample.items():
        if (name := str(name)) in unwanted:
            verdicts[name] = "dropped on request"
        elif name != target:
            rule = reading_rule(
                column, source.decimal_comma, declared_category=name in source.declared_categories
            )
            verdicts[name] = (
                judge(name, column, rule, rows + found.unlabelled, found.varying)
                if rule
                else "neither numbers, dates nor text"
            )
    rules = {name: rule for name, rule in verdicts.items() if isinstance(rule, Rule)}
    dropped = {name: reason for name, reason in verdicts.items() if isinstance(reason, str)}
    if not rules:
        reasons = "; ".join(f"{quoted(name)} ({reason})" for name, reason in list(dropped.items())[:_REMARKS])
        raise InputError("file", f"no column is left to learn from: {reasons}")
    notes = [*classes.notes, *_remarks(rules), *strays.values()]
    if found.unlabelled:
        subject = "row has no label and was" if found.unlabelled == 1 else "rows have no label and were"
        notes.insert(0, f"{found.unlabelled:,} {subject} left out.")
    return Plan(
        sample=sample,
        labels=labels[labels >= 0],
        target=target,
        classes=classes,
        every_row_labelled=found.all_rows == rows,
        rules=rules,
        dropped=dropped,
        texts=_texts(found, rules),
        notes=notes,
    )


def _remarks(rules: dict[str, Rule]) -> list[str]:
    remarks = [(name.strip(), remark) for name, rule in rules.items() for remark in rule.remarks]
    notes = [f"Column {quoted(name)} {remark}." for name, remark in remarks[:_REMARKS]]
    if others := list(dict.fromkeys(name for name, _ in remarks[_REMARKS:])):
        notes.append(f"More columns needed such repairs: {listed(others)}.")
    return notes


def _texts(found: Scan, rules: dict[str, Rule]) -> set[str]:
    values = set(found.counts)
    for name, dtype in found.sample.dtypes.items():
        if not holds_numbers(dtype):
            column = found.sample[name]
            is_category = name in rules and rules[str(name)].kind == "category"
            values.update(
                column.unique().tolist() if is_category else map(str, column.dropna().head(_LOOKED_AT))
            )
    return {value for value in values if isinstance(value, str)}
