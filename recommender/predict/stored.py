"""Trained models as plain data. This is the stored format."""

from msgspec import Struct

from recommender.measure.record import Machine, Speed

MODELS_FORMAT = 2


class Carry(Struct):
    """How a probe's result carries over to more rows: a linear model, and the spread of its errors."""

    coefficients: list[float]
    spread: list[float]  # half the 90% range: a constant, then a coefficient for the size of each input


class CostModel(Struct):
    terms: list[dict[str, float]]  # the cost is the sum of exp(coefficients · inputs) over the terms
    term_spreads: list[float]  # the typical error in log space where that term is all of the cost
    large_spread: float  # added to that on large data, whose costs follow its contents more
    low: float  # the 5% and 95% points of the error, in spreads
    high: float
    carry: Carry
    parallel_share: float = 0.0


class QualityModel(Struct):
    coefficients: list[float]  # of the prior
    low: float  # the 5% and 95% points of the prior's error
    high: float
    carry: Carry
    from_relative: tuple[float, float]  # its median lead over its relative, and half that lead's 90% range


class Reach(Struct):
    """The largest finished fits."""

    rows: int
    features: int
    classes: int
    cells: int
    cores: int


class AlgorithmModel(Struct):
    costs: dict[str, CostModel]
    quality: dict[str, QualityModel]
    reach: Reach
    idle_mb: float
    cores: int  # that the costs are for
    cluster: str | None


class StoredModels(Struct):
    format: int
    records_digest: str
    cases: int
    machine: Machine
    calibration: dict[str, Speed]
    algorithms: dict[str, AlgorithmModel]
