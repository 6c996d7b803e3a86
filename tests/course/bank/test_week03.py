"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import data_with, figures, first_wrong_line, line_with, ols


def two_variances(shown):
    x, y = data_with(shown.n, [0, 0], [[shown.sxx, shown.sxy], [shown.sxy, shown.syy]])
    fit = ols(y, x)
    sigma = figures(shown, r"$\sigma = # mm")
    return {
        "sse": fit.ssr,
        "mle": fit.resid.var(),
        "s": fit.scale**0.5,
        "se": fit.bse[1],
        "average": stats.chi2(fit.df_resid, scale=sigma**2).mean() / shown.n,
    }


def likelihood_curve(shown):
    curve = np.polyfit(*shown.plots[0]["lines"][0], 2)
    marked = np.polyval(curve, [shown.near, shown.far])
    assert np.allclose(marked, [shown.at_near, shown.at_far], atol=0.01)
    error = stats.norm(scale=figures(shown, r"$\sigma = # mm"))
    fall_per_square = error.logpdf(0) - error.logpdf(1)
    wider, noisier = figures(shown, "been # times as far"), figures(shown, "been # times as large")
    # A slope that is off by 1 misses by the load's distance from the mean.
    before, after = (
        stats.norm.logpdf(0, scale=sigma) - stats.norm.logpdf(distance, scale=sigma)
        for distance, sigma in ((1, 1), (wider, noisier))
    )
    return {
        "estimate": round(-curve[1] / (2 * curve[0]), 2),
        "ratio": np.exp(shown.at_near) / np.exp(shown.at_far),
        "squares": (shown.at_near - shown.at_far) / fall_per_square,
        "fall": figures(shown, "fallen by #") * after / before,
    }


def likelihood_function(shown):
    fit = ols(shown.data["life"], shown.data["temperature"])
    return {
        "function": lambda x, y, b0, b1, v: stats.norm.logpdf(y, b0 + b1 * x, v**0.5).sum(),
        "mle": fit.resid.var(),
        "maximum": fit.llf,
    }


def slope_against_rating(shown):
    fit = line_with(shown.n, 1, shown.slope, (shown.n - 2) * shown.se**2)
    t = fit.t_test(([0, 1], shown.rating)).tvalue.item()
    critical = round(stats.t.ppf(0.975, fit.df_resid), 3)
    p_value = 2 * stats.t.sf(abs(figures(shown, "gives $t = #")), fit.df_resid)
    ranges = ["0 to 0.01", "0.01 to 0.05", "0.05 to 0.10", "0.10 to 1"]
    return {
        "chance": ranges[np.searchsorted([0.01, 0.05, 0.1], p_value)],
        "t": t,
        "critical": critical,
        "verdict": (abs(t), critical),
        "upper": fit.params[1] + critical * fit.bse[1],
    }


def faulty_interval(shown):
    fit = line_with(shown.n, shown.sxx, shown.slope, shown.sse)
    margin = round(stats.t.ppf(0.975, fit.df_resid), 3) * fit.bse[1]
    studies, percent = figures(shown, "repeated # times"), figures(shown, "give a #%")
    return {
        "misses": stats.binom.sf(0, studies, 1 - percent / 100),
        "slip": first_wrong_line(shown.results, [fit.scale**0.5, fit.bse[1], margin]),
        "margin": margin,
        "lower": fit.params[1] - margin,
    }


def screens_and_sleep(shown):
    screen, sleep = shown.data.to_numpy().T
    fit = ols(sleep, screen)
    return {
        "t": fit.tvalues[1],
        "p_value": fit.pvalues[1],
        "correlated": (0.05, stats.pearsonr(screen, sleep).pvalue),
        "lower": fit.conf_int(0.1)[1, 0],
    }


@pytest.mark.parametrize("problem", bank.problems(week=3), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
