"""Who can still win under the user's weights and limits, and what a better look at each is worth."""

from statistics import NormalDist
from typing import NamedTuple

from recommender.advise.answer import Candidate, Estimate, Problem
from recommender.advise.limits import check_limits
from recommender.advise.scoring import scores, weights_of
from recommender.metrics import METRICS
from recommender.predict.quality_scale import DEVIATIONS_IN_A_MARGIN
from recommender.predict.sharpen import Sharpened

_DOUBT_OF_A_LIMIT = 0.003  # in score, of a winner whose range crosses a limit


class Standing(NamedTuple):
    gap: float  # in score, to the best of the others
    doubt: float  # a standard deviation, on the side that would close the gap
    may_break_a_limit: bool  # and would win otherwise

    def gain(self, share: float) -> float:
        """The score to expect from a look that settles this share of the doubt."""
        normal, doubt = NormalDist(), max(share * self.doubt, 1e-9)
        distance = self.gap / doubt
        overtaking = doubt * (normal.pdf(distance) - distance * normal.cdf(-distance))
        return overtaking + share * _DOUBT_OF_A_LIMIT * self.may_break_a_limit


class _Outlook(NamedTuple):
    worst: Candidate
    expected: Candidate
    best: Candidate


def standings(problem: Problem, known: Sharpened, algorithms: list[str]) -> dict[str, Standing]:
    """Those that break a limit even at their best are left out."""

    def allowed(candidate: Candidate) -> bool:
        return not check_limits(candidate, problem.limits)[0]

    outlooks = {name: _outlook(problem, known, name) for name in algorithms}
    possible = {name: outlook for name, outlook in outlooks.items() if allowed(outlook.best)}
    flat = scores(problem, [candidate for outlook in possible.values() for candidate in outlook])
    worst, expected, best = (dict(zip(possible, flat[side::3], strict=True)) for side in range(3))
    within = [name for name in possible if allowed(possible[name].expected)] or list(possible)
    within.sort(key=lambda name: (expected[name], worst[name]), reverse=True)

    def standing(name: str) -> Standing:
        rival = next((expected[other] for other in within if other != name), 0)
        ahead = name == within[0] or expected[name] > rival
        margin = expected[name] - worst[name] if ahead else best[name] - expected[name]
        return Standing(
            abs(expected[name] - rival),
            margin / DEVIATIONS_IN_A_MARGIN,
            ahead and not allowed(possible[name].worst),
        )

    return {name: standing(name) for name in possible}


def _outlook(problem: Problem, known: Sharpened, algorithm: str) -> _Outlook:
    """On the metrics that count."""
    figures = {}
    for name in {metric.name for metric, _ in weights_of(problem)} | problem.limits.keys():
        if METRICS[name].higher_is_better:
            value, worst, best = known.quality(algorithm, problem.rows, for_comparing=True)
        else:
            value, best, worst = known.cost(algorithm, name, problem.rows, problem.cores)
        figures[name] = (worst, value, best)
    return _Outlook._make(
        Candidate(
            algorithm=algorithm,
            reason="",
            code="",
            metrics={name: Estimate(x[side], x[side], x[side], "probed") for name, x in figures.items()},
            idle_mb=known.predictor.stored.algorithms[algorithm].idle_mb,
        )
        for side in range(3)
    )
