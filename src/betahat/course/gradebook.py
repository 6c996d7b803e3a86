"""One run of `grade`: read everything, check it, store the new decisions, and write the output."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from betahat.course import notices, report, storage
from betahat.course.assignment import Assignment
from betahat.course.entering import Clerk
from betahat.course.folder import Course
from betahat.course.grading import Grading, mark_class
from betahat.course.ledger import Ledger
from betahat.course.listing import Listed, rows_by_kind, rows_for
from betahat.course.marks_file import Change, MarksFile, changes, marks_table
from betahat.course.progress import progress
from betahat.course.returning import write_feedback, write_uploads
from betahat.course.roster import Roster
from betahat.course.sheets import OVERRIDES, Kind, Sheet, seal_of, sheets_in
from betahat.course.submission import read_submission
from betahat.course.upgrading import set_aside, spare_copies, take_typed_marks
from betahat.course.uploads import uploads_in
from betahat.errors import DataError
from betahat.files import InUse


class Outcome(NamedTuple):
    grading: Grading
    changes: list[Change]
    entered: int  # new entries in the ledger
    notices: list[str]


def load_ledger(path: Path, marks: MarksFile) -> Ledger:
    ledger = Ledger.load(path)
    if len(ledger.entries) < marks.decisions:
        raise DataError(
            f"`{path}` holds {len(ledger.entries)} entries, but the last marking used "
            f"{marks.decisions}. Restore it from a backup. To go on with what it and the sheets "
            f"hold, delete `{marks.folder / 'last-run.json'}`."
        )
    return ledger


def refresh(
    sheets: Sequence[Sheet], rows: dict[Kind, list[Listed]], ledger: Ledger
) -> Iterator[str]:
    """Bring the sheets up to date, and name any that is in use. An old one can do no harm."""
    for sheet in sheets:
        try:
            if not sheet.is_workbook:
                sheet.save(rows_for(sheet, rows[sheet.kind], ledger))
        except InUse:
            yield (
                f"{sheet.path.name} is open elsewhere or was saved during this run, so it was left "
                "as it is. Save and close it, then grade again."
            )


def grade(course: Course, name: str, sources: Sequence[Path], roster: Roster) -> Outcome:
    assignment = Assignment.load(course, name)
    uploads = (upload for source in sources for upload in uploads_in(source))
    submissions = [read_submission(upload, assignment) for upload in progress(uploads, "Reading")]

    labels, folder = list(assignment.parts), course.path / "marks" / name
    marks = MarksFile.read(folder.with_suffix(".csv"), labels)
    ledger_file = course.path / "decisions" / f"{name}.json"
    ledger = load_ledger(ledger_file, marks)
    clerk = Clerk(assignment, roster, ledger, upgrading=marks.from_format_1 and not ledger.entries)
    spare = spare_copies(folder) if clerk.upgrading else []
    sheets = sheets_in(folder, but=spare)
    for sheet in sheets:
        if sheet.kind is not OVERRIDES:
            sheet.require_in_step(assignment.issue, {})
        clerk.take(sheet)
    if clerk.upgrading:
        take_typed_marks(clerk, marks)

    grading = mark_class(assignment, submissions, roster, ledger)
    rows, table = rows_by_kind(grading), marks_table(grading)
    for sheet in sheets:
        if sheet.kind is not OVERRIDES and not all(ref.seal for ref in sheet.refs.values()):
            seals = {subject: seal_of(row, assignment.issue) for subject, row in rows[sheet.kind]}
            sheet.require_in_step(assignment.issue, seals)
    clerk.require_known_students(grading)
    if not clerk.upgrading:
        marks.require_nothing_typed(table)
    grading.overrides.complete_new_entries()

    # Everything has now been read and checked. The decisions are stored before any sheet changes.
    set_aside(spare)
    ledger.save(ledger_file)
    told = [
        *(f"{path.name} is now in history. Move it back if it should count." for path in spare),
        *refresh(sheets, rows, ledger),
        *notices.old_entries(clerk),
        *notices.joined_comments(grading),
        *([] if clerk.upgrading else notices.deleted_overrides(grading, sheets)),
        *notices.unused_overrides(grading),
        *notices.unread_sheets(folder),
        *notices.before_uploading(grading),
    ]
    changed = list(changes(marks.last, table, labels))
    write_feedback(grading, folder)
    write_uploads(grading, folder)
    storage.write(folder / "report.html", report.page_for(grading, changed))
    listing = storage.as_csv(Change._fields, changed)
    storage.write_keeping(folder / "changes.csv", listing, folder / "history")
    marks.save(table, len(ledger.entries))
    return Outcome(grading, changed, len(clerk.added), told)
