"""Where rows come from. A source yields them in chunks, and writes the code that reads them all."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recommender.data.tables.names import unused_name
from recommender.errors import InputError

_CHUNK_CELLS = 1_000_000
_MIN_CHUNK_ROWS = 250
_LINE_WIDTH = 100


class Code(NamedTuple):
    lines: list[str]
    modules: tuple[str, ...] = ()  # to import, besides pandas


class Source(ABC):
    columns: list[Hashable]  # as pandas names them
    notes: list[str]
    decimal_comma: bool | None = None  # None when nothing in the table tells
    declared_categories: Collection[Hashable] = ()
    guesses_types = False  # per chunk, so that two chunks may disagree

    @abstractmethod
    def chunks(self, as_text: Collection[Hashable] = ()) -> Iterator[pd.DataFrame]:
        """Every row. A source that guesses types does not for the columns `as_text`."""

    @abstractmethod
    def code(self, texts: Collection[str]) -> Code:
        """Code that binds `frame`. `texts` are values seen in columns of text, which pandas might misread."""


class FrameSource(Source):
    """A table that is already held whole."""

    def __init__(self, frame: pd.DataFrame, code: Code) -> None:
        self.frame = frame
        self.columns = list(frame.columns)
        self.notes = []
        self._code = code

    def chunks(self, as_text: Collection[Hashable] = ()) -> Iterator[pd.DataFrame]:
        step = chunk_rows(len(self.columns))
        return (self.frame.iloc[start : start + step] for start in range(0, len(self.frame), step))

    def code(self, texts: Collection[str]) -> Code:
        return self._code


def memory_source(data: Any, target: Any) -> tuple[Source, Any]:
    """A source for a DataFrame or rows, and the target as one of its columns."""
    separate = pd.api.types.is_list_like(target) and not _is_column(data, target)
    if hasattr(data, "toarray"):
        raise InputError("data", "a sparse matrix is not read; pass its .toarray()")
    if not isinstance(data, pd.DataFrame) and not _has_rows(data):
        raise InputError("data", "give a path, a DataFrame, or a two-dimensional array or list of rows")
    variable = "X" if separate else "frame"
    lines = (
        [] if isinstance(data, pd.DataFrame) else [f"{variable} = pd.DataFrame({variable}).infer_objects()"]
    )
    table = run(lines, **{variable: data})[variable]
    if not separate:
        return FrameSource(table, Code(lines)), target
    labels = np.asarray(target, dtype=object)
    if labels.shape not in ((len(table),), (len(table), 1)):
        raise InputError(
            "target", f"give one label for each of the {len(table):,} rows, not shape {labels.shape}"
        )
    name = unused_name(str(getattr(target, "name", None) or "target"), map(str, table.columns))
    # By position, as in scikit-learn: an index on the labels is ignored.
    joining = ["frame = X.copy(deep=False)", f"frame[{name!r}] = pd.DataFrame(y).to_numpy().ravel()"]
    return FrameSource(run(joining, X=table, y=target)["frame"], Code(lines + joining)), name


def _is_column(data: Any, target: Any) -> bool:
    return isinstance(target, tuple) and isinstance(data, pd.DataFrame) and target in list(data.columns)


def _has_rows(data: Any) -> bool:
    if isinstance(data, np.ndarray):
        return data.ndim == 2 or (data.ndim == 1 and bool(data.dtype.names))
    return isinstance(data, list | tuple) and all(map(pd.api.types.is_list_like, data))


def chunk_rows(columns: int) -> int:
    return max(_MIN_CHUNK_ROWS, _CHUNK_CELLS // max(columns, 1))


def run(lines: Iterable[str], **variables: Any) -> dict[str, Any]:
    """Run generated code, which holds users' text only as literals, and return its variables."""
    namespace = {"pd": pd, **variables}
    exec("\n".join(lines), namespace)
    return namespace


def wrapped(start: str, items: Iterable[str], end: str, indent: str = "") -> str:
    """A call or a literal, on one line if it fits. Lines break between items, never inside one."""
    items = list(items)
    if len(line := f"{indent}{start}{', '.join(items)}{end}") <= _LINE_WIDTH:
        return line
    rows = [""]
    for item in items:
        if rows[-1] and len(indent + rows[-1] + item) + 5 > _LINE_WIDTH:
            rows.append("")
        rows[-1] += f" {item},"
    return "\n".join([indent + start, *(f"{indent}   {row}" for row in rows), indent + end])


def reading_call(function: str, file: str, options: dict[str, Any], indent: str = "") -> str:
    arguments = [file]
    for option, value in options.items():
        if isinstance(value, list):
            arguments.append(wrapped(f"{option}=[", map(repr, value), "]", indent + "    ").lstrip())
        else:
            arguments.append(f"{option}={value!r}")
    return wrapped(f"frame = pd.{function}(", arguments, ")", indent)
