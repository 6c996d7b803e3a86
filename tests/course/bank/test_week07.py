"""Each oracle is named after its problem, and works from what the student is shown."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import data_with, ols


def nested_f_test(shown):
    reduced, full = (
        shown.n - 2 - re.search(f"{row}:(.*)", shown.text)[1].count(",")
        for row in ("Reduced", "Full")
    )
    f = (shown.sse_reduced / shown.sse_full - 1) * full / (reduced - full)
    critical = stats.f.isf(0.05, reduced - full, full)
    assert shown.critical == pytest.approx(critical, abs=0.005)
    first, second, overall, nested, _ = figures_from("their t-tests have", shown)
    assert all(not 0.025 < p < 0.1 for p in (first, second, overall, nested))
    needs = {"Each of": max(first, second), "one survey": nested, "one of all": overall}
    claim = next((claim for claim, p in needs.items() if p < 0.05), "none of these")
    return {"df": full, "f": f, "verdict": (f, critical), "claim": claim}


def faulty_global_test(shown):
    df = shown.n - shown.k - 1
    # Under the null hypothesis R² has a beta distribution, which gives F by its p-value.
    f = stats.f.isf(stats.beta.sf(shown.r2, shown.k / 2, df / 2), shown.k, df)
    share, above, below = re.search(r"\\frac\{(.+?)/(\d+)\}\{.*/(\d+)\}", shown.text).groups()
    found = {
        "counts the intercept": int(above) != shown.k,
        "too many degrees": int(below) != df,
        "as though": "^" in share,
        "wrong one of": "^" not in share and float(share) != shown.r2,
    }
    (error,) = (phrase for phrase, present in found.items() if present)
    return {
        "error": error,
        "f": f,
        "verdict": (f, stats.f.isf(0.05, shown.k, df)),
        "familywise": stats.binom.sf(0, shown.tests, 0.05),
    }


def advertising(shown):
    *spending, sales = shown.data.to_numpy().T
    full = ols(sales, *spending)
    nested = full.f_test(np.eye(4)[2:])
    return {
        "f": nested.fvalue,
        "p_value": nested.pvalue,
        "equal": full.f_test([0, 1, -1, 0]).fvalue,
        "statistic": lambda reduced, full, n, p, q: (reduced / full - 1) * (n - p) / q,
    }


def three_models(shown):
    r2 = 1 - np.array([shown.sse_a, shown.sse_b, shown.sse_c]) / shown.sst
    k = np.array([shown.k_a, shown.k_b, shown.k_c])
    adjusted = r2 - (1 - r2) * k / (shown.n - k - 1)
    misses, *_ = figures_from("errors add up to", shown)
    return {
        "comparable": (shown.sst - misses) / shown.sst,
        "adjusted": adjusted[2],
        "partial": (r2[2] - r2[1]) / (1 - r2[1]),
        "best": "Model " + "ABC"[adjusted.argmax()],
    }


def useless_channels(shown):
    p = shown.k + shown.q + 1
    removed = stats.beta.mean(shown.q / 2, (shown.n - p) / 2)
    lifted, *_ = figures_from("which lifts", shown)
    sums = np.diag([1] * (shown.k + 1) + [1 - lifted])
    *channels, errors = data_with(shown.n, np.zeros(shown.k + 2), sums)
    return {
        "searched": ols(lifted**0.5 * channels[0] + errors, *channels).rsquared_adj,
        "expected": 1 - (1 - shown.r2) * (1 - removed),
        "new_error": stats.chi2.mean(shown.n + p, scale=shown.sigma**2 / shown.n),
        "rises": (shown.t**2, 1),
    }


def rival_sensors(shown):
    laser, infrared, reference = shown.data.to_numpy().T
    misses = ols(reference, laser).get_influence().resid_press
    needed = tuple(ols(reference, laser, infrared).pvalues[1:] < 0.05)
    rejected = {(0, 0): "Neither", (0, 1): "laser", (1, 0): "infrared", (1, 1): "Both"}
    return {
        "loo": np.sqrt(np.mean(misses**2)),
        "verdict": rejected[needed],
        "adjusted": lambda y, fitted, p: (
            1 - sm.tools.eval_measures.mse(y, fitted) * len(y) / (len(y) - p) / stats.tvar(y)
        ),
    }


@pytest.mark.parametrize("problem", bank.problems(week=7), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
