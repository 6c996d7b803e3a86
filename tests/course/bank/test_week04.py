"""Each oracle is named after its problem, and works from what the student is shown."""

import re

import numpy as np
import pytest
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import data_with, figures, first_wrong_line, line_with, ols


def two_margins(shown):
    centre = shown.b0 + shown.b1 * shown.mean_x
    fit = line_with(shown.n, shown.sxx, shown.b1, (shown.n - 2) * shown.s**2, shown.mean_x, centre)
    at = fit.get_prediction([1, shown.x0])
    critical = round(stats.t.ppf(0.975, fit.df_resid), 3)
    speed, truth = figures(shown, "true mean at # km/h is # m")
    far = fit.get_prediction([1, speed])
    return {
        "shortfall": (truth - far.predicted_mean[0]) / far.se_mean[0],
        "leverage": at.var_pred_mean[0] / fit.scale,
        "margin_mean": critical * at.se_mean[0],
        "margin_new": critical * at.se_obs[0],
        "upper": at.predicted_mean[0] + critical * at.se_obs[0],
    }


def reading_bands(shown):
    (plot,) = shown.plots
    at = ols(plot["y"], plot["x"]).get_prediction([1, shown.x0])
    mean, new = at.conf_int()[0].round(2), at.conf_int(obs=True)[0].round(2)
    drawn = [np.interp(shown.x0, *line) for line in plot["lines"]]
    assert np.allclose(drawn, [new[1], mean[1], mean[0], new[0]])
    areas = figures(shown, "flats of #, #, #, #, #, # m²")
    covariance = ols(np.sin(areas), areas).cov_params()
    # The variance of the fitted height is a parabola in the area, and this is its vertex.
    waist = -covariance[0, 1] / covariance[1, 1]
    margin = round(stats.norm.ppf(0.975), 2) * figures(shown, r"$\sigma = # hours")
    heights = {"A": margin, "B": 0, "C": 0, "D": -margin}
    upper, lower = re.search(r"between curves (\w) and (\w)", shown.text).groups()
    return {"one": new[1], "many": mean[0], "waist": waist, "gap": heights[upper] - heights[lower]}


def solar_forecast(shown):
    at = ols(shown.data["energy"], shown.data["sunshine"]).get_prediction([1, shown.x0])
    return {
        "mean": at.conf_int()[0, 1],
        "new": at.conf_int(obs=True, alpha=0.1)[0, 0],
        "function": lambda x, x0: np.sum(([x0, 1] @ np.linalg.pinv(np.vander(x, 2))) ** 2),
    }


def anova_with_gaps(shown):
    fit = line_with(shown.df_total + 1, shown.sst - shown.sse, -1, shown.sse)
    observed, fitted = figures(shown, "deviation #, and"), figures(shown, "deviation #. Find")
    other = line_with(10, 9 * fitted**2, 1, 9 * (observed**2 - fitted**2))
    assert np.isclose(other.fittedvalues.std(ddof=1), fitted)
    assert np.isclose(other.model.endog.std(ddof=1), observed)
    return {
        "df": fit.df_resid,
        "r2": fit.rsquared,
        "f": fit.fvalue,
        "t": fit.tvalues[1],
        "share": other.rsquared,
    }


def two_studies(shown):
    studies = zip(shown.n, shown.sse, shown.sst, strict=True)
    a, b = (line_with(n, sst - sse, 1, sse) for n, sse, sst in studies)
    closer = "Study A" if a.scale < b.scale else "Study B"
    x = a.model.exog[:, 1] * figures(shown, "only # times as far")
    narrower = ols(a.params[1] * x + a.resid, x).rsquared
    return {"r2_A": a.rsquared, "r2_B": b.rsquared, "closer": closer, "narrower": narrower}


def faulty_f_test(shown):
    sxy = shown.slope * shown.sxx
    x, y = data_with(shown.n, [0, 0], [[shown.sxx, sxy], [sxy, shown.syy]])
    fit = ols(y, x)
    return {
        "slip": first_wrong_line(shown.results, [fit.ess, fit.mse_resid, fit.fvalue]),
        "f": fit.fvalue,
        "verdict": (0.05, fit.f_pvalue),
        "r2": fit.rsquared,
    }


@pytest.mark.parametrize("problem", bank.problems(week=4), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
