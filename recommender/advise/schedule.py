"""Which probe to run next: first a look at every algorithm, then more of those that can still win."""

from collections.abc import Mapping
from math import log, sqrt
from typing import NamedTuple

from recommender.advise.answer import Problem
from recommender.advise.contest import Standing, standings
from recommender.algorithms import Algorithm
from recommender.data.splits import SPLITS
from recommender.measure.record import Outcome, Plan
from recommender.metrics import BATCH_ROWS
from recommender.predict.carry import remoteness
from recommender.predict.sharpen import Sharpened

_SMALLEST_SAMPLE = 125
_FIRST_LOOK_SHARE = 0.3  # of the working time, for all first looks together
_SECONDS_AROUND_A_FIT = 0.08
_SCORING_SHARE = 0.06  # of the budget, at most, in one probe
_ENOUGH_TEST_ROWS = 4000
_LONGEST_STEP_SHARE = 0.75  # of the time left
# A probe of a second has to promise this much score, over the budget: a fiftieth of a point by default.
_WORTH_A_PROBE = 0.002
_WORTH_OF_A_FIT_TIME = 0.0015  # in score, of one known only within a factor of e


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

    def next(self, running: Mapping[str, float], seconds_left: float) -> Probe | None:
        """`running` has the seconds that each algorithm's probe should still take."""
        idle = [algorithm for algorithm in self._open if algorithm.id not in running]
        for algorithm in idle:
            if not self._known.probed(algorithm.id) and (steps := self._steps(algorithm, seconds_left / 2)):
                return next((step for step in reversed(steps) if step.seconds <= self._first_look), steps[0])
        return self._better_look(running, seconds_left)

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

    def _better_look(self, running: Mapping[str, float], seconds_left: float) -> Probe | None:
        probed = [algorithm for algorithm in self._open if self._known.probed(algorithm.id)]
        contest = standings(self._problem, self._known, [algorithm.id for algorithm in probed])
        splits_in_reach = self._splits_in_reach(probed, seconds_left)
        free_seconds = max(running.values(), default=0)  # a step that ends by then keeps nobody waiting
        worth = {}
        for algorithm in probed:
            if algorithm.id in running:
                continue
            steps = self._steps(algorithm, _LONGEST_STEP_SHARE * seconds_left)
            owed = self._splits_done(algorithm) < splits_in_reach
            for step in steps[-1:] if owed else steps:
                promise = self._gain(step, contest.get(algorithm.id)) / sqrt(step.seconds)
                if owed or step.seconds < free_seconds or promise * self._budget > _WORTH_A_PROBE:
                    worth[step] = promise
        return max(worth, key=lambda step: worth[step], default=None)

    def _steps(self, algorithm: Algorithm, seconds: float) -> list[Probe]:
        """The steps that fit in `seconds`, smallest first: more rows, or else more splits."""
        limit = self._too_slow.get(algorithm.id, 2 * self._largest) / 2
        if done := self._splits_done(algorithm):
            each = self._seconds(algorithm, self._largest)
            # Quick fits go together, to save starting a child for each.
            count = min(SPLITS - done, int(seconds / each), max(1, int(self._first_look / each)))
            if count < 1 or limit < self._largest:
                return []
            return [Probe(algorithm, self._largest, range(done, done + count), each * count)]
        points = self._known.points[algorithm.id]
        least = min(1.9 * points[-1].shape.rows, self._largest) if points else 0
        steps = (
            Probe(algorithm, rows, range(1), self._seconds(algorithm, rows))
            for rows in self._sizes
            if least <= rows <= limit
        )
        return [step for step in steps if step.seconds <= seconds]

    def _gain(self, probe: Probe, standing: Standing | None) -> float:
        """In score. A vague fit time counts too, win or lose: people ask what not to try."""
        name, rows = probe.algorithm.id, self._problem.rows
        if probe.splits.start:
            doubt_left, cost_gain = sqrt(probe.splits.start / probe.splits.stop), 0.0
        else:
            probed_rows = self._known.points[name][-1].shape.rows
            doubt_left = remoteness(probe.rows, rows) / remoteness(probed_rows, rows)
            fit = self._known.cost(name, "fit_seconds", rows)
            cost_gain = _WORTH_OF_A_FIT_TIME * min(log(fit.high / fit.value), 1) ** 4 * (1 - doubt_left**2)
        return cost_gain + (standing.gain(sqrt(1 - doubt_left**2)) if standing else 0)

    def _splits_done(self, algorithm: Algorithm) -> int:
        points = self._known.points[algorithm.id]
        return len(points[-1].fits) if points and points[-1].shape.rows >= self._largest else 0

    def _splits_in_reach(self, algorithms: list[Algorithm], seconds_left: float) -> int:
        """On how many splits there is time to measure them all in full: every one, one or none."""
        for splits, share in ((SPLITS, 0.8), (1, 0.5)):
            work = sum(
                max(splits - self._splits_done(algorithm), 0) * self._seconds(algorithm, self._largest)
                for algorithm in algorithms
            )
            if work < share * seconds_left * self._workers:
                return splits
        return 0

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
