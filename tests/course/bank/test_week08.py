"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, stats

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import data_with, first_wrong_line, ols


def one_row(shown):
    """Builds data whose first row has just this leverage and residual."""
    n, k, h, e = shown.n, shown.k, shown.h, shown.e
    *others, rest = np.c_[np.zeros(k + 1), data_with(n - 1, np.zeros(k + 1), np.eye(k + 1))]
    first = np.eye(n)[0]
    others[0] = others[0] + first * np.sqrt((h - 1 / n) / (1 - h) / (1 - 1 / n))
    y = first * e / (1 - h) + rest * np.sqrt((n - k - 1) * shown.s**2 - e**2 / (1 - h))
    fit = ols(y, *others)
    influence = fit.get_influence()
    leverages = influence.hat_matrix_diag
    assert [fit.resid[0], leverages[0], fit.scale] == pytest.approx([e, h, shown.s**2])
    return {
        "standardised": influence.resid_studentized_internal[0],
        "deleted": influence.resid_press[0],
        "cook": influence.cooks_distance[0][0],
        "high": (h, 2 * leverages.mean()),
    }


def residual_plots(shown):
    """The failure is the one test of four that rejects at 0.1%."""
    fitted, r = np.array(shown.plots[0]["x"]), np.array(shown.plots[0]["y"])
    n, centred = len(r), fitted - fitted.mean()
    z_scores = {
        "A1": ols(r, centred, centred**2).tvalues[2],
        "A4": ols(abs(r), centred).tvalues[1],
        "A2": (1 - sm.stats.durbin_watson(shown.plots[1]["y"]) / 2) * n**0.5,
        "A5": np.mean(r**3) / np.sqrt(6 / n),
    }
    (assumption,) = (name for name, z in z_scores.items() if abs(z) > 3.29)
    cures = {"a bend": "squared", "fan out": "weight", "long runs": "successive", "a bow": "skew"}
    (remedy,) = (cure for sign, cure in cures.items() if sign in shown.text)
    solvent = np.array(figures_from("solvent contents of", shown)[:3])
    times = 60 + 2 * solvent + figures_from("cause adds", shown)[:3]
    return {
        "assumption": assumption,
        "remedy": remedy,
        "highest": shown.plots[2]["y"][-1],
        "trace": ols(times, solvent).resid[2],
    }


def deleted_by_refitting(X, y):
    rows = np.eye(len(y), dtype=bool)
    return [y[i] - X[i] @ linalg.solve(X[~i].T @ X[~i], X[~i].T @ y[~i]) for i in rows]


def pumping_stations(shown):
    flow, power = shown.data.to_numpy().T
    influence = ols(power, flow).get_influence()
    cook, n = influence.cooks_distance[0], len(flow)
    # An indicator for one row has that row's studentised residual as its t statistic.
    marked = ols(power, flow, np.eye(n)[abs(influence.resid_studentized_internal).argmax()])
    return {
        "cook": cook.max(),
        "slope": ols(power, flow, np.eye(n)[cook.argmax()]).params[1],
        "largest": abs(marked.tvalues[2]),
        "outlier": (0.05, n * marked.pvalues[2]),
        "deleted": deleted_by_refitting,
    }


def weighted_calibration(shown):
    fit = sm.WLS(shown.y, shown.x, weights=shown.m).fit()
    assert shown.s == pytest.approx(fit.scale**0.5, abs=0.005)
    readings, ratio = figures_from("would suit", shown)
    shares = sm.WLS(shown.y, shown.x, weights=np.divide(shown.m, sum(shown.m))).fit()
    return {
        "rougher": 1 / stats.norm.var(scale=ratio / readings**0.5),
        "slope": fit.params[0],
        "se": shown.s * fit.normalized_cov_params[0, 0] ** 0.5,
        "rescaled": shown.s * (shares.scale / fit.scale) ** 0.5,
    }


def repair_costs(shown):
    mu = shown.b0 + shown.b1 * np.log(shown.x0 * np.array([1, 1 + shown.more / 100]))
    mean, heavier, factor = stats.lognorm.mean(shown.s, scale=np.exp([*mu, 0]))
    kind = "confidence" if "the median cost there" in shown.text else "prediction"
    low, high, *_ = figures_from(f"{kind} interval from", shown)
    spread = (high - low) / 2 / stats.norm.isf(0.025)
    return {
        "limit": stats.lognorm.isf(0.025, spread, scale=np.exp((low + high) / 2)),
        "slip": first_wrong_line(shown.results, [mu[0], factor, mean]),
        "mean": mean,
        "heavier": 100 * (heavier / mean - 1),
    }


def roofing_jobs(shown):
    area, hours = shown.data.to_numpy().T
    weighted = sm.WLS(hours, np.vander(area, 2), weights=area**-2).fit()
    new = weighted.get_prediction([[shown.x0, 1]], weights=[shown.x0**-2])
    return {
        "robust": ols(hours, area).HC3_se[1],
        "slope": weighted.params[0],
        "spread": new.se_obs[0],
        "sandwich": lambda x, e: ols(e, x).HC0_se[1],
    }


@pytest.mark.parametrize("problem", bank.problems(week=8), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
