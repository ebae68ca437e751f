"""The page."""

from flask import Blueprint, Response, render_template

from recommender.advise.request import DEFAULT_BUDGET
from recommender.advise.scoring import DEFAULT_WEIGHTS
from recommender.algorithms import ALGORITHMS
from recommender.metrics import BATCH_ROWS, METRICS, QUALITY_LABELS
from recommender.web import limits
from recommender.web.guard import BASE_POLICY

_POLICY = (
    f"{BASE_POLICY}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "require-trusted-types-for 'script'"
)

# What the page's scripts know of the product, so that they declare none of it again.
_SETTINGS = {
    "metrics": [
        {"name": metric.name, "weight": metric.weight_name, "label": metric.label, "unit": metric.unit}
        for metric in METRICS.values()
    ],
    "titles": {algorithm.id: algorithm.title for algorithm in ALGORITHMS.values()},
    "qualityLabels": QUALITY_LABELS,
    "defaultWeights": DEFAULT_WEIGHTS,
    "maxUploadBytes": limits.MAX_UPLOAD_BYTES,
}

blueprint = Blueprint("page", __name__)


@blueprint.get("/")
def page() -> Response:
    html = render_template("page.html", settings=_SETTINGS, budget=DEFAULT_BUDGET, batch_rows=BATCH_ROWS)
    return Response(html, mimetype="text/html", headers={"Content-Security-Policy": _POLICY})
