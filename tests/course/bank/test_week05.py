"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
from scipy import linalg, stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import data_with, figures, first_wrong_line, ols


def plane_from_sums(shown):
    sums = [
        [shown.s11, shown.s12, shown.s1y],
        [shown.s12, shown.s22, shown.s2y],
        [shown.s1y, shown.s2y, 1e7],  # the estimates do not depend on Syy
    ]
    x1, x2, y = data_with(10, [shown.mean_1, shown.mean_2, shown.mean_y], sums)
    b0, b1, b2 = ols(y, x1, x2).params
    # These responses have the same S1y, and the same slope with and without height.
    agreeing = ols(y, x1).fittedvalues
    assert np.isclose(ols(agreeing, x1, x2).params[1], shown.s1y / shown.s11)
    return {"b0": b0, "b1": b1, "b2": b2, "agree": (x2 - x2.mean()) @ agreeing}


def reading_partial_slopes(shown):
    distance, other, age = data_with(10, [5, 60, 30], np.eye(3))
    area = other + shown.area_per_km * distance
    rent = shown.b0 + shown.b_area * area + shown.b_distance * distance + shown.b_age * age
    in_miles = ols(rent, area, distance / 1.609, age)
    fit = ols(rent, area, distance, age)
    further, dearer = figures(shown, "C is # km"), figures(shown, "is # euros higher")
    c, d = fit.predict([[1, 60, 2 + further, 30], [1, 60, 2, 30]])
    sds = figures(shown, "deviations # m², # km and # years")
    return {
        "residuals": (900 + dearer - c) - (900 - d),
        "steps": ["Area", "Distance", "Age"][abs(fit.params[1:] * sds).argmax()],
        "difference": in_miles.params @ [0, shown.larger, shown.further / 1.609, 0],
        "miles": in_miles.params[2],
        "marginal": ols(rent, distance).params[1],
    }


def reading_matrices(shown):
    square = np.array(shown.square)
    assert np.allclose(linalg.solve(square, shown.totals)[1:], [shown.b1, shown.b2], atol=0.0051)
    n, means = square[0, 0], square[0, 1:] / square[0, 0]
    x = data_with(n, means, square[1:, 1:] - n * np.outer(means, means))
    fit = ols(shown.totals[0] / n + [shown.b1, shown.b2] @ (x - means[:, None]), *x)
    hat = fit.model.exog @ fit.model.pinv_wexog
    return {
        "adults": x[0].mean(),
        "b0": fit.params[0],
        "rows": len(hat),
        "trace": np.trace(np.eye(n) - hat),
    }


def variance_of_difference(shown):
    matrix = shown.sigma**2 * np.array(shown.inverse)[1:, 1:]
    slopes = data_with(10, [0, 0], 9 * matrix)
    variance = np.var(slopes[0] - slopes[1], ddof=1)
    return {
        "slip": first_wrong_line(shown.results, [matrix.trace(), matrix[0, 1], variance]),
        "variance": variance,
        "correlation": stats.pearsonr(*slopes).statistic,
        "predictors": "positively" if linalg.inv(matrix)[0, 1] > 0 else "negatively",
    }


def insulation_and_heating(shown):
    insulation, area, gas = shown.data.to_numpy().T
    fit = ols(gas, insulation, area)
    return {
        "marginal": ols(gas, insulation).params[1],
        "partial": fit.params[1],
        "fitted": fit.predict([1, shown.depth, shown.size])[0],
        "function": lambda X, y: linalg.lstsq(X, y)[0],
    }


@pytest.mark.parametrize("problem", bank.problems(week=5), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
