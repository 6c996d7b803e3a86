"""Question banks, read back as each platform's importer reads them."""

import base64
import html
import re
import shutil
import zipfile
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from betahat.course import bank
from betahat.course.assignment import Assignment
from betahat.course.exports import export, moodle
from betahat.course.folder import Course
from betahat.errors import DataError

CHOSEN = ["error_variance", "centring", "odd_text"]
AWKWARD = "a ~ b # c } d {1:NM:=1} {#1} <script>x</script> & ]]> \\"
GAP = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", re.DOTALL)


@pytest.fixture(scope="module")
def course(issued, tmp_path_factory):
    path = shutil.copytree(issued, tmp_path_factory.mktemp("banks") / "course")
    shutil.copy(Path(__file__).parent / "fixtures" / "exported.py", path / "problems")
    return Course.open(path)


def words(markup):
    return BeautifulSoup(markup, "html.parser").get_text().strip()


def figures(text):
    """The variance that the quiz's first problem asks for, and the one from dividing by n."""
    n, sse = map(float, re.search(r"to (\d+) points has SSE = ([\d.]+)", text).groups())
    return sse / (n - 2), sse / n


def gaps(question):
    """The weight, type and (right, answer, feedback) alternatives of each gap in a cloze."""
    found = []
    for weight, kind, body in GAP.findall(question.findtext("questiontext/text")):
        alternatives = []
        for alternative in re.split(r"(?<!\\)~", body):
            share, rest = re.fullmatch(r"(=|%\d+%|)(.+)", alternative, re.DOTALL).groups()
            pieces = [*re.split(r"(?<!\\)#", rest, maxsplit=1), ""][:2]
            plain = [html.unescape(p).replace(r"\}", "}").replace(r"\#", "#") for p in pieces]
            alternatives.append((share in ("=", "%100%"), *map(words, plain)))
        found.append((int(weight), kind, alternatives))
    return found


def moodle_verdict(gap, number):
    for right, answer, feedback in gap[2]:
        value, tolerance = map(float, answer.split(":"))
        if abs(number - value) <= tolerance:
            return right, feedback
    return False, ""


@pytest.fixture(scope="module")
def categories(course):
    (path,) = export(course, "mixed", "moodle", CHOSEN)
    found = {}
    for question in ElementTree.parse(path).getroot():
        if question.get("type") == "category":
            *above, name = re.split(r"(?<!/)/(?!/)", question.findtext("category/text"))
            assert above == ["$course$", "top", "betahat", "mixed"]
            current = found[name.replace("//", "/")] = []
        else:
            current.append(question)
    return found


def test_moodle_has_a_category_of_variants_for_each_problem(categories):
    assert {name: [q.get("type") for q in found] for name, found in categories.items()} == {
        "01 Error variance (4 marks)": ["cloze"] * 30,
        "02 Centring, written 1 (2 marks)": ["essay"] * 30,
        "03 Odd <b>text</b> / & more (1.5 marks)": ["cloze"] * 30,
    }
    essay = categories["02 Centring, written 1 (2 marks)"][0]
    assert "gains a meaning" in essay.findtext("graderinfo/text")
    assert "gains a meaning" not in essay.findtext("questiontext/text")


def test_moodle_marks_answers_worked_from_the_question(categories):
    for question in categories["01 Error variance (4 marks)"]:
        text = question.findtext("questiontext/text")
        variance, biased = figures(text)
        first, second, decision, _ = gaps(question)
        assert moodle_verdict(first, float(f"{variance:.3g}")) == (True, "")
        assert moodle_verdict(first, variance * 1.02) == (False, "")
        assert moodle_verdict(first, biased) == (False, "You divided by n.")
        assert moodle_verdict(second, variance**0.5) == (True, "")
        assert [a for right, a, _ in decision[2] if right] == ["Yes" if variance > 36 else "No"]
        assert "Private working" in question.findtext("generalfeedback/text")
        assert "Private working" not in text


def test_moodle_keeps_awkward_text_as_text(categories):
    question = categories["03 Odd <b>text</b> / & more (1.5 marks)"][0]
    text = question.findtext("questiontext/text")
    number, choice = gaps(question)
    x = float(re.search(r"Take (\d\.\d+)", text)[1])
    assert (number[:2], choice[:2]) == ((1, "NUMERICAL"), (2, "MULTICHOICE_V"))
    assert moodle_verdict(number, x / 1e7) == moodle_verdict(number, -x / 1e7) == (True, "")
    assert moodle_verdict(number, x / 1e5) == (False, f"Tiny {AWKWARD}")
    assert moodle_verdict(number, 0) == (False, "Not zero.")
    assert sorted(choice[2]) == [
        (False, "%100%Other", "Unlucky."),
        (False, f"=Wrong {AWKWARD}", f"Reason {AWKWARD}"),
        (True, r"\(\{\frac{1}{2}\}\)", ""),
    ]
    page = BeautifulSoup(GAP.sub("", text), "html.parser")
    assert "{#" not in text and not page.find("script")
    assert page.get_text().count(AWKWARD) == 2 and r"\(x < 9\)" in page.get_text()
    cells = [cell.text for cell in page.select("th, td")]
    assert cells == ["<i>{#1}", "group", str(x), "a&b", "1.0", "é"]
    pasted = {}
    exec(page.pre.text, pasted)
    assert pasted["data"]["<i>{#1}"].tolist() == [x, 1.0]
    file = question.find("questiontext/file")
    assert (page.img["src"], page.img["alt"]) == (
        f"@@PLUGINFILE@@/{file.get('name')}",
        'Two "points"',
    )
    assert len(ElementTree.fromstring(base64.b64decode(file.text)).findall("{*}circle")) == 2


