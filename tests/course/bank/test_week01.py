"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .summaries import all_figures, data_with, figures, first_wrong_line, ols


def covariance_of_five(shown):
    covariance = np.cov(shown.x, shown.y)
    assert np.allclose(4 * covariance.diagonal(), [shown.sxx, shown.syy])
    cafes = all_figures(shown, "Covariance #, standard deviations # °C and # bowls")
    closest = max(cafes, key=lambda cafe: abs(cafe[0]) / cafe[1] / cafe[2])
    return {
        "closest": "${:g}$, standard deviations {} °C and {:g} ".format(*closest),
        "sxy": 4 * covariance[0, 1],
        "covariance": covariance[0, 1],
        "r": stats.linregress(shown.x, shown.y).rvalue,
    }


def changing_units(shown):
    matrix = np.array([[shown.sd_x**2, shown.covariance], [shown.covariance, shown.sd_y**2]])
    x, y = data_with(10, [12, 9], 9 * matrix)
    with_oxygen = -figures(shown, "correlation # with the speed")
    amount = "more" if with_oxygen > 0 else "less"
    closeness = "more" if abs(with_oxygen) > abs(np.corrcoef(x, y)[0, 1]) else "less"
    return {
        "flow": f"{amount} oxygen, and oxygen is {closeness}",
        "r": ols(stats.zscore(y), stats.zscore(x)).params[1],
        "converted": np.cov(32 + 1.8 * x, y)[0, 1],
        "shortfall": np.corrcoef(32 + 1.8 * x, 15 - y)[0, 1],
    }


def four_scatter_plots(shown):
    x, y = (np.array([plot[axis] for plot in shown.plots]) for axis in "xy")
    r = stats.pearsonr(x, y, axis=-1).statistic
    others = [np.delete(np.arange(x.shape[1]), i) for i in range(x.shape[1])]
    without = stats.pearsonr(x[:, others], y[:, others], axis=-1).statistic
    (match,) = np.flatnonzero(abs(r - shown.r) < 0.3)
    fragile = abs(without - r[:, None]).max(axis=1).argmax()
    answers = {"match": match, "zero": abs(r).argmin(), "fragile": fragile}
    low, high = figures(shown, "from #% to #%")
    moisture, crop = x[answers["zero"]], y[answers["zero"]]
    kept = (low <= moisture) & (moisture <= high)
    nearest = round(stats.pearsonr(moisture[kept], crop[kept]).statistic)
    titles = {name: shown.plots[panel]["title"] for name, panel in answers.items()}
    return titles | {"stretch": {-1: "negative", 0: "zero", 1: "positive"}[nearest]}


def slipped_decimal(shown):
    wing, mass = shown.data.to_numpy().T
    return {
        "typed": stats.pearsonr(wing, mass).statistic,
        "mended": stats.pearsonr(wing, np.where(mass > 100, mass / 10, mass)).statistic,
        "function": lambda x, y: np.cov(x, y)[0, 1],
    }


def errors_and_residuals(shown):
    mean = np.polyval([shown.beta1, shown.beta0], shown.x0)
    error, residual = figures(shown, "has error # and residual #")
    return {
        "refitted": mean + error - residual,
        "mean": mean,
        "error": shown.y0 - mean,
        "residual": shown.y0 - np.polyval([shown.b1, shown.b0], shown.x0),
        "limit": mean + round(stats.norm.isf(0.025), 2) * shown.sigma,
    }


def population_line(shown):
    matrix = np.outer(*[[shown.sd_x, shown.sd_y]] * 2) * [[1, shown.rho], [shown.rho, 1]]
    x, y = data_with(10, [shown.mean_x, shown.mean_y], 9 * matrix)
    fit = ols(y, x)
    fails = {
        "Independence": abs(figures(shown, "home have correlation #")) > 0.05,
        "Zero mean": abs(figures(shown, "means #, # and # cm")).max() > 0.2,
        "Constant": np.ptp(figures(shown, "deviations #, # and # cm")) > 0.35,
        "Normality": abs(figures(shown, "group, #%") - 100 * stats.norm.cdf(0)) > 2,
    }
    (broken,) = [name for name in fails if fails[name]]
    return {
        "slip": first_wrong_line(shown.results, [np.cov(x, y)[0, 1], *fit.params[::-1]]),
        "height": fit.predict([1, shown.x0])[0],
        "survey": broken,
    }


@pytest.mark.parametrize("problem", bank.problems(week=1), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
