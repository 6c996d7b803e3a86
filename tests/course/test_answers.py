"""What a student's answers earn, from the handout's own code to the marks file."""

import json

import pytest

CENTRE = 'work.answer("2a", lambda x: x - sum(x) / len(x))'


def marks_of(room, notebook):
    room.hand_in("any name.txt", notebook)
    (row,) = room.grade().values()
    return row


def test_right_answers_earn_every_automatic_mark(room):
    row = marks_of(room, room.sit("s1", None, CENTRE))
    assert (row["student"], row["total"], row["status"], row["2b"]) == ("s1", "11", "marked", "0")


@pytest.mark.parametrize(
    "spelling",
    [
        "np.float32({})",
        "pd.Series([{}], index=['x'])",
        "np.array([[{}]])",
        "f'{{100 * {}:.1f}} %'",
        "f'{{{}:.3f}}'.replace('.', ',')",
        "round({}, 3)",
    ],
)
def test_an_answer_is_compared_as_a_value(room, spelling):
    answer = spelling.format(room.right_answers("s1")["1d"])
    cell = f'import numpy as np, pandas as pd\nwork.answer("1d", {answer})'
    assert marks_of(room, room.sit("s1", {}, cell))["1d"] == "1"


def test_a_slip_is_named_and_costs_its_mark_once(room):
    given = room.assignment.draws("s1")[0]["given"]
    variance = given["sse"] / given["n"]
    row = marks_of(room, room.sit("s1", {"1a": variance, "1b": round(variance**0.5, 2)}))
    assert (row["1a"], row["1b"]) == ("0", "1")
    assert "You divided by n." in room.feedback()


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"1a": 10_000, "1b": 100, "1c": "B"}, "011"),
        ({"1a": 0.25, "1b": 0.5, "1c": "A"}, "011"),
        ({"1a": 10_000, "1b": 90}, "000"),
        ({"1a": 0, "1b": 0}, "000"),
        ({"1a": 1, "1b": 1}, "000"),
        ({"1a": -4, "1b": 2}, "000"),
        ({"1a": 1e308, "1b": 1e-320}, "000"),
    ],
)
def test_what_is_carried_forward(room, answers, expected):
    row = marks_of(room, room.sit("s1", answers))
    assert row["1a"] + row["1b"] + row["1c"] == expected


def test_a_slip_is_carried_across_a_skipped_part(room):
    variance, letter = (0.25, "A") if room.right_answers("s1")["1c"] == "B" else (10_000, "B")
    assert marks_of(room, room.sit("s1", {"1a": variance, "1c": letter}))["1c"] == "1"


def test_reusing_a_variable_and_shuffling_cells_change_nothing(room):
    right = room.right_answers("s1")
    cells = [f"x = {right['1a']}", 'work.answer("1a", x)', "x = 5", 'work.answer("1b", 99)']
    cells += [f'work.answer("1b", {right["1b"]})']
    notebook = room.sit("s1", {}, *cells)
    notebook["cells"].reverse()
    row = marks_of(room, notebook)
    assert (row["1a"], row["1b"], row["status"]) == ("1", "1", "marked")


def test_a_cell_edited_but_not_run_keeps_its_record_and_is_listed(room):
    notebook = room.sit("s1")
    notebook["cells"][1]["source"] = 'work.answer("1a", 7)'
    row = marks_of(room, notebook)
    assert (row["1a"], row["status"]) == ("1", "check")
    assert "1a was edited" in room.rows("review.csv")[0]["doubts"]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ('work.answer("1a", 3,2)', "one number"),
        ('work.answer("1a", "1,234")', "comma"),
        ('work.answer("1a", float("nan"))', "give a number"),
        ('work.answer("1c", 1)', "one letter"),
        ('work.answer("2a", lambda x: 1 / 0)', "ZeroDivisionError"),
        ('work.answer("1a", undefined)', "recorded nothing"),
    ],
)
def test_an_answer_that_cannot_be_read_is_never_a_silent_zero(room, cell, reason):
    row = marks_of(room, room.sit("s1", {"3a": 1}, cell))
    assert row["status"] == "check"
    assert reason in row["note"]


def test_a_wrong_function_has_its_mistake_named(room):
    row = marks_of(room, room.sit("s1", {}, 'work.answer("2a", lambda x: x.mean() - x)'))
    assert row["2a"] == "0"
    assert "You reversed the sign." in room.feedback()


@pytest.mark.parametrize("value", ['"3"', "[1]", "{}", "1e999", "true", "[[{}]]", "null"])
def test_a_damaged_record_is_listed(room, value):
    notebook = room.sit("s1", {"1a": 123.5, "1c": 123.5, "3a": 1})
    row = marks_of(
        room, json.dumps(notebook).replace(r"\": 123.5", rf"\": {json.dumps(value)[1:-1]}")
    )
    assert (row["1a"], row["status"]) == ("0", "check")


def test_marking_runs_no_code(room, tmp_path):
    notebook = room.sit("s1")
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\nwhile True: pass"
    notebook["cells"].append({"cell_type": "code", "source": source, "outputs": []})
    assert marks_of(room, notebook)["total"] == "9"
    assert not (tmp_path / "ran").exists()


def test_the_hand_in_check_tells_what_is_missing_but_not_what_is_right(room):
    def check_after(answers):
        notebook = room.sit("s1", answers)
        (room.path.parent / "quiz" / "mine.ipynb").write_text(json.dumps(notebook))
        return room.execute("work.check()")["cells"][0]["outputs"][-1]["text"]

    said = check_after({"1a": room.right_answers("s1")["1a"], "1c": "maybe"})
    assert "1c could not be read" in said
    assert "Not answered: 1b, 1d, 2a" in said
    assert said == check_after({"1a": -1, "1c": "maybe"})
    unsaved = room.execute('work.answer("1b", 2)', "work.check()")
    assert "not in this file" in unsaved["cells"][1]["outputs"][-1]["text"]
