"""Keeping Moodle's emoticon filter from turning the (y) of log(y) into a picture of a thumb."""

import re

DEFAULTS = (
    *("(y)", "(n)", "(h)", "( )", "(heart)", "(grr)", "(martin)", "xx-P", "V-.", "P-|", "|-."),
    *(":-)", ":)", ":-D", ":-/", ":-P", ":-p", ":o)", ":-(", ":(", ":-I", ":-X", ";-)", "^-)"),
    *("B-)", "8-)", "8-.", "8-o", "8-[", "}-]"),
)
EMOTICON = re.compile("|".join(map(re.escape, DEFAULTS)))
PIECE = re.compile(
    r"(?P<code><pre\b.*?</pre>)"  # which the filter passes over
    r"|(?P<tag><[^>]*>)"
    r"|\\\([^<]*?\\\)|\$\$[^<]*?\$\$"  # a formula is taken whole: a tag within would break it
    rf"|&#?\w+;-\)|{EMOTICON.pattern}"
    r"|(?P<brace>\{)",
    re.DOTALL,
)


def as_entity(character: str) -> str:
    return f"&#{ord(character)};"


def shield(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece["brace"]:  # the MathJax filter shows any tag between braces as text
        return as_entity(text)
    if piece["tag"]:  # the filter reads a picture's alt text too, where no span can go
        return EMOTICON.sub(lambda found: found[0][:-1] + as_entity(found[0][-1]), text)
    if piece["code"] or not EMOTICON.search(text):
        return text
    return f'<span class="nolink">{text}</span>'


def without_emoticons(html: str) -> str:
    """HTML that reads the same, and that the filter leaves as it is."""
    return PIECE.sub(shield, html) if EMOTICON.search(html) else html
