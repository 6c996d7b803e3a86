"""Right methods other than the solution's, worked on from answers rounded as the parts ask."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from betahat.course import bank
from betahat.course.marking import mark_question
from betahat.course.problem import significant
from betahat.course.student.answers import outputs_on

from .summaries import ols

PROBLEMS = {problem.name: problem for problem in bank.problems()}


def plane_from_sums(given, parts):
    b1 = significant(parts["b1"]["key"], 3)
    return {"b1": b1, "b2": significant((given.s1y - given.s11 * b1) / given.s12, 3)}


def reading_matrices(given, parts):
    n, *totals = given.square[0]
    adults, children = (significant(total / n, 3) for total in totals)
    b0 = given.totals[0] / n - given.b1 * adults - given.b2 * children
    return {"adults": adults, "b0": significant(b0, 3)}


def screens_and_sleep(given, parts):
    fit = ols(given.data["sleep"], given.data["screen"])
    from_table = round(stats.t.ppf(0.95, fit.df_resid), 3)
    return {"lower": round(fit.params[1] - from_table * fit.bse[1], 3)}


def insulation_and_heating(given, parts):
    fit = ols(given.data["gas"], given.data["insulation"], given.data["area"])
    b0, partial, b_area = (significant(estimate, 3) for estimate in fit.params)
    fitted = b0 + partial * given.depth + b_area * given.size
    return {"partial": partial, "fitted": significant(fitted, 3)}


def stationary_point(given, parts):
    first = round(parts["first"]["key"], 2)
    return {"first": first, "second": round(-(given.b1 + 2 * given.b11 * first) / given.b12, 2)}


def timber_subsets(given, parts):
    def mean_over_folds(x, y, fold):
        errors = np.zeros_like(y)
        folds = [fold == number for number in range(fold.max() + 1)]
        for held in folds:
            errors[held] = y[held] - np.polyval(np.polyfit(x[~held], y[~held], 1), x[held])
        return np.mean([np.mean(errors[held] ** 2) for held in folds])

    return {"folds": outputs_on(mean_over_folds, parts["folds"]["probes"])}


@pytest.mark.parametrize(
    "route",
    [
        plane_from_sums,
        reading_matrices,
        screens_and_sleep,
        insulation_and_heating,
        stationary_point,
        timber_subsets,
    ],
)
def test_the_route_earns_full_marks(route):
    for seed in range(50):
        draw = PROBLEMS[route.__name__].draw(seed)
        parts = {part["name"]: part for part in draw["parts"]}
        answers = route(SimpleNamespace(**draw["given"], data=draw["data"]), parts)
        marks = mark_question(draw, answers)
        assert {marks[name].verdict for name in answers} == {"right"}, seed
