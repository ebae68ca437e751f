"""Scoring rows with a fitted model, against the clock."""

import time
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.data.splits import Rows
from recommender.measure.staging import Staged
from recommender.metrics import BATCH_ROWS

_FIRST_ROWS = 200
_LATENCY_REPEATS = 5
_LATENCY_SECONDS = 0.01
_BATCH_SECONDS = 0.03  # long enough to time well, and to scale to a full batch

Scores = NDArray[np.float64]


class Scorer:
    """Times every call, so that the rows scored for quality also give the time of a batch."""

    def __init__(self, model: Any, staged: Staged, test: Rows) -> None:
        self._predict = model.predict_proba if hasattr(model, "predict_proba") else model.decision_function
        self._staged = staged
        self._test = test
        self._largest_call = (1, 0.0)
        self.latency_seconds = self._time_one_row()

    def scores(self, rows: Rows, seconds: float) -> Scores:
        """A column per class, for as many of the first rows as `seconds` allow."""
        # A first few rows show the pace, unless an earlier call has.
        first = _FIRST_ROWS if self._largest_call[0] < _FIRST_ROWS else 0
        parts = [self._timed(self._staged.read(rows[:first]))[0]] if first else []
        rest = rows[first : max(int(seconds / self._seconds_per_row()), _FIRST_ROWS)]
        for start in range(0, len(rest), BATCH_ROWS):
            parts.append(self._timed(self._staged.read(rest[start : start + BATCH_ROWS]))[0])
        scores = np.concatenate(parts).astype(np.float64)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def batch_seconds(self) -> float:
        rows = min(BATCH_ROWS, int(_BATCH_SECONDS / self._seconds_per_row()))
        if rows > 1.5 * self._largest_call[0]:
            values = self._staged.read(self._test[:rows])
            self._timed(values[np.arange(rows) % len(values)])
        return self.latency_seconds + self._seconds_per_row() * (BATCH_ROWS - 1)

    def _time_one_row(self) -> float:
        values = self._staged.read(self._test[: _LATENCY_REPEATS + 1])
        times = []
        for row in range(_LATENCY_REPEATS + 1):
            times.append(self._timed(values[[row % len(values)]])[1])
            if len(times) > 1 and sum(times) > _LATENCY_SECONDS:
                break
        return median(times[1:])  # the first call fills the caches

    def _seconds_per_row(self) -> float:
        rows, seconds = self._largest_call
        # In a small call the fixed cost hides the rows' own, and noise could make theirs negative.
        return max(seconds - self.latency_seconds, seconds / 10) / rows

    def _timed(self, values: Scores) -> tuple[Scores, float]:
        batch = self._staged.as_input(values)
        start = time.perf_counter()
        scores = self._predict(batch)
        seconds = time.perf_counter() - start
        if len(values) >= self._largest_call[0]:
            self._largest_call = (len(values), seconds)
        return scores, seconds
