"""Following one child: its limits, its memory over time, and what came of it."""

import contextlib
import os
import signal
import time

import numpy as np
import psutil
from memory_profiler import memory_usage
from msgspec.structs import replace

from recommender.measure.protocol import Ended, Event, Failed, Fitted, Fitting, Forked, Measured
from recommender.measure.record import Fit, Outcome, Plan
from recommender.units import MB, format_mb, format_seconds

_SHARE_OF_FREE_MEMORY = 0.8
_LOADING_AND_SCORING_SECONDS = 60.0


class Supervision:
    def __init__(self, plan: Plan, train_rows: int) -> None:
        self.ended = False
        self._plan = plan
        self._train_rows = train_rows
        self._memory_limit = plan.memory_limit_mb or (
            psutil.virtual_memory().available / MB * _SHARE_OF_FREE_MEMORY
        )
        self._pid: int | None = None
        self._since = time.monotonic()  # the last event
        self._fitting = False
        self._idle_mb = 0.0
        self._samples: list[tuple[float, float]] = []
        self._fitted: Fitted | None = None
        self._fits: list[Fit] = []
        self._curve: list[Fit] = []
        self._failure: Outcome | None = None

    def take(self, event: Event) -> None:
        self._since = time.monotonic()
        match event:
            case Forked():
                self._pid = event.pid
            case Fitting():
                self._fitting, self._samples = True, []
                self._idle_mb = self._idle_mb or event.idle_mb
            case Fitted():
                self._fitting, self._fitted = False, event
            case Measured():
                (self._curve if event.on_curve else self._fits).append(self._with_samples(event.fit))
            case Failed():
                self._fail(Outcome(event.status, self._train_rows, detail=event.detail))
            case Ended():
                self.ended = True
                if event.exit_code == -signal.SIGKILL:
                    self._fail(Outcome("out_of_memory", self._train_rows, detail="killed by the system"))
                elif event.exit_code:
                    self._fail(Outcome("error", self._train_rows, detail=f"exit code {event.exit_code}"))

    def enforce_limits(self) -> None:
        if self._pid is None or self._failure:
            return
        now = time.monotonic()
        with contextlib.suppress(psutil.Error):  # the child has just ended
            resident = memory_usage(self._pid, interval=0, max_usage=True)
            self._samples.append((now, resident))
            if resident > self._memory_limit:
                detail = f"stopped at {format_mb(self._memory_limit)}"
                used = round(max(self._memory_limit - self._idle_mb, 0), 1)
                self._kill(Outcome("out_of_memory", self._train_rows, detail=detail, memory_mb_at_least=used))
        if now - self._since > self._plan.timeout + (0 if self._fitting else _LOADING_AND_SCORING_SECONDS):
            self.time_out(self._plan.timeout)

    def time_out(self, limit: float | None = None) -> None:
        spent = round(limit or time.monotonic() - self._since, 3) if self._fitting else None
        detail = f"the fit was stopped after {format_seconds(spent)}" if spent else "stopped outside the fit"
        self._kill(Outcome("timeout", self._train_rows, detail=detail, fit_seconds_at_least=spent))

    def outcome(self) -> Outcome:
        if self._fits:
            wall = sum(fit.fit_seconds for fit in self._fits)
            cpu = sum(fit.cpu_seconds for fit in self._fits)
            detail = f"a later split ended early: {self._failure.detail}" if self._failure else ""
            outcome = Outcome(
                "ok", self._fits[0].train_rows, self._fits, detail=detail, disturbed=wall > 1.2 * cpu + 0.003
            )
        else:
            outcome = self._failure or Outcome("error", self._train_rows, detail="the child said nothing")
        return replace(outcome, curve=self._curve, idle_mb=round(self._idle_mb, 1))

    def _fail(self, failure: Outcome) -> None:
        self._failure = self._failure or failure

    def _kill(self, failure: Outcome) -> None:
        self._fail(failure)
        if self._pid and not self.ended:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def _with_samples(self, fit: Fit) -> Fit:
        assert self._fitted
        start, end = self._fitted.start, self._fitted.end
        during = [sample for sample in self._samples if start[0] < sample[0] < end[0]]
        times, resident = np.array([start, *during, end]).T
        used = self._fitted.data_mb + np.maximum(resident - start[1], 0)
        return replace(
            fit,
            memory_mb=max(fit.memory_mb, float(used.max())),
            memory_mb_seconds=float(np.trapezoid(used, times)),
        ).rounded()
