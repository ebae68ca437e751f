"""What changed between two saved runs."""

from recommender.history.compare.changes import Change
from recommender.history.compare.comparison import COMPARED_METRICS, Comparison, compare
from recommender.history.compare.selection import choose_runs

__all__ = ["COMPARED_METRICS", "Change", "Comparison", "choose_runs", "compare"]
