"""A student's numbers so far, from which her later answers are judged."""

import math
from typing import Literal

from betahat.course import tolerance
from betahat.course.draws import ChoicePart, NumberPart, Target, accepted
from betahat.course.formula import Formula, names_in
from betahat.course.tolerance import Span

Verdict = Literal["right", "carried", "mistake", "wrong", "unanswered", "unreadable", "by hand"]

MOST_SLACK = 0.1  # near a pole, a slip's last digit could otherwise excuse any later answer


def working_of(target: Target) -> Formula:
    formula = target.get("working", target["formula"])
    return target["value"] if formula is None else formula


def reach_of(part: NumberPart, target: Target, spans: dict[str, Span]) -> Span:
    figures = {name: tolerance.looked_up(part, v) for name, v in part.get("derived", {}).items()}
    return tolerance.reach(working_of(target), spans | figures)


def narrowed(span: Span, digits: Span) -> Span:
    """Her answer, with as much of the span as would round to the digits that she typed.

    If none of it would, she rounded on the way, and only her digits tell what she holds.
    """
    low, high = max(span.low, digits.low), min(span.high, digits.high)
    return Span.around(digits.value).including(low, high) if low <= high else digits


class Trail:
    """What she may have carried forward from each numerical part.

    `own` is what she wrote. `sound` has the right value in place of each slip, for she may have
    mistyped an answer and worked on correctly.
    """

    def __init__(self) -> None:
        self.own: dict[str, Span] = {}
        self.sound: dict[str, Span] = {}
        self.keys: dict[str, float] = {}
        self.slips: set[str] = set()
        self.explained: set[str] = set()  # slips that were named or carried, and so not filler

    @property
    def values(self) -> dict[str, float]:
        return {name: span.value for name, span in self.own.items()}

    def slips_in(self, part: NumberPart | ChoicePart) -> set[str]:
        if not self.slips:
            return set()
        routes = [part] if part["kind"] == "choice" else accepted(part)
        return self.slips & {name for route in routes for name in names_in(route["formula"])}

    def sound_span(self, part: NumberPart, target: Target) -> Span:
        return reach_of(part, target, self.sound).including(target["value"])

    def is_right(self, answer: float, part: NumberPart) -> bool:
        spans = (self.sound_span(part, target) for target in accepted(part))
        return any(tolerance.accepts(part, span, answer) for span in spans)

    def leads_to(self, answer: float, part: NumberPart, target: Target) -> bool:
        """Whether the target's formula gives this answer from her own earlier ones."""
        if target["formula"] is None:
            return False
        value, low, high = reach_of(part, target, self.own)
        most = max(MOST_SLACK * abs(value), part["tolerance"])
        capped = Span(value, max(low, value - most), min(high, value + most))
        return tolerance.accepts(part, capped, answer)

    def shows_work(self, answer: float, part: NumberPart | ChoicePart) -> bool:
        """False when a slip is a zero or is merely repeated: filler earns nothing downstream."""
        for name in self.slips_in(part) - self.explained:
            slip = self.own[name].value
            repeated = answer == slip and part["key"] != self.keys[name]
            if slip == 0 or (repeated and part["kind"] == "number"):
                return False
        return True

    def points_to(self, answer: float, part: ChoicePart) -> bool:
        """Whether her own numbers, or the digits that she left off them, lead to this decision."""
        if part["formula"] is None:
            return False
        options = tolerance.reach(part["formula"], self.own)
        return answer in (0, 1) and options.low <= answer <= options.high

    def could_round(self, part: NumberPart, value: float) -> Span:
        """Whatever she could have made of a right value, by any route that leads to it."""
        span = Span.around(value)
        for target in accepted(part):
            if math.isclose(target["value"], value):
                span = span.including(*self.sound_span(part, target))
        return tolerance.once_rounded(part, span)

    def add(self, part: NumberPart, answer: float | None, verdict: Verdict) -> None:
        name, key = part["name"], accepted(part)[0]
        if answer is None:  # a skipped step may still have been worked from an earlier slip
            sound = own = self.could_round(part, part["key"])
            if slipped := not self.slips.isdisjoint(names_in(part["formula"])):
                own = tolerance.once_rounded(part, reach_of(part, key, self.own))
        elif slipped := verdict != "right":
            sound, own = self.could_round(part, part["key"]), tolerance.typed(part, answer)
        else:
            exact = min((t["value"] for t in accepted(part)), key=lambda v: abs(v - answer))
            digits = tolerance.typed(part, answer)
            sound = own = narrowed(self.could_round(part, exact), digits).including(exact)
            if self.slips_in(part):  # right in spite of a slip, which her hidden digits still hold
                own = digits.including(exact)
        self.sound[name], self.own[name], self.keys[name] = sound, own, part["key"]
        if slipped:
            self.slips.add(name)
        if verdict in ("mistake", "carried"):
            self.explained.add(name)

    def misprint(self, answer: float, part: NumberPart) -> str | None:
        """What to say of an answer that is right but for its sign or a factor of 100."""
        scale = "Check the decimal point, and whether a proportion or a percentage is asked for."
        mended = [
            (-answer, "The size is right, but the sign is wrong."),
            (answer / 100, f"That is 100 times too large. {scale}"),
            (answer * 100, f"That is 100 times too small. {scale}"),
        ]
        for value, message in mended:
            if self.is_right(value, part) or self.follows(value, part):
                return message
        return None

    def follows(self, answer: float, part: NumberPart) -> bool:
        return any(self.leads_to(answer, part, target) for target in accepted(part))
