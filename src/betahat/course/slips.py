"""The slips that a question invites, found from its formulas and tables without being declared."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from betahat.course import quantiles, tolerance
from betahat.course.draws import NumberPart, Precision
from betahat.course.formula import Formula, leaves, names_in
from betahat.course.quantiles import MOST_COEFFICIENTS, NEARBY, Neighbour
from betahat.course.tolerance import Span

NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?")
COUNT_NAME = re.compile(r"[nN](_?\d|_\w+)?|(\w+_)?df(_?\d|_\w+)?")
ASKS_FOR_QUANTILE = re.compile("critical|quantile|multiplier|percentage point", re.IGNORECASE)
LARGE_COUNT = 100

# How far a slip must move the key to matter, as a share of what rounding may move it by.
ANY_CHANGE, A_FIFTH, ALL_OF_IT, BEYOND_TOLERANCE = 0.0, 0.2, 1.0, math.inf


@dataclass(frozen=True)
class Slip:
    """A way to go wrong: another formula, or the same one with other values `instead`."""

    cause: str  # for the author
    message: str  # for the student
    matters_from: float
    formula: Formula
    instead: Mapping[str, Span] = field(default_factory=dict)

    def matters(self, part: Precision, key: float, value: float) -> bool:
        rounding = tolerance.rounding(part, key)
        room = min(rounding, tolerance.own_tolerance(part, key) - rounding)
        least = self.matters_from * room if room else 0.0
        return abs(value - key) > max(least, tolerance.NOISE * abs(key))


def replaced(formula: Formula, place: tuple[int, ...], new: Formula) -> Formula:
    if not (place and isinstance(formula, list)):
        return new
    position = place[0]
    inner = replaced(formula[position], place[1:], new)
    return [*formula[:position], inner, *formula[position + 1 :]]


@dataclass(frozen=True)
class Setting:
    """What a question shows and uses, which settles the slips that it invites."""

    wording: str
    given: Mapping[str, float]
    derived: Mapping[str, float]
    rows: int  # of its data
    earlier: dict[str, NumberPart] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, float]:
        keys = {name: part["key"] for name, part in self.earlier.items()}
        return {**self.given, **self.derived, **keys}

    @cached_property
    def printed(self) -> set[float]:
        return {float(number) for number in NUMBER.findall(self.wording)}

    @cached_property
    def counted(self) -> set[float]:
        """The whole numbers that are printed before a word, as in "12 plots"."""
        return {self.rows, *map(float, re.findall(r"(?<![\d.])(\d+)\$?\s+[a-z]", self.wording))}

    @cached_property
    def tables(self) -> list[quantiles.Table]:
        return quantiles.tables_in(self.wording)

    def neighbours(self, value: float, looked_up: bool) -> tuple[list[Neighbour], float]:
        """The quantiles that she might take for this figure, and from where that matters."""
        for table in self.tables:
            if found := table.neighbours(value):
                return found, ANY_CHANGE
        quantile = quantiles.exactly(value) if value != round(value, 3) else None
        if not quantile and (looked_up or value != round(value, 2)):
            sizes = {self.rows, *filter(float.is_integer, self.printed)}
            quantile = quantiles.once_rounded(value, sizes, "F" in re.split(r"\W|_", self.wording))
        if not quantile:
            return [], ALL_OF_IT
        found = [n._replace(value=round(n.value, 3)) for n in quantile.neighbours()]
        if looked_up or value not in self.printed:
            return found, ALL_OF_IT
        return [n for n in found if n.value in self.printed and n.value != value], ANY_CHANGE

    def of_quantiles(self, part: Precision, prompt: str, formula: Formula) -> Iterator[Slip]:
        values = self.values
        for leaf in dict.fromkeys(leaf for leaf, _, _ in leaves(formula)):
            value = values[leaf] if isinstance(leaf, str) else leaf
            asking = self.earlier[leaf]["prompt"] if leaf in self.earlier else ""
            looked_up = leaf in self.derived or ASKS_FOR_QUANTILE.search(
                prompt if leaf is formula else asking
            )
            if value <= 1 or (value.is_integer() and not looked_up):
                continue
            found, matters_from = self.neighbours(value, bool(looked_up))
            if leaf in self.earlier:  # the slip shows there, so here it is like any earlier one
                matters_from = max(matters_from, A_FIFTH)
            for other, message in found:
                cause = "a neighbouring quantile"
                if isinstance(leaf, str):
                    rounded = leaf in self.derived
                    span = tolerance.looked_up(part, other) if rounded else Span.around(other)
                    yield Slip(cause, message, matters_from, formula, {leaf: span})
                else:
                    changed = formula
                    for place in (place for each, place, _ in leaves(formula) if each == leaf):
                        changed = replaced(changed, place, other)
                    yield Slip(cause, message, matters_from, changed)

    def is_count(self, leaf: float | str, value: float, within: list[Any] | None, at: int) -> bool:
        """Whether a figure, which is argument `at` of the operation `within`, is a size or df."""
        if not value.is_integer() or value < 1:
            return False
        if isinstance(leaf, str) and COUNT_NAME.fullmatch(leaf):
            return True
        match within, at:
            case ["t_tail" | "f_tail", *_], 2 | 3:
                return True
            case ["-", str(), float() as lost], 1:
                return lost.is_integer() and 0 < lost <= MOST_COEFFICIENTS
            case (["/", *_], 2) | (["sqrt", _], 1):
                if isinstance(leaf, str):
                    return value in self.counted
                near = any(0 <= size - value <= MOST_COEFFICIENTS for size in self.counted)
                return near and value > 2
        return False

    def of_counts(self, formula: Formula) -> Iterator[Slip]:
        values = self.values
        places: dict[float | str, list[tuple[int, ...]]] = {}
        for leaf, place, within in leaves(formula):
            value = values[leaf] if isinstance(leaf, str) else leaf
            if place and self.is_count(leaf, value, within, place[-1]):
                places.setdefault(leaf, [])
            if leaf in places:
                places[leaf].append(place)
        for leaf, each in places.items():
            count = values[leaf] if isinstance(leaf, str) else leaf
            matters_from = ALL_OF_IT if count <= LARGE_COUNT else BEYOND_TOLERANCE
            what = f"`{leaf}`" if isinstance(leaf, str) else "a size or degrees of freedom"
            groups = [[place] for place in each] + ([each] if len(each) > 1 else [])
            for group in groups:
                for step in NEARBY:
                    changed = formula
                    for place in group:
                        changed = replaced(changed, place, count + step)
                    message = (
                        "That comes from a sample size or degrees of freedom "
                        f"{'one' if abs(step) == 1 else 'two'} too {'many' if step > 0 else 'few'}."
                    )
                    yield Slip(f"miscounting {what} by one or two", message, matters_from, changed)

    def of_earlier_parts(self, formula: Formula) -> Iterator[Slip]:
        for name in filter(self.earlier.__contains__, names_in(formula)):
            for mistake in self.earlier[name]["mistakes"]:
                value = mistake["value"]
                span = tolerance.once_rounded(self.earlier[name], Span.around(value))
                message = f"You worked from {value:.4g}, a slip in an earlier step. "
                cause = f"a mistake of `{name}`"
                yield Slip(cause, message + mistake["message"], A_FIFTH, formula, {name: span})

    def slips(self, part: Precision, prompt: str, formula: Formula) -> Iterator[Slip]:
        yield from self.of_earlier_parts(formula)
        yield from self.of_quantiles(part, prompt, formula)
        yield from self.of_counts(formula)
