"""Which probe to run next: first a look at every algorithm, then more of those that can still win."""

from collections.abc import Collection
from statistics import NormalDist
from typing import NamedTuple

from recommender.advise.answer import Candidate, Estimate, Problem
from recommender.advise.limits import check_limits
from recommender.advise.scoring import scores, weights_of
from recommender.algorithms import Algorithm
from recommender.data.splits import SPLITS
from recommender.measure.record import Outcome, Plan
from recommender.metrics import BATCH_ROWS, METRICS
from recommender.predict.sharpen import Sharpened

_SMALLEST_SAMPLE = 125
_FIRST_LOOK_SHARE = 0.3  # of the working time, for all first looks together
_SECONDS_AROUND_A_FIT = 0.08
_SCORING_SHARE = 0.06  # of the budget, at most, in one probe
_ENOUGH_TEST_ROWS = 4000
_OWN_SHARE_OF_NOISE = 0.6
# A probe has to promise this much score, over the budget in seconds: a fiftieth of a point by default.
_WORTH_A_PROBE = 0.002
_DOUBT_OF_A_LIMIT = 0.003  # in score, of a winner whose range crosses a limit


class Probe(NamedTuple):
    algorithm: Algorithm
    rows: int
    splits: range
    seconds: float  # expected


class Schedule:
    def __init__(
        self,
        problem: Problem,
        known: Sharpened,
        algorithms: list[Algorithm],
        largest_sample: int,
        budget: float,
        workers: int,
    ) -> None:
        self.failures: dict[str, str] = {}
        self._problem = problem
        self._known = known
        self._budget = budget
        self._workers = workers
        self._largest = largest_sample
        self._first_look = budget * workers * _FIRST_LOOK_SHARE / max(len(algorithms), 1)
        self._open = sorted(algorithms, key=lambda a: -known.quality(a.id, largest_sample).value)
        self._too_slow: dict[str, int] = {}  # the sample on which a probe ran out of time
        smallest = max(_SMALLEST_SAMPLE, 5 * problem.classes)
        steps = (round(smallest * 2 ** (half / 2)) for half in range(50))
        self._sizes = [*(rows for rows in steps if rows < largest_sample / 1.4), largest_sample]

    def next(self, running: Collection[str], seconds_left: float) -> Probe | None:
        idle = [algorithm for algorithm in self._open if algorithm.id not in running]
        for algorithm in idle:
            if not self._known.probed(algorithm.id):
                probe = self._step(algorithm, min(self._first_look, seconds_left / 2))
                probe = probe or self._step(algorithm, seconds_left / 2, smallest=True)
                if probe:
                    return probe
        probed = [algorithm for algorithm in self._open if self._known.probed(algorithm.id)]
        if not probed:
            return None
        interest = self._interest(probed)
        finishing = sum(map(self._seconds_to_finish, probed)) < 0.8 * seconds_left * self._workers
        # Each algorithm still in the race should get its turn, so none may take all that is left.
        allowance = seconds_left * min(0.75, 1.2 * self._workers / max(len(interest), 1))
        options = []
        for algorithm in probed:
            if algorithm in idle and (finishing or algorithm.id in interest):
                probe = self._step(algorithm, allowance) or self._step(
                    algorithm, 0.75 * seconds_left, smallest=True
                )
                if probe:
                    options.append((interest.get(algorithm.id, 0) / probe.seconds**0.5, probe))
        return max(options, key=lambda option: option[0])[1] if options else None

    def plan(self, probe: Probe) -> Plan:
        return Plan(
            timeout=4 * probe.seconds + 0.1 * self._budget,  # so that one hung fit leaves time for the rest
            first_split=probe.splits.start,
            splits=probe.splits.stop,
            repeat_seconds=2 * probe.seconds,
            sample_rows=probe.rows if probe.rows < self._largest else None,
            test_rows=self._test_rows(probe.rows),
            scoring_seconds=_SCORING_SHARE * self._budget,
        )

    def record(self, probe: Probe, outcome: Outcome) -> None:
        name = probe.algorithm.id
        self._known.add(name, outcome)
        if outcome.status in ("error", "declined"):
            if not self._known.probed(name):
                self.failures[name] = f"It could not be fitted on this data: {outcome.detail}."
            self._open.remove(probe.algorithm)
        elif not outcome.fits:
            self._too_slow[name] = probe.rows

    def _step(self, algorithm: Algorithm, seconds: float, smallest: bool = False) -> Probe | None:
        """The largest step that fits in `seconds`, or only the smallest: more rows, or else more splits."""
        points = self._known.points[algorithm.id]
        limit = self._too_slow.get(algorithm.id, 2 * self._largest) / 2
        if done := self._splits_done(algorithm):
            each = self._seconds(algorithm, self._largest)
            # Quick fits go together, to save starting a child for each.
            count = min(SPLITS - done, int(seconds / each), max(1, int(self._first_look / each)))
            if count < 1 or limit < self._largest:
                return None
            return Probe(algorithm, self._largest, range(done, done + count), each * count)
        probed_rows = points[-1].shape.rows if points else 0
        sizes = [
            rows
            for rows in self._sizes
            if rows <= limit and (rows >= 1.9 * probed_rows or rows == self._largest)
        ]
        for rows in sizes[:1] if smallest else reversed(sizes):
            if (expected := self._seconds(algorithm, rows)) <= seconds:
                return Probe(algorithm, rows, range(1), expected)
        return None

    def _splits_done(self, algorithm: Algorithm) -> int:
        points = self._known.points[algorithm.id]
        return len(points[-1].fits) if points and points[-1].shape.rows >= self._largest else 0

    def _seconds_to_finish(self, algorithm: Algorithm) -> float:
        return (SPLITS - self._splits_done(algorithm)) * self._seconds(algorithm, self._largest)

    def _test_rows(self, rows: int) -> int:
        return min(max(_ENOUGH_TEST_ROWS, 2 * rows), Plan().test_rows, self._largest // (SPLITS - 1) + SPLITS)

    def _seconds(self, algorithm: Algorithm, rows: int) -> float:
        fit, batch = (
            self._known.cost(algorithm.id, name, rows).value for name in ("fit_seconds", "predict_seconds")
        )
        tested = self._test_rows(rows)
        # A slow scorer is cut short, but a probe that tests on few rows says little.
        scoring = min(batch * 1.2 * tested / BATCH_ROWS, _SCORING_SHARE * self._budget)
        return _SECONDS_AROUND_A_FIT + fit + max(scoring, batch * min(tested, _ENOUGH_TEST_ROWS) / BATCH_ROWS)

    def _interest(self, algorithms: list[Algorithm]) -> dict[str, float]:
        """For each algorithm that can still win, how much a better look at it could change the choice."""
        outlooks = {algorithm.id: self._outlooks(algorithm) for algorithm in algorithms}
        limits = self._problem.limits
        possible = {name: three for name, three in outlooks.items() if not check_limits(three[2], limits)[0]}
        flat = scores(self._problem, [candidate for three in possible.values() for candidate in three])
        expected = dict(zip(possible, flat[1::3], strict=True))
        doubt = {
            name: (best - worst) / 3.29
            for name, worst, best in zip(possible, flat[::3], flat[2::3], strict=True)
        }
        within = [name for name in possible if not check_limits(possible[name][1], limits)[0]] or list(
            possible
        )
        interest = {}
        for name in possible:
            rival = max((expected[other] for other in within if other != name), default=0)
            gain = _expected_gain(abs(expected[name] - rival), doubt[name])
            if expected[name] >= rival and check_limits(possible[name][0], limits)[0]:
                gain += _DOUBT_OF_A_LIMIT
            if gain * self._budget > _WORTH_A_PROBE:
                interest[name] = gain
        return interest

    def _outlooks(self, algorithm: Algorithm) -> list[Candidate]:
        """At its worst, as expected and at its best, on the metrics that count."""
        problem, known = self._problem, self._known
        figures = {}
        for name in {metric.name for metric, _ in weights_of(problem)} | problem.limits.keys():
            if METRICS[name].higher_is_better:
                value, worst, best = known.quality(algorithm.id, problem.rows, _OWN_SHARE_OF_NOISE)
            else:
                value, best, worst = known.cost(algorithm.id, name, problem.rows, problem.cores)
            figures[name] = (worst, value, best)
        return [
            Candidate(
                algorithm=algorithm.id,
                reason="",
                code="",
                metrics={name: Estimate(x[side], x[side], x[side], "probed") for name, x in figures.items()},
                idle_mb=known.predictor.stored.algorithms[algorithm.id].idle_mb,
            )
            for side in range(3)
        ]


def _expected_gain(gap: float, doubt: float) -> float:
    """What knowing the truth is worth, where it may turn out to close a gap in score."""
    normal, distance = NormalDist(), gap / max(doubt, 1e-9)
    return doubt * (normal.pdf(distance) - distance * normal.cdf(-distance))
