"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
import statsmodels.api as sm
from patsy.contrasts import Sum, Treatment
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import first_wrong_line, ols


def groups_with(means, sizes, sse):
    """Each row's level, and responses with these group means and this SSE."""
    level = np.repeat(np.arange(len(means)), sizes)
    y = np.array(means)[level]
    y[:2] += np.sqrt(sse / 2) * np.array([1, -1])
    return level, y


def codings(shown):
    means, df = [shown.open_tray, shown.film, shown.sealed], sum(shown.sizes) - 3
    level, y = groups_with(means, shown.sizes, df * shown.s**2)
    treatment, summed = (
        ols(y, *coding.code_without_intercept([0, 1, 2]).matrix[level].T)
        for coding in (Treatment(1), Sum())
    )
    second_trial = sm.add_constant(Sum().code_without_intercept([0, 1, 2]).matrix[level])
    fitted = second_trial @ figures_from("A second trial", shown)[:3]
    return {
        "recoded": ols(fitted, level == 0, level == 2).params[2],
        "treatment": treatment.params[1],
        "se": treatment.bse[1],
        "intercept": summed.params[0],
        "deviation": summed.params[1],
    }


def faulty_one_way(shown):
    level, y = groups_with(shown.means, shown.m, shown.sse)
    fit = ols(y, level == 1, level == 2)
    return {
        "slip": first_wrong_line(shown.results, [fit.ess, fit.scale, fit.fvalue]),
        "f": fit.fvalue,
        "as_numbers": ols(y, level + 1).fittedvalues[-1],
        "verdict": (fit.fvalue, stats.f.isf(0.05, 2, fit.df_resid)),
    }


def two_lines(shown):
    x = np.arange(10)
    van, bicycle = (
        np.column_stack([x**0, x, x**0 * dummy, x * dummy])
        @ [shown.b0, shown.b1, shown.b2, shown.b3]
        for dummy in (0, 1)
    )
    origin, *_ = figures_from("measured from", shown)
    moved, by_van = np.r_[x, x] - origin, np.repeat([1, 0], len(x))
    return {
        "moved": ols(np.r_[van, bicycle], moved, by_van, moved * by_van).params[2],
        "slope": ols(bicycle, x).params[1],
        "gap": (bicycle - van)[shown.x0],
        "crossing": ols(x, bicycle - van).params[0],
    }


def interaction_plot(shown):
    wet, new = np.array(shown.plots[0]["x"]), np.array([0, 0, 1, 1])
    fit = ols(shown.plots[0]["y"], new, wet, new * wet)
    return {
        "glue": fit.params[1],
        "product": fit.params[3],
        "dropped": ols(shown.plots[0]["y"], wet, new * wet).fittedvalues[2],
        "columns": stats.chi2_contingency(np.ones((shown.glues, shown.woods))).dof,
    }


def shared_credit(shown):
    df = (shown.g - 1, shown.n - shown.g - 1)
    removed = 1 - shown.both / shown.size_only
    f = stats.f.isf(stats.beta.sf(removed, df[0] / 2, df[1] / 2), *df)
    return {
        "sequential": shown.sst - shown.district_only,
        "partial": removed * shown.size_only,
        "f": f,
        "verdict": (f, stats.f.isf(0.05, *df)),
    }


def trout(shown):
    length, weight = shown.data["length"].to_numpy(), shown.data["weight"].to_numpy()
    upper = shown.data["lake"].to_numpy() == "upper"
    crossed = ols(weight, length, upper, length * upper)
    return {
        "adjusted": ols(weight, length, upper).params[2],
        "t": crossed.tvalues[3],
        "gap": crossed.params @ [0, 0, 1, shown.length0],
        "design": lambda level, g: sm.add_constant(
            Treatment().code_without_intercept(list(range(g))).matrix[level]
        ),
    }


@pytest.mark.parametrize("problem", bank.problems(week=9), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
