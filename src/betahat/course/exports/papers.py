"""An exam's question paper and mark scheme, as pages to print."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib import resources

from betahat.course import figure
from betahat.course.assignment import Assignment, label, shown
from betahat.course.draws import Draw, DrawnPart, Target, accepted
from betahat.course.exports import markup
from betahat.course.exports.markup import decimal
from betahat.course.exports.selection import total
from betahat.course.formula import names_in
from betahat.course.handout import points_text
from betahat.course.pages import html_table
from betahat.course.student.seating import fingerprint
from betahat.show.html import markdown_to_html, page

LINES_PER_MARK = 3
INSTRUCTIONS = """
- Answer every question in the space beneath it. The marks for each part are in brackets.
- You may use a calculator and the statistical tables provided.
- Give at least three significant figures unless a part says otherwise, and keep more in your
  working.
- Show your working. A slip costs its marks once: a later answer that follows from it still counts.
- Where there are boxes, tick one.
"""
ASSUMPTIONS = """
The assumptions of the linear model are (A1) linearity in the coefficients, and errors that are
(A2) independent, (A3) of mean zero, (A4) of constant variance and (A5) normal. Quantiles are named
by the probability to their left, and $\\log$ is the natural logarithm.
"""
MARKING = """
A number in its range earns the part's marks. Where it says *follow through*, so does the right
method applied to the candidate's own earlier answers. The slips listed earn nothing for that part.
"""


class ExamDraw(Draw):
    derived: list[float]  # the steps that no part asks for, such as a quantile to look up


def printable(title: str, footer: str, body: str) -> str:
    """A page with the print style. `footer` must be plain: it goes into the style sheet."""
    style = resources.files(__package__).joinpath("print.css").read_text(encoding="utf-8")
    style += f'@page {{ @bottom-left {{ content: "{footer}"; font: 9pt serif; }} }}'
    return page(title, f"<style>{style}</style>\n{body}")


def stem(number: int, title: str, marks: float, draw: Draw) -> str:
    heading = f'{number}. {escape(title)} <span class="marks">{points_text(marks)}</span>'
    pieces = [f"<h2>{heading}</h2>", markdown_to_html(draw["text"])]
    if draw["data"]:
        pieces.append(html_table(map(escape, draw["data"]), markup.data_rows(draw["data"])))
    if plots := draw["plots"]:
        several = " several" if len(plots) > 1 else ""
        pieces.append(f'<div class="figures{several}">{"".join(map(figure.svg, plots))}</div>')
    return f'<div class="stem">{"".join(pieces)}</div>'


def part_html(name: str, part: DrawnPart, beneath: str) -> str:
    prompt, points = part["prompt"], part["points"]
    return (
        f'<div class="part"><b>{name}</b><div>{markdown_to_html(prompt)}{beneath}</div>'
        f'<span class="points">[{points:g}]</span></div>'
    )


def room_to_answer(part: DrawnPart) -> str:
    if part["kind"] == "number":
        return f'<div class="answer">{"Answer (%)" if part["percent"] else "Answer"}</div>'
    if part["kind"] == "written":
        return '<div class="line"></div>' * max(round(LINES_PER_MARK * part["points"]), 4)
    assert part["kind"] == "choice"  # a paper has no function parts
    options = map(markdown_to_html, part["options"])
    return "".join(f'<div class="option"><div>{option}</div></div>' for option in options)


def with_range(target: Target) -> str:
    value, tolerance = target["value"], target["tolerance"]
    low, middle, high = (decimal(value + side * tolerance, tolerance, 1) for side in (-1, 0, 1))
    return f"**{middle}**" if low == high or tolerance < 1e-8 else f"**{middle}** ({low} to {high})"


def marking_notes(part: DrawnPart, labels: dict[str, str]) -> str:
    """The key, what it may follow from, and the typical slips, in Markdown."""
    if part["kind"] == "written":
        return markup.rubric(part)
    assert part["kind"] != "function"  # a paper has none
    if part["kind"] == "choice":
        key, slips = f"**Box {part['key'] + 1}**: {part['options'][part['key']]}", []
    else:
        key = " or ".join(map(with_range, accepted(part)))
        slips = [
            f"- Not {decimal(m['value'], m['tolerance'], 0)}: {m['message']}"
            for m in part["mistakes"]
        ]
    if earlier := sorted(labels[name] for name in names_in(part["formula"]) if name in labels):
        key += f" *Follow through from {' and '.join(earlier)}.*"
    return "\n".join([key, "", *slips])


@dataclass(frozen=True)
class Paper:
    name: str
    sitting: str
    draws: Sequence[Draw]

    @property
    def heading(self) -> str:
        """With a code made from the questions alone, which pairs a paper with its scheme."""
        code = fingerprint(json.dumps([shown(draw) for draw in self.draws]))[:6].upper()
        return f"{self.name}, {self.sitting} paper {code}"

    @property
    def marks(self) -> float:
        return total(list(Assignment.labelled(self.draws).values()))

    def cover(self) -> str:
        marks = [(number, total(draw["parts"])) for number, draw in enumerate(self.draws, start=1)]
        grid = "".join(
            f"<div><b>{name}</b>/{most:g}</div>" for name, most in (*marks, ("Total", self.marks))
        )
        fields = "".join(
            f'<p class="field">{f}</p>' for f in ("Student ID", "Date", "Time allowed")
        )
        return (
            f'<section class="cover"><h1>Linear regression</h1><p>{escape(self.heading)}. '
            f"{points_text(self.marks)}.</p>{fields}{markdown_to_html(INSTRUCTIONS + ASSUMPTIONS)}"
            f'<div class="grid">{grid}</div></section>'
        )

    def questions(self) -> str:
        body = [self.cover()]
        for question, draw in enumerate(self.draws):
            body += [
                '<section class="question">',
                stem(question + 1, draw["title"], total(draw["parts"]), draw),
            ]
            for position, part in enumerate(draw["parts"]):
                body.append(part_html(label(question, position), part, room_to_answer(part)))
            body.append("</section>")
        body.append('<p class="end">End of the paper</p>')
        return printable(self.heading, self.heading, "\n".join(body))

    def mark_scheme(self) -> str:
        title = f"Mark scheme: {self.heading}"
        body = [f"<h1>Mark scheme</h1><p>{escape(self.heading)}. {points_text(self.marks)}.</p>"]
        body.append(markdown_to_html(MARKING))
        for question, draw in enumerate(self.draws):
            labels = {part["name"]: label(question, at) for at, part in enumerate(draw["parts"])}
            body.append(stem(question + 1, draw["title"], total(draw["parts"]), draw))
            for part in draw["parts"]:
                notes = markdown_to_html(marking_notes(part, labels))
                body.append(part_html(labels[part["name"]], part, notes))
            body += ["<h3>Worked solution</h3>", markdown_to_html(draw["solution"])]
        return printable(title, title, f'<div class="scheme">{"".join(body)}</div>')
