"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import all_figures, figures, first_wrong_line, line_with, ols


def line_from_totals(shown):
    cross_products = [[shown.n, shown.sum_x], [shown.sum_x, shown.sum_xx]]
    intercept, slope = linalg.solve(cross_products, [shown.sum_y, shown.sum_xy])
    return {
        "sxx": linalg.det(cross_products) / shown.n,
        "slope": slope,
        "intercept": intercept,
        "overruns": (intercept + slope * shown.x0, shown.slot),
        "longer": slope * figures(shown, "each have # more parcels"),
    }


def fuel_and_load(shown):
    fit = sm.OLS(shown.data["fuel"].to_numpy(), np.vander(shown.data["load"], 2)).fit()
    return {
        "slope": fit.params[0],
        "residual": fit.resid[0],
        "criterion": lambda x, y, b0, b1: linalg.norm(y - np.polyval([b1, b0], x)) ** 2,
    }


def three_lines(shown):
    (plot,) = shown.plots
    best = ols(plot["y"], plot["x"]).params[::-1]
    lines = [np.polyfit(*line, 1) for line in plot["lines"]]
    (match,) = [i for i, line in enumerate(lines) if np.allclose(line, best, atol=0.01)]
    ages, prices = figures(shown, "are #, # and # years"), figures(shown, "cost #, # and #")
    b0, fall = figures(shown, r"$y = # - #\,x$")
    mean_age, mean_price = all_figures(shown, "have mean # and")
    return {
        "best": plot["legend"][match],
        "slope": lines[0][0],
        "squares": linalg.norm(prices - np.polyval([-fall, b0], ages)) ** 2,
        "dealer": np.polyfit([0, mean_age], [figures(shown, "intercept #"), mean_price], 1)[0],
    }


def planning_the_spread(shown):
    even = np.repeat(shown.levels, shown.each)
    ends = np.repeat([min(even), max(even)], len(even) // 2)
    first, second = (ols(np.sin(x), x).cov_params(scale=shown.sigma**2) for x in (even, ends))
    curve = np.interp(ends, shown.levels, figures(shown, "are #, #, #, #, # MPa"))
    small, chance, large = figures(shown, "each is # MPa with probability #, and otherwise # MPa")
    errors = stats.rv_discrete(values=([small, large], [chance, 1 - chance]))
    assert errors.mean() == pytest.approx(0)
    return {
        "sxx": even.var() * len(even),
        "sd": first[1, 1] ** 0.5,
        "sd_ends": second[1, 1] ** 0.5,
        "curved": ols(curve, ends).predict([1, figures(shown, "line at # °C")])[0],
        "sd_skewed": ols(np.sin(even), even).cov_params(scale=errors.var())[1, 1] ** 0.5,
    }


def intercept_variance(shown):
    sxx = (shown.n - 1) * shown.sd_x**2
    matrix = line_with(shown.n, sxx, 1, 1, shown.mean_x).cov_params(scale=shown.sigma**2)

    def variance_with(trips):
        fit = line_with(shown.n, (shown.n - 1) * trips[1] ** 2, 1, 1, trips[0])
        return fit.cov_params(scale=1)[0, 0]

    best = min(all_figures(shown, "Mean # km, standard deviation # km"), key=variance_with)
    return {
        "trips": "Mean {} km, standard deviation {} km".format(*best),
        "slip": first_wrong_line(shown.results, [sxx, matrix[1, 1], matrix[0, 0]]),
        "variance": matrix[0, 0],
        "covariance": matrix[0, 1],
    }


@pytest.mark.parametrize("problem", bank.problems(week=2), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
