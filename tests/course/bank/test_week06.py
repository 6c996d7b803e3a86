"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import all_figures, data_with, figures, first_wrong_line, ols


def fit_with(n, slopes, diagonal, sse):
    """A fit with these slopes, these entries of the inverse of X'X and this SSE."""
    *x, errors = data_with(n, np.zeros(len(slopes) + 1), np.diag([*1 / np.array(diagonal), sse]))
    return ols(np.dot(slopes, x) + errors, *x)


def tabled(fit, probability):
    return round(stats.t.ppf(probability, fit.df_resid), 3)


def table_with_gaps(shown):
    slopes = [shown.b_distance, shown.t_climb * shown.se_climb, shown.b_load]
    errors = [shown.b_distance / shown.t_distance, shown.se_climb, shown.se_load]
    fit = fit_with(shown.n, slopes, np.square(errors), shown.n - 4)
    assert np.allclose(fit.tvalues[1:3], [shown.t_distance, shown.t_climb])
    return {
        "se": fit.bse[1],
        "estimate": fit.params[2],
        "t": fit.tvalues[3],
        "critical": tabled(fit, 0.975),
        "verdict": (0.05, fit.pvalues[3]),
    }


def row_from_matrices(shown):
    fit = fit_with(shown.n, [1, shown.slope], [shown.c11, shown.c22], shown.sse)
    lower = fit.params[2] - tabled(fit, 0.995) * fit.bse[2]
    claim = fit.t_test(([0, 0, 1], -figures(shown, "falls by # MPa"))).tvalue.item()
    return {"s": fit.scale**0.5, "se": fit.bse[2], "lower": lower, "claim": claim}


def size_and_significance(shown):
    fit = fit_with(shown.n, [1, 1, shown.slope], [1, 1, shown.se**2], shown.n - 4)
    lower, upper = fit.params[3] + tabled(fit, 0.975) * fit.bse[3] * np.array([-1, 1])
    summaries = {  # by whether the lower and the upper limit exceed 0 and what matters
        (True, True, True): "positive, and large",
        (True, False, False): "positive, but too small",
        (False, False, False): "zero, and is too small",
        (False, False, True): "zero, but may be large",
    }
    summary = summaries[lower > 0, lower > shown.matters, upper > shown.matters]
    rows = {  # by whether t is significant for waist and mass apart, then for both together
        (True, True, True, True): "even with the other",
        (True, True, True, False): "only waist size",
        (True, True, False, True): "only body mass",
        (True, True, False, False): "only without the other",
        (False, False, False, False): "Neither is",
    }[tuple(2 * stats.norm.sf(all_figures(shown, "$t = #")) < 0.05)]
    return {"df": fit.df_resid, "lower": lower, "upper": upper, "summary": summary, "rows": rows}


def faulty_prediction(shown):
    fit = fit_with(shown.n, [1, 1, 1], [1, 1, 1], shown.sse)
    se = fit.get_prediction([1, np.sqrt(shown.leverage - 1 / shown.n), 0, 0]).se_obs[0]
    margin = tabled(fit, 0.975) * se
    low, high = all_figures(shown, "of # to #").T
    largest = figures(shown, "leverages up to #")
    trips = all_figures(shown, "# km/h, # °C and # kg, with leverage #")
    (hidden,) = [t for t in trips if all((low < t[:3]) & (t[:3] < high)) and t[3] > largest]
    return {
        "trip": "{:g} km/h, {:g} °C and {:g} kg, with leverage {:.2f}".format(*hidden),
        "slip": first_wrong_line(shown.results, [fit.scale**0.5, se, margin]),
        "margin": margin,
        "lower": shown.fitted - margin,
    }


def hired_bicycles(shown):
    *weather, hires = shown.data.to_numpy().T
    fit = ols(hires, *weather)

    def standard_errors(X, sse):
        unit = sm.OLS(np.sin(np.arange(len(X))), X).fit()
        return unit.bse * np.sqrt(sse / unit.ssr)

    return {
        "s": fit.scale**0.5,
        "lower": fit.conf_int()[1, 0],
        "p_value": fit.pvalues[3],
        "function": standard_errors,
    }


@pytest.mark.parametrize("problem", bank.problems(week=6), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
