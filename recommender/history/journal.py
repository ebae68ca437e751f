"""A line for each finished case, so that a killed run loses only the case in flight."""

import fcntl
import os
from pathlib import Path

import msgspec

from recommender.errors import InputError
from recommender.history.runs import decode_record
from recommender.measure.record import Record


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise InputError("results", f"another run is writing {path}") from None

    def read(self) -> list[Record]:
        self._file.seek(0)
        content = self._file.read()
        *lines, cut_short = content.split(b"\n")
        self._file.truncate(len(content) - len(cut_short))
        records = []
        for number, line in enumerate(lines, 1):
            try:
                records.append(decode_record(line))
            except ValueError as error:
                raise InputError("results", f"line {number} of {self._path} is damaged: {error}") from None
        return records

    def append(self, record: Record) -> None:
        self._file.write(msgspec.json.encode(record) + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())

    def clear(self) -> None:
        self._file.truncate(0)

    def close(self) -> None:
        if not self._path.stat().st_size:
            self._path.unlink()
        self._file.close()
