"""From a path to the source that reads it."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError

from recommender.data.tables.binary import ParquetSource, SheetSource
from recommender.data.tables.cells import quoted
from recommender.data.tables.delimited import TextSource
from recommender.data.tables.packing import ZIP_MAGIC, unpack
from recommender.data.tables.source import Source
from recommender.errors import InputError

_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_OTHER_ARCHIVES = re.compile(rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]", re.DOTALL)
# pandas' and Arrow's parse errors are ValueErrors.
_DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def base_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1] or "table"


def file_source(path: Path, name: str | None, target: object) -> Source:
    path = path.expanduser()
    shown = str(path) if name is None else base_name(name)
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "does not exist"
        if re.match(r"\w\w+:/", shown):
            cause = "is not a local file; download it first"
        raise InputError("file", f"{shown[:300]!r} {cause}")
    if re.match(r"[\w+.-]{2,}:|~", shown):
        shown = f"./{shown}"  # or pandas would take it for a URL or a home folder
    packed = unpack(path, shown)
    start = packed.head(512)
    source: Source
    if start.startswith(b"PAR1") and b"\0" in start:
        source = ParquetSource(packed)
    elif start.startswith((ZIP_MAGIC, _OLD_EXCEL_MAGIC)):
        source = SheetSource(packed, target)
    elif _OTHER_ARCHIVES.match(start):
        raise InputError("file", "only gzip, bz2, xz and zip are unpacked; unpack this archive first")
    else:
        source = TextSource(packed, target)
    source.notes[:0] = packed.notes
    return source


@contextmanager
def reporting_damage(path: Path, name: str) -> Iterator[None]:
    """Turn the readers' errors into one that names the file as the user knows it."""
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, CalamineError) as error:
        cause = str(getattr(error, "strerror", None) or error).replace(str(path), name).strip()
        cause = cause.removeprefix("Error tokenizing data. C error: ")
        raise InputError("file", f"cannot read {quoted(name)}: {cause[:300]}") from error
