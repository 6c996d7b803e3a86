"""Format 1 kept decisions in the sheets, which are read like any others, and in the marks file."""

from pathlib import Path

from betahat.course import storage
from betahat.course.entering import Clerk, is_unchanged, number_in
from betahat.course.marks_file import MarksFile
from betahat.course.overrides import override_subject
from betahat.course.results import TOTAL
from betahat.course.roster import require_whole
from betahat.course.sheets import OWN_SHEETS, WRITTEN, Ref, kind_of, tables_in
from betahat.errors import DataError


def take_typed_marks(clerk: Clerk, marks: MarksFile) -> None:
    """Enter as overrides the marks that were typed into the marks file since the last run."""
    sums = {
        row["student"]: sum(number_in(row[label] or "0") for label in marks.labels)
        for row in marks.rows(marks.content)
    }
    for student, part, cell in marks.typed_marks():
        if part == TOTAL and is_unchanged(cell, f"{sums[student]:g}"):
            continue  # it was only kept in step with a part
        require_whole(student, marks.path)
        try:
            points = clerk.points(part, cell)
        except DataError as error:
            raise DataError(f"In the row of `{student}` in `{marks.path}`, {error}") from error
        subject = override_subject(student, part)
        ref, seen = Ref(subject, clerk.ledger.version(subject)), len(clerk.ledger.on(subject))
        clerk.enter(
            marks.path.name, {"student": student, "part": part}, ref, "points", points, seen
        )


def spare_copies(folder: Path) -> list[Path]:
    """Sheets that format 1 did not read, and that may hold entries which were withdrawn since.

    An assistant's own sheet of written marks is not one: those were meant to count.
    """
    return [
        path
        for path in tables_in(folder)
        if kind_of(path) and path.name not in OWN_SHEETS
        if kind_of(path) is not WRITTEN or path.stem == WRITTEN.name
    ]


def set_aside(copies: list[Path]) -> None:
    for path in copies:
        storage.make_folder(path.parent / "history")
        path.replace(path.parent / "history" / path.name)
