"""A choice among the steps of a plan, or the sentences of a report, of which one is flawed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betahat.course.authoring import Choice
from betahat.course.bank.common import one_of, whole
from betahat.course.parts import Use


class Statement(NamedTuple):
    sound: str
    flawed: str
    fault: str  # what is wrong with the flawed version


def find_the_flaw(
    rng: np.random.Generator, name: str, prompt: str, statements: Sequence[Statement], *, only: Use
) -> Choice:
    """The words alone settle it, so homework and practice must not share their statements."""
    flaw = whole(rng, 0, len(statements) - 1)
    options = [
        f"({position + 1}) {statement.flawed if position == flaw else statement.sound}"
        for position, statement in enumerate(statements)
    ]
    return one_of(
        name,
        prompt,
        options[flaw],
        dict.fromkeys(options, "That one is sound practice."),
        only=only,
        solution=f"The flawed statement is ({flaw + 1}). {statements[flaw].fault}",
    )
