"""Finding on the roster the student whom Moodle or Canvas names as a file's uploader."""

import re
from collections import Counter
from collections.abc import Iterable

from betahat.course.roster import Roster, Student, letters
from betahat.course.uploads import Uploader

ANONYMOUS = "participant"  # Moodle's name for everyone, in anonymous marking


def spellings(name: str) -> set[str]:
    """The same for `Ada Lovelace`, `Lovelace, Ada` and Canvas's `lovelaceada`. The second leaves
    out accented letters, which a file's name may have garbled."""
    plain = letters(name.encode("ascii", "ignore").decode())
    usable = [letters(name), plain] if 2 * len(plain) > len(letters(name)) else [letters(name)]
    return {"".join(sorted(spelling)) for spelling in usable if spelling}


def words_of(name: str) -> set[str]:
    return set(filter(None, map(letters, re.split(r"[\s,-]+", name))))


def may_be(uploader: Uploader, student: Student) -> bool:
    """Whether the names are the same but for a middle name, an initial or a second surname."""
    theirs, listed = words_of(uploader.name), words_of(student.name)
    if spellings(uploader.name) & spellings(student.name) or (theirs and theirs == listed):
        return True
    if uploader.platform == "Canvas":  # it runs the words together
        return sum(len(word) > 1 and word in letters(uploader.name) for word in listed) > 1
    return len(theirs & listed) > 1 and (theirs <= listed or listed <= theirs)


class Register:
    """The roster, searchable by name."""

    def __init__(self, roster: Roster, uploaders: Iterable[Uploader] = ()) -> None:
        self.named = [student for student in roster.values() if student.name]
        self.by_canvas_id = {s.canvas[1]: s for s in roster.values() if s.canvas}
        self.by_spelling: dict[str, list[Student]] = {}
        for student in self.named:
            for spelling in spellings(student.name):
                self.by_spelling.setdefault(spelling, []).append(student)
        self.uses = Counter(uploader.name for uploader in set(uploaders))

    def called(self, name: str) -> list[Student]:
        for spelling in sorted(spellings(name), key=len, reverse=True):
            if spelling in self.by_spelling:
                return self.by_spelling[spelling]
        return []

    def can_check(self, uploader: Uploader) -> bool:
        """False without names on the roster, and for the stand-in of anonymous marking."""
        shared = self.uses[uploader.name] > 2 and not self.called(uploader.name)
        anonymous = shared or letters(uploader.name) in ("", ANONYMOUS)
        return bool(self.named) and not anonymous

    def candidates(self, uploader: Uploader) -> list[Student]:
        """Who the uploader may be: those who fit exactly or, if none does, nearly."""
        if uploader.platform == "Canvas" and uploader.number in self.by_canvas_id:
            return [self.by_canvas_id[uploader.number]]
        if not self.can_check(uploader):
            return []
        return self.called(uploader.name) or [s for s in self.named if may_be(uploader, s)]