@pytest.mark.parametrize("problem", bank.problems(), ids=str)
def test_no_feedback_in_a_gap_needs_mathjax(problem):
    for seed in range(3):
        for _, _, body in GAP.findall(moodle.cloze(problem.draw(seed))):
            for alternative in re.split(r"(?<!\\)~", body):
                _, *feedback = re.split(r"(?<!\\)#", alternative, maxsplit=1)
                assert not re.search(r"\\[^#}]|\$\$", "".join(feedback))


def as_filtered(markup):
    """What Moodle's emoticon filter reads: all but nolink spans and preformatted text."""
    return re.sub(r'<span class="nolink">.*?</span>|<pre.*?</pre>', "|", markup, flags=re.DOTALL)


def test_moodle_finds_no_emoticon_and_students_read_the_same(course):
    (path,) = export(course, "faces", "moodle", ["faces"])
    questions = ElementTree.parse(path).getroot()
    cloze, essay = (questions.find(f"question[@type='{kind}']") for kind in ("cloze", "essay"))
    text = cloze.findtext("questiontext/text")
    in_gaps = [
        html.unescape(piece).replace(r"\}", "}").replace(r"\#", "#")
        for _, _, body in GAP.findall(text)
        for piece in re.split(r"(?<!\\)[~#]", body)
        if "log" in piece
    ]
    fields = ("questiontext", "generalfeedback", "graderinfo")
    pieces = [GAP.sub("", text), *in_gaps, *(essay.findtext(f"{name}/text") for name in fields)]
    assert len(pieces) == 7
    for piece in pieces:
        assert not re.search(r"\([ynh]\)|:\)|;-\)", as_filtered(piece))
        assert "log(y) {f(n)} >-) :)" in words(piece)
        # MathJax's filter would escape a tag between braces, and a tag in a formula breaks it.
        assert not re.search(r"\{[^}]*<[^}]*\}|\\\((?:(?!\\\)).)*<", piece)
    page = BeautifulSoup(pieces[0], "html.parser")
    assert r"\(\sqrt{g(h)}\)" in page.text and page.img["alt"] == "Of log(y)"
    assert words(in_gaps[0]).endswith("√(g(h))")


def test_variants_differ_from_each_other_and_from_the_homework(course):
    (path,) = export(course, "quiz", "moodle")
    first = path.read_bytes()
    texts = set(re.findall(r"A line fitted .*? SST = [\d.]+", first.decode()))
    homework = {draw["text"] for draw in Assignment.load(course, "quiz").pools[0]}
    assert len(texts) == 30 and all(re.match("A line fitted", text) for text in homework)
    assert texts.isdisjoint(homework)
    assert export(course, "quiz", "moodle")[0].read_bytes() == first


@pytest.fixture(scope="module")
def package(course):
    with zipfile.ZipFile(export(course, "mixed", "qti", CHOSEN)[0]) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def groups(package):
    manifest = ElementTree.fromstring(package["imsmanifest.xml"])
    href = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    sections = ElementTree.fromstring(package[href]).findall("{*}assessment/{*}section/{*}section")
    return {section.get("title").split()[0]: section for section in sections}


def holds(test, response):
    match test.tag.split("}")[1]:
        case "or":
            return any(holds(child, response) for child in test)
        case "and" | "conditionvar" | "other":
            return all(holds(child, response) for child in test)
        case "varequal":
            return response == float(test.text)
        case "vargte":
            return response >= float(test.text)
        case "varlte":
            return response <= float(test.text)
    raise ValueError(test.tag)


def qti_verdict(item, response):
    """The score and the feedback, by QTI's rules of response processing."""
    score, shown = 0, []
    for rule in item.findall(".//{*}respcondition"):
        if holds(rule.find("{*}conditionvar"), response):
            score = float(rule.findtext("{*}setvar", score))
            for link in rule.findall("{*}displayfeedback"):
                found = item.find(f"{{*}}itemfeedback[@ident='{link.get('linkrefid')}']")
                shown.append(words(found.findtext(".//{*}mattext")))
            if rule.get("continue") == "No":
                break
    return score, "\n".join(shown)


def asked(item):
    return item.findtext("{*}presentation/{*}material/{*}mattext")


def canvas_score(item, answer):
    """A student does as the question says, and Canvas rounds what she types."""
    power = re.search(r"Multiply your answer by \\\(10\^\{(\d+)\}", words(asked(item)))
    return qti_verdict(item, round(answer * 10 ** int(power[1] if power else 0), 4))[0]


