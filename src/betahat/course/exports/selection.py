"""Which problems an export holds, and which of their parts."""

import re
from collections.abc import Sequence

from betahat.course.assignment import Assignment
from betahat.course.checking import outline
from betahat.course.draws import Draw, DrawnPart
from betahat.course.folder import WEEK_NAMES, Course
from betahat.course.practice import published
from betahat.course.problem import WEEKS, Problem
from betahat.errors import DataError

SPAN = re.compile(r"weeks(\d\d)-(\d\d)")


def weeks_in(name: str) -> list[str]:
    """A span such as weeks01-06 as its weeks. Any other name stands for itself."""
    if not (span := SPAN.fullmatch(name)):
        return [name]
    first, last = map(int, span.groups())
    if first not in WEEKS or last not in WEEKS or first > last:
        raise DataError(f"`{name}` is not a span of weeks. The whole course is weeks01-12.")
    return [week for week, number in WEEK_NAMES.items() if first <= number <= last]


def names_for(course: Course, name: str, chosen: Sequence[str] | None) -> list[str]:
    """The weeks and problems that were asked for, one way or another."""
    if chosen:
        return [week for each in chosen for week in weeks_in(each)]
    if Assignment.file(course, name).exists():
        issued = [pool[0]["problem"] for pool in Assignment.load(course, name).pools]
        whole_week = name in WEEK_NAMES and issued == [p.name for p in course.problems([name])]
        return [name] if whole_week else issued
    if name in WEEK_NAMES or SPAN.fullmatch(name):
        return weeks_in(name)
    raise DataError(
        f"`{name}` is not a week such as week03, a span such as weeks01-12 or an issued "
        "assignment, so choose its --problems."
    )


def variants(course: Course, problem: Problem, count: int, *purpose: object) -> list[Draw]:
    """Draws that tell nothing about the homework's, or about those made for another purpose."""
    seeds = [course.seed("export", *purpose, problem, i) for i in range(count)]
    public = published(problem)
    draws = [problem.draw(seed, public) for seed in seeds]
    if any(outline(draw) != outline(draws[0]) for draw in draws):
        raise DataError(f"The parts of `{problem}` differ between draws. Make them the same.")
    return draws


def total(parts: Sequence[DrawnPart]) -> float:
    return sum(part["points"] for part in parts)
