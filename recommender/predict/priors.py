"""What is believed of each cost before any measurement: its terms, and how each one grows."""

from math import log
from typing import NamedTuple

from recommender.algorithms import Algorithm
from recommender.algorithms.declaration import Growth
from recommender.units import MB

_MB_PER_TYPICAL_TABLE = 1000 * 20 * 8 / MB


class Belief(NamedTuple):
    mean: float
    doubt: float = 0.0  # a standard deviation; 0 fixes the coefficient
    least: float = -200.0


Term = dict[str, Belief]


def terms_of(algorithm: Algorithm, metric: str, typical: float) -> list[Term]:
    """The fixed overhead comes first. `typical` is the log of the cost on a small table.

    No exponent of the rows can be negative, which is why no cost falls as the rows grow.
    """
    per_row_scored = metric in ("predict_seconds", "latency_ms")
    growth = (
        algorithm.predict if per_row_scored else algorithm.fit if "seconds" in metric else algorithm.model
    )
    one_hot = algorithm.preprocessing == "scaled"

    def grows(growth: Growth, doubt: float) -> Term:
        return {
            "rows": Belief(growth.rows, 0.6 * doubt if growth.rows else 0, 0),
            "features": Belief(growth.features, 2 * doubt, 0),
            "one_hot_growth": Belief(growth.features * one_hot, 0.2 * one_hot, 0),
            "models_per_class": Belief(growth.classes, 0.3, 0),
            "many_classes": Belief(0, 0.4),
        }

    # The same shape costs more when the data is harder, or has more distinct values.
    data: Term = {
        "imbalance": Belief(0, 0.2),
        "value_bits": Belief(0, 0.4),
        "duplicates": Belief(0, 0.5),
        "generated": Belief(0, 0.7),
    }
    # Early stopping, the one change of regime with the rows, saves about half of the rounds.
    regime = {"past_regime": Belief(-0.6, 0.4) if algorithm.regime_rows else Belief(0)}
    main = {"level": Belief(typical - 1, 3)} | grows(growth, 0.08) | data | regime
    terms = [
        {
            "level": Belief(typical - 1.5, 3),
            "features": Belief(0, 0.1, 0),
            "models_per_class": Belief(0, 0.5, 0),
            "many_classes": Belief(0, 0.4),
            "gaps": Belief(0.1, 0.2),
        },
        main | {"wide": Belief(1)},
        # Trees of bounded size, and caches, grow with the rows only up to a point.
        {"level": Belief(typical - 2, 3)}
        | grows(Growth(0, 0.3, growth.classes), 0.15)
        | {"rows_to_hundreds": Belief(1, 0.7, 0), "rows_to_thousands": Belief(0.3, 0.7, 0)}
        | data
        | regime,
    ]
    if algorithm.regime_features:
        terms.append(main | grows(growth, 0.4) | {"narrow": Belief(1)})
    if metric == "model_mb":
        return terms

    # Every pipeline touches every value, and encodes every category.
    rows = Belief(0 if per_row_scored else 1)
    level = Belief(typical - 3, 3)
    if metric in ("memory_mb", "disk_mb") and not algorithm.on_spark:
        table = log(_MB_PER_TYPICAL_TABLE)
        level = Belief(table) if metric == "disk_mb" else Belief(table + 0.7, 0.7, table)
    copies = metric != "disk_mb"
    terms.append(
        {
            "level": level,
            "rows": rows,
            "features": Belief(1),
            "one_hot_growth": Belief(one_hot * copies, 0.2 * one_hot * copies, 0),
            "gaps": Belief(0.3 * copies, 0.4 * copies),
        }
    )
    if not per_row_scored:
        terms.append(
            {"level": Belief(typical - 4, 3), "rows": rows, "models_per_class": Belief(0.5 * copies, 0.5, 0)}
        )
    if copies:
        terms.append({"level": Belief(typical - 3, 3), "rows": rows, "categories": Belief(1)})
    if metric != "memory_mb" and copies:
        terms.append({"level": Belief(typical - 2, 3), "any_categories": Belief(1)})
    return terms
