"""The kinds of part that a question can have, and how each becomes plain data."""

import inspect
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import combinations
from typing import Any, Literal

import numpy as np

from betahat.course import tolerance
from betahat.course.formula import Formula, evaluate, names_in, parse, substitute
from betahat.course.marking import outputs_agree
from betahat.course.student.answers import outputs_on
from betahat.errors import DataError

Data = dict[str, Any]
Use = Literal["homework", "practice"]  # quizzes and exams count as homework

LOOSEST = 0.05  # a key that rounding could move by more than this share of itself is unfair
SEPARATION = 1.5  # two values must differ by this many times the sum of their tolerances


class Redraw(Exception):
    """These random numbers make an unfair question, so others are drawn."""


def require(condition: object, reason: str = "a requirement was not met") -> None:
    """Draw again unless the condition holds."""
    if not condition:
        raise Redraw(reason)


def clear_of(value: float, boundary: float, margin: float = 0.1) -> None:
    """Draw again if the value is within `margin`, as a share, of a boundary that decides a part."""
    gap = abs(value - boundary)
    require(gap > margin * max(abs(value), abs(boundary)), "too near a decision boundary")


@dataclass
class Scope:
    """What a part may draw on: the question's constants, and the keys of the parts before it."""

    rng: np.random.Generator
    strict: bool
    constants: dict[str, float]
    errors: dict[str, float]
    keys: dict[str, float] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, float]:
        return self.constants | self.keys

    def require_fair(self, condition: object, reason: str) -> None:
        require(condition or not self.strict, reason)

    def rule(self, formula: Formula) -> Formula | None:
        """The carry-forward rule: the formula in terms of earlier answers alone, if it uses any."""
        rule = substitute(formula, self.constants)
        return rule if names_in(rule) else None


def clean(text: str) -> str:
    return inspect.cleandoc(text).strip()


@dataclass(frozen=True)
class Part:
    """A part may be set `only` for homework or for practice. Its own `solution` goes with it."""

    name: str
    prompt: str
    _: KW_ONLY
    only: Use | None = None
    solution: str = ""

    def freeze(self, scope: Scope) -> Data:
        raise NotImplementedError

    def heading(self, kind: str, points: float) -> Data:
        return {"name": self.name, "kind": kind, "prompt": clean(self.prompt), "points": points}


@dataclass(frozen=True)
class Number(Part):
    """A numerical answer. The key, and each mistake, is a number or a formula."""

    key: float | str
    _: KW_ONLY
    mistakes: Mapping[str, float | str] = field(default_factory=dict)
    also: Sequence[float | str] = ()
    decimals: int | None = None
    within: float | None = None
    percent: bool = False
    points: float = 1

    def freeze(self, scope: Scope) -> Data:
        part = self.heading("number", self.points)
        part |= {"decimals": self.decimals, "within": self.within, "percent": self.percent}
        if self.decimals is not None:
            part["prompt"] += f" Give {self.decimals} decimal place{'s' * (self.decimals != 1)}."

        def target(source: float | str) -> Data:
            formula = parse(source) if isinstance(source, str) else float(source)
            value = evaluate(formula, scope.values)
            require(math.isfinite(value), f"`{self.name}` or one of its mistakes is undefined")
            slack = tolerance.inherited(formula, scope.values, scope.errors)
            allowed = tolerance.own_tolerance(part, value) + slack
            return {"value": value, "tolerance": allowed, "formula": scope.rule(formula)}

        key, also = target(self.key), [target(source) for source in self.also]
        mistakes = [target(source) | {"message": text} for text, source in self.mistakes.items()]
        own = tolerance.own_tolerance(part, key["value"])
        require(own > 0, f"`{self.name}` is zero, which has no significant figures")
        scope.require_fair(
            key["tolerance"] <= max(LOOSEST * abs(key["value"]), 3 * own),
            f"`{self.name}` is too sensitive to the rounding of earlier answers",
        )
        for one, other in [*combinations([key, *mistakes], 2)] + [
            (accepted, mistake) for accepted in also for mistake in mistakes
        ]:
            scope.require_fair(
                abs(one["value"] - other["value"])
                > SEPARATION * (one["tolerance"] + other["tolerance"]),
                f'in `{self.name}`, "{other["message"]}" is too near the key or another mistake',
            )
        scope.keys[self.name] = key["value"]
        scope.errors[self.name] = key["tolerance"] - own + tolerance.rounding(part, key["value"])
        part |= {"key": key["value"], "tolerance": key["tolerance"], "formula": key["formula"]}
        return part | {"also": also, "mistakes": mistakes}


