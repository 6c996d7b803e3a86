"""Each oracle is named after its problem, and works from what the student is shown."""

import re
from itertools import product

import numpy as np
import pytest
from scipy import linalg
from statsmodels.tools.eval_measures import rmse

from betahat.course import bank
from betahat.course.checking import check

from .prompts import figures_from
from .summaries import data_with, ols


def omitted_variable(shown):
    x, noise, other = data_with(12, [5, 0, 0], np.eye(3))
    z, experience = shown.d0 + shown.d * x + noise, shown.link * x + other
    y = shown.b0 + shown.b1 * x + shown.b2 * z
    short, copies = ols(y, x), figures_from("repeated with", shown)[0]
    repeated = ols(np.tile(y, int(copies)), np.tile(x, int(copies)))
    shrinkage = repeated.normalized_cov_params[1, 1] / short.normalized_cov_params[1, 1]
    se = figures_from("has a standard error of", shown)[0] * shrinkage**0.5
    return {
        "short": short.params[1],
        "larger_study": (repeated.params[1] - shown.b1) / se,
        "needed": shown.b1 / ols(experience, x, z).params[1],
    }


def third_variable(shown):
    roles = {"confounder": "town|river", "mediator": "quiz|nitrogen", "collider": "travel|diesel"}
    role, other = (
        next(role for role, words in roles.items() if re.search(words, story))
        for story in shown.text.split("Suppose instead")
    )
    (more,) = figures_from("the total effect", shown)
    slope, more_x, more_z = figures_from("In the larger model", shown)
    return {
        "predicted": np.dot([shown.long, slope], [more_x, more_z]),
        "role": other,
        "total": more * (shown.long if role == "confounder" else shown.short),
    }


def street_trees(shown):
    trees, distance, heat = shown.data.to_numpy().T
    effects = -np.array(figures_from("Suppose that in truth", shown)[:2])
    return {
        "other_causes": np.corrcoef(heat - effects @ [trees, distance], trees)[0, 1],
        "across": ols(trees, distance).resid[0],
        "slope": ols(heat, trees, distance).params[1],
        "coordinates": lambda x, z, y: (ols(x, z).resid, ols(y, z).resid),
    }


def validation_table(shown):
    rows = re.findall(r"\| ([A-Z][a-z -]+) \| \S+ \| \S+ \| (\d\S+) \|", shown.text)
    model, _ = min(rows, key=lambda row: float(row[1]))
    tried, true, luck, *_ = figures_from("An analyst tries", shown)
    scores = product([true - luck, true + luck], repeat=int(tried))
    return {
        "lowest": np.mean([min(outcome) for outcome in scores]),
        "model": model,
        "quoted": float(re.findall(r"Two-way interactions \| \S+ \| (\S+)", shown.text)[0]),
        "tested": rmse(np.square(shown.roots), shown.observed),
    }


def faulty_report(shown):
    (flaw,) = re.findall("convincing|single|adjusted|no room", shown.text)
    se, contrast = np.diag([shown.se_wheat, shown.se_rye]), shown.grams * np.array([-1, 1])
    root = linalg.cholesky(se @ [[1, shown.r], [shown.r, 1]] @ se)
    return {
        "flaw": flaw,
        "swap": contrast @ [shown.wheat, shown.rye],
        "se": linalg.norm(root @ contrast),
    }


def nitrate_in_wells(shown):
    well, _, depth, nitrate = np.unique(shown.data.to_numpy(), axis=0).T
    folds, X = np.unique(well)[:, None] == well, np.vander(depth, 2)
    predicted = [X[held] @ np.linalg.lstsq(X[~held], nitrate[~held])[0] for held in folds]
    averages = folds / folds.sum(axis=1, keepdims=True)
    return {
        "distinct": len(well),
        "se": ols(averages @ nitrate, averages @ depth).bse[1],
        "rmse": rmse(np.concatenate(predicted), nitrate),
    }


@pytest.mark.parametrize("problem", bank.problems(week=12), ids=str)
def test_200_draws(problem):
    check(problem, oracle=globals()[problem.name])
