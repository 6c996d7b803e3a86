"""Recognising a figure as a quantile, and finding what stands next to it in a table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from scipy import special

TAILS = (0.1, 0.05, 0.025, 0.01, 0.005, 0.001)
JOINT_TAILS = tuple(0.025 / intervals for intervals in (2, 3, 4, 6, 7, 8, 9, 10))
MOST_DF, MOST_NUMERATOR_DF, MOST_COEFFICIENTS = 100, 12, 8
NEARBY = (-1, 1, -2, 2)

WRONG_ROW = "That comes from the quantile for other degrees of freedom. Count them again."
WRONG_COLUMN = "That comes from another quantile. Check the level, and the area in each tail."
WRONG_NUMERATOR = "That comes from the quantile for other degrees of freedom in the numerator."


class Neighbour(NamedTuple):
    value: float
    message: str


class Quantile(NamedTuple):
    """Of t or, with degrees of freedom for a numerator, of F."""

    tail: float
    df: int
    numerator_df: int = 0

    @property
    def value(self) -> float:
        if self.numerator_df:
            return float(special.fdtri(self.numerator_df, self.df, 1 - self.tail))
        return -float(special.stdtrit(self.df, self.tail))

    def neighbours(self) -> Iterator[Neighbour]:
        for step in NEARBY:
            if self.df + step > 0:
                yield Neighbour(self._replace(df=self.df + step).value, WRONG_ROW)
            if self.numerator_df and self.numerator_df + step > 0:
                beside = self._replace(numerator_df=self.numerator_df + step)
                yield Neighbour(beside.value, WRONG_NUMERATOR)
        for tail in (2 * self.tail, self.tail / 2):
            yield Neighbour(self._replace(tail=tail).value, WRONG_COLUMN)


@cache
def by_printed_value() -> dict[float, list[Quantile]]:
    """The usual quantiles by their values to two and to three decimals, with those of t first."""
    rows = range(1, MOST_DF + 1)
    usual = [Quantile(*place) for place in product(TAILS + JOINT_TAILS, rows)]
    usual += [Quantile(*p) for p in product(TAILS, rows, range(1, MOST_NUMERATOR_DF + 1))]
    index = defaultdict(list)
    for quantile in usual:
        value = quantile.value
        for printed in {round(value, 2), round(value, 3)}:
            index[printed].append(quantile)
    return dict(index)


def exactly(value: float) -> Quantile | None:
    candidates = by_printed_value().get(round(value, 3), [])
    return next((quantile for quantile in candidates if abs(quantile.value - value) < 1e-7), None)


def once_rounded(value: float, sizes: Collection[float], of_f: bool) -> Quantile | None:
    """Many numbers are some rounded quantile, so its df must be one of `sizes`, or a few less."""
    candidates = [
        (quantile.numerator_df > 0, size - quantile.df, quantile)
        for quantile in by_printed_value().get(value, [])
        for size in sizes
        if 0 <= size - quantile.df <= MOST_COEFFICIENTS
        and quantile.tail in TAILS
        and (of_f or not quantile.numerator_df)
    ]
    return min(candidates)[-1] if candidates else None


class Table(NamedTuple):
    """Printed quantiles, with a row for each number of degrees of freedom."""

    rows: list[list[float]]

    def neighbours(self, value: float) -> list[Neighbour]:
        printed = (round(value, 3), round(value, 2)) if exactly(value) else (value,)
        for position, row in enumerate(self.rows):
            for column, cell in enumerate(row):
                if cell in printed:
                    nearby = self.rows[max(position - 2, 0) : position + 3]
                    found = [Neighbour(other[column], WRONG_ROW) for other in nearby]
                    found += [Neighbour(other, WRONG_COLUMN) for other in row]
                    return [neighbour for neighbour in found if neighbour.value != cell]
        return []


def quantiles_in(cells: list[str]) -> list[float]:
    """The rest of a line of a table, if they are all quantiles for the df in its first cell."""
    label = re.search(r"(\d+)\D*$", cells[0])
    if not (label and all(re.fullmatch(r"\d+\.\d+", cell) for cell in cells[1:])):
        return []
    values = [float(cell) for cell in cells[1:]]
    found = [by_printed_value().get(round(value, 3), []) for value in values]
    return values if all(any(q.df == int(label[1]) for q in each) for each in found) else []


@lru_cache(maxsize=256)
def as_table(markdown: str) -> Table | None:
    """The table of quantiles that this is, if it is one, whichever way round it is printed."""
    lines = [line.strip().strip("|").split("|") for line in markdown.strip().splitlines()]
    grid = [[cell.strip(" $") for cell in line] for line in (lines[0], *lines[2:])]
    for way_round in (grid, [list(column) for column in zip(*grid, strict=False)]):
        rows = [quantiles_in(cells) for cells in way_round[1:]]
        if all(rows) and len({len(row) for row in rows}) == 1 and sum(map(len, rows)) > 2:
            return Table(rows)
    return None


def tables_in(text: str) -> list[Table]:
    return list(filter(None, map(as_table, re.findall(r"(?m)(?:^ *\|.*\n?){3,}", text))))
