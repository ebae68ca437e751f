"""Parquet files and workbooks."""

import io
import re
import zipfile
from collections.abc import Collection, Hashable, Iterator
from functools import partial
from typing import IO, Any

import pandas as pd

from recommender.data.tables import limits
from recommender.data.tables.cells import quoted
from recommender.data.tables.delimited import all_gaps, gap_options
from recommender.data.tables.layout import HEAD_ROWS, Layout, find_layout
from recommender.data.tables.numbers import uses_decimal_comma
from recommender.data.tables.packing import Packed, is_workbook
from recommender.data.tables.source import Code, FrameSource, Source, chunk_rows, reading_call
from recommender.errors import InputError

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')


def _whole_file_code(packed: Packed, function: str, options: dict[str, Any]) -> Code:
    def read(file: str, indent: str) -> str:
        return reading_call(function, file, options, indent)

    return packed.code(read, by_path=packed.is_plain)


class ParquetSource(Source):
    def __init__(self, packed: Packed) -> None:
        from pyarrow import parquet

        self.packed = packed
        self.notes = []
        self._reader = partial(parquet.ParquetFile, buffer_size=2**16, pre_buffer=False)
        with packed.open() as file:
            table = self._reader(file)
            limits.check_columns(len(table.schema_arrow))
            groups = range(table.num_row_groups)
            stored = sum(table.metadata.row_group(group).total_byte_size for group in groups)
            # Repeated values take almost no room, so every cell counts for a byte at least.
            unpacked = max(stored, table.metadata.num_rows * len(table.schema_arrow))
            limits.check_size("the unpacked table", unpacked, limits.MAX_UNPACKED_BYTES)
            self.columns = list(table.schema_arrow.empty_table().to_pandas().columns)

    def chunks(self, as_text: Collection[Hashable] = ()) -> Iterator[pd.DataFrame]:
        with self.packed.open() as file:
            for batch in self._reader(file).iter_batches(chunk_rows(len(self.columns)), use_threads=False):
                yield batch.to_pandas(use_threads=False)

    def code(self, texts: Collection[str]) -> Code:
        return _whole_file_code(self.packed, "read_parquet", {})


class SheetSource(FrameSource):
    """The largest sheet that has the target, or the largest of all."""

    def __init__(self, packed: Packed, target: object) -> None:
        content = packed.head(limits.MAX_WORKBOOK_BYTES + 1)
        limits.check_size("the workbook", len(content), limits.MAX_WORKBOOK_BYTES)
        _check_unpacked(io.BytesIO(content))
        with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
            sheets = [_Sheet(book, str(name), target) for name in book.sheet_names]
            sheet = max(sheets, key=lambda sheet: (sheet.layout.names_target, sheet.cells))
            if not sheet.cells:
                raise InputError("file", "the workbook is empty")
            self.options: dict[str, Any] = {"engine": "calamine"} | sheet.layout.options()
            if len(sheets) > 1:
                self.options["sheet_name"] = sheet.name
            if comma := uses_decimal_comma(sheet.texts):
                self.options["dtype"] = "object"  # or pandas would take the text 1.234 for a fraction
            self.gaps = sheet.layout.gaps()
            frame = pd.read_excel(book, keep_default_na=False, na_values=all_gaps(self.gaps), **self.options)
        super().__init__(frame, Code([]))
        self.packed = packed
        self.decimal_comma = comma
        if sum(other.cells > 0 for other in sheets) > 1:
            self.notes.append(f"Read the sheet {quoted(sheet.name)}, one of {len(sheets)} in the workbook.")
        self.notes += sheet.layout.notes()

    def code(self, texts: Collection[str]) -> Code:
        return _whole_file_code(self.packed, "read_excel", self.options | gap_options(self.gaps, texts))


class _Sheet:
    def __init__(self, book: pd.ExcelFile, name: str, target: object) -> None:
        sheet = book.book.get_sheet_by_name(name)
        rows = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS) if sheet.height else []
        self.name = name
        self.cells: int = sheet.height * sheet.width
        self.texts = {cell for row in rows for cell in row if isinstance(cell, str)}
        grid = [[str(cell).removesuffix(".0") for cell in row] for row in rows]
        self.layout: Layout = find_layout(grid or [[]], target)


def _check_unpacked(file: IO[bytes]) -> None:
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if not is_workbook(archive):
            raise InputError("file", "an archive inside an archive is not read; unpack it first")
        size = sum(entry.file_size for entry in archive.infolist())
        limits.check_size("the unpacked workbook", size, limits.MAX_WORKBOOK_BYTES)
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = _DIMENSION.search(part.read(4096))
            # The reader allocates the whole rectangle, even for one stray cell far from the table.
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.MAX_SHEET_CELLS:
                raise InputError(
                    "file",
                    f"a sheet reaches to cell {(corner[1] + corner[2]).decode()}, over the limit of "
                    f"{limits.MAX_SHEET_CELLS:,} cells; clear what is unused, or save it as CSV",
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
