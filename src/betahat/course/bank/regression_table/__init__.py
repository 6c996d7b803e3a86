"""Week 6: the regression table."""

# The problems are set in the order in which they are imported.
# isort: skip_file
from betahat.course.bank.regression_table.rows import (
    table_with_gaps,
    row_from_matrices,
    size_and_significance,
)
from betahat.course.bank.regression_table.whole_fit import faulty_prediction, hired_bicycles

__all__ = [
    "table_with_gaps",
    "row_from_matrices",
    "size_and_significance",
    "faulty_prediction",
    "hired_bicycles",
]
