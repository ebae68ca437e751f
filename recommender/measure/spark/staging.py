"""A dataset as Parquet files that every executor can read."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recommender.algorithms.spark_pipeline import takes_named_columns
from recommender.data.dataset import Dataset
from recommender.data.splits import (
    SCORED_TRAIN_ROWS,
    SPLITS,
    Rows,
    positive_class,
    split_rows,
    stratified_order,
)
from recommender.metrics import BATCH_ROWS
from recommender.units import MB

_ROW_GROUP_BYTES = 16 * MB


class StagedSplit(NamedTuple):
    """All that the driver needs to know of one split."""

    split: int
    train: list[str]  # the files of the training rows
    train_rows: int
    train_bytes: int
    scored: str  # the test rows and some training rows, told apart by `tested`
    batch: list[str]  # `BATCH_ROWS` rows
    one_row: pa.Table
    features: int
    numbers: list[str]
    categories: list[str]
    positive: int


class StagedDataset:
    """Writes each file when it is first needed. `publish` takes a local file and gives its URI for Spark."""

    def __init__(self, dataset: Dataset, folder: Path, publish: Callable[[Path], str]) -> None:
        self.dataset = dataset
        self._folder = folder
        self._publish = publish
        self._prefix = uuid.uuid4().hex[:8]
        self._files: dict[str, tuple[str, int]] = {}  # URI and size, by name
        self._order = stratified_order(dataset.labels)
        # One-vs-rest fails on a class with no rows, which is what the order leaves of a class of one row.
        self._labels = np.unique(dataset.labels[self._order], return_inverse=True)[1]
        self._counts = np.bincount(self._labels)
        self._tested_in = np.full(len(self._order), SPLITS)  # rows of very rare classes are in no test part
        for split in range(SPLITS):
            self._tested_in[self.rows(split)[1]] = split

    @property
    def classes(self) -> int:
        return len(self._counts)

    @property
    def uris(self) -> list[str]:
        return [uri for uri, _ in self._files.values()]

    def rows(self, split: int) -> tuple[Rows, Rows]:
        return split_rows(self._labels, split)

    def split(self, split: int, test_rows: int, cores: int) -> StagedSplit:
        train, test = self.rows(split)
        test = test[:test_rows]
        parts = [
            self._file(f"part-{part}-{index}", rows)
            for part in range(SPLITS + 1)
            if part != split
            # A small file is never divided, so there have to be enough of them for every core.
            for index, rows in enumerate(_divide(np.flatnonzero(self._tested_in == part), -(-cores // 4)))
        ]
        scored = np.concatenate([test, train[:SCORED_TRAIN_ROWS]])
        batches = _divide(np.arange(BATCH_ROWS) % len(self._order), cores)
        numbers, categories = self._column_names(train)
        return StagedSplit(
            split=split,
            train=[uri for uri, _ in parts],
            train_rows=len(train),
            train_bytes=sum(size for _, size in parts),
            scored=self._file(f"scored-{split}-{len(test)}", scored, tested_in=split)[0],
            batch=[self._file(f"batch-{cores}-{index}", rows)[0] for index, rows in enumerate(batches)],
            one_row=self._table(train[:1]),
            features=self.dataset.values.shape[1],
            numbers=numbers,
            categories=categories,
            positive=positive_class(self._counts),
        )

    def _column_names(self, train: Rows) -> tuple[list[str], list[str]]:
        values, categorical = self.dataset.values, self.dataset.categorical
        usable = np.ones(values.shape[1], dtype=bool)
        if self.dataset.columns.missing:  # Spark cannot impute a column that has no value
            usable &= ~np.isnan(values)[self._order[train]].all(axis=0)
        usable[list(categorical)] = False
        return [f"x{position}" for position in np.flatnonzero(usable)], [f"x{at}" for at in categorical]

    def _file(self, name: str, rows: Rows, tested_in: int | None = None) -> tuple[str, int]:
        if name not in self._files:
            path = self._folder / f"{self._prefix}-{name}.parquet"
            groups = -(-len(rows) * self.dataset.values[0].nbytes // _ROW_GROUP_BYTES)
            schema = self._table(rows[:1], tested_in).schema
            # Plain encoding keeps a value at 8 bytes, which is what the single-machine engine reads.
            plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            with pq.ParquetWriter(path, schema, **plain) as writer:
                for group in _divide(rows, groups):
                    writer.write_table(self._table(group, tested_in))
            size = path.stat().st_size
            self._files[name] = (self._publish(path), size)
        return self._files[name]

    def _table(self, rows: Rows, tested_in: int | None = None) -> pa.Table:
        values = self.dataset.values[self._order[rows]]
        if takes_named_columns(self.dataset.columns):
            table = {f"x{position}": column for position, column in enumerate(np.ascontiguousarray(values.T))}
        else:
            starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
            table = {"vector": pa.ListArray.from_arrays(starts, values.ravel())}
        table["label"] = self._labels[rows].astype(float)
        if tested_in is not None:
            table["tested"] = self._tested_in[rows] == tested_in
        return pa.table(table)


def _divide(rows: Rows, pieces: int) -> list[Rows]:
    return [piece for piece in np.array_split(rows, pieces) if len(piece)]
