"""The rows that each sheet should now have, showing what stands in the ledger."""

from collections.abc import Iterator, Set

from betahat.course.entering import as_printed
from betahat.course.grading import Grading, overrides_in
from betahat.course.ledger import CLEAR
from betahat.course.sheets import OVERRIDES, REVIEW, WRITTEN, Kind, Ref, Row, seal_of
from betahat.course.student.seating import id_key

Listed = tuple[str, Row]  # a subject, and its row


def listed(
    grading: Grading, kind: Kind, subject: str, cells: Row, context: Set[str] = frozenset()
) -> Listed:
    ledger, seal = grading.ledger, seal_of(cells, grading.assignment.issue)
    ref = Ref(subject, ledger.version(subject), seal, frozenset(context))
    row = cells | {e.column: as_printed(ledger, kind, ref, e.column) for e in ledger.on(subject)}
    standing = ledger.standing(subject, kind.decision)
    if standing.disagreement:
        row["notice"] = f"DISAGREEMENT: {standing.disagreement}. Enter the one that is right."
    elif standing.value and not row[kind.decision]:
        row["notice"] = f"A doubt is new since the decision `{standing.value}`. `ok` confirms it."
    elif standing.values == [CLEAR]:
        row["notice"] = "Cleared."
    return subject, row | {"ref": str(ref)}


def written_rows(grading: Grading) -> Iterator[Listed]:
    labels = list(grading.assignment.parts)
    earlier = {
        (id_key(entry.student), entry.about): entry.value
        for entry in grading.ledger.entries
        if entry.subject.startswith("w-") and entry.column == "points"
    }
    for subject, result, label in sorted(grading.written, key=lambda w: labels.index(w.label)):
        answered = result.answered[label]
        part = answered.part
        assert part["kind"] == "written"
        cells = {
            "student": result.student.id,
            "part": label,
            "answer": str(answered.answer),
            "rubric": "; ".join(f"{r['criterion']} ({r['points']:g})" for r in part["rubric"]),
            "out of": f"{part['points']:g}",
        }
        before = earlier.get((id_key(result.student.id), label), CLEAR)
        if before != CLEAR and not grading.ledger.on(subject):
            cells["notice"] = f"The answer has changed. An earlier one was given {before}."
        if label in result.overrides:
            cells["notice"] = f"An override gives {result.overrides[label]}, whatever is here."
        yield listed(grading, WRITTEN, subject, cells)


def review_rows(grading: Grading) -> Iterator[Listed]:
    counted = [claim for result in grading.results.values() for claim in result.claims]
    for claim in [*counted, *(claim for claim in grading.claims if claim.ignored)]:
        file, doubts = claim.submission, " ".join(claim.doubts)
        if doubts or grading.ledger.on(file.ref):
            cells = {"student": claim.student.id, "file": file.file, "doubts": doubts}
            context = set() if claim.ignored else claim.context
            yield listed(grading, REVIEW, file.ref, cells, context)
    for subject, result, doubt in grading.moved_totals:
        cells = {"student": result.student.id, "doubts": doubt}
        yield listed(grading, REVIEW, subject, cells)


def override_rows(grading: Grading) -> Iterator[Listed]:
    for override in overrides_in(grading.ledger):
        cells = {"student": override.student, "part": override.part}
        if not grading.results_for(override):
            cells["notice"] = "Not in use: this student is not on the roster and has no file."
        yield listed(grading, OVERRIDES, override.subject, cells)


def rows_of_sheets(grading: Grading) -> dict[Kind, list[Listed]]:
    return {
        WRITTEN: list(written_rows(grading)),
        REVIEW: list(review_rows(grading)),
        OVERRIDES: list(override_rows(grading)),
    }
