"""The lecturer's report on the class."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape
from statistics import median, quantiles

from betahat.course import storage
from betahat.course.assignment import label
from betahat.course.draws import Draw
from betahat.course.grading import Grading
from betahat.course.marking import Mark
from betahat.course.marks_file import Change
from betahat.course.pages import STYLE, address, html_table
from betahat.course.results import CHECK, TOTAL, UNMARKABLE, Result
from betahat.course.typesetting import typeset
from betahat.show.html import page


def commonest_mistakes(marks: Sequence[Mark]) -> str:
    """Messages that differ only in a student's numbers count as one."""
    alike: dict[str, list[str]] = {}
    for mark in marks:
        if mark.verdict == "mistake":
            alike.setdefault(re.sub(r"[-\d.]+", "", mark.message), []).append(mark.message)
    commonest = sorted(alike.values(), key=len, reverse=True)[:3]
    return "".join(typeset(f"**{len(messages)}** × {messages[0]}") for messages in commonest)


def question_report(question: int, draw: Draw, results: Sequence[Result]) -> str:
    rows = []
    for position, part in enumerate(draw["parts"]):
        name = label(question, position)
        marks = [result.questions[question].parts[name].mark for result in results]
        points = [p for result in results if (p := result.points[name]) is not None]
        verdicts = Counter(mark.verdict for mark in marks)
        waiting = len(points) < len(marks)
        share = "–" if waiting else f"{sum(points) / len(points) / part['points']:.0%}"
        named = commonest_mistakes(marks)
        wrong = verdicts["mistake"] + verdicts["wrong"] + verdicts["unreadable"]
        counts: list[object] = [verdicts["right"], verdicts["carried"], wrong]
        if part["kind"] == "written":
            counts, named = [], f"{len(marks) - len(points)} to mark by hand" if waiting else ""
        heading = f"<b>{name}</b> {escape(part['name'].replace('_', ' '))}"
        rows.append([heading, share, *(counts or [""] * 3), verdicts["unanswered"], named])
    header = ["Part", "Mean", "Right", "Carried", "Wrong", "Blank", "Commonest mistakes"]
    heading = f"<h2>{question + 1}. {escape(draw['title'])}</h2>"
    return f"{heading}<p><code>{escape(draw['problem'])}</code></p>{html_table(header, rows)}"


def linked(result: Result) -> str:
    name = escape(f"{result.student.id} {result.student.name}".strip())
    return f'<a href="{address(result)}">{name}</a>' if result.claims else name


def needs_a_look(result: Result) -> bool:
    return result.status == CHECK or (result.status == UNMARKABLE and result.claims[0].is_open)


def page_for(grading: Grading, changes: Sequence[Change]) -> str:
    assignment, results = grading.assignment, list(grading.results.values())
    marked = [result for result in results if result.questions]
    title = f"{assignment.name}: class report{' (rehearsal)' if grading.rehearsal else ''}"
    body = [STYLE, f"<h1>{escape(title)}</h1>"]
    statuses = Counter(result.status for result in results)
    body.append(html_table(["Status", "Students"], statuses.most_common()))
    if len(totals := [result.total or 0 for result in marked]) > 1:
        lower, _, upper = quantiles(totals, method="inclusive")
        body.append(
            f"<p>The median is {median(totals):g} of {assignment.points:g}, the middle half lie "
            f"from {lower:g} to {upper:g}, and the range is {min(totals):g} to {max(totals):g}.</p>"
        )
    if doubtful := [result for result in results if needs_a_look(result)]:
        body.append("<h2>For you to look at</h2><p>Decide on files in review.csv.</p>")
        body.append(html_table(["Student", "Why"], ([linked(r), escape(r.note)] for r in doubtful)))
    for twins in grading.variants.holders.values():
        if len(twins) > 1:
            body.append(f"<p>{escape(' and '.join(twins))} drew the same numbers by chance.</p>")
    if marked:
        body += [question_report(q, pool[0], marked) for q, pool in enumerate(assignment.pools)]
    if totals_changed := [map(escape, [s, *rest]) for s, name, *rest in changes if name == TOTAL]:
        body.append("<h2>Totals changed since the last marking</h2>")
        body.append(html_table(["Student", "Before", "After"], totals_changed))
    rows = ([linked(r), storage.as_text(r.total), r.status] for r in results)
    body += ["<h2>Students</h2>", html_table(["Student", "Total", "Status"], rows)]
    return page(title, "\n".join(body))
