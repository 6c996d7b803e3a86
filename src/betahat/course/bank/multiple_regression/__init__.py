"""Week 5: multiple regression."""

# The problems are set in the order in which they are imported.
# isort: skip_file
from betahat.course.bank.multiple_regression.partial_slopes import (
    plane_from_sums,
    reading_partial_slopes,
)
from betahat.course.bank.multiple_regression.matrices import (
    reading_matrices,
    variance_of_difference,
    insulation_and_heating,
)

__all__ = [
    "plane_from_sums",
    "reading_partial_slopes",
    "reading_matrices",
    "variance_of_difference",
    "insulation_and_heating",
]