@dataclass(frozen=True)
class Choice(Part):
    """One right option among wrong ones, each wrong one with the reason. Options are shuffled."""

    right: str
    wrong: Mapping[str, str]
    _: KW_ONLY
    shuffle: bool = True
    points: float = 1

    def freeze(self, scope: Scope) -> Data:
        require(self.right not in self.wrong, f"two options of `{self.name}` are the same")
        # Sorting first leaves no trace of which option was written first.
        options = sorted([self.right, *self.wrong])
        if self.shuffle:
            scope.rng.shuffle(options)
        mistakes = [
            {"value": options.index(option), "message": reason}
            for option, reason in self.wrong.items()
        ]
        return self.heading("choice", self.points) | {
            "options": [clean(option) for option in options],
            "key": options.index(self.right),
            "formula": None,
            "mistakes": mistakes,
        }


@dataclass(frozen=True)
class Decision(Part):
    """A choice between `yes` and `no` that a comparison settles, such as "abs(t) > critical"."""

    condition: str
    _: KW_ONLY
    yes: str
    no: str
    why: str
    points: float = 1

    def freeze(self, scope: Scope) -> Data:
        formula = parse(self.condition)
        if not isinstance(formula, list) or formula[0] != ">":
            raise DataError(f"The condition of `{self.name}` must compare with > or <.")
        left, right = (evaluate(side, scope.values) for side in formula[1:])
        if scope.strict:
            clear_of(left, right)
        slack = tolerance.inherited(["-", *formula[1:]], scope.values, scope.errors)
        scope.require_fair(abs(left - right) > 3 * slack, "too near a decision boundary")
        key = int(left > right)
        return self.heading("choice", self.points) | {
            "options": [clean(self.no), clean(self.yes)],
            "key": key,
            "formula": scope.rule(formula),
            "mistakes": [{"value": 1 - key, "message": self.why}],
        }


@dataclass(frozen=True)
class Function(Part):
    """A function to write, judged by what it returns for each tuple of arguments in `probes`."""

    key: Callable[..., Any]
    _: KW_ONLY
    probes: Sequence[Sequence[Any]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    points: float = 2

    def freeze(self, scope: Scope) -> Data:
        probes = [[np.asarray(argument).tolist() for argument in probe] for probe in self.probes]
        key = outputs_on(self.key, probes)
        part: Data = self.heading("function", self.points) | {
            "function": self.key.__name__,
            "arguments": list(inspect.signature(self.key).parameters),
            "probes": probes,
            "key": key,
            "tolerance": 1e-6,
            "source": textwrap.dedent(inspect.getsource(self.key)),
            "mistakes": [
                {"value": outputs_on(function, probes), "message": message}
                for message, function in self.mistakes.items()
            ],
        }
        outputs = [key, *(mistake["value"] for mistake in part["mistakes"])]
        require(None not in sum(key, []), f"`{self.name}` is undefined on a probe")
        for one, other in combinations(outputs, 2):
            scope.require_fair(
                not outputs_agree(one, other, 1e-4), f"mistakes in `{self.name}` go unseen"
            )
        return part


@dataclass(frozen=True)
class Written(Part):
    """An answer in words, marked by hand. The rubric gives the points for each thing to say."""

    rubric: Mapping[str, float]

    def freeze(self, scope: Scope) -> Data:
        rubric = [{"criterion": text, "points": points} for text, points in self.rubric.items()]
        return self.heading("written", sum(self.rubric.values())) | {"rubric": rubric}
