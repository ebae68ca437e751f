"""A look at the start of a table. It needs pandas, so only a job's subprocess imports it."""

from pathlib import Path

import pandas as pd

from recommender.data.tables.files import base_name, file_source, reporting_damage
from recommender.data.tables.limits import check_columns
from recommender.data.tables.names import loose, shown_names, text_names
from recommender.errors import InputError
from recommender.web.protocol import Column, TableColumns

_ROWS = 2000
_EXAMPLES = 3
_EXAMPLE_CHARS = 24
_FEW_VALUES = 20
_USUAL_TARGETS = ("target", "label", "class", "outcome", "y")


def list_columns(path: Path, name: str) -> TableColumns:
    with reporting_damage(path, base_name(name)):
        source = file_source(path, name, target=-1)
        check_columns(len(source.columns))
        start = next(source.chunks(), pd.DataFrame()).head(_ROWS)
    if start.empty:
        raise InputError("file", "the table has no rows")
    names = shown_names(text_names(source.columns)).values()
    values = {
        name: list(dict.fromkeys(map(str, column.dropna().tolist())))
        for name, (_, column) in zip(names, start.items(), strict=True)
    }
    return TableColumns(
        [Column(name, [text[:_EXAMPLE_CHARS] for text in seen[:_EXAMPLES]]) for name, seen in values.items()],
        _likely_target({name: len(seen) for name, seen in values.items()}),
    )


def _likely_target(distinct: dict[str, int]) -> str:
    """The last column that could hold classes, unless one of those is named like a target."""
    few = [name for name, count in distinct.items() if 0 < count <= _FEW_VALUES]
    named = [name for name in few if loose(name) in _USUAL_TARGETS]
    return (named or few or list(distinct))[-1]
