"""The steps of a measurement, inside the process that holds the Spark session."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import numpy as np
import psutil
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from recommender.algorithms.pipeline import Source, build
from recommender.measure.quality import measure_quality
from recommender.measure.record import Fit, Quality
from recommender.measure.spark.cpu import SEES_JVM_THREADS, driver_cpu_seconds
from recommender.measure.spark.events import Blocks, Event, EventLog, Usage
from recommender.measure.spark.failure import ExecutorLostError
from recommender.measure.spark.settings import is_local
from recommender.measure.spark.staging import StagedSplit
from recommender.units import MB

_EXECUTOR_WAIT_SECONDS = 90
_QUIET_SECONDS = 3  # a cluster is complete when no executor has joined for this long
_BUFFER_VALUES = 500_000  # Spark's buffers are sized in rows, which is too much for a wide table
_REPEATED_LATENCY_SECONDS = 0.15


class Driver:
    def __init__(self, settings: dict[str, str], folder: Path) -> None:
        self._spark = SparkSession.builder.config(map=dict(settings)).getOrCreate()
        self._context = cast(Any, self._spark.sparkContext)
        self._context.setLogLevel("ERROR")
        self._local = is_local(settings["spark.master"])
        self._jvm = psutil.Process(self._context._gateway.proc.pid)
        self._listeners = self._context._jsc.sc().listenerBus()
        self._log = EventLog(next(folder.glob("*.inprogress")))
        self._loaded: tuple[object, ...] = ()
        self._loaded_rdds: set[int] = set()
        self._losses_before = 0
        self._wait_for_executors()
        if "spark.sql.shuffle.partitions" not in settings:
            self._spark.conf.set("spark.sql.shuffle.partitions", sum(self.executor_cores()))

    def executor_cores(self) -> list[int]:
        self._events()
        return list(self._log.executor_cores.values())

    def idle_mb(self) -> float:
        """An executor may be out of sight on another machine, so each is taken to match the driver's JVM."""
        jvms = 1 if self._local else 1 + len(self.executor_cores())
        return (psutil.Process().memory_info().rss + jvms * self._jvm.memory_info().rss) / MB

    def upload(self, local: str, uri: str) -> None:
        files, path = self._locate(uri)
        files.moveFromLocalFile(self._locate(local)[1], path)

    def remove(self, uris: list[str]) -> None:
        for files, path in map(self._locate, uris):
            files.delete(path, True)

    def load(self, staged: StagedSplit) -> None:
        """Bring the rows into the executors' memory, where they stay for the next algorithm."""
        self._events()
        wanted = (staged.train, staged.scored, staged.batch, len(self._log.losses))
        if wanted == self._loaded:
            return
        self._staged, self._losses_before = staged, len(self._log.losses)
        self._loaded, self._loaded_rdds = (), set()
        self._spark.catalog.clearCache()
        self._drop_leftovers()
        buffer_rows = min(4096, max(16, _BUFFER_VALUES // staged.features))
        self._spark.conf.set("spark.sql.parquet.columnarReaderBatchSize", buffer_rows)
        self._spark.conf.set("spark.sql.inMemoryColumnarStorage.batchSize", buffer_rows)
        schema = from_arrow_schema(staged.one_row.schema)
        self._train = self._with_vector(self._spark.read.schema(schema).parquet(*staged.train)).cache()
        self._train.count()
        self._train_blocks: Blocks = Usage(self._events(), {}, 1, 0, 0).blocks
        self._batch = self._with_vector(self._spark.read.schema(schema).parquet(*staged.batch)).cache()
        self._batch.count()
        scored = self._spark.read.schema(schema.add("tested", "boolean")).parquet(staged.scored)
        self._scored = self._with_vector(scored)
        self._one_row = self._with_vector(self._spark.createDataFrame(staged.one_row))
        self._loaded, self._loaded_rdds = wanted, set(self._context._jsc.getPersistentRDDs())

    def prepare(self, source: Source) -> None:
        self._pipeline = build(
            source, {"numbers": self._staged.numbers, "categories": self._staged.categories}
        )
        self._drop_leftovers()

    def fit(self) -> float:
        cpu_before = driver_cpu_seconds(self._jvm)
        self._started_at, start = time.time(), time.perf_counter()
        self._model = self._pipeline.fit(self._train)
        self._fit_seconds = time.perf_counter() - start
        self._driver_cpu_seconds = max(0.0, driver_cpu_seconds(self._jvm) - cpu_before)
        return self._fit_seconds

    def assess(self, staging: str) -> Fit:
        """Everything about the last fit."""
        events = self._events()
        cores = sum(self._log.executor_cores.values())
        usage = Usage(
            events, self._train_blocks, cores, self._started_at, self._started_at + self._fit_seconds
        )
        with ThreadPoolExecutor(1) as pool:  # neither step is timed, and saving mostly waits
            saving = pool.submit(self._saved_bytes, f"{staging}/model-{uuid.uuid4().hex[:8]}")
            test_rows, test, train = self._quality()
        predict_seconds, latency_seconds = self._predict_seconds(), self._latency_seconds()
        self.check_executors()
        tasks_in_driver = self._local and SEES_JVM_THREADS
        return Fit(
            split=self._staged.split,
            train_rows=self._staged.train_rows,
            test_rows=test_rows,
            fit_seconds=self._fit_seconds,
            predict_seconds=predict_seconds,
            latency_ms=latency_seconds * 1000,
            cpu_seconds=self._driver_cpu_seconds + (0 if tasks_in_driver else usage.cpu_seconds),
            memory_mb=usage.peak_bytes / MB,
            memory_mb_seconds=usage.byte_seconds / MB,
            disk_mb=(self._staged.train_bytes + usage.disk_bytes + saving.result()) / MB,
            model_mb=saving.result() / MB,
            test=test,
            train=train,
        )

    def check_executors(self) -> None:
        """Spark recovers from a lost executor, but the costs are then those of no one cluster."""
        self._events()
        if lost := self._log.losses[self._losses_before :]:
            raise ExecutorLostError(lost[0])

    def cancel(self) -> None:
        self._context.cancelAllJobs()

    def recover(self) -> None:
        """Wait until no task of an interrupted step is running."""
        tracker = self._context._jsc.sc().statusTracker()
        self.cancel()
        self._events()
        while any(executor.numRunningTasks() for executor in tracker.getExecutorInfos()):
            time.sleep(0.05)

    def _drop_leftovers(self) -> None:
        """Start from the loaded rows alone, whatever the last fit left in the cache or the log."""
        cached = self._context._jsc.getPersistentRDDs()
        for rdd in set(cached) - self._loaded_rdds:
            cached[rdd].unpersist(True)
        self._events()

    def _events(self) -> list[Event]:
        self._listeners.waitUntilEmpty(60_000)
        return self._log.read()

    def _wait_for_executors(self) -> None:
        start = changed = time.monotonic()
        seen: list[int] = []
        while not seen or (not self._local and time.monotonic() - changed < _QUIET_SECONDS):
            if (cores := self.executor_cores()) != seen:
                seen, changed = cores, time.monotonic()
            elif not seen and time.monotonic() - start > _EXECUTOR_WAIT_SECONDS:
                raise TimeoutError(
                    "the cluster gave no executor; check its workers and spark.executor.memory"
                )
            time.sleep(0.1)

    def _locate(self, uri: str) -> tuple[Any, Any]:
        path = getattr(self._context._jvm, "org.apache.hadoop.fs.Path")(uri)
        return path.getFileSystem(self._context._jsc.hadoopConfiguration()), path

    def _with_vector(self, table: DataFrame) -> DataFrame:
        if "vector" not in table.columns:
            return table
        return table.withColumn("vector", array_to_vector(table["vector"]))

    def _saved_bytes(self, uri: str) -> int:
        self._model.save(uri)
        files, path = self._locate(uri)
        size = files.getContentSummary(path).getLength()
        files.delete(path, True)
        return size

    def _quality(self) -> tuple[int, Quality, Quality]:
        predictions = self._model.transform(self._scored)
        # A tree's raw prediction holds counts. The SVM's and one-vs-rest's hold a margin for each class.
        column = "probability" if "probability" in predictions.columns else "rawPrediction"
        table = predictions.select(
            "label", "tested", vector_to_array(predictions[column]).alias("scores")
        ).toArrow()
        labels, tested = table["label"].to_numpy().astype(np.intp), table["tested"].to_numpy()
        scores = table["scores"].combine_chunks().flatten().to_numpy().reshape(len(labels), -1)
        test, train = (
            measure_quality(labels[rows], scores[rows], self._staged.positive) for rows in (tested, ~tested)
        )
        return int(tested.sum()), test, train

    def _predict_seconds(self) -> float:
        start = time.perf_counter()
        self._model.transform(self._batch).select("prediction").write.format("noop").mode("append").save()
        return time.perf_counter() - start

    def _latency_seconds(self) -> float:
        times: list[float] = []
        while len(times) < 3 and sum(times) < _REPEATED_LATENCY_SECONDS:
            start = time.perf_counter()
            self._model.transform(self._one_row).select("prediction").collect()
            times.append(time.perf_counter() - start)
        return min(times)
