"""Reading a typed number. What could mean two things is refused, never guessed."""

from __future__ import annotations

import re
import unicodedata

UNITS = (
    r"(?:(?:sec|second|min|minute|hr|hour|day|week|month|year|metre|meter|mile|gram|litre|liter"
    r"|tonne|degree|point|mark|unit|dollar|pound|euro)s?|[mck]?m|[mk]?g|m?[lL]|[sh]|mph|kWh?|[kM]Pa"
    r"|dB|ppm|°[CF]?|[$£€])(?:\^[23])?"
)
NUMERAL = r"(?:[1-9]\d{0,2}(?:[ ']\d{3})+(?!\d)(?:[.,]\d*)?|[.,]?\d(?:_?\d|[.,])*)"
DECIMAL = rf"{NUMERAL}(?:[eE][-+]?\d+)?"
POWER = r"10 ?(?:\^|\*\*) ?(?:([-+]?\d+)|\(([-+]?\d+)\)|\{([-+]?\d+)\})"
WORD = r"[^-+.,\d =≈<>!][^ =≈<>!]*"

LEAD = re.compile(rf"(?:(?:{WORD}(?: {WORD})* ?)?[=≈] ?)?([-+]?) ?[$£€]?", re.ASCII)
MIXED = re.compile(r"(\d+) (\d+) ?/ ?(\d+)", re.ASCII)
SCALED = re.compile(rf"(?:({NUMERAL}) ?[*x×·⋅] ?)?{POWER}", re.ASCII)
RATIO = re.compile(rf"({DECIMAL})(?: ?/ ?([-+]?)({DECIMAL}))?", re.ASCII)
PERCENT = re.compile(r" ?(?:%|per ?cent)")
MEASURE = re.compile(rf"(?: |(?=[°$£€])){UNITS}(?:(?: ?/ ?| per ){UNITS})*")
LONGEST = 60


class Malformed(ValueError):
    """The answer is not of the kind asked for."""


def tidied(text: str) -> str:
    """The text in plain characters. 2½ and 10² are spelt out first, or their digits would merge."""
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0> ", text)
    text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^\g<0> ", text)
    text = re.sub("[₀-₉]+", r"_(\g<0>)", text)
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    return " ".join(text.replace("\u2044", "/").replace("\u2019", "'").split())


def plain(numeral: str) -> str:
    """The numeral with a decimal point and no separators of thousands."""
    digits, e, exponent = numeral.lower().partition("e")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise Malformed("the comma could mark decimals or thousands. Use a point, or nothing")
    digits = re.sub("[ '_]", "", digits)
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits):
        digits = digits.replace(".", "").replace(",", ".")
    else:
        raise Malformed(f'"{numeral}" has too many points or commas. Use one point, as in 1299.6')
    return digits + e + exponent


def leading_size(text: str) -> tuple[float, str]:
    """The unsigned number that the text begins with, and the rest of the text."""
    if found := MIXED.match(text):
        whole, above, below = map(int, found.groups())
        if above >= below or len(found[2]) > 2:
            raise Malformed(f'"{found[0]}" could be read in two ways. Give it as a decimal')
        size = whole + above / below
    elif found := SCALED.match(text):
        size = float(f"{plain(found[1] or '1')}e{found[2] or found[3] or found[4]}")
    elif found := RATIO.match(text):
        divisor = float(found[2] + plain(found[3])) if found[3] else 1.0
        if divisor == 0:
            raise Malformed("that divides by zero")
        size = float(plain(found[1])) / divisor
    elif re.search(r"\d", text, re.ASCII):
        before = re.split(r"\d", text, maxsplit=1, flags=re.ASCII)[0].strip()
        raise Malformed(f'"{before}" is in the way. Give the number alone, such as 2.5')
    else:
        raise Malformed("give a number, such as 2.5")
    return size, text[found.end() :]


def number_in(typed: str, percent: bool) -> float:
    """The number typed. `percent` says whether 45% stands for 45, or else for 0.45."""
    text = tidied(typed)
    if len(text) > LONGEST:
        raise Malformed("that is too long. Give the number alone, such as 2.5")
    lead = LEAD.match(text)
    assert lead  # every piece of it is optional
    size, rest = leading_size(text[lead.end() :])
    if PERCENT.fullmatch(rest):
        size = size if percent else size / 100
    elif rest and not MEASURE.fullmatch(rest):
        raise Malformed(f'"{rest.strip()}" is in the way. Give one number, worked out, such as 2.5')
    return -size if lead[1] == "-" else size
