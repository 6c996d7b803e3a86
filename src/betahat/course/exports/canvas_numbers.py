"""Canvas rounds what a student types to four decimal places, and only then marks it."""

import math
from collections.abc import Sequence

from betahat.course.draws import NumberPart, accepted
from betahat.course.tolerance import FIGURES, NOISE

PLACES = 4
ROUNDING = 0.5 * 10.0**-PLACES  # the most that this can move an answer


def places_asked(part: NumberPart, value: float) -> int:
    """The decimal places of an answer that is as precise as the part asks."""
    if part["decimals"] is not None:
        return part["decimals"]
    if part["within"]:
        return -math.floor(math.log10(part["within"]))
    if part["within"] == 0:  # an exact answer
        return next(n for n in range(10) if abs(round(value, n) - value) <= NOISE)
    return part.get("figures", FIGURES) - 1 - math.floor(math.log10(abs(value))) if value else 0


def power_of_ten(variants: Sequence[NumberPart]) -> int:
    """The power, of 0, 3, 6 and so on, that lifts every variant's answer clear of the rounding.

    The variants share one, so that it gives no student the size of her answer.
    """
    places = max(places_asked(p, target["value"]) for p in variants for target in accepted(p))
    return 3 * math.ceil(max(places - PLACES, 0) / 3)


def instruction(power: int) -> str:
    """What the student must be told, in Markdown."""
    if not power:
        return ""
    return (
        f"**Multiply your answer by $10^{{{power}}}$ and type that**: Canvas rounds small numbers."
    )
