"""Trying a draw on the marker: students who round as asked must pass, and those who slip fail."""

import math
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal

from betahat.course import tolerance
from betahat.course.draws import Answer, Draw, NumberMistake, NumberPart, Target, accepted, hits
from betahat.course.formula import evaluate, names_in
from betahat.course.marking import Mark, mark_question
from betahat.course.problem import significant
from betahat.course.trail import working_of

Numbers = dict[str, float]

MOST_DECIMALS = 6  # that a student can be expected to type


def as_asked(part: NumberPart, value: float) -> float:
    """The value rounded as the part asks, with halves rounded up as they are by hand."""
    if part["within"] is not None:
        return value
    if not (value and math.isfinite(value)):
        return value
    unit = Decimal(f"{2 * tolerance.rounding(part, value):.0e}")
    return float((Decimal(f"{value:.12g}") / unit).to_integral_value(ROUND_HALF_UP) * unit)


def worked(part: NumberPart, target: Target, earlier: Numbers) -> float:
    """The target's value from these earlier answers, with any derived figure rounded."""
    figures = tolerance.figures_of(part)
    derived = {name: significant(value, figures) for name, value in part.get("derived", {}).items()}
    return evaluate(working_of(target), earlier | derived)


def mark_of(draw: Draw, name: str, answer: Answer, earlier: Mapping[str, float]) -> Mark:
    return mark_question(draw, {**earlier, name: answer})[name]


def faults_of_rounding(draw: Draw, part: NumberPart, exact: Numbers, rounded: Numbers) -> list[str]:
    """`exact` holds the earlier keys, and `rounded` the answers of one who rounds at each step."""
    name, faults = part["name"], []
    if part["within"] == 0 and not hits(round(part["key"], MOST_DECIMALS), accepted(part)[0]):
        faults.append(f"`{name}` cannot be answered exactly: take away its within=0")
    for target in accepted(part):
        careful, stepwise = target["value"], worked(part, target, rounded)
        habits = [
            ("exact earlier answers", careful, exact),
            ("showing rounded answers but keeping every figure", careful, rounded),
            ("rounding at each step", stepwise, rounded),
            ("rounding at each step and skipping the earlier parts", stepwise, {}),
        ]
        for habit, value, earlier in habits:
            answer = as_asked(part, value)
            if mark_of(draw, name, answer, earlier).verdict != "right":
                faults.append(f"`{name}` is marked wrong after {habit}")
            if not hits(answer, target):
                faults.append(f"`{name}` falls outside its tolerance after {habit}")
    return faults


def nearest(part: NumberPart, slips: list[NumberMistake]) -> list[NumberMistake]:
    """The slip just below each right answer, and the one just above. The rest lie beyond them."""
    found = []
    for target in accepted(part):
        ordered = sorted(slips, key=lambda slip: slip["value"])
        found += [slip for slip in ordered if slip["value"] < target["value"]][-1:]
        found += [slip for slip in ordered if slip["value"] >= target["value"]][:1]
    return found


def faults_of_slips(draw: Draw, part: NumberPart, exact: Numbers, rounded: Numbers) -> list[str]:
    name, faults = part["name"], []
    for mistake in part["mistakes"]:
        if mark_of(draw, name, mistake["value"], exact) != Mark("mistake", 0, mistake["message"]):
            faults.append(f'in `{name}`, "{mistake["message"]}" is not recognised')
    for slip in nearest(part, [*part["mistakes"], *part.get("slips", [])]):
        stepwise = as_asked(part, worked(part, slip, rounded))
        tries = [(slip["value"], {}), (as_asked(part, slip["value"]), exact), (stepwise, rounded)]
        for answer, earlier in tries:
            if not math.isfinite(answer):
                continue
            in_range = any(hits(answer, target) for target in accepted(part))
            if in_range or mark_of(draw, name, answer, earlier).verdict != "mistake":
                faults.append(f'in `{name}`, "{slip["message"]}" passes or is not named')
    return faults


def needed_for(draw: Draw, position: int) -> Draw:
    """The draw with one part and those that it builds on, which are all that bear on its mark."""
    parts, names = [], {draw["parts"][position]["name"]}
    for part in reversed(draw["parts"][: position + 1]):
        if part["name"] in names:
            parts.append(part)
            if part["kind"] == "choice":
                names.update(names_in(part["formula"]))
            elif part["kind"] == "number":
                for target in (*accepted(part), *part["mistakes"]):
                    names.update(names_in(target["formula"]))
    return {**draw, "parts": parts[::-1]}


def faults_of_marking(whole: Draw) -> Iterator[str]:
    exact: Numbers = {}
    rounded: Numbers = {}
    for position, part in enumerate(whole["parts"]):
        name, draw = part["name"], needed_for(whole, position)
        if part["kind"] == "number":
            yield from faults_of_rounding(draw, part, exact, rounded)
            yield from faults_of_slips(draw, part, exact, rounded)
            exact[name] = part["key"]
            rounded[name] = as_asked(part, worked(part, accepted(part)[0], rounded))
        elif part["kind"] != "written":
            formula = part["formula"] if part["kind"] == "choice" else None
            answer = part["key"] if formula is None else evaluate(formula, rounded)
            if mark_of(draw, name, answer, rounded).verdict != "right":
                yield f"`{name}` is marked wrong after rounding at each step"
            for mistake in part["mistakes"]:
                named = Mark("mistake", 0, mistake["message"])
                if mark_of(draw, name, mistake["value"], exact) != named:
                    yield f'in `{name}`, "{mistake["message"]}" is not recognised'
