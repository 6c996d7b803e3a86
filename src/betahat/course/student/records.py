"""What a cell leaves in its output when it takes an ID, shows a question or records an answer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from .seating import fingerprint

FORMAT = 2
MARKER = "betahat-record "
START = "start"  # the part named by the record that typing an ID leaves
QUESTION = "question"  # with its number, the part named by the record that showing one leaves
LARGEST_FILE = 20_000_000
LONGEST_ID = 100


class Unreadable(ValueError):
    """The file is not a notebook that can be marked."""


@dataclass(frozen=True)
class Record:
    assignment: str
    issue: str  # tells this handout from any other of the same name
    student: str
    part: str
    time: str
    source: str
    value: Any = None  # the answer; for START, the IDs that were typed before
    fault: str = ""
    blank: bool = False
    saw: str = ""  # the ID for which the question had last been shown
    follows: str = ""  # the time of the part's record before this one
    kept_from: str = ""  # another ID, for whose numbers this same answer was first given
    format: int = FORMAT

    @property
    def is_answer(self) -> bool:
        return not (self.blank or self.part == START or self.part.startswith(QUESTION))

    def output(self, message: str) -> dict[str, str]:
        """What a cell displays: the message is seen, and the record is saved beneath it."""
        line = MARKER + json.dumps(asdict(self))
        return {"text/html": f"<p>{escape(message)}</p>", "text/plain": line}


def question_of(label: str) -> str:
    """The part named by the record of the question that holds this part: question3 for 3b."""
    return QUESTION + label[:-1]


def source_hash(source: str) -> str:
    return fingerprint(*(line.rstrip() for line in source.strip().splitlines()))


def text_of(stored: Any) -> str:
    return stored if isinstance(stored, str) else "".join(stored)


def cells_of(content: bytes) -> Iterator[tuple[str, list[Record]]]:
    """The source of each code cell, with the records among its outputs."""
    try:
        for cell in json.loads(content)["cells"]:
            if cell["cell_type"] == "code":
                shown = [output.get("data", {}) for output in cell.get("outputs", [])]
                lines = [text_of(data.get("text/plain", "")) for data in shown]
                found = [line[len(MARKER) :] for line in lines if line.startswith(MARKER)]
                yield text_of(cell["source"]), [record_from(json.loads(line)) for line in found]
    except Unreadable:
        raise
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise Unreadable("the file is cut short, damaged or not a notebook") from error


def record_from(fields: dict[str, Any]) -> Record:
    if fields["format"] not in range(1, FORMAT + 1):
        raise Unreadable("its answers were recorded by a newer version of betahat")
    texts = fields.keys() - {"value", "blank", "format"}
    if not all(isinstance(fields[name], str) for name in texts):
        raise TypeError("a record is damaged")
    return Record(**fields)
