"""A job's subprocess: one task on standard input, its events on standard output.

When the server goes, however it goes, standard input closes: the worker then deletes its folder and ends.
"""

import os
import select
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from recommender.errors import InputError
from recommender.web.protocol import REPORT_FILE, UPLOAD_FILE, Event, ListColumns, Probe, Progress, Task
from recommender.web.responses import json_line


def serve(folder: Path) -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # libraries print

    def send(event: Event) -> None:
        try:
            channel.write(json_line(event))
            channel.flush()
        except BrokenPipeError:
            _leave(folder)

    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        _leave(folder)
    watcher = threading.Thread(target=_leave_with_the_server, args=[folder], daemon=True)
    watcher.start()
    try:
        result = _work(msgspec.json.decode(line, type=Task), folder, send)
        send(Event(result=msgspec.Raw(msgspec.json.encode(result))))
    except InputError as error:
        send(Event(refused=(error.field, error.cause.replace(f"{folder}{os.sep}", ""))))
    watcher.join()


def _work(task: Task, folder: Path, send: Callable[[Event], None]) -> object:
    """Each task imports only what it needs."""
    if isinstance(task, Probe):
        from recommender.advise.table import advise_data

        return advise_data(
            folder / UPLOAD_FILE,
            task.request,
            name=task.name,
            on_progress=lambda share, doing: send(Event(Progress(round(share, 3), doing))),
        )
    if isinstance(task, ListColumns):
        from recommender.web.columns import list_columns

        return list_columns(folder / UPLOAD_FILE, task.name)

    from recommender.history.runs import corpus_files, latest, read_runs
    from recommender.report.page import render_report

    (folder / REPORT_FILE).write_bytes(
        render_report(latest(read_runs(corpus_files())), shipped=True).encode()
    )
    return None


def _leave_with_the_server(folder: Path) -> None:
    select.select([sys.stdin], [], [])
    _leave(folder)


def _leave(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
