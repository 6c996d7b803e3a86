"""The sheets as people treat them: left open, copied, cut up, sorted, and saved by any program."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from betahat import DataError
from betahat.course import storage
from betahat.course.sheets import WRITTEN, Sheet

STUDENTS = ["001", "199901011234", "199901015678", "s4"]


@pytest.fixture
def marked(room):
    """Four students with 9 automatic marks each, and a written answer worth 2."""
    for student, word in zip(STUDENTS, ["Alpha", "Bravo", "Charlie", "Delta"], strict=True):
        answers = room.right_answers(student) | {"2b": f"{word}: β ≠ 0; så är det"}
        room.hand_in(f"{student}.ipynb", room.sit(student, answers))
    room.grade()
    return room


def column(room, name):
    marks = room.grade()
    return [marks[student][name] for student in STUDENTS]


def with_points(rows, *points):
    return [row | {"points": given} for row, given in zip(rows, points, strict=True)]


def test_an_old_copy_of_the_marks_file_changes_nothing(marked):
    left_open = marked.rows("../quiz.csv")
    marked.enter("written.csv", points="2")
    marked.grade()
    shortened = [row | {"student": row["student"].lstrip("0")} for row in left_open]
    shortened[0]["student"] = "1,99901E+11"
    for rows in (left_open, shortened):
        marked.fill_in("../quiz.csv", rows, delimiter=";")
        assert column(marked, "total") == ["11"] * 4
    assert marked.rows("overrides.csv") == []


def test_marks_typed_into_the_marks_file_are_refused_until_they_are_overrides(marked):
    rows = marked.grade()
    rows["s4"] |= {"1a": "0", "total": "5"}
    marked.fill_in("../quiz.csv", list(rows.values()))
    before = marked.contents()
    with pytest.raises(DataError, match="s4,1a,0; s4,total,5"):
        marked.grade()
    assert marked.contents() == before
    marked.override("s4,1a,0", "s4,total,5")
    assert column(marked, "total") == ["9", "9", "9", "5"]


@pytest.mark.parametrize("names", [["written.csv"] * 2, ["written-a.csv", "Copy of Written.CSV"]])
def test_two_assistants_halves_both_count(marked, names):
    rows = marked.rows("written.csv")
    for name, points in zip(names, (["1", "2", "", ""], ["", "", "0", "1.5"]), strict=True):
        filled = [r | {"comment": r["points"] and name} for r in with_points(rows, *points)]
        marked.fill_in(name, filled)
        marked.grade()
    found = [(row["points"], row["comment"]) for row in marked.rows("written.csv")]
    assert found == [("1", names[0]), ("2", names[0]), ("0", names[1]), ("1.5", names[1])]
    assert column(marked, "status") == ["marked"] * 4


def test_a_disagreement_is_shown_until_someone_who_has_seen_it_decides(marked, capsys):
    rows = marked.rows("written.csv")
    marked.fill_in("written-a.csv", with_points(rows, "1", "1", "1", "1"))
    marked.fill_in("written-b.csv", with_points(rows, "1", "1,0", "1", "2"))
    late = (marked.sheets / "written-b.csv").read_bytes()
    assert column(marked, "status") == ["marked"] * 3 + ["check"]
    assert "2 (written-b.csv" in capsys.readouterr().out
    assert len(marked.rows("moodle.csv")) == 3
    *_, disputed = marked.rows("written.csv")
    assert disputed["points"] == "" and "1 (written-a.csv" in disputed["notice"]
    marked.fill_in("written.csv", [disputed | {"points": "1"}])
    marked.grade()
    (marked.sheets / "written-b.csv").write_bytes(late)
    assert (column(marked, "2b"), column(marked, "status")) == (["1"] * 4, ["marked"] * 4)


@pytest.mark.parametrize("name", ["written.csv", "written-a.csv"])
def test_a_mark_can_be_changed_changed_back_and_cleared(marked, name):
    marked.fill_in(name, marked.rows("written.csv"))
    for typed, expected in [
        ("1", "1"),
        ("2", "2"),
        ("1", "1"),
        ("", "1"),
        ("Clear", ""),
        ("1", "1"),
    ]:
        marked.enter(name, points=typed)
        assert column(marked, "2b") == [expected] * 4


def test_an_old_value_in_an_old_sheet_is_pointed_out(marked, capsys):
    marked.enter("written.csv", points="1")
    marked.grade()
    old = marked.rows("written.csv")
    marked.enter("written.csv", points="2")
    marked.grade()
    assert "old entries" not in capsys.readouterr().out
    marked.fill_in("written.csv", old)
    assert column(marked, "2b") == ["2"] * 4
    assert "written.csv had old entries for `001 2b`" in capsys.readouterr().out


def test_a_deleted_or_repeated_row_loses_nothing(marked, capsys):
    marked.enter("written.csv", points="2", marker="AB")
    marked.override("s4,1a,0,Copied")
    marked.grade()
    _, *rows = marked.rows("written.csv")
    marked.fill_in(
        "written.csv", [*rows, rows[0] | {"points": "", "comment": "Good", "marker": ""}]
    )
    (marked.sheets / "overrides.csv").write_text("")
    assert column(marked, "total") == ["11", "11", "11", "10"]
    assert "enter `clear`" in capsys.readouterr().out
    found = [(row["comment"], row["marker"]) for row in marked.rows("written.csv")]
    assert found == [("", "AB"), ("Good", "AB"), ("", "AB"), ("", "AB")]
    marked.enter("overrides.csv", points="clear")
    assert column(marked, "total") == ["11"] * 4


def test_each_decision_is_stored_once_with_its_time_and_source(marked):
    rows = with_points(marked.rows("written.csv"), "1", "", "", "")
    for _ in range(3):
        marked.fill_in("written-a.csv", rows)
        marked.grade()
    (entry,) = json.loads((marked.path / "decisions" / "quiz.json").read_text())["entries"]
    assert [entry[k] for k in ("student", "value", "source")] == ["001", "1", "written-a.csv"]
    assert entry["time"].startswith("20")


def as_excel_saves_it(marked, rows):
    for row in rows:
        row["student"] = "1,99901E+11" if len(row["student"]) > 11 else row["student"].lstrip("0")
    marked.fill_in("written.csv", rows, delimiter=";")
    path = marked.sheets / "written.csv"
    path.write_bytes(path.read_text("utf-8-sig").encode("cp1252", "replace"))


@pytest.mark.parametrize("swapped", [(0, 3), (1, 2)])
def test_a_sheet_sorted_without_its_refs_is_refused(marked, swapped):
    rows = with_points(marked.rows("written.csv"), "0", "1", "2", "2")
    one, other = (rows[position] for position in swapped)
    one["ref"], other["ref"] = other["ref"], one["ref"]
    as_excel_saves_it(marked, rows)
    before = marked.contents()
    with pytest.raises(DataError, match="sorted without"):
        marked.grade()
    assert marked.contents() == before


def test_a_sheet_as_a_swedish_or_portuguese_excel_saves_it(marked):
    marked.enter("written.csv", comment="Nästan; não está mal, β")
    marked.grade()
    as_excel_saves_it(marked, with_points(marked.rows("written.csv"), "1,5", "0", "1", "2,0")[::-1])
    assert column(marked, "2b") == ["1.5", "0", "1", "2"]
    row = marked.rows("written.csv")[0]
    assert (row["answer"], row["comment"]) == ("Alpha: β ≠ 0; så är det", "Nästan; não está mal, β")


def test_a_workbook_is_read_and_a_misnamed_sheet_is_pointed_out(marked, capsys):
    rows, book = marked.rows("written.csv"), openpyxl.Workbook()
    for line in [list(rows[0]), *(list((row | {"points": 1.5}).values()) for row in rows)]:
        book.active.append(line)
    book.create_sheet("Notes", 0).append(["To do", "nothing"])
    book.save(marked.sheets / "written.xlsx")
    empty = openpyxl.Workbook()
    empty.active.append(["student", "part", "points"])
    empty.save(marked.sheets / "overrides.xlsx")
    marked.fill_in("anna.csv", rows)
    assert column(marked, "2b") == ["1.5"] * 4
    assert "anna.csv was not read" in capsys.readouterr().out


def test_a_sheet_that_excel_opened_in_one_column_is_explained(marked):
    header, *rows = (marked.sheets / "written.csv").read_text("utf-8").splitlines()
    (marked.sheets / "written.csv").write_text("\n".join([f"{header};", *(f"{r};2" for r in rows)]))
    with pytest.raises(DataError, match="one column"):
        marked.grade()


def test_a_sheet_that_windows_has_locked_does_not_stop_the_marking(marked, monkeypatch, capsys):
    replace = Path.replace

    def unless_open(path, target):
        if target.name == "written.csv":
            raise PermissionError
        return replace(path, target)

    marked.enter("written.csv", points="2")
    monkeypatch.setattr(Path, "replace", unless_open)
    assert column(marked, "total") == ["11"] * 4
    assert "written.csv is open elsewhere" in capsys.readouterr().out


def test_a_rewritten_answer_is_marked_afresh_and_the_old_mark_is_kept(room):
    for answer, expected in [("First.", ""), ("First.", "2"), ("Second.", ""), ("First.", "2")]:
        room.hand_in("1.ipynb", room.sit("s1", {"2b": answer}))
        assert room.grade()["s1"]["2b"] == expected
        if answer == "First.":
            room.enter("written.csv", points="2")


def test_a_mark_above_a_corrected_maximum_is_listed(marked):
    marked.enter("written.csv", points="2")
    marked.grade()
    file = marked.path / "problems" / "quiz.py"
    file.write_text(file.read_text().replace('meaning": 2', 'meaning": 1'))
    marked.run("assign", "quiz", "--correct", "centring")
    assert column(marked, "status") == ["check"] * 4


@pytest.mark.parametrize(
    ("penalty", "totals"), [("2", ["7", "9"]), ("10%", ["8.1", "9.9"]), ("13", ["0", "0"])]
)
def test_a_penalty_subtracts_from_whatever_the_parts_come_to(marked, penalty, totals):
    marked.override(f"s4,penalty,{penalty},Late")
    row = marked.grade()["s4"]
    assert (row["total"], row["status"]) == (totals[0], "awaiting written marks")
    marked.override("*,2a,2")
    assert marked.grade()["s4"]["total"] == totals[1]
    assert f"a penalty of {penalty}, from 11" in marked.feedback("s4")


@pytest.mark.parametrize("second", ["1", "2"])
def test_a_second_penalty_is_refused_until_the_first_is_cleared(marked, second):
    marked.override("s4,penalty,2,Late")
    marked.grade()
    first = marked.rows("overrides.csv")
    marked.override(f"s4,penalty,{second},Copied")
    with pytest.raises(DataError, match="second penalty"):
        marked.grade()
    marked.fill_in("overrides.csv", [first[0] | {"points": "clear"}])
    assert marked.grade()["s4"]["total"] == "9"
    marked.override(f"s4,penalty,{second},Copied")
    assert float(marked.grade()["s4"]["total"]) == 9 - int(second)


def test_the_comment_clear_is_praise_unless_there_is_one_to_remove(marked):
    for typed, kept in [("clear", "clear"), ("Good", "Good"), ("Clear", "Clear"), ("clear", "")]:
        marked.enter("written.csv", comment=typed)
        marked.grade()
        assert marked.rows("written.csv")[0]["comment"] == kept


def test_joined_comments_are_pointed_out(marked, capsys):
    rows = marked.rows("written.csv")
    for comment in ("Copied?", "Say more."):
        marked.fill_in("written-a.csv", [rows[0] | {"points": "1", "comment": comment}])
        marked.grade()
    assert "joins different comments for `001 2b`" in capsys.readouterr().out
    assert marked.rows("written.csv")[0]["comment"] == "Copied? / Say more."


def test_a_fixed_total_does_not_hide_a_second_file(marked):
    marked.override("s4,total,7")
    marked.grade()
    marked.hand_in("copy.ipynb", (marked.inbox / "s4.ipynb").read_text())
    assert marked.grade()["s4"]["status"] == "check"


def test_a_fixed_total_is_listed_whenever_its_parts_move(marked):
    marked.override("s4,total,7,")
    row = marked.grade()["s4"]
    assert row["status"] == "marked" and "Not marked: 2b" in row["note"]
    for appeal in ("*,2a,2", "s4,2b,1"):
        marked.override(appeal)
        row = marked.grade()["s4"]
        assert (row["total"], row["status"]) == ("7", "check") and appeal[-4:-2] in row["note"]
        marked.enter("review.csv", decision="ok")
        assert marked.grade()["s4"]["status"] == "marked"


def test_late_work_is_not_hidden_by_the_zero_given_in_its_absence(room):
    room.enrol("id,name\ns1,Ann One\ns2,Bo Two\n")
    room.hand_in("1.ipynb", room.sit("s1"))
    room.grade()
    room.override("s2,total,0")
    assert room.grade()["s2"]["status"] == "marked"
    room.hand_in("2.ipynb", room.sit("s2"))
    assert room.grade()["s2"]["status"] == "check"


def test_overrides_for_everyone_and_for_a_file_marked_on_paper(room):
    room.hand_in("1.ipynb", room.sit("s1"))
    room.hand_in("2.ipynb", room.sit("s2"))
    room.hand_in("s3.pdf", "%PDF")
    room.grade()
    room.override("S2,2A,1", "*,2a,2")
    assert [row["total"] for row in room.grade().values()] == ["11", "10", ""]
    room.override("s3,total,7", "s2,2a,0")
    assert [(r["total"], r["status"]) for r in room.grade().values()] == [
        (total, "marked") for total in ("11", "9", "7")
    ]


def test_overrides_written_from_scratch_each_time(marked):
    for points, expected in [("1", "1"), ("0.5", "0.5"), ("1", "0.5")]:  # the last is an old copy
        marked.fill_in("overrides.csv", [{"student": "s4", "part": "2a", "points": points}])
        row = marked.grade()["s4"]
        assert (row["2a"], row["status"]) == (expected, "awaiting written marks")


def test_the_feedback_says_who_awarded_an_overridden_mark(room):
    room.hand_in("1.ipynb", room.sit("s1", {"1d": 123}))
    room.grade()
    room.override("s1,1d,1,Fair enough")
    room.grade()
    assert "<b>1 of 1.</b> Your lecturer awarded this mark." in room.feedback()
    assert "Not right" not in room.feedback()


@pytest.mark.parametrize(
    "line",
    [
        *("s9,1a,1", "s4,9z,1", "s4,1a,5", "s4,1a,full", "s4,1a,nan", "s4,1a,", ",1a,1"),
        *("s4,penalty,-2", "s4,penalty,110%", "s4,1a,50%", '"1,99901E+11",1a,1'),
        *("s4,1a,0,5,Half", "s4,1a,0,5,", "s4,1a,1,Good, really"),
    ],
)
def test_a_mistyped_override_stops_the_run_before_anything_is_written(marked, line):
    marked.enter("written.csv", points="1")
    marked.override(line)
    before = marked.contents()
    with pytest.raises(DataError, match="overrides.csv"):
        marked.grade()
    assert marked.contents() == before


@given(st.lists(st.text(",;|\"'\n\t =-@#a1å€", max_size=40), min_size=1, max_size=4))
def test_a_students_text_is_read_back_whole_and_starts_no_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("sheet") / "written.csv"
    texts = [*texts, "It is an outlier;=6*7;x"]
    rows = [[text, "1a", text, "A (1); B (1)", 2, "", "", "", "w-1"] for text in texts]
    path.write_bytes(storage.as_csv(WRITTEN.columns, rows))
    found = [row["answer"] for row in Sheet.read(WRITTEN, path).rows.values()]
    assert found == [" ".join(text.split()) for text in texts]
    for separator in ",;\t":
        lines = csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=separator)
        assert not [cell for line in lines for cell in line if cell.strip()[:1] in tuple("=-@")]


def test_the_comment_nan_is_stored_once(marked):
    marked.enter("written.csv", comment="NaN")
    marked.grade()
    ledger = (marked.path / "decisions" / "quiz.json").read_bytes()
    marked.grade()
    assert (marked.path / "decisions" / "quiz.json").read_bytes() == ledger
