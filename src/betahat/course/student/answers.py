"""From whatever a student passes as an answer to a plain value, or a reason why there is none."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from importlib import import_module
from importlib.util import find_spec
from string import ascii_uppercase as LETTERS
from typing import Any

from .numerals import Malformed, number_in

Outputs = list[list[Any]]

LONGEST_TEXT = 5000
MOST_OUTPUTS = 2000


class Blank(Exception):
    """There is no answer yet."""


def unwrapped(value: Any) -> Any:
    """A pandas or numpy object as plain lists and numbers."""
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    return value.tolist() if hasattr(value, "tolist") else value


def as_number(answer: Any, part: Mapping[str, Any]) -> float:
    value = unwrapped(answer)
    while isinstance(value, (list, tuple)):
        if len(value) != 1:
            raise Malformed(f"give one number, not {len(value)}. Decimals take a point, as in 2.5")
        value = value[0]
    try:
        number = number_in(value, part["percent"]) if isinstance(value, str) else float(value)
    except Malformed:
        raise
    except (ArithmeticError, TypeError, ValueError):
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        raise Malformed("give a number, such as 2.5")
    return number


def as_letter(answer: Any, part: Mapping[str, Any]) -> str:
    letters = LETTERS[: len(part["options"])]
    letter = answer.strip(" ().").upper() if isinstance(answer, str) else ""
    if len(letter) != 1 or letter not in letters:
        raise Malformed(f'give one letter from "A" to "{letters[-1]}", in quotes')
    return letter


def as_text(answer: Any, part: Mapping[str, Any]) -> str:
    if not isinstance(answer, str) or len(answer) > LONGEST_TEXT:
        raise Malformed(f"give up to {LONGEST_TEXT} characters of text, in quotes")
    return answer.strip()


def as_argument(stored: Any) -> Any:
    """A probe's list as a numpy array or, for a student who has no numpy, as a fresh list."""
    if isinstance(stored, list) and find_spec("numpy"):
        return import_module("numpy").array(stored)
    return deepcopy(stored)


def flattened(result: Any) -> list[float]:
    result = unwrapped(result)
    if isinstance(result, (list, tuple)):
        return [number for piece in result for number in flattened(piece)]
    return [float(result)]


def outputs_on(function: Callable[..., Any], probes: Sequence[Sequence[Any]]) -> Outputs:
    """What the function returns for each probe, flattened, with None for what is not finite."""
    outputs = []
    for probe in probes:
        result = function(*map(as_argument, probe))
        if result is None or result is ...:
            raise Blank("the function returns nothing")
        outputs.append([value if math.isfinite(value) else None for value in flattened(result)])
    return outputs


def as_outputs(answer: Any, part: Mapping[str, Any]) -> Outputs:
    if not callable(answer):
        raise Malformed(f"give the function itself, `{part['function']}`, without brackets")
    try:
        outputs = outputs_on(answer, part["probes"])
    except Blank:
        raise
    except Exception as error:
        raise Malformed(f"trying the function gave {type(error).__name__}: {error}") from error
    if sum(map(len, outputs)) > MOST_OUTPUTS:
        raise Malformed("the function returns far too many numbers")
    return outputs


READERS = {"number": as_number, "choice": as_letter, "function": as_outputs, "written": as_text}


def as_value(answer: Any, part: Mapping[str, Any]) -> Any:
    if answer is None or answer is ... or (isinstance(answer, str) and not answer.strip(". \n")):
        raise Blank
    return READERS[part["kind"]](answer, part)
