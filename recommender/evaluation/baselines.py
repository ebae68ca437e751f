"""What others would predict: the reference method, and Oboe's cubic. Both work on raw values."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

Array = NDArray[np.float64]

# From the seen (rows, features), their values, and the unseen (rows, features), to the predictions.
Baseline = Callable[[Array, Array, Array], Array]


def reference_method(seen: Array, values: Array, unseen: Array) -> Array:
    return GradientBoostingRegressor(random_state=0).fit(seen, values).predict(unseen)


def cubic(seen: Array, values: Array, unseen: Array) -> Array:
    def with_log_rows(shapes: Array) -> Array:
        return np.column_stack([shapes, np.log(shapes[:, 0])])

    model = make_pipeline(StandardScaler(), PolynomialFeatures(3), LinearRegression())
    return model.fit(with_log_rows(seen), values).predict(with_log_rows(unseen))


BASELINES: dict[str, Baseline] = {"reference": reference_method, "cubic": cubic}
