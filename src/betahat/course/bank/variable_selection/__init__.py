"""Week 11: variable selection."""

# The problems are set in the order in which they are imported.
# isort: skip_file
from betahat.course.bank.variable_selection.choosing import (
    inflated_variance,
    two_penalties,
    stepwise_search,
)
from betahat.course.bank.variable_selection.validating import leaking_split, timber_subsets

__all__ = [
    "inflated_variance",
    "two_penalties",
    "stepwise_search",
    "leaking_split",
    "timber_subsets",
]
