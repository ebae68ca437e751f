"""The comparison report, drawn when it is first asked for."""

import threading
from dataclasses import dataclass, field

from flask import Blueprint, Response, current_app

from recommender.settings import home, user_results
from recommender.web.guard import BASE_POLICY
from recommender.web.jobs import current_jobs
from recommender.web.protocol import REPORT_FILE, DrawReport

_POLICY = f"{BASE_POLICY}; style-src 'unsafe-inline'; img-src data:; font-src data:"

Stamp = dict[str, int]


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    stamp: Stamp | None = None
    html: bytes = b""


blueprint = Blueprint("report", __name__)
blueprint.record_once(lambda state: state.app.extensions.update(report=_Cache()))


@blueprint.get("/report")
def report() -> Response:
    cache: _Cache = current_app.extensions["report"]
    stamp = _stamp()
    if cache.stamp != stamp:
        jobs = current_jobs()
        with jobs.place("requests for the report", "report"), cache.lock:
            if cache.stamp != stamp:  # unless it was drawn while this request waited
                with jobs.start() as job:
                    job.run(DrawReport())
                    cache.html = (job.folder / REPORT_FILE).read_bytes()
                cache.stamp = stamp
    return Response(cache.html, mimetype="text/html", headers={"Content-Security-Policy": _POLICY})


def _stamp() -> Stamp:
    """It changes with the user's models, calibration and saved runs."""
    paths = [*home().glob("*.json"), *user_results().rglob("*.json")]
    return {str(path): path.stat().st_mtime_ns for path in paths}
