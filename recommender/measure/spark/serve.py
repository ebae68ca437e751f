"""The driver's process: runs the steps that arrive on standard input, and ends when that closes."""

import os
import pickle
import queue
import shutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from recommender.measure.spark.driver import Driver

_STOP_SECONDS = 8


class _Server:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._steps: queue.Queue[tuple[str, tuple[Any, ...]]] = queue.Queue()
        self._driver: Driver | None = None
        self._cancelling = threading.Event()
        self._between_steps = threading.Lock()

    def run(self) -> None:
        replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the JVM inherits it, and prints
        threading.Thread(target=self._listen).start()
        threading.Thread(target=self._cancel_jobs, daemon=True).start()
        while True:
            step, arguments = self._steps.get()
            with self._between_steps:
                self._cancelling.clear()
            pickle.dump(self._attempt(step, arguments), replies)
            replies.flush()

    def _attempt(self, step: str, arguments: tuple[Any, ...]) -> tuple[bool, Any]:
        try:
            if step == "start":
                self._driver = Driver(*arguments)
                return True, None
            return True, getattr(self._driver, step)(*arguments)
        except Exception as error:
            return False, "".join(traceback.format_exception_only(error))

    def _listen(self) -> None:
        orphaned = True
        with suppress(EOFError, pickle.UnpicklingError):
            while (request := pickle.load(sys.stdin.buffer))[0] != "stop":
                if request[0] == "cancel":
                    self._cancelling.set()
                else:
                    self._steps.put(request)
            orphaned = False
        children = psutil.Process().children(recursive=True)
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    end(child)
            children = psutil.wait_procs(children, _STOP_SECONDS)[1]
        if orphaned:
            shutil.rmtree(self._scratch, ignore_errors=True)
        os._exit(0)

    def _cancel_jobs(self) -> None:
        """A fit is a series of jobs, and cancelling between two of them does nothing, so keep at it."""
        while self._cancelling.wait():
            with self._between_steps, suppress(Exception):
                if self._driver and self._cancelling.is_set():
                    self._driver.cancel()
            time.sleep(0.02)


if __name__ == "__main__":
    _Server(Path(sys.argv[1])).run()
