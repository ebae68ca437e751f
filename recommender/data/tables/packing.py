"""The bytes of a table, taken out of its compression or archive."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from recommender.data.tables import limits
from recommender.data.tables.cells import quoted
from recommender.data.tables.source import Code
from recommender.errors import InputError

ZIP_MAGIC = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, tuple[Any, str]] = {
    rb"\x1f\x8b": (gzip, ".gz"),
    rb"BZh\d1AY&SY": (bz2, ".bz2"),
    rb"\xfd7zXZ\x00": (lzma, ".xz"),
}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip", ".zst", ".tar")
_TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".psv",
    ".data",
    ".dat",
    ".txt",
    ".arff",
    ".parquet",
    ".xlsx",
    ".xls",
)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class Packed:
    path: Path
    shown: str  # the path in the code to paste
    compression: Any = None  # gzip, bz2 or lzma
    member: str | None = None  # of a zip archive
    pandas_unpacks: bool = True  # whether read_csv gets at the table from `shown` alone
    notes: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        return self.compression is None and self.member is None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member is not None:
            with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                yield file
        else:
            with (self.compression.open if self.compression else open)(self.path, "rb") as file:
                yield file

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def code(self, read: Callable[[str, str], str], *, by_path: bool) -> Code:
        """`read` writes the lines that read a given file expression, at a given indent."""
        if by_path:
            return Code([read(repr(self.shown), "")])
        modules: tuple[str, ...] = ()
        opening = f"open({self.shown!r}, 'rb')"
        if self.member is not None:
            modules = ("zipfile",)
            opening = f"zipfile.ZipFile({self.shown!r}) as archive, archive.open({self.member!r})"
        elif self.compression:
            modules = (self.compression.__name__,)
            opening = f"{modules[0]}.{opening}"
        return Code([f"with {opening} as file:", read("file", "    ")], modules)


def unpack(path: Path, shown: str) -> Packed:
    """Go by the content, since downloads and uploads often lose or keep the wrong extension."""
    limits.check_size("the file", path.stat().st_size, limits.MAX_FILE_BYTES)
    start = Packed(path, shown).head(16)
    suffix = PurePosixPath(shown).suffix.lower()
    for magic, (module, usual_suffix) in _COMPRESSIONS.items():
        if re.match(magic, start):
            return Packed(path, shown, compression=module, pandas_unpacks=suffix == usual_suffix)
    if start.startswith(ZIP_MAGIC):
        with zipfile.ZipFile(path) as archive:
            if not is_workbook(archive):
                member, others = _largest_table(archive)
                note = f"Read {quoted(member)}, the largest of the {others + 1} tables in the archive."
                alone = suffix == ".zip" and len(archive.namelist()) == 1
                return Packed(
                    path, shown, member=member, pandas_unpacks=alone, notes=(note,) if others else ()
                )
    return Packed(path, shown, pandas_unpacks=suffix not in _PACKED_SUFFIXES)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _largest_table(archive: zipfile.ZipFile) -> tuple[str, int]:
    files = [
        entry
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    tables = [entry for entry in files if entry.filename.lower().endswith(_TABLE_SUFFIXES)] or files
    if not tables:
        raise InputError("file", "the archive is empty")
    largest = max(tables, key=lambda entry: entry.file_size)
    if largest.flag_bits & 1:
        raise InputError("file", "the archive needs a password; unpack it first")
    limits.check_size("the unpacked table", largest.file_size, limits.MAX_UNPACKED_BYTES)
    return largest.filename, len(tables) - 1
