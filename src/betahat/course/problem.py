"""A problem is a function from random numbers to a question; a draw of it is plain JSON data."""

import inspect
import json
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from betahat.course.parts import Data, Part, Redraw, Scope, Use, clean, require
from betahat.course.plan import PLAN
from betahat.course.tolerance import half_unit
from betahat.errors import DataError, unknown_name

WEEKS = {number: week.chapters for number, week in PLAN.items()}
SKILLS = ("by hand", "data", "reading", "interpretation", "find the error", "function")
MOST_ATTEMPTS = 500
FIGURES_IN = ("text", "data", "plots")


def joined(paragraphs: str | Sequence[str]) -> str:
    return "\n\n".join(map(clean, [paragraphs] if isinstance(paragraphs, str) else paragraphs))


def failure(what: str, file: str, error: Exception) -> DataError:
    """An error in a file of problems, with the last line of that file that was reached."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f" at line {frame.lineno}" for frame in frames if frame.filename == file]
    kind = "" if isinstance(error, DataError) else f"{type(error).__name__}: "
    return DataError(f"{what} failed{''.join(lines[-1:])} in `{file}`: {kind}{error}")


@dataclass(frozen=True)
class Plot:
    """One panel: points, and lines through given points. `alt` must not give the answer away."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    xlabel: str
    ylabel: str
    alt: str
    title: str = ""
    labels: Sequence[str] = ()
    lines: Sequence[tuple[ArrayLike, ArrayLike]] = ()
    legend: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    """What one student is asked. `given` holds the figures shown, `derived` unasked steps."""

    text: str | Sequence[str]
    parts: Sequence[Part]
    _: KW_ONLY
    solution: str | Sequence[str]
    given: Mapping[str, Any] = field(default_factory=dict)
    derived: Mapping[str, float] = field(default_factory=dict)
    data: pd.DataFrame | None = None
    plots: Sequence[Plot] = ()

    def freeze(self, rng: np.random.Generator, strict: bool, use: Use) -> Data:
        parts = [part for part in self.parts if part.only in (None, use)]
        names = [*self.given, *self.derived, *(part.name for part in parts)]
        for name, count in Counter(names).items():
            if count > 1:
                raise DataError(f"`{name}` names two things. Rename the part or the figure.")
        figures = {**self.given, **self.derived}
        constants = {name: float(v) for name, v in figures.items() if isinstance(v, Real)}
        errors = {name: half_unit(v) for name, v in self.derived.items() if v != round(v)}
        scope = Scope(rng, strict, constants, errors)
        return {
            "text": joined(self.text),
            "given": dict(self.given),
            "data": None if self.data is None else self.data.to_dict("list"),
            "plots": [asdict(plot) for plot in self.plots],
            "parts": [part.freeze(scope) for part in parts],
            "solution": joined([joined(self.solution), *filter(None, (p.solution for p in parts))]),
        }


@dataclass(frozen=True)
class Problem:
    name: str
    title: str
    week: int
    chapter: str | None
    skill: str
    ask: Callable[[np.random.Generator], Question]

    def __str__(self) -> str:
        return self.name

    def attempt(
        self, seed: int | Sequence[int], redraws: Mapping[str, int], strict: bool, use: Use
    ) -> Data:
        stream = np.random.SeedSequence(seed, spawn_key=[sum(redraws.values())])
        rng = np.random.default_rng(stream)
        heading = {"problem": self.name, "title": self.title, "redraws": dict(redraws)}
        try:
            if not isinstance(question := self.ask(rng), Question):
                raise DataError("its function must end with `return Question(...)`.")
            draw = heading | question.freeze(rng, strict, use)
            return json.loads(json.dumps(draw, allow_nan=False, default=lambda a: a.tolist()))
        except Redraw:
            raise
        except Exception as error:  # a lecturer's own code may fail in any way
            raise failure(f"`{self}`", inspect.getfile(self.ask), error) from error

    def replay(self, seed: int, issued: Data) -> Data:
        """The attempt that `draw` once accepted, even if a corrected key would now reject it."""
        try:
            return self.attempt(seed, issued["redraws"], strict=False, use="homework")
        except Redraw as reason:
            raise DataError(f"`{self}` now rejects a question it handed out: {reason}.") from None

    def draw(
        self, seed: int | Sequence[int], unlike: Sequence[Data] = (), use: Use = "homework"
    ) -> Data:
        """A fair question with its keys, as plain data. The same seed gives the same one.

        It never has the figures of a draw in `unlike`.
        """
        reasons: Counter[str] = Counter()
        for _ in range(MOST_ATTEMPTS):
            try:
                draw = self.attempt(seed, reasons, strict=True, use=use)
                for other in unlike:
                    differs = any(draw[field] != other[field] for field in FIGURES_IN)
                    require(differs, "its figures are in use already")
                return draw
            except Redraw as reason:
                reasons[str(reason)] += 1
        raise DataError(
            f"`{self.name}` gave no fair question in {MOST_ATTEMPTS} attempts, most often because "
            f"{reasons.most_common(1)[0][0]}. Change the ranges that it draws from."
        )


def problem(
    title: str, *, week: int, skill: str, chapter: str | None = None
) -> Callable[[Callable[[np.random.Generator], Question]], Problem]:
    """Make a problem of a function that takes a random generator and returns a `Question`."""
    if week not in WEEKS:
        raise unknown_name("week", week, WEEKS)
    if chapter is not None and chapter not in WEEKS[week]:
        raise unknown_name(f"chapter in week {week}", chapter, WEEKS[week])
    if skill not in SKILLS:
        raise unknown_name("skill", skill, SKILLS)
    return lambda ask: Problem(ask.__name__, title, week, chapter, skill, ask)


def significant(value: float, figures: int = 4) -> float:
    """The value rounded to significant figures, for showing in a question or a solution."""
    return float(f"{value:.{figures}g}")


def table(header: Iterable[object], *rows: Iterable[object]) -> str:
    """A Markdown table. Round the numbers first: they are printed as they are."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    lines.insert(1, [":--"] + ["--:"] * (len(lines[0]) - 1))
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
