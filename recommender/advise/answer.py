"""The one typed answer that every surface renders."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from recommender.advise.request import ShapeRequest

Source = Literal["predicted", "extrapolated", "probed", "measured"]


class Estimate(Struct, gc=False):
    """A figure with its 90% range, and where it comes from."""

    value: float
    low: float
    high: float
    source: Source


class Problem(ShapeRequest, kw_only=True):
    """The request as understood."""

    machine: str = ""  # that the figures are for
    target: str | UnsetType = UNSET
    dropped: dict[str, str] | UnsetType = UNSET  # from each column left out to the reason
    budget: float | UnsetType = UNSET
    train_rows: int | UnsetType = UNSET  # what `bench` trained on


class Candidate(Struct, kw_only=True, omit_defaults=True):
    """An algorithm with its figures. Those in the ranking have a score."""

    algorithm: str
    score: float | None = None
    reason: str
    code: str
    metrics: dict[str, Estimate]
    idle_mb: float = 0.0  # the interpreter's own memory, which a memory limit has to hold too
    risks: list[str] = []  # limits that fall inside its ranges
    cluster: str | None = None  # that a Spark estimate was measured on
    failure: str | None = None  # why it could not run on this data
    predicted: dict[str, Estimate] | None = None  # what was expected, beside what `bench` measured


class Answer(Struct):
    problem: Problem
    ranking: list[Candidate]
    ruled_out: list[Candidate]
    notes: list[str]
    data_notes: list[str] = []  # those of `notes` that hold whatever the weights and limits
