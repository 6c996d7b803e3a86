"""Everything that people have decided about one assignment. Entries are added and never removed.

Each entry says how many earlier entries on its subject its author could see, and it replaces only
those. So an old sheet cannot undo a newer one, and two people who did not see each other's
entries both stand until someone who has seen both settles it.
"""

from collections.abc import Iterator, Set
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypedDict

from betahat.course import storage
from betahat.course.student.seating import fingerprint
from betahat.errors import DataError

CLEAR = "clear"  # what a person types to remove an entry, which is stored as ""
UNTOUCHED = "0"  # the version of a subject with no entries


class Circumstances(TypedDict):
    """How things stood for a student when an override was entered."""

    file: str
    doubts: list[str]
    parts: dict[str, float]


@dataclass
class Entry:
    subject: str  # a written answer, a file, or one student's mark for one part
    column: str
    value: str
    student: str
    about: str  # the part or the file, for a person who reads the ledger
    source: str
    account: str
    time: str
    version: str  # of the subject, in the row where this was typed
    replaces: int
    context: list[str]  # the doubts from outside the file that the row showed
    from_format_1: bool  # which kept no context, so that the entry holds in any
    then: Circumstances | None = None

    def same_as(self, other: "Entry") -> bool:
        """Whether this is the same cell read again, as from a copy of the sheet."""
        cell = (self.column, self.value, self.version) == (other.column, other.value, other.version)
        return cell and (self.from_format_1 or other.from_format_1 or self.context == other.context)


@dataclass(frozen=True)
class Standing:
    """The entries in one column of one subject that nothing has replaced, oldest first."""

    entries: list[Entry]

    @property
    def values(self) -> list[str]:
        return list(dict.fromkeys(entry.value for entry in self.entries))

    @property
    def value(self) -> str:
        """What counts, or "". While people disagree, the first entry counts for the time being."""
        return self.values[0] if self.values else ""

    @property
    def text(self) -> str:
        """For comments, which cannot disagree: all of them."""
        return " / ".join(filter(None, self.values))

    @property
    def disagreement(self) -> str:
        if len(self.values) < 2:
            return ""
        return " and ".join(
            f"{e.value or CLEAR} ({e.source}, {e.time[:16]} UTC)" for e in self.entries
        )

    def settles(self, context: Set[str]) -> bool:
        """Whether it was decided, with no disagreement, by someone who knew all of this."""
        informed = any(e.from_format_1 or context <= set(e.context) for e in self.entries)
        return bool(self.value) and informed and not self.disagreement


class Ledger:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.by_subject: dict[str, list[Entry]] = {}

    @classmethod
    def load(cls, path: Path) -> "Ledger":
        ledger = cls()
        try:
            for fields in storage.read_json(path)["entries"] if path.exists() else []:
                ledger.add(Entry(**fields))
        except (KeyError, TypeError) as error:
            raise DataError(f"`{path}` is damaged. Restore it from a backup.") from error
        return ledger

    def save(self, path: Path) -> None:
        content = storage.as_json({"entries": list(map(asdict, self.entries))}, indent=1)
        if not path.exists() or path.read_bytes() != content:
            storage.write(path, content)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.by_subject.setdefault(entry.subject, []).append(entry)

    def on(self, subject: str) -> list[Entry]:
        return self.by_subject.get(subject, [])

    def versions(self, subject: str) -> Iterator[str]:
        """A name for the subject's state before any entry, and after each."""
        yield (version := UNTOUCHED)
        for entry in self.on(subject):
            yield (version := fingerprint(version, entry.column, entry.value, entry.time)[:6])

    def version(self, subject: str) -> str:
        return list(self.versions(subject))[-1]

    def seen_in(self, subject: str, version: str) -> int:
        """How many entries a row of this version showed: 0 if it is from another ledger."""
        versions = list(self.versions(subject))
        return versions.index(version) if version in versions else 0

    def standing(self, subject: str, column: str, seen: int | None = None) -> Standing:
        """What stands now, or what stood after the first `seen` entries on the subject."""
        numbered = [(n, e) for n, e in enumerate(self.on(subject)[:seen]) if e.column == column]
        replaced = max((entry.replaces for _, entry in numbered), default=0)
        return Standing([entry for number, entry in numbered if number >= replaced])
