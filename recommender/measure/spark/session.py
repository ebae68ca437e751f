"""A Spark session in a process of its own, so that no step can hang the caller."""

import pickle
import queue
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import psutil

from recommender.measure.spark.failure import DriverStoppedError, SparkError, StepTimeoutError
from recommender.measure.spark.settings import session_settings, spark_environment
from recommender.processes import module_command, search_path

_START_SECONDS = 300
_GRACE_SECONDS = 10


class Session:
    def __init__(self, master: str, settings: dict[str, str], scratch: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="session-", dir=scratch))
        self._output = self._folder / "output"
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                module_command("recommender.measure.spark.serve", scratch),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=spark_environment(master) | search_path(),
                start_new_session=True,  # Ctrl-C is for the caller, which then closes the session
            )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies: queue.Queue[tuple[bool, Any] | None] = queue.Queue()
        self._descendants: list[psutil.Process] = []
        self._awaiting_reply = False
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self.call(
                "start", session_settings(master, settings, self._folder), self._folder, within=_START_SECONDS
            )
            self._descendants = psutil.Process(self._process.pid).children()
        except BaseException:
            self.close()
            raise

    @property
    def ready(self) -> bool:
        return not self._awaiting_reply and self._running

    def call(self, step: str, *arguments: object, within: float) -> Any:
        """Run a method of `Driver`. After an error, `recover` or `close` the session."""
        output_before = self._output.stat().st_size
        self._awaiting_reply = True
        self._send(step, *arguments)
        try:
            reply = self._replies.get(timeout=min(within, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise StepTimeoutError(f"Spark's step {step!r} took more than {within:g} s") from None
        self._awaiting_reply = False
        if reply and reply[0]:
            return reply[1]
        if reply and self._running and "Py4JNetworkError" not in reply[1] and "Py4JError" not in reply[1]:
            raise SparkError(reply[1])
        output = self._output.read_bytes()[output_before:].decode(errors="replace")
        raise DriverStoppedError(f"{reply[1] if reply else ''}{output}")

    def recover(self) -> bool:
        """Stop whatever is running, and say whether the session is fit for another case."""
        if not self._running:
            return False
        with suppress(queue.Empty, SparkError):
            if self._awaiting_reply:
                self._send("cancel")
                self._replies.get(timeout=_GRACE_SECONDS)
            self.call("recover", within=_GRACE_SECONDS)
            return True
        return False

    def close(self) -> None:
        self._send("stop")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2 * _GRACE_SECONDS)
        self._process.kill()
        self._process.wait()
        for process in self._descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with suppress(BrokenPipeError):
            self._requests.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _running(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self._process.poll() is None and all(
                process.status() != psutil.STATUS_ZOMBIE for process in self._descendants
            )
        return False

    def _send(self, step: str, *arguments: object) -> None:
        with suppress(BrokenPipeError):  # the listener reports the end of the process
            pickle.dump((step, arguments), self._requests)
            self._requests.flush()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(None)
