"""Moodle XML: a category for each problem, holding its variants as cloze questions."""

import math
import re
from base64 import b64encode
from collections.abc import Sequence
from fractions import Fraction
from html import escape
from xml.etree.ElementTree import Element

from betahat.course.draws import ChoicePart, Draw, NumberPart, Target, accepted
from betahat.course.exports import markup
from betahat.course.exports.emoticons import without_emoticons
from betahat.course.exports.markup import VARIANTS, WITHOUT_MATHJAX, add, decimal, html, inline
from betahat.course.exports.selection import total, variants
from betahat.course.folder import Course
from betahat.course.handout import points_text
from betahat.course.problem import Problem

FOLDER = "@@PLUGINFILE@@"
LIKE_A_GAP = re.compile(r"\{(?=\d*:|#)")


def outside_gap(text: str) -> str:
    """HTML in which Moodle will find no emoticon, and no gap such as {1:NUMERICAL:=2}."""
    return LIKE_A_GAP.sub("&#123;", without_emoticons(text))


def inside_gap(text: str) -> str:
    """HTML for a gap, where ~ # and } are syntax, and Moodle decodes entities once."""
    text = escape(outside_gap(text).replace("~", "&#126;"), quote=False)
    text = text.replace("#", r"\#").replace("}", r"\}")
    return f"{text} " if text.endswith("\\") else text


def feedback(message: str) -> str:
    """Moodle shows a gap's feedback in a popover, which MathJax never typesets."""
    return f"#{inside_gap(inline(message, WITHOUT_MATHJAX))}"


def within(target: Target) -> str:
    tolerance = target["tolerance"]
    return f"{decimal(target['value'], tolerance)}:{decimal(tolerance, tolerance)}"


def gap(part: NumberPart | ChoicePart, weight: int) -> str:
    if part["kind"] == "number":
        answers = [f"={within(target)}" for target in accepted(part)]
        answers += [f"%0%{within(m)}{feedback(m['message'])}" for m in part["mistakes"]]
        return f"{{{weight}:NUMERICAL:{'~'.join(answers)}}} {markup.unit(part)}".rstrip()
    reasons = {m["value"]: feedback(m["message"]) for m in part["mistakes"]}
    options = (inside_gap(inline(option)) for option in part["options"])
    answers = [
        f"{'=' if position == part['key'] else '%0%'}{option}{reasons.get(position, '')}"
        for position, option in enumerate(options)
    ]
    # Buttons, because maths is not typeset in a drop-down list.
    return f"{{{weight}:MULTICHOICE_V:{'~'.join(answers)}}}"


def self_marking(draw: Draw) -> list[NumberPart | ChoicePart]:
    return [part for part in draw["parts"] if part["kind"] == "number" or part["kind"] == "choice"]


def weights(parts: Sequence[NumberPart | ChoicePart]) -> list[int]:
    """The points in proportion, as the whole numbers that a gap must have."""
    points = [Fraction(part["points"]).limit_denominator(100) for part in parts]
    scale = math.lcm(*(share.denominator for share in points))
    return [int(share * scale) for share in points]


def cloze(draw: Draw) -> str:
    parts = self_marking(draw)
    pieces = [outside_gap(markup.stem(draw, FOLDER))]
    if any(part["kind"] == "number" for part in parts):
        pieces.append(markup.PRECISION)
    items = (
        f"<li>{outside_gap(html(part['prompt']))}"
        f'<div style="margin-bottom: 1em">{gap(part, weight)}</div></li>'
        for part, weight in zip(parts, weights(parts), strict=True)
    )
    return "\n".join([*pieces, '<ol type="a">', *items, "</ol>"])


def add_category(quiz: Element, *path: str) -> None:
    names = "/".join(name.replace("/", "//") for name in ("$course$", "top", "betahat", *path))
    add(add(quiz, "question", type="category"), "category/text", names)


def add_html(question: Element, field: str, markdown: str) -> None:
    add(add(question, field, format="html"), "text", without_emoticons(html(markdown)))


def add_question(quiz: Element, kind: str, name: str, text: str, draw: Draw) -> Element:
    question = add(quiz, "question", type=kind)
    add(question, "name/text", name)
    body = add(question, "questiontext", format="html")
    add(body, "text", text)
    for file, svg in markup.pictures(draw).items():
        content = b64encode(svg.encode()).decode()
        add(body, "file", content, name=file, path="/", encoding="base64")
    add_html(question, "generalfeedback", draw["solution"])
    return question


def add_essays(quiz: Element, draws: Sequence[Draw], position: int) -> None:
    told = markup.varying(draws)
    for number, draw in enumerate(draws, start=1):
        part = draw["parts"][position]
        assert part["kind"] == "written"
        text = without_emoticons(markup.part_alone(draw, position, FOLDER, told))
        question = add_question(quiz, "essay", f"{draw['title']}, written {number:02}", text, draw)
        add(question, "defaultgrade", f"{part['points']:g}")
        add(question, "responseformat", "editor")
        add(question, "responsefieldlines", 10)
        add_html(question, "graderinfo", markup.rubric(part))


def question_bank(course: Course, name: str, problems: Sequence[Problem]) -> bytes:
    quiz = Element("quiz")
    for number, problem in enumerate(problems, start=1):
        draws = variants(course, problem, VARIANTS, "moodle", name)
        heading = f"{number:02} {problem.title}"
        if parts := self_marking(draws[0]):
            add_category(quiz, name, f"{heading} ({points_text(total(parts))})")
            for variant, draw in enumerate(draws, start=1):
                add_question(quiz, "cloze", f"{problem.title} {variant:02}", cloze(draw), draw)
        # A cloze question cannot hold an essay. Other draws keep the results told there harmless.
        written = [(at, p) for at, p in enumerate(draws[0]["parts"]) if p["kind"] == "written"]
        for count, (position, part) in enumerate(written, start=1):
            add_category(quiz, name, f"{heading}, written {count} ({points_text(part['points'])})")
            others = variants(course, problem, VARIANTS, "moodle", name, part["name"])
            add_essays(quiz, others, position)
    return markup.document(quiz)
