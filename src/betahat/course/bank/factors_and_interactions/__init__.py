"""Week 9: factors and interactions."""

# The problems are set in the order in which they are imported.
# isort: skip_file
from betahat.course.bank.factors_and_interactions.one_factor import codings, faulty_one_way
from betahat.course.bank.factors_and_interactions.several_terms import (
    two_lines,
    interaction_plot,
    shared_credit,
    trout,
)

__all__ = ["codings", "faulty_one_way", "two_lines", "interaction_plot", "shared_credit", "trout"]
