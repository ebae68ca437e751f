"""How far a long run has come, and how long it has left."""

import time

from recommender.units import format_seconds


class Progress:
    def __init__(self, expected_seconds: list[float]) -> None:
        """Takes a guess for each case, in order. Only their proportions need be right."""
        self._expected = expected_seconds
        self._done = 0
        self._expected_so_far = 0.0
        self._start = time.monotonic()

    def advance(self, measured: bool = True) -> None:
        self._expected_so_far += self._expected[self._done] * measured
        self._done += 1

    def __str__(self) -> str:
        spent = time.monotonic() - self._start
        # The guesses count as right until enough time has passed to say otherwise.
        pace = (spent + 30) / (self._expected_so_far + 30)
        left = sum(self._expected[self._done :]) * pace
        done = f"{self._done} of {len(self._expected)} cases in {format_seconds(spent)}"
        return f"{done}, about {format_seconds(left)} left" if left else done
