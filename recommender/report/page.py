"""The report as one HTML page."""

from collections import Counter
from typing import Any

import matplotlib.style
from jinja2 import Environment, PackageLoader, StrictUndefined

from recommender.errors import InputError
from recommender.measure.record import Record
from recommender.metrics import BATCH_ROWS, METRICS, QUALITY_LABELS, QualityMetric
from recommender.report import findings, models, standings, study
from recommender.report.charts.canvas import COLOURS, STYLE
from recommender.report.charts.predicted import predicted_chart
from recommender.report.charts.scaling import ScalingCharts, groups_of
from recommender.report.charts.shapes import shapes_chart
from recommender.report.charts.tradeoff import tradeoff_chart
from recommender.report.study import Study

_TEMPLATES = Environment(
    loader=PackageLoader("recommender.report", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"grouped": "{:,}".format, "percent": "{:.0%}".format}


def render_report(records: list[Record], shipped: bool, quality_metric: QualityMetric = "roc_auc") -> str:
    """The corpus gets the curves of the shipped models. Other records get models trained on them alone."""
    studies, left_out = study.choose_studies(records)
    if not any(record.outcome.fits for each in studies for record in each.records):
        raise InputError("results", "there is no finished fit to report")
    profiles = {name: profile for each in studies for name, profile in each.profiles.items()}
    with matplotlib.style.context("default"), matplotlib.rc_context(STYLE):
        sections = [_section(each, shipped, quality_metric) for each in studies]
        shapes = shapes_chart(profiles.values())
    days = sorted(record.measured_at[:10] for each in studies for record in each.records)
    return _TEMPLATES.get_template("report.html").render(
        shipped=shipped,
        days=list(dict.fromkeys([days[0], days[-1]])),
        sections=sections,
        left_out=left_out,
        profiles=sorted(profiles.values(), key=lambda profile: (profile.rows, profile.name)),
        shapes=shapes,
        verdicts=findings.judge_findings(studies),
        quality_label=QUALITY_LABELS[quality_metric],
        metrics=METRICS,
        batch_rows=BATCH_ROWS,
        colours=COLOURS,
        # The page states each rule with the constants that apply it.
        rules={"findings": findings, "models": models, "standings": standings, "study": study},
    )


def _section(each: Study, shipped: bool, quality_metric: QualityMetric) -> dict[str, Any]:
    predictor = models.shipped_predictor() if shipped else models.trained_predictor(each)
    fitted = models.Models(predictor, quality_metric) if predictor else None
    agreements = models.agreements(each, fitted, quality_metric) if fitted else {}
    charts = ScalingCharts(each, fitted, quality_metric)
    return {
        "study": each,
        "statuses": {a: Counter(record.outcome.status for record in each.of(a)) for a in each.algorithms},
        "unfinished": [record for record in each.records if not record.outcome.fits],
        "disturbed": sum(record.outcome.disturbed for record in each.records),
        "without_models": [a.title for a in each.algorithms if not fitted or a.id not in fitted.position],
        "words": standings.word_tables(each, quality_metric),
        "tradeoffs": [
            chart for size in standings.SIZES if (chart := tradeoff_chart(each, size, quality_metric))
        ],
        "scaling": {
            name: [(group, chart) for group in groups_of(each) if (chart := charts.draw(metric, group))]
            for name, metric in METRICS.items()
        },
        "agreements": agreements,
        "predicted": predicted_chart(each.title, agreements) if agreements else None,
    }
