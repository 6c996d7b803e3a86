"""Slips that land very near the key, worked out with scipy, must be named and earn nothing."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from betahat.course import bank
from betahat.course.checking import as_asked
from betahat.course.marking import mark_question

from .summaries import ols

PROBLEMS = {problem.name: problem for problem in bank.problems()}


def two_margins(given, data):
    leverage = 1 / given.n + (given.x0 - given.mean_x) ** 2 / given.sxx
    multiplier = stats.t.ppf(0.975, given.n - 1)
    mean, new = multiplier * given.s * np.sqrt([leverage, 1 + leverage])
    yield "margin_mean", mean, "not $n - 1$"
    yield "margin_new", new, "not $n - 1$"
    yield "upper", given.b0 + given.b1 * given.x0 + new, "not $n - 1$"


def row_from_matrices(given, data):
    s, wrong_s = np.sqrt(given.sse / (given.n - np.array([3, 2])))
    margin = stats.t.ppf(0.995, given.n - 2) * s * np.sqrt(given.c22)
    yield "s", wrong_s, "$n - 2$"
    yield "se", wrong_s * np.sqrt(given.c22), "$n - 2$"
    yield "lower", given.slope - margin, "$n - 2$"


def likelihood_function(given, data):
    fit = ols(data["life"], data["temperature"])
    yield "mle", fit.scale, "$s^2$"
    yield "maximum", stats.norm.logpdf(fit.resid, scale=np.sqrt(fit.scale)).sum(), "$s^2$"
    yield "maximum", -given.n * stats.norm.entropy(scale=np.sqrt(fit.scale)), "$s^2$"


@pytest.mark.parametrize("use", ["homework", "practice"])
@pytest.mark.parametrize("slips", [two_margins, row_from_matrices, likelihood_function])
def test_the_slip_is_named(slips, use):
    for seed in range(100):
        draw = PROBLEMS[slips.__name__].draw(seed, use=use)
        parts = {part["name"]: part for part in draw["parts"] if part["kind"] == "number"}
        right = {name: as_asked(part, part["key"]) for name, part in parts.items()}
        for name, value, phrase in slips(SimpleNamespace(**draw["given"]), draw["data"]):
            for others in ({}, right):
                mark = mark_question(draw, others | {name: as_asked(parts[name], value)})[name]
                assert (mark.verdict, mark.points) == ("mistake", 0), (seed, name)
                assert phrase in mark.message, (seed, name)
