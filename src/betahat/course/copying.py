"""Noticing wrong answers that are right for someone else's numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from betahat.course.assignment import Assignment
from betahat.course.scoring import Marked
from betahat.course.student.seating import VARIANTS

FEWEST_PARTS = 3
ODDS = 200  # how much likelier than chance a fit must be, after allowing for the search
COPIED_SHARE = 0.5  # of a copier's wrong answers, the share expected to fit the source


class Variants:
    """The numerical keys of every variant, and who is known to hold which."""

    def __init__(self, assignment: Assignment, students: Iterable[str]) -> None:
        self.seating = assignment.seating
        self.holders: dict[int, list[str]] = {}
        for student in students:
            self.holders.setdefault(self.seating.variant(student), []).append(student)
        variants = np.arange(VARIANTS)
        self.positions = [self.seating.draw(variants, q) for q in range(len(assignment.pools))]
        # Among many variants some fit by luck, so a stranger's needs more evidence.
        self.handicap = np.full(VARIANTS, np.log(ODDS * VARIANTS))
        self.handicap[list(self.holders)] = np.log(ODDS * max(len(self.holders), 1))
        self.keys: dict[str, np.ndarray] = {}  # for each part, its keys and their tolerances
        for labels, pool in zip(assignment.labels, assignment.pools, strict=True):
            for name, *parts in zip(labels, *(draw["parts"] for draw in pool), strict=True):
                if keys := [(p["key"], p["tolerance"]) for p in parts if p["kind"] == "number"]:
                    self.keys[name] = np.array(keys).T

    def doubt(self, questions: Sequence[Marked]) -> str | None:
        """A note if several answers that no slip explains are all right for one other variant."""
        fits: list[dict[str, np.ndarray]] = [
            {
                name: abs(self.keys[name][0] - each.answer) <= self.keys[name][1]
                for name, each in marked.parts.items()
                if each.mark.verdict == "wrong" and name in self.keys
            }
            for marked in questions
        ]
        if sum(map(len, fits)) < FEWEST_PARTS:
            return None
        evidence = -self.handicap
        for question, positions in zip(fits, self.positions, strict=True):
            if question:
                evidence = evidence + sum(map(log_ratio, question.values()), np.zeros(1))[positions]
        best = int(evidence.argmax())
        labels = [
            name
            for question, positions in zip(fits, self.positions, strict=True)
            for name, fit in question.items()
            if fit[positions[best]]
        ]
        if evidence[best] <= 0 or len(labels) < FEWEST_PARTS:
            return None
        owner = " and ".join(self.holders.get(best, ["another ID, perhaps a mistyped one"]))
        return f"{', '.join(labels)} are wrong here but right for the numbers of {owner}."


def log_ratio(fit: np.ndarray) -> np.ndarray:
    """For each draw, the log likelihood ratio of one answer: copied from it, against chance."""
    chance = max(fit.mean(), 1 / len(fit))
    return np.log(1 - COPIED_SHARE + COPIED_SHARE * fit / chance)
