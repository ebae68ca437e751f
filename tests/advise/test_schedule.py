"""The choice of probes, on made-up results and a made-up clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from recommender.advise.answer import Problem
from recommender.advise.schedule import Schedule
from recommender.algorithms import ALGORITHMS
from recommender.measure.record import Fit, Outcome, Quality
from recommender.metrics import COSTS
from recommender.predict.predictor import Predictor
from recommender.predict.shape import Shape
from recommender.predict.sharpen import Sharpened
from recommender.predict.store import SHIPPED_MODELS, load_models

PREDICTOR = Predictor(load_models(SHIPPED_MODELS))
SHAPE = Shape(100_000, 20, 2, 0.4)
FOREST, BOOSTING, TREE = "sklearn.random_forest", "sklearn.hist_gradient_boosting", "sklearn.decision_tree"
KNN, XGBOOST = "sklearn.knn", "xgboost.gradient_boosting"


def outcome(algorithm, rows, test, train=1.0, splits=range(1)):
    """Its costs are what the models expect."""
    costs = PREDICTOR.costs(SHAPE._replace(rows=rows)).value[PREDICTOR.position[algorithm]]
    fit = Fit(
        split=0,
        train_rows=rows,
        test_rows=10_000,
        memory_mb_seconds=0,
        test=Quality(*[test] * 4),
        train=Quality(*[train] * 4),
        **{metric.name: cost for metric, cost in zip(COSTS, costs.tolist(), strict=True)},
    )
    return Outcome("ok", rows, [replace(fit, split=split) for split in splits])


def play(qualities, budget=10, beside=None, **preferences):
    """What one worker learns, and the seconds that it takes. `beside` is a probe on another worker."""
    known = Sharpened(PREDICTOR, SHAPE, "roc_auc")
    problem = Problem(rows=SHAPE.rows, features=20, minority_share=0.4, weights={"quality": 1}, **preferences)
    schedule = Schedule(problem, known, [ALGORITHMS[name] for name in qualities], 80_000, budget, workers=1)
    spent = 0
    while probe := schedule.next({KNN: beside - spent} if beside else {}, budget - spent):
        spent += probe.seconds
        name = probe.algorithm.id
        schedule.record(probe, outcome(name, probe.rows, qualities[name], splits=probe.splits))
    return known, spent


def rows_seen(known, algorithm):
    return known.points[algorithm][-1].shape.rows


def test_a_close_race_gets_more_time_than_a_tie_at_perfection():
    _, close = play({FOREST: 0.85, BOOSTING: 0.85, TREE: 0.85})
    _, perfect = play({FOREST: 1.0, BOOSTING: 1.0, TREE: 1.0})
    assert 1.5 * perfect < close <= 10


def test_a_loser_is_measured_in_full_where_one_split_of_each_is_within_reach():
    known, _ = play({TREE: 0.6, BOOSTING: 1.0}, budget=8)
    assert rows_seen(known, TREE) == rows_seen(known, BOOSTING) == 80_000
    assert len(known.points[TREE][-1].fits) == 1


def test_time_spent_waiting_for_another_probe_is_put_to_use():
    qualities = {FOREST: 1.0, BOOSTING: 1.0}
    _, alone = play(qualities)
    _, waiting = play(qualities, beside=6)
    assert alone + 1 < waiting <= 6


def test_what_a_limit_rules_out_gets_no_more_rows():
    qualities = {FOREST: 0.9, BOOSTING: 0.9}
    limited, _ = play(qualities, limits={"model_mb": 2})
    assert len(limited.points[FOREST]) == 1
    assert rows_seen(limited, FOREST) < rows_seen(play(qualities)[0], FOREST)


def test_more_budget_narrows_the_ranges():
    def widths(budget):
        known, _ = play({FOREST: 0.9, BOOSTING: 0.9}, budget)
        quality, fit = known.quality(FOREST, SHAPE.rows), known.cost(FOREST, "fit_seconds", SHAPE.rows)
        return quality.high - quality.low, fit.high / fit.low

    assert all(short > long for short, long in zip(widths(2), widths(40), strict=True))


@pytest.mark.parametrize("algorithm", [TREE, KNN, FOREST])
def test_on_noisy_data_more_rows_are_not_expected_to_do_harm(algorithm):
    known = Sharpened(PREDICTOR, SHAPE, "roc_auc")
    known.add(BOOSTING, outcome(BOOSTING, 32_000, 0.68, train=0.75))
    known.add(algorithm, outcome(algorithm, 4000, 0.56, train=0.8 if algorithm == KNN else 1))
    assert 0.55 < known.quality(algorithm, SHAPE.rows).value < 0.68


def test_what_was_measured_past_the_corpus_has_the_range_of_any_measurement():
    def width(shape):
        known = Sharpened(PREDICTOR, shape, "roc_auc")
        known.add(TREE, outcome(TREE, 80_000, 0.8))
        fit = known.cost(TREE, "fit_seconds", 80_000)
        return fit.high / fit.low

    assert width(SHAPE._replace(features=50_000)) == pytest.approx(width(SHAPE))


def test_an_algorithm_that_was_not_probed_stays_behind_its_relative():
    known = Sharpened(PREDICTOR, SHAPE, "roc_auc")
    known.add(BOOSTING, outcome(BOOSTING, 80_000, 0.84))
    probed, unprobed = (known.quality(name, SHAPE.rows) for name in (BOOSTING, XGBOOST))
    assert unprobed.value < probed.value < unprobed.high


@given(
    st.dictionaries(st.sampled_from([FOREST, BOOSTING, TREE, KNN]), st.floats(0, 1), min_size=1),
    st.floats(0.1, 100),
    st.sampled_from([{}, {"quality": 0.9}, {"fit_seconds": 1e-6}, {"memory_mb": 300, "latency_ms": 1}]),
    st.sampled_from(["practical", "minmax"]),
)
def test_any_race_ends_within_its_budget_with_every_value_inside_its_range(
    qualities, budget, limits, scoring
):
    known, spent = play(qualities, budget, limits=limits, scoring=scoring)
    assert spent <= budget
    for name in qualities:
        for value, low, high in (known.quality(name, SHAPE.rows), known.cost(name, "memory_mb", SHAPE.rows)):
            assert 0 <= low <= value <= high
