"""CSV and its relatives, and ARFF, whose data is CSV below a list of attributes."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any

import pandas as pd
from charset_normalizer import from_bytes

from recommender.data.tables import limits
from recommender.data.tables.cells import PANDAS_GAPS, is_gap, looks_numeric, quoted
from recommender.data.tables.layout import HEAD_ROWS, Grid, find_layout
from recommender.data.tables.names import text_names
from recommender.data.tables.packing import Packed
from recommender.data.tables.source import Code, Source, chunk_rows, reading_call, run
from recommender.errors import InputError

_BLANKS = r"\s+"
_SEPARATORS = ("\t", ";", "|", ",")  # on a tie the comma loses, since it also occurs inside numbers
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_SNIFFED_CHARACTERS = 300_000
_MIN_SNIFFED_LINES = 25
_ONE_GUESS_BYTES = 500_000  # in a smaller file, read_csv guesses each column's type only once

_ARFF_START = re.compile(r"(?:\s*%[^\n]*\n)*+\s*@relation\b", re.IGNORECASE)
_ARFF_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_ARFF_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\S)""",
    re.IGNORECASE | re.MULTILINE,
)
_SKIP_TO_DATA = "next(line for line in file if line.strip().lower().startswith(b'@data'))"


class _Metered(io.RawIOBase):
    """Stops a stream at the limits, which compressed files do not declare."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.size = 0
        self.line = 0
        self.ascii_past_head = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.file.read(len(buffer))
        self.size += len(data)
        self.line = 0 if b"\n" in data or b"\r" in data else self.line + len(data)
        self.ascii_past_head &= self.size < limits.MAX_LINE_BYTES or data.isascii()
        limits.check_size("the unpacked table", self.size, limits.MAX_UNPACKED_BYTES)
        limits.check_size("a line", self.line, limits.MAX_LINE_BYTES)
        buffer[: len(data)] = data
        return len(data)


class TextSource(Source):
    guesses_types = True

    def __init__(self, packed: Packed, target: object) -> None:
        self.packed = packed
        self.notes = []
        self.skipping: list[str] = []
        text, encoding = _decoded_head(packed)
        self.options = (
            self._arff_options(text) if _ARFF_START.match(text) else self._csv_options(text, target)
        )
        if encoding != "utf_8":
            self.options["encoding"] = encoding
        with self._stream() as file:
            self.columns = list(pd.read_csv(file, nrows=1, **self._exact_options()).columns)

    def chunks(self, as_text: Collection[Hashable] = ()) -> Iterator[pd.DataFrame]:
        options = self._exact_options()
        if as_text:
            options["dtype"] = options.get("dtype", {}) | dict.fromkeys(as_text, "str")
        with self._stream() as file:
            yield from pd.read_csv(file, chunksize=chunk_rows(len(self.columns)), **options)

    def code(self, texts: Collection[str]) -> Code:
        options = self.options | gap_options(self.gaps, texts)
        typed = any(looks_numeric(text) or text.lower() in ("true", "false") for text in texts)
        if typed and self.meter.size > _ONE_GUESS_BYTES:
            options["low_memory"] = False
        if not self.meter.ascii_past_head:
            options["encoding_errors"] = "replace"

        def read(file: str, indent: str) -> str:
            call = reading_call("read_csv", file, options, indent)
            return "\n".join([*(indent + line for line in self.skipping), call])

        return self.packed.code(read, by_path=self.packed.pandas_unpacks and not self.skipping)

    def _exact_options(self) -> dict[str, Any]:
        """The options of which `code` leaves out those that make no difference to this file."""
        exact = {"keep_default_na": False, "low_memory": False, "encoding_errors": "replace"}
        return self.options | exact | {"na_values": all_gaps(self.gaps)}

    @contextmanager
    def _stream(self) -> Iterator[IO[bytes]]:
        with self.packed.open() as file:
            run(self.skipping, file=file)
            self.meter = _Metered(file)
            yield io.BufferedReader(self.meter, 2**18)

    def _csv_options(self, text: str, target: object) -> dict[str, Any]:
        if re.match(r"\s*(\[\s*)?\{\s*\"|\s*<(\?xml|!doctype|html)", text, re.IGNORECASE):
            raise InputError("file", "this is JSON, XML or a web page; save the table as CSV or Parquet")
        lines = _first_lines(text)
        separator = _separator(lines)
        layout = find_layout(grid := _split(lines, separator), target)
        limits.check_columns(max(map(len, grid)))
        self.notes = layout.notes()
        self.gaps = layout.gaps()
        self.decimal_comma = layout.decimal_comma()
        options = ({} if separator == "," else {"sep": separator}) | layout.options()
        if (
            separator != _BLANKS
            and any(f"{separator} " in line for line in lines)
            and _split(lines, separator, skip_blanks=False) != grid
        ):
            options["skipinitialspace"] = True
        if "skiprows" in options and lines[0].endswith("\r"):
            options["lineterminator"] = "\r"  # or pandas miscounts the empty lines that it skips
        if self.decimal_comma and separator != ",":
            options["decimal"] = ","
        # pandas takes the first column for row names when rows are longer than the header.
        width = len(grid[layout.start])
        longer = [row for row in layout.body if len(row) > width]
        if longer and not any(row[-1].strip() for row in longer):
            options["index_col"] = False
        elif (
            longer
            and longer[0] is layout.body[0]
            and (width in map(len, layout.body) or len(longer) < len(layout.body) / 2)
        ):
            raise InputError("file", f"line {layout.start + 2} has more fields than the header")
        return options

    def _arff_options(self, text: str) -> dict[str, Any]:
        data = _ARFF_DATA.search(text)
        attributes = _ARFF_ATTRIBUTE.findall(text[: data.start()]) if data else []
        if not data or not attributes:
            raise InputError("file", "the ARFF file has no @attribute lines followed by @data")
        limits.check_columns(len(attributes))
        rows = re.sub(r"(?m)^\s*%.*", "", text[data.end() : data.end() + _SNIFFED_CHARACTERS])
        if rows.lstrip().startswith("{"):
            raise InputError("file", "sparse ARFF is not read; save it as dense ARFF or as CSV")
        names = text_names("".join(spellings) for *spellings, _ in attributes)
        nominal = [name for name, (*_, kind) in zip(names, attributes, strict=True) if kind == "{"]
        self.declared_categories = set(nominal)
        self.skipping = [_SKIP_TO_DATA]
        self.gaps = ["?"]
        self.decimal_comma = False
        options: dict[str, Any] = {"names": names, "comment": "%", "skipinitialspace": True}
        if "," not in rows:
            options["sep"] = _BLANKS
        if rows.count("'") >= rows.count('"'):
            options["quotechar"] = "'"
        if "\\" in rows:
            options["escapechar"] = "\\"
        return options | ({"dtype": dict.fromkeys(nominal, "str")} if nominal else {})


def all_gaps(gaps: list[str]) -> list[str]:
    return sorted(PANDAS_GAPS.union(gaps) - {"None"})


def gap_options(gaps: list[str], texts: Collection[str]) -> dict[str, Any]:
    """The fewest options with which pandas takes `gaps` for gaps, and keeps a level such as 'None'."""
    if any(text in PANDAS_GAPS and not is_gap(text) for text in texts):
        return {"keep_default_na": False, "na_values": all_gaps(gaps)}
    unusual = [gap for gap in gaps if gap not in PANDAS_GAPS]
    return {"na_values": unusual} if unusual else {}


def _decoded_head(packed: Packed) -> tuple[str, str]:
    head = packed.head(limits.MAX_LINE_BYTES)
    if not head.strip():
        raise InputError("file", "the file is empty")
    if len(head) == limits.MAX_LINE_BYTES:
        line_end = max(head.rfind(b"\n"), head.rfind(b"\r"))
        limits.check_size("a line", len(head) + (line_end < 0), limits.MAX_LINE_BYTES)
        # A cut on a multiple of four bytes, before an ASCII one, splits no character.
        head = head[: next((at for at in range(line_end // 4 * 4, 0, -4) if head[at] < 128), line_end)]
    match = from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf).best()
    text = str(match or "")
    if not match or len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:4096])) > len(text[:4096]) / 50:
        raise InputError(
            "file", f"{quoted(packed.member or packed.shown)} is not CSV, Parquet, Excel or ARFF"
        )
    return text.lstrip("\ufeff"), match.encoding


def _first_lines(text: str) -> list[str]:
    lines, size = [], 0
    for line in islice(io.StringIO(text, newline=""), HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _SNIFFED_CHARACTERS and len(lines) >= _MIN_SNIFFED_LINES:
            break
    return lines


def _split(lines: list[str], separator: str, *, skip_blanks: bool = True) -> Grid:
    if separator == _BLANKS:
        lines, separator = [line.replace("\t", " ").strip() + "\n" for line in lines], " "
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a field too long for the csv module ends the look at the head
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=skip_blanks))
    return rows or [[]]


def _separator(lines: list[str]) -> str:
    def agreement(separator: str) -> float:
        widths = [len(row) for row in _split(lines, separator) if row]
        commonest = Counter(width for width in widths if width > 1).most_common(1)
        return commonest[0][1] / len(widths) if commonest else 0

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.5 and agreement(_BLANKS) > 0.8:
        return _BLANKS
    return best if scores[best] else ","
