"""Data with exactly the summaries that a question prints, so that statsmodels can answer it."""

import re

import numpy as np
import statsmodels.api as sm


def data_with(n, means, centred_sums):
    """One row for each variable. Cosines of whole frequencies are orthogonal and add to zero."""
    waves = np.cos(np.pi * np.outer(np.arange(1, len(means) + 1), np.arange(n) + 0.5) / n)
    return np.linalg.cholesky(centred_sums) @ waves * np.sqrt(2 / n) + np.c_[means]


def ols(y, *predictors):
    return sm.OLS(np.asarray(y), np.column_stack([np.ones(len(y)), *predictors])).fit()


def line_with(n, sxx, slope, sse, mean_x=0, mean_y=0):
    sxy = slope * sxx
    x, y = data_with(n, [mean_x, mean_y], [[sxx, sxy], [sxy, slope * sxy + sse]])
    return ols(y, x)


def first_wrong_line(results, truths):
    return f"Line {list(np.isclose(results, truths, rtol=0.02, atol=0)).index(False) + 1}"


def all_figures(shown, wording):
    """A row for each place where the question has this wording, in which # stands for a number."""
    pattern = r"\$?(-?\d+(?:\.\d+)?)\$?".join(map(re.escape, wording.split("#")))
    return np.array(re.findall(pattern, " ".join(shown.text.split())), dtype=float)


def figures(shown, wording):
    (row,) = all_figures(shown, wording)
    return row
