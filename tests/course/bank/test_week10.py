"""Each oracle is named after its problem, and works from what the student is shown."""

import numpy as np
import pytest
from scipy import linalg, optimize, stats

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import data_with, first_wrong_line, ols


def factorial_effects(shown):
    a, b, y = np.repeat(
        [[-1, 1, -1, 1], [-1, -1, 1, 1], [shown.neither, shown.yeast, shown.warm, shown.both]],
        shown.runs,
        axis=1,
    )
    y[:2] += shown.s * np.sqrt((len(y) - 4) / 2) * np.array([1, -1])
    fit = ols(y, a / 2, b / 2, a * b / 2)  # with codes one unit apart, coefficients are effects
    return {
        "main": fit.params[1],
        "interaction": fit.params[3],
        "se": fit.bse[3],
        "verdict": (abs(fit.tvalues[3]), stats.t.isf(0.025, fit.df_resid)),
    }


def variance_components(shown):
    within, between = linalg.solve([[1, 0], [1, shown.m]], [shown.mse, shown.msm])
    drum = within * np.eye(shown.m) + between
    covariance = linalg.block_diag(*[drum] * shown.g)
    (drums,) = figures_from("two samples from each of", shown)
    return {
        "planned": linalg.block_diag(*[drum[:2, :2]] * int(drums)).mean() ** 0.5,
        "component": between,
        "correlation": drum[0, 1] / drum[0, 0],
        "se": covariance.mean() ** 0.5,
    }


def blocked_trial(shown):
    block, kind, crop = (shown.data[name].to_numpy() for name in shown.data)
    blocks = [block == number for number in range(2, block.max() + 1)]
    full = ols(crop, kind == "B", kind == "C", *blocks)
    return {
        "difference": full.params[1],
        "se": full.bse[1],
        "f": full.compare_f_test(ols(crop, *blocks))[0],
        "contrast": lambda column, y: linalg.lstsq(np.vander(column / 2, 2), y)[0][0],
    }


def faulty_lack_of_fit(shown):
    """The setting means lie on a level line but for a wave with the right sum of squares."""
    (wave,) = data_with(shown.m, [0], [[(shown.sse - shown.pure) / shown.repeats]])
    x = np.repeat(np.cos(2 * np.pi * (np.arange(shown.m) + 0.5) / shown.m), shown.repeats)
    y = np.repeat(wave, shown.repeats)
    y[:2] += np.sqrt(shown.pure / 2) * np.array([1, -1])
    means = ols(y, *np.repeat(np.eye(shown.m)[1:], shown.repeats, axis=1))
    f, _, df = means.compare_f_test(ols(y, x))
    firings, tiles = figures_from("Each firing adds", shown)
    # The expected value of a sum of squares y'Ay is the trace of A times the covariance matrix.
    covariance = linalg.block_diag(*[tiles * np.eye(shown.repeats) + firings] * shown.m)
    by_mean, by_line = (X @ linalg.pinv(X) for X in (means.model.exog, np.vander(x, 2)))
    lack, pure = (
        np.trace(A @ covariance) / np.trace(A)
        for A in (by_mean - by_line, np.eye(len(y)) - by_mean)
    )
    return {
        "inflation": lack / pure,
        "slip": first_wrong_line(shown.results, [f * means.scale, means.scale, f]),
        "f": f,
        "verdict": (f, stats.f.isf(0.05, df, means.df_resid)),
    }


def steepest_ascent(shown):
    x1 = np.polyval(np.polyfit(shown.heats, [-1, 1], 1), shown.target)
    # On the path, the plane is level along the circle around the centre.
    x2 = optimize.brentq(lambda x2: np.dot([shown.b1, shown.b2], [-x2, x1]), -20, 20)
    runs = np.outer([2, 3, 4, 5, 6], [1, x2 / x1])
    yields = runs @ [shown.b1, shown.b2] - figures_from("predictions by", shown)[:5]
    assert np.diff(np.sort(yields))[-1] > 1.5  # five times the stated accuracy
    fallen_twice = (np.diff(yields)[-2:] < 0).all()  # the chapter's rule for stopping
    assert fallen_twice or yields.argmax() == 4
    assert np.polyval(np.polyfit([-1, 1], shown.times, 1), runs[:, 1]).min() > 0
    return {
        "climb": f"= {runs[yields.argmax(), 0]:g}" if fallen_twice else "further",
        "coded": x2,
        "minutes": np.polyval(np.polyfit([-1, 1], shown.times, 1), x2),
        "predicted": np.dot([shown.b0, shown.b1, shown.b2], [1, x1, x2]),
    }


def stationary_point(shown):
    hessian = [[2 * shown.b11, shown.b12], [shown.b12, 2 * shown.b22]]
    x1, x2 = linalg.solve(hessian, [-shown.b1, -shown.b2])
    terms = [[shown.b0, shown.b2, shown.b22], [shown.b1, shown.b12, 0], [shown.b11, 0, 0]]
    curved = "minimum" if shown.b11 > 0 else "maximum"
    return {
        "first": x1,
        "second": x2,
        "height": np.polynomial.polynomial.polyval2d(x1, x2, terms),
        "nature": "saddle" if linalg.det(hessian) < 0 else curved,
    }


@pytest.mark.parametrize("problem", bank.problems(week=10), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