def test_qti_package_is_complete_and_hides_results(package, groups):
    manifest = ElementTree.fromstring(package["imsmanifest.xml"])
    files = {file.get("href") for file in manifest.findall(".//{*}file")}
    assert files == set(package) - {"imsmanifest.xml"}
    points = {name: group.findtext(".//{*}points_per_item") for name, group in groups.items()}
    assert points == {"1a": "1", "1b": "1", "1c": "1", "1d": "1", "2b": "2", "3a": "0.5", "3b": "1"}
    assert {group.findtext(".//{*}selection_number") for group in groups.values()} == {"1"}
    items = [item for group in groups.values() for item in group.findall("{*}item")]
    assert len({item.get("ident") for item in items}) == 7 * 30
    images = {unquote(src) for item in items for src in re.findall('src="(.*?)"', asked(item))}
    assert images == {f"$IMS-CC-FILEBASE$/{file}" for file in files if file.endswith(".svg")}
    settings = ElementTree.fromstring(next(package[f] for f in files if f.endswith("_meta.xml")))
    assert settings.findtext("{*}hide_results") == "always"
    assert settings.findtext("{*}points_possible") == "7.5"


def test_qti_marks_answers_worked_from_the_question(groups):
    for item in groups["1a"].findall("{*}item"):
        variance, biased = figures(asked(item))
        assert qti_verdict(item, float(f"{variance:.3g}"))[0] == 100
        assert qti_verdict(item, variance * 1.02)[0] == 0
        score, feedback = qti_verdict(item, biased)
        named = re.search(r"If you got ([\d.]+): You divided by n", feedback)[1]
        assert score == 0 and float(named) == pytest.approx(biased, rel=0.01)
        # Canvas takes every number in the rules to be right, whatever score the rule sets.
        assert len(item.findall(".//{*}varequal")) == 1
    for item in groups["3a"].findall("{*}item"):
        x = float(re.search(r"Take (\d\.\d+)", asked(item))[1])
        assert [canvas_score(item, v) for v in (x / 1e7, -x / 1e7, 0)] == [100, 100, 0]


def test_canvas_can_be_given_every_answer_as_precisely_as_it_is_asked_for(course, capsys):
    with zipfile.ZipFile(export(course, "small", "qti", ["small_numbers"])[0]) as archive:
        (quiz,) = (name for name in archive.namelist() if re.fullmatch(r"(\w+)/\1.xml", name))
        sections = ElementTree.fromstring(archive.read(quiz)).findall(".//{*}section/{*}section")
    right_and_wrong = [  # for each part, from the figure in the question
        lambda x: (float(f"{x / 1e4:.3g}"), 1.03 * x / 1e4),
        lambda x: (round(x / 700, 6), x / 700 + 1e-5),
        lambda x: (round(x) / 64, round(round(x) / 64, 4) + 1e-4),
        lambda x: (float(f"{x / 70:.3g}"), 1.03 * x / 70),
        lambda x: (x / 9 + 0.00099, x / 9 + 0.0012),
    ]
    for section, answers in zip(sections, right_and_wrong, strict=True):
        for item in section.findall("{*}item"):
            right, wrong = answers(float(re.search(r"Take (\d\.\d+)", asked(item))[1]))
            assert (canvas_score(item, right), canvas_score(item, wrong)) == (100, 0)
    scaled = [{"Multiply" in asked(item) for item in s.findall("{*}item")} for s in sections]
    assert scaled == [{True}, {True}, {True}, {False}, {False}]
    assert "1a Small numbers asks for its answer times 10^3" in capsys.readouterr().out


def test_qti_choices_keep_their_text_and_reasons(groups):
    item = groups["3b"].find("{*}item")
    verdicts = {
        words(option.findtext(".//{*}mattext")): qti_verdict(item, float(option.get("ident")))
        for option in item.findall(".//{*}response_label")
    }
    assert verdicts == {
        r"\(\{\frac{1}{2}\}\)": (100, "Private working."),
        "%100%Other": (0, "Private working.\nUnlucky."),
        f"=Wrong {AWKWARD}": (0, f"Private working.\nReason {AWKWARD}"),
    }
    assert "<script" not in asked(item) and AWKWARD in words(asked(item))


def test_a_later_part_is_told_earlier_results_that_answer_no_other_question(groups):
    first = {figures(asked(item)) for item in groups["1a"].findall("{*}item")}
    for item in groups["1b"].findall("{*}item"):
        (told,) = re.findall(r"Result: ([\d.]+)", asked(item))
        assert float(told) == pytest.approx(figures(asked(item))[0], rel=1e-3)
        assert figures(asked(item)) not in first


def test_what_is_left_out_is_said(course, capsys):
    export(course, "code", "qti", ["centring"])
    assert "cannot try a function: centre in centring" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "message"),
    [("week3", "choose its --problems"), ("weeks07-03", "weeks01-12"), ("../x", "cannot name")],
)
def test_a_bad_name_is_refused(course, name, message):
    with pytest.raises(DataError, match=message):
        export(course, name, "moodle")
