"""One student's result for one assignment."""

from dataclasses import dataclass, field

from betahat.course.identity import Claim
from betahat.course.roster import Student
from betahat.course.scoring import Answered, Marked
from betahat.course.submission import Submission

MARKED = "marked"
AWAITING = "awaiting written marks"
CHECK = "check"
UNMARKABLE = "could not be marked"
MISSING = "not handed in"

TOTAL, PENALTY = "total", "penalty"


@dataclass
class Result:
    student: Student
    points: dict[str, float | None]  # by label
    claims: list[Claim] = field(default_factory=list)  # her files, the one that counts first
    questions: list[Marked] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)  # by label, TOTAL or PENALTY
    overrides: dict[str, str] = field(default_factory=dict)  # the same, as they were entered
    unsettled: list[str] = field(default_factory=list)  # entries that need another look

    @property
    def submission(self) -> Submission | None:
        return self.claims[0].submission if self.claims else None

    @property
    def answered(self) -> dict[str, Answered]:
        return {label: each for q in self.questions for label, each in q.parts.items()}

    @property
    def sum_of_parts(self) -> float | None:
        """The points so far. None, never zero, when there was nothing to mark."""
        known = [points for points in self.points.values() if points is not None]
        return round(sum(known), 6) if self.questions or known else None

    @property
    def before_penalty(self) -> float | None:
        return float(self.overrides[TOTAL]) if TOTAL in self.overrides else self.sum_of_parts

    @property
    def total(self) -> float | None:
        earned, penalty = self.before_penalty, self.overrides.get(PENALTY, "0")
        if earned is None:
            return None
        lost = earned * float(penalty[:-1]) / 100 if penalty.endswith("%") else float(penalty)
        return round(max(earned - lost, 0), 6)

    @property
    def status(self) -> str:
        fixed = TOTAL in self.overrides
        complete = fixed or None not in self.points.values()
        if self.unsettled:
            return CHECK
        if not self.questions and not complete:
            return UNMARKABLE if self.claims else MISSING
        if self.questions and not fixed and self.claims[0].is_open:
            return CHECK
        return MARKED if complete else AWAITING

    @property
    def note(self) -> str:
        notes = [*(self.claims[0].doubts if self.claims else []), *self.unsettled]
        if TOTAL in self.overrides and self.questions:
            notes.append(f"The total is fixed; the parts come to {self.sum_of_parts:g}.")
            if waiting := [label for label, points in self.points.items() if points is None]:
                notes.append(f"Not marked: {', '.join(waiting)}.")
        if PENALTY in self.overrides:
            notes.append(f"Penalty: {self.overrides[PENALTY]}.")
        return " ".join(notes)
