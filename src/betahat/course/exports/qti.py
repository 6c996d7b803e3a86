"""QTI 1.2 as Canvas writes it: a quiz with a group of variants for each part of each problem.

A Canvas question has one numerical answer, and a group draws one question, so the parts of a
problem cannot share a draw. Each is set alone, on numbers of its own.
"""

from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element

from betahat.course import storage
from betahat.course.assignment import label
from betahat.course.draws import Draw, DrawnPart, NumberPart, accepted
from betahat.course.exports import canvas_numbers, markup
from betahat.course.exports.markup import VARIANTS, add, decimal, html, inline
from betahat.course.exports.selection import variants
from betahat.course.folder import Course
from betahat.course.problem import Problem
from betahat.course.student.seating import fingerprint

FOLDER = "%24IMS-CC-FILEBASE%24/images"
RESPONSE = "response1"
TYPES = {
    "number": "numerical_question",
    "choice": "multiple_choice_question",
    "written": "essay_question",
}
FIRST_OPTION = 1001  # Canvas links feedback to an option only if its identifier is a number


def add_fields(parent: Element, fields: Mapping[str, object]) -> None:
    metadata = add(parent, "qtimetadata")
    for name, value in fields.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", name)
        add(field, "fieldentry", value)


def add_html(parent: Element, text: str) -> None:
    add(parent, "material/mattext", text, texttype="text/html")


def add_response(presentation: Element, part: DrawnPart) -> None:
    tag = "response_lid" if part["kind"] == "choice" else "response_str"
    response = add(presentation, tag, ident=RESPONSE, rcardinality="Single")
    if part["kind"] == "choice":
        choices = add(response, "render_choice")
        for ident, option in enumerate(part["options"], start=FIRST_OPTION):
            add_html(add(choices, "response_label", ident=str(ident)), html(option))
    else:
        kind = "Decimal" if part["kind"] == "number" else "String"
        add(add(response, "render_fib", fibtype=kind), "response_label", ident="answer1")


def add_condition(rules: Element, feedback: str | None = None) -> Element:
    """A rule that shows feedback or else gives full marks. Returns its test, to be filled in."""
    condition = add(rules, "respcondition", **{"continue": "Yes" if feedback else "No"})
    test = add(condition, "conditionvar")
    if feedback:
        add(condition, "displayfeedback", feedbacktype="Response", linkrefid=feedback)
    else:
        add(condition, "setvar", 100, action="Set", varname="SCORE")
    return test


def explanation(draw: Draw, part: DrawnPart) -> str:
    """Canvas gives full marks to every number that it lists, so the mistakes are named here."""
    lines = markup.rubric(part) if part["kind"] == "written" else ""
    if part["kind"] == "number":
        lines = "".join(
            f"- If you got {decimal(m['value'], m['tolerance'], spare=0)}: {m['message']}\n"
            for m in part["mistakes"]
        )
    return html(lines) + html(draw["solution"])


def add_ranges(rules: Element, part: NumberPart, power: int) -> None:
    """Full marks for the answers that are right, as they stand after Canvas has rounded them."""
    for target in accepted(part):
        value = target["value"] * 10**power
        margin = target["tolerance"] * 10**power + canvas_numbers.ROUNDING
        either = add(add_condition(rules), "or")
        add(either, "varequal", decimal(value, margin), respident=RESPONSE)
        between = add(either, "and")
        add(between, "vargte", decimal(value - margin, margin), respident=RESPONSE)
        add(between, "varlte", decimal(value + margin, margin), respident=RESPONSE)


