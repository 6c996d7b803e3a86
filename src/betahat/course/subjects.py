"""What a decision can be about. Its name in the ledger and the sheets must never change."""

from betahat.course.student.seating import fingerprint

WORDS = "w-"  # a written answer
FILE = "f-"
OVERRIDE = "o-"  # one part, for one student or for all
QUERY = "q-"  # whether an override is still meant


def subject_for(kind: str, *identity: str) -> str:
    return kind + fingerprint(*identity)
