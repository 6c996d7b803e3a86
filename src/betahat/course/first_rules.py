"""What is particular to the marking rules of release 0.1.0, which its draws keep for good.

Every answer had room for the worst rounding of every earlier one, whatever the student wrote.
"""

import math
from collections.abc import Mapping

from betahat.course import tolerance
from betahat.course.draws import ChoicePart, NumberPart, Target, accepted, hits
from betahat.course.formula import Formula, evaluate, names_in
from betahat.course.tolerance import Span
from betahat.course.trail import Trail, Verdict


def inherited(formula: Formula, values: Mapping[str, float], errors: Mapping[str, float]) -> float:
    """How far the formula can move when each value in it is off by its error."""
    centre, total = evaluate(formula, values), 0.0
    for name in names_in(formula):
        error = errors.get(name, 0.0)
        moved = [evaluate(formula, {**values, name: values[name] + e}) for e in (-error, error)]
        total += max((abs(end - centre) for end in moved if math.isfinite(end)), default=0.0)
    return total


def slack(
    formula: Formula,
    values: Mapping[str, float],
    derived: Mapping[str, float],
    earlier: Mapping[str, NumberPart],
) -> float:
    """What a stored tolerance added for the rounding of derived figures and earlier answers."""
    errors = {name: tolerance.half_unit(value) for name, value in derived.items()}
    for name, part in earlier.items():
        own = tolerance.own_tolerance(part, part["key"])
        errors[name] = part["tolerance"] - own + tolerance.rounding(part, part["key"])
    return inherited(formula, values, errors)


class FirstTrail(Trail):
    def __init__(self) -> None:
        super().__init__()
        self.errors: dict[str, float] = {}

    def slips_in(self, part: NumberPart | ChoicePart) -> set[str]:
        return self.slips.intersection(names_in(part["formula"]))

    def is_right(self, answer: float, part: NumberPart) -> bool:
        return any(hits(answer, target) for target in accepted(part))

    def leads_to(self, answer: float, part: NumberPart, target: Target) -> bool:
        if target["formula"] is None:
            return False
        value = evaluate(target["formula"], self.values)
        if not math.isfinite(value):
            return False
        room = inherited(target["formula"], self.values, self.errors)
        room = min(room, max(abs(value) / 10, part["tolerance"]))
        return abs(answer - value) <= tolerance.own_tolerance(part, value) + room

    def add(self, part: NumberPart, answer: float | None, verdict: Verdict) -> None:
        name, formula = part["name"], part["formula"]
        slipped = bool(self.slips_in(part)) if answer is None else verdict != "right"
        if answer is None:
            answer = evaluate(formula, self.values) if formula and slipped else part["key"]
        self.own[name], self.keys[name] = Span.around(answer), part["key"]
        self.errors[name] = tolerance.rounding(part, answer) if math.isfinite(answer) else 0.0
        if slipped:
            self.slips.add(name)

    def misprint(self, answer: float, part: NumberPart) -> None:
        return None
