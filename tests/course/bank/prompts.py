"""Reading the figures that a part prints for itself, and that are therefore not `given`."""

import re


def figures_from(phrase, shown):
    """The numbers from the phrase to the end of its paragraph, without powers and subscripts."""
    (rest,) = re.findall(rf"{re.escape(phrase)}.*", shown.text)
    return [float(figure) for figure in re.findall(r"(?<![\w^.])-?\d+(?:\.\d+)?", rest)]
