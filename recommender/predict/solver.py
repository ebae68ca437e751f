"""Robust least squares under Gaussian priors and lower bounds.

SciPy's general solver takes over ten times as long on these problems, and an evaluation solves thousands.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

_MAX_STEPS = 60
_OUTLIER_DEGREES = 4  # errors follow Student's t with this many degrees of freedom


def least_squares(
    errors_and_slopes: Callable[[Vector], Vector],
    weights: Vector,
    means: Vector,
    doubts: Vector,
    least: Vector,
) -> Vector:
    """Levenberg-Marquardt from the prior means. The function's first column is the errors, in standard
    deviations, and the rest are their derivatives."""

    def loss(parameters: Vector, errors: Vector) -> float:
        surprise = (_OUTLIER_DEGREES + 1) * weights @ np.log1p(errors**2 / _OUTLIER_DEGREES)
        return float(surprise + (((parameters - means) / doubts) ** 2).sum())

    parameters = np.maximum(means, least)
    table = errors_and_slopes(parameters)
    best = loss(parameters, table[:, 0])
    damping = 10.0
    for _ in range(_MAX_STEPS):
        errors, slopes = table[:, 0], table[:, 1:]
        weighted = slopes.T * (weights * (_OUTLIER_DEGREES + 1) / (_OUTLIER_DEGREES + errors**2))
        gradient = weighted @ errors + (parameters - means) / doubts**2
        curvature = weighted @ slopes + np.diag((1 + damping) / doubts**2)
        moving = (parameters > least) | (gradient < 0)
        trial = parameters.copy()
        trial[moving] -= np.linalg.solve(curvature[np.ix_(moving, moving)], gradient[moving])
        trial = np.maximum(trial, least)
        trial_table = errors_and_slopes(trial)
        gain = best - loss(trial, trial_table[:, 0])
        if gain > 0:
            parameters, table, best, damping = trial, trial_table, best - gain, damping / 3
            if gain < 0.01:
                break
        else:
            damping = damping * 8 + 1
    return parameters
