"""The autograder, unpacked as Gradescope unpacks it."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from betahat.course.exports import autograder
from betahat.course.folder import Course

ROSTER = "student id,name,email\ns1,Ann One,one@example.org\ns2,Bo Two,two@example.org\n"


def unpacked(room):
    room.run("export", "quiz", "--to", "gradescope")
    root = room.path.parent / "autograder"
    with zipfile.ZipFile(room.path / "exports" / "quiz-gradescope.zip") as archive:
        archive.extractall(root / "source")
    room.inbox = root / "submission"
    room.inbox.mkdir()
    return root


def marked(root, **user):
    (root / "submission_metadata.json").write_text(json.dumps({"users": [user]}))
    autograder.main(root, "quiz")
    return json.loads((root / "results" / "results.json").read_text())


def seen_at_once(results):
    assert results["visibility"] == "after_published" and "output" not in results
    assert all(test["visibility"] != "hidden" for test in results["tests"])  # it hides the total
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def test_marks_are_those_that_the_rehearsal_expects(room):
    room.run("rehearse", "quiz", "--students", 14)
    root = unpacked(room)
    with (room.path / "rehearsal" / "quiz-expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    for row in expected:
        shutil.rmtree(room.inbox)
        room.inbox.mkdir()
        for path in (room.path / "rehearsal" / "quiz").glob(f"{row['student']}*"):
            shutil.copy(path, room.inbox)
        results = marked(root)
        assert results["score"] == float(row["total"] or 0)
        assert results["extra_data"]["status"] == row["status"]
        scores = {test["name"]: test["score"] for test in results["tests"] if "max_score" in test}
        assert scores == {k: float(v) for k, v in row.items() if k[0].isdigit() and v and k != "2b"}
    assert len(expected) == 14


def test_nothing_seen_before_publishing_depends_on_being_right(room):
    root, right = unpacked(room), room.right_answers("s1")
    outcomes = []
    for answers in (right, dict.fromkeys(right, 123456.0) | {"1c": "AB"[right["1c"] == "A"]}):
        room.hand_in("quiz.ipynb", room.sit("s1", answers))
        outcomes.append(marked(root))
    assert outcomes[0]["score"] == 9 and outcomes[1]["score"] <= 1
    assert seen_at_once(outcomes[0]) == seen_at_once(outcomes[1])
    assert "No answer is recorded for 2a, 2b." in seen_at_once(outcomes[0])[0]["output"]


@pytest.mark.parametrize(
    ("user", "score"),
    [
        ({"email": "One@example.org", "name": "Annie"}, 9),
        ({"email": "alias@example.org", "name": "Not on the roster"}, 9),
        ({"email": "two@example.org", "name": "Bo"}, 0),
        ({"email": "alias@example.org", "name": "Bo Two"}, 0),
        ({"email": "alias@example.org", "name": "Bo J. Two"}, 0),
    ],
)
def test_a_classmates_notebook_earns_nothing_and_says_why(room, user, score):
    room.enrol(ROSTER)
    root = unpacked(room)
    room.hand_in("quiz.ipynb", room.sit("s1"))
    results = marked(root, **user)
    assert results["score"] == score
    assert ("which is not yours" in seen_at_once(results)[0]["output"]) == (score == 0)


def test_an_empty_upload_is_explained(room):
    (check,) = seen_at_once(marked(unpacked(room)))
    assert check["status"] == "failed" and "no files" in check["output"]


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Linux")
def test_the_script_runs_the_zips_own_marker_and_no_students_code(room):
    root = unpacked(room)
    with zipfile.ZipFile(room.path / "exports" / "quiz-gradescope.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
        secret = Course.open(room.path).secret.encode()
        assert not any(secret in archive.read(name) for name in archive.namelist())
        assert b"betahat" not in archive.read("requirements.txt")
    (root / "source" / "venv").symlink_to(sys.prefix)
    shutil.copy(root / "source" / "run_autograder", root)
    with (root / "source" / "betahat" / "__init__.py").open("a") as file:
        file.write("print('from the zip')\n")
    notebook = room.sit("s1")
    code = f"open({str(root / 'ran')!r}, 'w').close()"
    notebook["cells"].append({"cell_type": "code", "source": code, "outputs": []})
    room.hand_in("quiz.ipynb", notebook)
    room.hand_in("json.py", code)
    run = subprocess.run(["bash", root / "run_autograder"], capture_output=True, text=True)
    assert run.stdout.startswith("from the zip\nFor staff: marked.") and run.stderr == ""
    assert json.loads((root / "results" / "results.json").read_text())["score"] == 9
    assert not (root / "ran").exists()


def test_staff_are_told_of_an_uploader_who_is_not_on_the_roster(room):
    room.enrol(ROSTER)
    root = unpacked(room)
    room.hand_in("quiz.ipynb", room.sit("s1"))
    for name, status in [("Ann One", "marked"), ("Cy Three", "check")]:
        assert marked(root, email="alias@example.org", name=name)["extra_data"]["status"] == status
