"""Finding the table in the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from recommender.data.tables.cells import is_blank, is_gap, looks_numeric
from recommender.data.tables.names import as_position, loose
from recommender.data.tables.numbers import uses_decimal_comma

HEAD_ROWS = 300
_TITLE_ROWS = 100
_VOTING_COLUMNS = 300
_DATE = re.compile(r"\s*\d+[-/]\w+[-/]\d+")

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    start: int  # the row of the header or, without one, of the first data
    has_header: bool
    has_units: bool  # in the row below the header
    has_title: bool
    names_target: bool
    body: Grid

    def options(self) -> dict[str, Any]:
        """For pandas' readers."""
        options: dict[str, Any] = {} if self.has_header else {"header": None}
        if self.has_units:
            options["skiprows"] = [*range(self.start), self.start + 1]
        elif self.start:
            options["skiprows"] = self.start
        return options

    def notes(self) -> list[str]:
        notes = []
        if self.has_title:
            notes.append(f"The table starts at row {self.start + 1}; the text above it was skipped.")
        if not self.has_header:
            notes.append(
                "The first row looks like data, not a header, so columns are named by position from 0."
            )
        if self.has_units:
            notes.append(f"Row {self.start + 2} looks like units or a second header, and was skipped.")
        return notes

    def values(self) -> set[str]:
        return {cell for row in self.body for cell in row}

    def gaps(self) -> list[str]:
        return sorted(filter(is_gap, self.values()))

    def decimal_comma(self) -> bool | None:
        return uses_decimal_comma(self.values())


def find_layout(grid: Grid, target: object) -> Layout:
    filled = [sum(1 for cell in row if cell.strip()) for row in grid]
    counts = sorted(count for count in filled if count) or [0]
    usual = counts[len(counts) // 2]
    full = [at for at, count in enumerate(filled[:_TITLE_ROWS]) if count > max(usual / 2, min(usual - 1, 1))]
    named = _row_naming(target, grid, [*full, *range(min(len(grid), 1))])
    start = named if named is not None else _first_row(grid, full, filled, usual)
    body = [row for row, count in zip(grid[start + 1 :], filled[start + 1 :], strict=True) if count]
    has_header = named is not None or not body or _is_header(grid[start], body)
    has_units = has_header and len(body) > 5 and filled[start + 1] > 0 and _is_units(body[0], body[1:])
    return Layout(
        start=start,
        has_header=has_header,
        has_units=has_units,
        has_title=any(filled[:start]),
        names_target=named is not None,
        body=body[has_units:] if has_header else [grid[start], *body],
    )


def _row_naming(target: object, grid: Grid, candidates: list[int]) -> int | None:
    if as_position(target) is not None:
        return None
    wanted = loose(target)
    rows = (at for at in candidates if wanted in map(loose, grid[at]))
    first = next(rows, None)
    # In a file without a header, the name may well be one of the labels.
    return first if first is not None and _is_header(grid[first], grid[first + 1 :], lenient=True) else None


def _first_row(grid: Grid, candidates: list[int], filled: list[int], usual: int) -> int:
    """The first row as wide as the table, unless it is a sparser line or a comment above a real header."""
    for at in candidates:
        below = next((row for row in candidates if row > at), None)
        if below is None:
            return at
        sparser = filled[at] < min(usual, filled[below])
        if not (sparser or grid[at][0].startswith("#")) or not _is_header(grid[below], grid[below + 1 :]):
            return at
    return 0


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or bool(_DATE.match(cell))


def _cells_over(row: Sequence[str], body: Grid) -> tuple[list[str], list[bool]]:
    """The row's cells over columns of numbers, and whether those over categories recur below."""
    over_numbers, recurring = [], []
    for at in list(range(len(row)))[-_VOTING_COLUMNS:]:
        below = [other[at].strip() for other in body if at < len(other) and not is_blank(other[at])]
        if below and sum(map(_is_value, below[:50])) >= 0.9 * len(below[:50]):
            over_numbers.append(row[at])
        elif below and len(set(below)) <= len(below) / 2 and not is_blank(row[at]):
            recurring.append(row[at].strip() in below)
    return over_numbers, recurring


def _is_word(cell: str) -> bool:
    return not is_blank(cell) and not _is_value(cell)


def _is_header(row: Sequence[str], body: Grid, *, lenient: bool = False) -> bool:
    names = [cell.strip() for cell in row if cell.strip()]
    if len(names) > 2 and any(names == [str(at + first) for at in range(len(names))] for first in (0, 1)):
        return True
    over_numbers, recurring = _cells_over(row, body)
    if words := sum(map(_is_word, over_numbers)):
        return (
            lenient or words > len(over_numbers) / 4 or (not any(recurring) and len(set(names)) == len(names))
        )
    if lenient and not over_numbers:
        return not recurring or len(set(names)) == len(names) or not all(recurring)
    # Numbers that name columns, such as years or wavelengths, are in order.
    numbers = [(len(cell.partition(".")[0]), cell) for cell in over_numbers if not is_blank(cell)]
    if not lenient and sorted(set(numbers)) not in (numbers, numbers[::-1]):
        return False
    if recurring:
        return sum(recurring) <= (0 if over_numbers else len(recurring) / 4)
    return not over_numbers or lenient


def _is_units(row: Sequence[str], body: Grid) -> bool:
    over_numbers, recurring = _cells_over(row, body)
    return any(map(_is_word, over_numbers)) and not any(map(_is_value, over_numbers)) and not any(recurring)
