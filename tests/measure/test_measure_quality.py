import numpy as np
import pytest
from msgspec.structs import astuple
from sklearn import metrics

from recommender.data.splits import scoring_order
from recommender.measure.quality import measure_quality


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("digits", [0, 1, 9], ids=["most tied", "some tied", "none tied"])
@pytest.mark.parametrize(
    ("classes", "present", "positive"), [(2, 2, 0), (2, 2, 1), (3, 3, 0), (10, 10, 0), (5, 3, 4)]
)
def test_quality_is_scikit_learns(classes, present, positive, digits):
    random = np.random.default_rng(0)
    labels = random.geometric(0.3, size=400) % present
    scores = (random.normal(size=(400, classes)) + np.eye(classes)[labels]).round(digits)
    judged = [positive] if classes == 2 else range(present)
    predicted = scores.argmax(axis=1)
    expected = (
        np.mean([metrics.roc_auc_score(labels == label, scores[:, label]) for label in judged]),
        np.mean([metrics.average_precision_score(labels == label, scores[:, label]) for label in judged]),
        metrics.balanced_accuracy_score(labels, predicted),
        metrics.f1_score(labels, predicted, average="weighted"),
    )
    assert astuple(measure_quality(labels, scores, positive)) == pytest.approx(expected, abs=1e-5)


def test_a_test_part_of_one_class_is_no_better_than_chance():
    assert measure_quality(np.zeros(3, dtype=np.intp), np.array([[1.0, 0]] * 3), 1).roc_auc == 0.5


def test_weights_undo_scoring_the_rare_class_first():
    random = np.random.default_rng(0)
    labels = (random.random(200_000) < 0.002).astype(np.intp)
    scores = random.normal(size=(len(labels), 2)) + 4 * np.eye(2)[labels]
    first = scoring_order(labels)[:20_000]
    assert labels[first].sum() == labels.sum()
    assert labels[first[:20]].any()
    weighted = measure_quality(labels[first], scores[first], 1, np.bincount(labels))
    assert astuple(weighted) == pytest.approx(astuple(measure_quality(labels, scores, 1)), abs=0.03)
