"""A case: an algorithm on a dataset under a plan, measured into a record."""

import hashlib
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from recommender.algorithms import ALGORITHMS, Algorithm
from recommender.algorithms.pipeline import pipeline_source
from recommender.algorithms.spark_pipeline import spark_pipeline_source
from recommender.data.dataset import Dataset
from recommender.data.profile import Profile
from recommender.data.source import Source
from recommender.measure.record import FORMAT, Environment, Outcome, Plan, Record


class AnyEngine(Protocol):
    @property
    def cores(self) -> int: ...

    @property
    def cluster(self) -> str | None: ...

    def measure(self, algorithm: Algorithm, dataset: Dataset, plan: Plan) -> Outcome: ...


class Case(NamedTuple):
    algorithm: Algorithm
    source: Source
    plan: Plan


def code_digest(algorithm: Algorithm, profile: Profile) -> str:
    """Changes when the pipeline does, which retires the old measurements of it."""
    if algorithm.on_spark:
        source = spark_pipeline_source(algorithm, profile.columns, profile.classes > 2)
    else:
        source = pipeline_source(algorithm, profile.columns)
    return hashlib.sha256(source.body.encode()).hexdigest()[:8]


def make_record(
    case: Case, profile: Profile, engine: AnyEngine, environment: Environment, outcome: Outcome
) -> Record:
    return Record(
        format=FORMAT,
        algorithm=case.algorithm.id,
        dataset=profile,
        cores=engine.cores,
        cluster=engine.cluster,
        code=code_digest(case.algorithm, profile),
        timeout=case.plan.timeout,
        measured_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        environment=environment,
        outcome=outcome,
    )


def has_todays_pipeline(record: Record) -> bool:
    algorithm = ALGORITHMS.get(record.algorithm)
    return algorithm is not None and record.code == code_digest(algorithm, record.dataset)
