"""One run of `grade`: read everything, check it, store the new decisions, and write the output."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from betahat.course import report, storage
from betahat.course.assignment import Assignment
from betahat.course.entering import Clerk
from betahat.course.folder import Course
from betahat.course.grading import (
    REHEARSAL,
    Grading,
    mark_class,
    marks_of_parts,
    override_subject,
    overrides_in,
)
from betahat.course.ledger import Ledger
from betahat.course.listing import Listed, rows_of_sheets
from betahat.course.marks_file import Change, MarksFile, changes, marks_table
from betahat.course.progress import progress
from betahat.course.returning import write_feedback, write_uploads
from betahat.course.roster import Roster
from betahat.course.sheets import OVERRIDES, Kind, Sheet, kind_of, seal_of, sheets_in, tables_in
from betahat.course.submission import read_submission
from betahat.course.upgrading import take_typed_marks
from betahat.course.uploads import uploads_in
from betahat.errors import DataError, listed
from betahat.files import InUse

OUTPUT = ("moodle.csv", "canvas.csv", "changes.csv")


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


def refresh(sheets: Sequence[Sheet], rows: dict[Kind, list[Listed]]) -> Iterator[str]:
    """Bring the sheets up to date, and name any that is in use. An old one can do no harm."""
    for sheet in sheets:
        own = {ref.subject for ref in sheet.refs.values()}
        if sheet.kind is OVERRIDES:
            own = {override_subject(r["student"], r["part"].lower()) for r in sheet.rows.values()}
        try:
            if not sheet.is_workbook:
                sheet.save(
                    row for subject, row in rows[sheet.kind] if sheet.is_main or subject in own
                )
        except InUse:
            yield (
                f"{sheet.path.name} is open elsewhere or was saved during this run, so it was left "
                "as it is. Save and close it, then grade again."
            )


def notices(grading: Grading, clerk: Clerk, sheets: Sequence[Sheet], folder: Path) -> Iterator[str]:
    """Whatever a person may have meant to change, and did not."""
    for source, old in clerk.outdated.items():
        yield (
            f"{source} had old entries for {listed(dict.fromkeys(old), 5)}, which were changed "
            "later and stay so. To change them back, edit the sheet as it is now."
        )
    in_force = [override for override in overrides_in(grading.ledger) if override.points.value]
    shown = {
        override_subject(row["student"], row["part"].lower())
        for sheet in sheets
        for row in sheet.rows.values()
        if sheet.kind is OVERRIDES and row["points"]
    }
    kept = [o for o in in_force if o.subject not in shown and not o.points.disagreement]
    if kept and not clerk.upgrading:
        yield (
            f"The overrides for {listed((f'{o.student} {o.part}' for o in kept), 5)} were gone "
            "from overrides.csv. They still count, and are back in it. To remove one, enter "
            "`clear` as its points."
        )
    unused = {o.student for o in in_force if not (o.is_for_everyone or grading.results_for(o))}
    if not grading.rehearsal and (real := {s for s in unused if not s.startswith(REHEARSAL)}):
        yield f"There are overrides for {listed(sorted(real), 5)}, but no such student or file."
    for path in tables_in(folder):
        if not kind_of(path) and path.name not in OUTPUT:
            yield f"{path.name} was not read. A sheet's name begins written, review or overrides."


def grade(course: Course, name: str, sources: Sequence[Path], roster: Roster) -> Outcome:
    assignment = Assignment.load(course, name)
    uploads = (upload for source in sources for upload in uploads_in(source))
    submissions = [read_submission(upload, assignment) for upload in progress(uploads, "Reading")]

    labels, folder = list(assignment.parts), course.path / "marks" / name
    marks = MarksFile.read(folder.with_suffix(".csv"), labels)
    ledger_file = course.path / "decisions" / f"{name}.json"
    ledger, sheets = load_ledger(ledger_file, marks), sheets_in(folder)
    clerk = Clerk(assignment, roster, ledger, upgrading=marks.from_format_1 and not ledger.entries)
    for sheet in sheets:
        if sheet.kind is not OVERRIDES:
            sheet.require_in_step(assignment.issue, {})
        clerk.take(sheet)
    if clerk.upgrading:
        take_typed_marks(clerk, marks)

    grading = mark_class(assignment, submissions, roster, ledger)
    rows, table = rows_of_sheets(grading), marks_table(grading)
    for sheet in sheets:
        if sheet.kind is not OVERRIDES and not all(ref.seal for ref in sheet.refs.values()):
            seals = {subject: seal_of(row, assignment.issue) for subject, row in rows[sheet.kind]}
            sheet.require_in_step(assignment.issue, seals)
    clerk.require_known_students(grading)
    if not clerk.upgrading:
        marks.require_nothing_typed(table)
    for entry, result in grading.fixed_totals():
        if entry.parts is None:
            entry.parts = marks_of_parts(result)

    # Everything has now been read and checked. The decisions are stored before any sheet changes.
    ledger.save(ledger_file)
    told = [*notices(grading, clerk, sheets, folder), *refresh(sheets, rows)]
    changed = list(changes(marks.last, table, labels))
    write_feedback(grading, folder)
    write_uploads(grading, folder)
    storage.write(folder / "report.html", report.page_for(grading, changed))
    listing = storage.as_csv(Change._fields, changed)
    storage.write_keeping(folder / "changes.csv", listing, folder / "history")
    marks.save(table, len(ledger.entries))
    return Outcome(grading, changed, len(clerk.added), told)
