"""Each metric once: its name, unit, direction and how it prints."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from recommender.units import MB_IN, SECONDS_IN, format_mb, format_seconds

QualityMetric = Literal["roc_auc", "pr_auc", "balanced_accuracy", "f1_weighted"]
QUALITY_METRICS: tuple[QualityMetric, ...] = get_args(QualityMetric)
QUALITY_LABELS: dict[QualityMetric, str] = {
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "balanced_accuracy": "balanced accuracy",
    "f1_weighted": "weighted F1",
}

# `predict_seconds` is the time to score this many rows.
BATCH_ROWS = 10_000


class Metric(NamedTuple):
    name: str
    weight_name: str
    label: str
    unit: str
    format: Callable[[float], str]
    units: dict[str, float]  # what each unit that a user may type is worth in `unit`
    noticeable: float = 0.0  # nobody notices a cost below this
    higher_is_better: bool = False

    @property
    def is_time(self) -> bool:
        return self.unit in ("s", "ms")


_MS_IN = {unit: seconds * 1000 for unit, seconds in SECONDS_IN.items()}

QUALITY = Metric("quality", "quality", "quality", "", "{:.3f}".format, {"%": 0.01}, higher_is_better=True)
COSTS = (
    Metric("fit_seconds", "fit_time", "fit time", "s", format_seconds, SECONDS_IN, 0.3),
    Metric("predict_seconds", "predict_time", "predict time", "s", format_seconds, SECONDS_IN, 0.01),
    Metric("latency_ms", "latency", "latency", "ms", lambda ms: format_seconds(ms / 1000), _MS_IN, 0.5),
    Metric("cpu_seconds", "cpu", "CPU time", "s", format_seconds, SECONDS_IN, 0.3),
    Metric("memory_mb", "memory", "memory", "MB", format_mb, MB_IN, 8.0),
    Metric("disk_mb", "disk", "disk traffic", "MB", format_mb, MB_IN, 8.0),
    Metric("model_mb", "model_size", "model size", "MB", format_mb, MB_IN, 1.0),
)
METRICS = {metric.name: metric for metric in (QUALITY, *COSTS)}
METRICS_BY_WEIGHT = {metric.weight_name: metric for metric in METRICS.values()}
