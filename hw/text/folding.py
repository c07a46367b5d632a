"""Any text, rewritten in the few characters that a caption decoder has, with every dose meaning the same."""

import re
import unicodedata

from anyascii import anyascii

# CEA-608 gives these ASCII codes to other characters: a backslash would show as é.
PLAIN = frozenset(map(chr, range(0x20, 0x7F))) - frozenset("*\\^_`{|}~")
UNKNOWN = "?"  # dropping a character could join the digits on its two sides

GAP = "\0"  # becomes a space wherever one is missing
NEEDLESS_GAP = re.compile(r"(?<![^ (\[])\0+|\0+(?=[.,;:?!)\]]*(?: |$)|[-/][A-Za-z])")

WORDS = {
    "≤⩽≦": "at most",
    "≥⩾≧": "at least",
    "≠": "not",
    "~≈": "about",
    "±": "plus or minus",
    "÷": "divided by",
    "^": "to the power",
    "*": "star",
    "°º˚": "degrees",
    "‰": "per thousand",
    "→": "to",
    "\N{GREEK SMALL LETTER ALPHA}": "alpha",
    "β": "beta",
    "\N{GREEK SMALL LETTER GAMMA}": "gamma",
}
LOOKALIKES = {
    "`´‘’ʼʻʹʾʿ′": "'",  # noqa: RUF001
    "“”„«»″": '"',
    "‐‑‒–−": "-",  # noqa: RUF001
    "—―": "--",
    "\\⁄∕": "/",  # noqa: RUF001
    "×": "x",  # noqa: RUF001
    "\N{ARABIC DECIMAL SEPARATOR}": ".",
    "\N{ARABIC THOUSANDS SEPARATOR}": ",",
    "{": "(",
    "}": ")",
    "_": " ",
    "µμ": "micro",
    "\N{SCRIPT SMALL L}": "L",
}
SPELLINGS = {sign: GAP + word + GAP for signs, word in WORDS.items() for sign in signs} | {
    sign: plain for signs, plain in LOOKALIKES.items() for sign in signs
}

MICROGRAMS = re.compile("[µμ]g|㎍")
RAISED = "[⁰¹²³⁴-⁹]+"
BUILT_FRACTION = re.compile(f"{RAISED}[/\N{FRACTION SLASH}][₀-₉]+")
POWER = re.compile(f"(?<=\\d)[⁺⁻]?{RAISED}")
INDEX = re.compile(f"(?<=[A-Za-z])(?:[⁺⁻]?{RAISED}|[₀-₉]+)")  # as in m² and B₁₂


def fold(text: str, showable: frozenset[str] = PLAIN) -> str:
    """Gives only `showable` characters, which must include the plain ones."""
    if showable.issuperset(text):
        return text
    text = "".join(" " if unicodedata.category(each) == "Cc" else each for each in text)
    text = MICROGRAMS.sub("mcg", _without_loose_accents(unicodedata.normalize("NFC", text)))
    text = BUILT_FRACTION.sub(lambda fraction: GAP + _decomposed(fraction[0]) + GAP, text)
    text = POWER.sub(lambda power: "^" + _decomposed(power[0]) + GAP, text)
    text = INDEX.sub(lambda index: _decomposed(index[0]) + GAP, text)
    text = "".join(_fold_character(each, showable) for each in text)
    return re.sub(f"{GAP}+", " ", NEEDLESS_GAP.sub("", text))


def harmless(text: str) -> str:
    """Replaces control and direction characters, which a terminal or a browser would obey."""
    return "".join(each if each.isprintable() else fold(each) for each in text)


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFKD", text)


def _without_loose_accents(text: str) -> str:
    """Drops the accents that Unicode cannot join to their letter. A mark on a digit or a sign has meaning."""
    kept: list[str] = []
    for each in text:
        if not (kept and kept[-1].isalpha() and unicodedata.category(each).startswith("M")):
            kept.append(each)
    return "".join(kept)


def _fold_character(character: str, showable: frozenset[str]) -> str:
    if character in showable or character == GAP:
        return character
    if character in SPELLINGS:
        return SPELLINGS[character]
    if character.isdecimal():
        return str(int(character))
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf":  # an invisible formatting character
        return ""
    if character.isalpha() and unicodedata.name(character, "").startswith("LATIN"):
        # Only letters are kept: anyascii gives some a digit or a point, which could join a dose.
        return "".join(filter(str.isalpha, anyascii(character))) or "'"
    parts = _decomposed(character)
    if parts == character:
        return UNKNOWN
    if parts[0].isalpha():
        parts = "".join(part for part in parts if not unicodedata.combining(part))
    elif any(map(unicodedata.combining, parts)):  # the stroke in ≮ is no accent
        return UNKNOWN
    folded = "".join(_fold_character(part, showable) for part in parts)
    if UNKNOWN in folded:  # one sign can stand for a sentence, which no row could hold
        return UNKNOWN
    return GAP + folded + GAP if any(map(str.isdigit, folded)) else folded  # or 1½ would be 11/2