def add_marking(item: Element, draw: Draw, part: DrawnPart, power: int) -> None:
    rules = add(item, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    feedback = {"general_fb": explanation(draw, part)}
    add(add_condition(rules, "general_fb"), "other")
    if part["kind"] == "choice":
        for mistake in part["mistakes"]:
            ident = FIRST_OPTION + mistake["value"]
            feedback[f"{ident}_fb"] = inline(mistake["message"])
            add(add_condition(rules, f"{ident}_fb"), "varequal", ident, respident=RESPONSE)
        add(add_condition(rules), "varequal", FIRST_OPTION + part["key"], respident=RESPONSE)
    if part["kind"] == "number":
        add_ranges(rules, part, power)
    for name, text in feedback.items():
        add_html(add(add(item, "itemfeedback", ident=name), "flow_mat"), text)


def add_group(root: Element, title: str, draws: Sequence[Draw], position: int, ident: str) -> None:
    parts = [draw["parts"][position] for draw in draws]
    points, told = f"{parts[0]['points']:g}", markup.varying(draws)
    precision, power = "", 0
    if numbers := [part for part in parts if part["kind"] == "number"]:
        power = canvas_numbers.power_of_ten(numbers)
        precision = markup.PRECISION + html(canvas_numbers.instruction(power))
    if power:
        print(f"{title} asks for its answer times 10^{power}, since Canvas keeps four decimals.")
    group = add(root, "section", ident=ident, title=title)
    selection = add(group, "selection_ordering/selection")
    add(selection, "selection_number", 1)
    add(selection, "selection_extension/points_per_item", points)
    for number, (draw, part) in enumerate(zip(draws, parts, strict=True), start=1):
        item = add(group, "item", ident=f"{ident}v{number}", title=f"{title} {number:02}")
        fields = {"question_type": TYPES[part["kind"]], "points_possible": points}
        add_fields(add(item, "itemmetadata"), fields)
        presentation = add(item, "presentation")
        add_html(presentation, markup.part_alone(draw, position, FOLDER, told) + precision)
        add_response(presentation, part)
        add_marking(item, draw, part, power)


def settings(ident: str, name: str, points: float) -> Element:
    """Unpublished, one attempt, and no feedback until the lecturer releases it."""
    quiz = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(quiz, "title", name)
    add(quiz, "shuffle_answers", "false")
    add(quiz, "hide_results", "always")
    add(quiz, "quiz_type", "assignment")
    add(quiz, "points_possible", f"{points:g}")
    add(quiz, "show_correct_answers", "false")
    add(quiz, "allowed_attempts", 1)
    add(quiz, "available", "false")
    return quiz


def manifest(ident: str, images: Iterable[str]) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{ident}-manifest", xmlns=namespace)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    quiz = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
    add(quiz, "file", href=f"{ident}/{ident}.xml")
    add(quiz, "dependency", identifierref=f"{ident}-settings")
    associated = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    others = [(f"{ident}-settings", associated, f"{ident}/assessment_meta.xml")]
    others += [(f"i{fingerprint(path)}", "webcontent", path) for path in images]
    for name, kind, path in others:
        add(add(resources, "resource", identifier=name, type=kind, href=path), "file", href=path)
    return root


def question_bank(course: Course, name: str, problems: Sequence[Problem]) -> bytes:
    ident = f"q{fingerprint(str(course.seed('export', 'qti', name)))}"
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment", ident=ident, title=name)
    add_fields(assessment, {"cc_maxattempts": 1})
    section = add(assessment, "section", ident="root_section")
    images: dict[str, str | bytes] = {}
    points = 0.0
    for question, problem in enumerate(problems):
        for position, part in enumerate(problem.draw(0)["parts"]):
            if part["kind"] == "function":
                continue
            draws = variants(course, problem, VARIANTS, "qti", name, part["name"])
            title = f"{label(question, position)} {problem.title}"
            group = f"g{fingerprint(ident, problem.name, part['name'])}"
            add_group(section, title, draws, position, group)
            points += part["points"]
            for draw in draws:
                images |= {f"images/{file}": svg for file, svg in markup.pictures(draw).items()}
    files = {
        "imsmanifest.xml": manifest(ident, images),
        f"{ident}/{ident}.xml": root,
        f"{ident}/assessment_meta.xml": settings(ident, name, points),
    }
    return storage.as_zip({path: markup.document(tree) for path, tree in files.items()} | images)
