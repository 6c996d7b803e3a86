"""Week 2: least squares."""

# The problems are set in the order in which they are imported.
# isort: skip_file
from betahat.course.bank.least_squares.fitting import line_from_totals, fuel_and_load, three_lines
from betahat.course.bank.least_squares.precision import planning_the_spread, intercept_variance

__all__ = [
    "line_from_totals",
    "fuel_and_load",
    "three_lines",
    "planning_the_spread",
    "intercept_variance",
]
