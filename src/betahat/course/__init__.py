"""Coursework: randomised problems, handouts, marking and exports."""

# The subpackages that hold the problems and their keys, or import them. No student gets these.
LECTURERS_ONLY = ("course", "publish")
