"""The reference method's five worked cases, on the nearest PMLB sets."""

from typing import NamedTuple

from recommender.advise.request import Preferences

SHORT_NAMES = {
    "logistic_regression": "LR",
    "decision_tree": "DT",
    "random_forest": "RF",
    "gradient_boosting": "GB",
    "linear_svm": "SVM",
}
_ON_SPARK = dict.fromkeys(["quality", "fit_time", "predict_time", "cpu", "memory"], 0.1)
_ON_SKLEARN = dict.fromkeys(["quality", "fit_time", "predict_time", "memory"], 1.0)


class WorkedCase(NamedTuple):
    library: str
    dataset: str
    weights_in_words: str
    weights: dict[str, float]
    published_spearman: float

    @property
    def preferences(self) -> Preferences:
        quality_metric = "pr_auc" if self.library == "spark" else "balanced_accuracy"
        return Preferences(weights=self.weights, scoring="minmax", quality_metric=quality_metric)  # type: ignore[arg-type]


def five_algorithms(library: str) -> list[str]:
    return [f"{library}.{name}" for name in SHORT_NAMES]


WORKED_CASES = [
    WorkedCase("spark", "breast_w", "equal, no disk", _ON_SPARK, 0.7),
    WorkedCase(
        "spark",
        "breast_w",
        "memory and predict time 0.35, others 0.1",
        _ON_SPARK | {"memory": 0.35, "predict_time": 0.35},
        1.0,
    ),
    WorkedCase("spark", "adult", "equal, six metrics", _ON_SPARK | {"disk": 0.1}, 0.7),
    WorkedCase("sklearn", "wdbc", "equal, four metrics", _ON_SKLEARN, 0.3),
    WorkedCase("sklearn", "adult", "equal, four metrics", _ON_SKLEARN, 0.0),
]
