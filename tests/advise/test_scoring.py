import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.advise.answer import Candidate, Estimate, Problem
from recommender.advise.ranking import rank
from recommender.advise.scoring import scores
from recommender.algorithms import SINGLE_MACHINE
from recommender.metrics import COSTS, METRICS, METRICS_BY_WEIGHT

NAMES = [algorithm.id for algorithm in SINGLE_MACHINE]


def candidate(position, **figures):
    values = dict.fromkeys(METRICS, 0.001) | {"quality": 0.9} | figures
    metrics = {name: Estimate(value, value, value, "predicted") for name, value in values.items()}
    return Candidate(algorithm=NAMES[position], reason="", code="", metrics=metrics)


def problem(**fields):
    return Problem(**{"rows": 10_000, "features": 10} | fields)


def order(problem, candidates):
    return [NAMES.index(c.algorithm) for c in rank(problem, candidates, []).ranking]


figures = st.fixed_dictionaries({"quality": st.floats(0, 1)} | {m.name: st.floats(1e-4, 1e7) for m in COSTS})
fields = st.lists(figures, min_size=2, max_size=6).map(
    lambda rows: [candidate(position, **row) for position, row in enumerate(rows)]
)
weights = st.dictionaries(st.sampled_from(list(METRICS_BY_WEIGHT)), st.floats(0.01, 100))
scorings = st.sampled_from(["practical", "minmax"])


@given(fields, weights, scorings)
def test_scores_lie_between_0_and_1(candidates, weights, scoring):
    assert all(0 <= score <= 1 for score in scores(problem(weights=weights, scoring=scoring), candidates))


@given(fields, weights, scorings, st.floats(0.01, 100))
def test_only_the_proportions_of_weights_count(candidates, weights, scoring, factor):
    scaled = {name: weight * factor for name, weight in weights.items()}
    assert scores(problem(weights=scaled, scoring=scoring), candidates) == pytest.approx(
        scores(problem(weights=weights, scoring=scoring), candidates)
    )


@given(figures, fields, weights, scorings)
def test_an_algorithm_that_is_worse_in_every_way_never_scores_higher(row, others, weights, scoring):
    worse = {name: value * (0.9 if name == "quality" else 2) for name, value in row.items()}
    field = [candidate(7, **row), candidate(8, **worse), *others]
    better_score, worse_score, *_ = scores(problem(weights=weights, scoring=scoring), field)
    assert better_score >= worse_score


@given(fields, weights)
def test_removing_an_algorithm_never_reorders_the_others(candidates, weights):
    whole = order(problem(weights=weights), candidates)
    assert order(problem(weights=weights), candidates[1:]) == [position for position in whole if position]


@given(st.floats(0.5, 0.98), st.floats(0.001, 59), st.integers(20, 10**9))
def test_by_default_two_points_are_never_traded_for_seconds(quality, seconds, rows):
    slow = candidate(0, quality=quality + 0.02, fit_seconds=seconds, cpu_seconds=seconds, memory_mb=500)
    assert order(problem(rows=rows), [candidate(1, quality=quality), slow]) == [0, 1]


def test_of_equal_qualities_the_cheaper_comes_first():
    assert order(problem(), [candidate(0, fit_seconds=0.2), candidate(1, fit_seconds=0.01)]) == [1, 0]
    assert order(problem(), [candidate(0, quality=0.9004, fit_seconds=30), candidate(1)]) == [1, 0]


def test_costs_that_nobody_notices_do_not_count():
    quick, quicker = scores(problem(weights={"fit_time": 1}), [candidate(0, fit_seconds=0.03), candidate(1)])
    assert quick == quicker == 1


def test_minmax_is_the_reference_formula():
    field = [
        candidate(0, quality=0.9, fit_seconds=10),
        candidate(1, quality=0.8, fit_seconds=4),
        candidate(2, quality=0.5, fit_seconds=2),
    ]
    found = scores(problem(weights={"quality": 3, "fit_time": 1}, scoring="minmax"), field)
    assert found == pytest.approx([0.75, 0.75 * 0.75 + 0.25 * 0.75, 0.25])


def test_a_limit_rules_out_with_its_reason_and_one_inside_a_range_is_a_risk():
    near = candidate(1)
    near.metrics["fit_seconds"] = Estimate(50, 30, 80, "predicted")
    answer = rank(problem(limits={"fit_seconds": 60}), [candidate(0, fit_seconds=600), near], [])
    assert [c.reason for c in answer.ruled_out] == ["Fit time of 10 min is over the limit of 60 s."]
    assert "could reach 80 s" in answer.ranking[0].reason


def test_a_memory_limit_holds_the_interpreter_too():
    lean = candidate(0, memory_mb=400)
    lean.idle_mb = 150
    assert not rank(problem(limits={"memory_mb": 500}), [lean], []).ranking


def test_when_nothing_fits_the_answer_says_what_comes_closest():
    field = [candidate(0, quality=0.7), candidate(1, quality=0.9)]
    note = rank(problem(limits={"quality": 0.95}), field, []).notes[0]
    assert f"{NAMES[1]} comes closest" in note
    assert "0.900" in note
