"""The comparison report, drawn when it is first asked for."""

import threading
from dataclasses import dataclass, field

from flask import Blueprint, Response, current_app

from recommender.web.guard import BASE_POLICY
from recommender.web.jobs import current_jobs
from recommender.web.protocol import REPORT_FILE, DrawReport

_POLICY = f"{BASE_POLICY}; style-src 'unsafe-inline'; img-src data:; font-src data:"


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    html: bytes = b""


blueprint = Blueprint("report", __name__)
blueprint.record_once(lambda state: state.app.extensions.update(report=_Cache()))


@blueprint.get("/report")
def report() -> Response:
    cache: _Cache = current_app.extensions["report"]
    if not cache.html:
        jobs = current_jobs()
        with jobs.place("requests for the report", "report"), cache.lock:
            if not cache.html:  # unless it was drawn while this request waited
                with jobs.start() as job:
                    job.run(DrawReport())
                    cache.html = (job.folder / REPORT_FILE).read_bytes()
    return Response(cache.html, mimetype="text/html", headers={"Content-Security-Policy": _POLICY})
