"""All that a file of problems needs to import."""

from betahat.course.fairness import clear_of, require
from betahat.course.parts import Choice, Decision, Function, Number, Written
from betahat.course.problem import Plot, Question, problem, significant, table

__all__ = [
    "Choice",
    "Decision",
    "Function",
    "Number",
    "Plot",
    "Question",
    "Written",
    "clear_of",
    "problem",
    "require",
    "significant",
    "table",
]
