"""Slow work in subprocesses, so that the server stays small and free to answer."""

import os
import select
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from flask import current_app

from recommender.errors import InputError
from recommender.processes import module_command, search_path
from recommender.units import format_seconds
from recommender.web import limits
from recommender.web.failures import SERVER_FAULT, Refusal
from recommender.web.protocol import Event, Progress, Task
from recommender.web.responses import json_line

_CHECK_SECONDS = 0.2
_decode_event = msgspec.json.Decoder(Event).decode


class Job:
    """A subprocess, and the folder that holds every file of its work."""

    def __init__(self, stopping: threading.Event) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="recommender-job-"))
        self.result = msgspec.Raw()
        self._stopping = stopping
        self._process = subprocess.Popen(
            module_command("recommender.web.worker", self.folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | search_path() | {"TMPDIR": str(self.folder)},
            start_new_session=True,  # Ctrl-C is for the server, which then ends its jobs
        )

    def follow(
        self, task: Task, budget: float = 0, abandoned: Callable[[], bool] = bool
    ) -> Iterator[Progress]:
        """Run the task. When the progress ends, `result` is set."""
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the read reports a dead worker
            self._process.stdin.write(json_line(task))
            self._process.stdin.flush()
        for event in map(_decode_event, self._lines(budget + limits.MAX_JOB_SECONDS, abandoned)):
            if event.refused:
                raise InputError(*event.refused)
            if not event.progress:
                self.result = event.result
                return
            yield event.progress
        raise Refusal(500, "server", SERVER_FAULT)

    def run(self, task: Task, budget: float = 0, abandoned: Callable[[], bool] = bool) -> msgspec.Raw:
        for _ in self.follow(task, budget, abandoned):
            pass
        return self.result

    def close(self) -> None:
        self._process.kill()  # its measuring processes end when their input closes
        self._process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _lines(self, seconds: float, abandoned: Callable[[], bool]) -> Iterator[bytes]:
        assert self._process.stdout
        output, unread, deadline = self._process.stdout.fileno(), b"", time.monotonic() + seconds
        while True:
            if self._stopping.is_set():
                raise Refusal(503, "server", "it is stopping")
            if abandoned():
                raise Refusal(400, "request", "the client has gone")
            if time.monotonic() > deadline:
                raise InputError("request", f"stopped at the server's limit of {format_seconds(seconds)}")
            if select.select([output], [], [], _CHECK_SECONDS)[0]:
                if not (received := os.read(output, 2**20)):
                    return
                *lines, unread = (unread + received).split(b"\n")
                yield from lines


class Jobs:
    """One app's jobs."""

    def __init__(self) -> None:
        self._places = {kind: threading.BoundedSemaphore(most) for kind, most in limits.AT_ONCE.items()}
        self._stopping = threading.Event()

    @contextmanager
    def place(self, kind: str, field: str) -> Iterator[None]:
        """Refuses at once when the places of this kind are taken."""
        if not self._places[kind].acquire(blocking=False):
            cause = f"the server takes {limits.AT_ONCE[kind]} {kind} at a time; try again shortly"
            raise Refusal(429, field, cause)
        try:
            yield
        finally:
            self._places[kind].release()

    @contextmanager
    def start(self) -> Iterator[Job]:
        job = Job(self._stopping)
        try:
            yield job
        finally:
            job.close()

    def stop(self) -> None:
        """Make every job end, and its request answer 503."""
        self._stopping.set()


def current_jobs() -> Jobs:
    return current_app.extensions["jobs"]
