"""Each oracle is named after its problem, and works from what the student is shown."""

import re
from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, stats
from statsmodels.tools import eval_measures

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import data_with, ols


def inflated_variance(shown):
    r = shown.overlap**0.5
    sums = linalg.block_diag(shown.sjj * np.array([[1, r], [r, 1]]), 1, (shown.n - 4) * shown.s**2)
    girth, length, height, errors = data_with(shown.n, np.zeros(4), sums)
    fit = ols(shown.slope * girth + errors, girth, length, height)
    return {
        "ponies": shown.n * (fit.bse[1] / (shown.s / shown.sjj**0.5)) ** 2,
        "vif": fit.normalized_cov_params[1, 1] * shown.sjj,
        "se": fit.bse[1],
        "verdict": (fit.tvalues[1], stats.t.isf(0.025, fit.df_resid)),
    }


def two_penalties(shown):
    loglik, parameters = np.array(shown.loglik), np.array(shown.k) + 2
    aic = eval_measures.aic(loglik, shown.n, parameters)
    bic = eval_measures.bic(loglik, shown.n, parameters)
    added, blank, *shared = figures_from("Model D adds", shown)[:4]
    d, b = eval_measures.aic(np.array(shared), shown.n - blank, parameters[1] + np.r_[added, 0])
    return {
        "gap": d - b,
        "aic": aic[1],
        "bic": bic[1],
        "by_aic": "Model " + "ABC"[aic.argmin()],
        "by_bic": "Model " + "ABC"[bic.argmin()],
    }


def stepwise_search(shown):
    rows = re.findall(r"\| (`.+`) \| ([\d.]+) \|", shown.text)
    ranked = [name for name, _ in sorted(rows, key=lambda row: float(row[1]))]
    terms = {name: set(re.findall("humidity|sunshine|wind", name)) for name in ranked}

    def search(here, allowed):
        near = (m for m in ranked if len(terms[m] ^ terms[here]) < 2)
        best = next(m for m in near if allowed(terms[m], terms[here]))
        return here if best == here else search(best, allowed)

    (asked,) = re.findall(r"does `(\w+)` help", shown.text)
    order, others = [terms[name] for name in ranked], {"humidity", "sunshine", "wind"} - {asked}
    helps = tuple(order.index(base | {asked}) < order.index(base) for base in (set(), others))
    worth = {(1, 1): "and also", (1, 0): "not beside", (0, 1): "not on its", (0, 0): "neither"}
    return {
        "worth": worth[helps],
        "forward": search("`loss ~ 1`", set.issuperset),
        "backward": search("`loss ~ humidity + sunshine + wind`", set.issubset),
        "subsets": 1 / stats.binom.pmf(0, shown.candidates, 0.5),
    }


def leaking_split(shown):
    leaks = ["whichever patient", "both groups together", "AIC in the test", "a refit without"]
    (flaw,) = (leak for leak in leaks if leak in shown.text)
    bar, *_ = figures_from("p-values are below", shown)
    return {
        "survivors": stats.uniform.cdf(0.05, scale=bar),
        "flaw": flaw,
        "false_alarms": stats.binom.mean(shown.markers, 0.05),
        "wider": (shown.held / 100) ** -0.5,
    }


def cross_validated(x, y, fold):
    errors = []
    for held in (fold == number for number in set(fold)):
        slope, intercept = linalg.lstsq(np.vander(x[~held], 2), y[~held])[0]
        errors += list(y[held] - intercept - slope * x[held])
    return np.mean(np.square(errors))


def timber_subsets(shown):
    table = shown.data.to_numpy()
    X, y, n = table[:, :4], table[:, 4], len(table)

    def bic(columns):
        sse = np.linalg.lstsq(np.column_stack([np.ones(n), X[:, columns]]), y)[1][0]
        return eval_measures.bic_sigma(np.log(sse / n), n, len(columns), islog=True)

    best = min((list(c) for size in range(5) for c in combinations(range(4), size)), key=bic)
    return {
        "vif": linalg.inv(np.corrcoef(X.T)).diagonal().max(),
        "aic": ols(y, *X.T).aic + 2,
        "size": len(best),
        "loo": np.mean(ols(y, *X.T[:2]).get_influence().resid_press ** 2) ** 0.5,
        "folds": cross_validated,
    }


@pytest.mark.parametrize("problem", bank.problems(week=11), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
