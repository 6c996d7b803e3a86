"""Marking again, issuing again, being interrupted, and who can read the files."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path
from stat import S_IMODE
from subprocess import PIPE, Popen

import pytest

from betahat import DataError
from betahat.course import progress, storage
from betahat.course.assignment import Assignment
from betahat.course.commands import main
from betahat.course.folder import Course, locked


def override(student, part, points):
    return {"student": student, "part": part, "points": points, "comment": ""}


def test_a_second_init_or_assign_changes_nothing(room):
    before = room.contents()
    room.run("init")
    room.run("assign", "quiz", "--problems", "doubling")
    assert room.contents() == before


def test_a_handout_whose_keys_are_gone_is_not_overwritten(room):
    shutil.rmtree(room.path / "assignments")
    with pytest.raises(DataError, match="are gone"):
        room.run("assign", "quiz", "--problems", "doubling")


def test_a_corrected_key_keeps_hand_marks_and_lists_what_changed(room):
    given = room.assignment.draws("s1")[0]["given"]
    room.hand_in("1.ipynb", room.sit("s1", {"1d": given["sse"] / given["sst"], "2b": "Because."}))
    assert room.grade()["s1"]["status"] == "awaiting written marks"
    rows = [row | {"points": "1,5", "marker": "me"} for row in room.rows("written.csv")]
    room.fill_in("written.csv", rows, delimiter=";")
    room.fill_in("overrides.csv", [override("S1", "3a", "0.5")])
    assert room.grade()["s1"]["total"] == "2"

    handout, file = (
        (room.path / "handouts" / "quiz.zip").read_bytes(),
        room.path / "problems" / "quiz.py",
    )
    file.write_text(file.read_text().replace('"1 - sse / sst"', '"sse / sst"'))
    room.run("assign", "quiz", "--correct", "error_variance")
    row = room.grade()["s1"]
    assert (row["total"], row["status"], row["2b"], row["3a"]) == ("3", "marked", "1.5", "0.5")
    changes = [list(row.values()) for row in room.rows("changes.csv")]
    assert changes == [["s1", "total", "2", "3"], ["s1", "1d", "0", "1"]]
    assert (room.path / "handouts" / "quiz.zip").read_bytes() == handout


def test_a_file_that_is_open_elsewhere_is_named(tmp_path, monkeypatch):
    def locked(path, target):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(DataError, match="written.csv` could not be replaced"):
        storage.write(tmp_path / "written.csv", "")
    assert not list(tmp_path.iterdir())


def test_only_marks_that_went_are_said_to_have_gone(room, capsys):
    room.hand_in("1.ipynb", room.sit("s1"))
    room.grade()
    room.hand_in("late/s2.pdf", "%PDF")
    room.grade()
    assert "No longer marked" not in capsys.readouterr().out
    room.grade(room.inbox / "late")
    assert "No longer marked: 1." in capsys.readouterr().out


def test_a_correction_may_not_change_the_question(room):
    file = room.path / "problems" / "quiz.py"
    file.write_text(file.read_text().replace("integers(8, 20)", "integers(9, 21)"))
    before = room.contents()
    with pytest.raises(DataError, match="no longer gives"):
        room.run("assign", "quiz", "--correct", "error_variance")
    assert room.contents() == before


def test_a_run_interrupted_at_any_write_loses_nothing(room, monkeypatch):
    room.hand_in("1.ipynb", room.sit("s1", {"1a": -1, "2b": "Because."}))
    room.grade()
    room.fill_in("written.csv", [row | {"points": "2"} for row in room.rows("written.csv")])
    room.hand_in("2.ipynb", room.sit("s2", {"2b": "Other."}))
    start = shutil.copytree(room.path, room.path.parent / "start")
    replace, finished, allowed = Path.replace, False, 0
    while not finished:
        shutil.rmtree(room.path)
        shutil.copytree(start, room.path)
        budget = list(range(allowed))

        def interrupted(path, target, budget=budget):
            budget.pop()
            return replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupted)
            try:
                finished = bool(room.grade())
            except IndexError:
                allowed += 1
        assert [row["total"] for row in room.grade().values()] == ["2", "0"]
        assert room.rows("overrides.csv") == []
    assert allowed > 8


def test_a_file_from_a_later_format_is_refused(tmp_path):
    (tmp_path / "course.json").write_text('{"format": 3}')
    with pytest.raises(DataError, match="format 3"):
        storage.read_json(tmp_path / "course.json")


def test_a_rehearsal_gets_the_marks_expected(room):
    room.enrol("id,name\nreal1,A\n")
    room.run("rehearse", "quiz", "--students", 90)
    room.run("rehearse", "quiz", "--students", 60)
    marks, expected = (
        room.grade(room.path / "rehearsal" / "quiz"),
        room.rows("../../rehearsal/quiz-expected.csv"),
    )
    assert len(marks) == len(expected) == 60
    for row in expected:
        story = row.pop("story")
        assert {column: marks[row["student"]][column] for column in row} == row, story


def test_a_failed_grade_keeps_the_roster(room):
    room.enrol("id,name\ns1,A\n")
    (room.path.parent / "new.csv").write_text("id,name\ns2,B\n")
    before = room.contents()
    with pytest.raises(DataError, match="no folder"):
        room.grade("absent", "--roster", room.path.parent / "new.csv")
    assert room.contents() == before


def test_the_marks_folder_can_be_deleted_but_the_ledger_cannot_unnoticed(room):
    room.hand_in("1.ipynb", room.sit("s1", {"2b": "Because."}))
    room.grade()
    room.enter("written.csv", points="2")
    room.grade()
    shutil.rmtree(room.path / "marks")
    assert room.grade()["s1"]["total"] == "2"
    shutil.rmtree(room.path / "decisions")
    with pytest.raises(DataError, match="Restore it"):
        room.grade()
    (room.sheets / "last-run.json").unlink()
    assert room.grade()["s1"]["total"] == "2"


def test_two_assigns_at_once_make_one_issue(tmp_path):
    main(["init", str(tmp_path)])
    code = "import sys; from betahat.cli import main; sys.exit(main())"
    command = [
        sys.executable,
        "-c",
        code,
        "course",
        "assign",
        tmp_path,
        "week02",
        "--students",
        "30",
    ]
    with locked(tmp_path):
        runs = [Popen(command, stdout=PIPE, stderr=PIPE, text=True) for _ in range(2)]
        assert all("Waiting for another" in run.stderr.readline() for run in runs)
    assert sorted("issued before" in run.communicate()[0] for run in runs) == [False, True]
    with zipfile.ZipFile(tmp_path / "handouts" / "week02.zip") as handout:
        issue = json.loads(handout.read("week02/coursework/questions.json"))["issue"]
    assert issue == Assignment.load(Course.open(tmp_path), "week02").issue


has_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


@has_modes
@pytest.mark.parametrize(("before", "after"), [(None, 0o700), (0o755, 0o700), (0o2775, 0o2770)])
def test_a_new_course_is_private_or_its_groups(tmp_path, before, after):
    course = tmp_path / "course"
    if before:
        course.mkdir()
        course.chmod(before)
    main(["init", str(course)])
    main(["assign", str(course), "hw", "--problems", "line_from_totals", "--students", "1"])
    for path in (course, *course.rglob("*")):
        assert S_IMODE(path.stat().st_mode) == (after if path.is_dir() else after & 0o666), path


@has_modes
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_mode_and_group_that_the_lecturer_set_are_kept(room, mode):
    room.hand_in("1.ipynb", room.sit("s1"))
    room.grade()
    marks = room.path / "marks" / "quiz.csv"
    group = 4321 if os.geteuid() == 0 else os.getgroups()[-1]
    os.chown(marks, -1, group)
    marks.chmod(mode)
    room.hand_in("2.ipynb", room.sit("s2"))
    room.grade()
    for path in (marks, *room.sheets.glob("history/*quiz.csv")):
        assert (S_IMODE(path.stat().st_mode), path.stat().st_gid) == (mode, group)


def test_a_long_run_shows_its_progress_in_a_terminal(room, monkeypatch, capsys):
    room.hand_in("1.ipynb", room.sit("s1"))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(progress, "PATIENCE", 0)
    room.grade()
    shown = capsys.readouterr().err
    assert all(step in shown for step in ("Reading", "Marking", "Writing feedback"))
