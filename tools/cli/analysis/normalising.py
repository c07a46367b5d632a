"""Text normalisation for scoring, so that two ways to write the same speech never count as an error."""

import re
from functools import cache

from daemon.asr.itn.abbreviations import INITIALISMS, ONLY_WHEN_SPELT
from daemon.room.captions.pin.sentence_cues import A_NUMBER, SLIP
from daemon.text.numbers import NUMBERS
from daemon.text.word_kinds import HESITATION
from models.language.classes import casing_of, shipped_terms
from models.language.text import READ_ALOUD, SPLIT_CONTRACTION, plain_letters
from tools.cli.analysis.numerals import ANY, APART, in_one_form, keep_apart, spell_figures
from tools.cli.analysis.spellings import in_american, without_contractions

CORRECTION = re.compile(r"\[correction: ([^\[\]]*)\]")
APOLOGY_WORDS = 4
NOTE = re.compile(
    r"\[[^\[\]]*\]|</?[a-z](?:[^<>]{0,79}[^<> ])?>"  # but not "<five take 5, or >ten"
    r"|\((?:inaudible|unclear|laugh|cough|pause|crosstalk)[^()]*\)"
)
DOSE_IN_NOTE = re.compile(r"\[[^:]*\d[^:]*\]")
FRACTION = re.compile("[¼-¾⅐-⅞]")
GRUNT = re.compile(r"\b(?:m+[- ]h+m+|uh[- ]huh)\b")
SHORT_UNIT = re.compile(rf"(\d|\b{ANY})[ -]?(mm|g|l|u|h|hrs?|mins?)\b(?![-'.]\w)")
PER = re.compile(r"(?<=[gl]) ?/ ?(?=[a-z])|(?<=[gl])/(?=\d)")
WORD = re.compile(rf"[^\W\d_]+(?:'[^\W\d_]+)*|(?<= )\{APART}(?= )")
HAS_FIGURE = re.compile(r"\d")

SIGNS = {"%": " percent ", "°": " degrees ", "&": " and ", "+": " plus "}
SIGNS |= {"≥": " at least ", "≤": " at most "}
ODD_LETTERS = str.maketrans(
    {"\u03bc": "mc", "\u2044": "/", "\u2018": "'", "\u02bc": "'", "\xad": "", "\u200b": ""}
)
AFTER_A_NUMBER = {"mm": "millimeters", "g": "grams", "l": "liters", "u": "units"}
AFTER_A_NUMBER |= {"h": "hours", "hr": "hours", "hrs": "hours", "min": "minutes", "mins": "minutes"}
METRIC = {
    prefix + spelling + plural: f"{prefix}{unit}s"
    for prefix in ("", "micro", "milli", "centi", "kilo")
    for unit, other in (("gram", "gramme"), ("liter", "litre"), ("meter", "metre"))
    for spelling in (unit, other)
    for plural in ("", "s")
}
CONTRACTED = "do does did is are was were has have had ca could should would".split()
SAME_WORDS = {
    **READ_ALOUD,
    **METRIC,
    **{f"{short}s": READ_ALOUD[short] for short in ("mg", "mcg", "ml", "kg")},
    **{f"{verb}nt": f"{verb}n't" for verb in CONTRACTED},
    **dict.fromkeys(("huh", "erm"), ""),
    "ug": "micrograms",
    "lb": "pounds",
    "iu": "international units",
    "alright": "all right",
    "mr": "mister",
    "xray": "x ray",
    "xrays": "x rays",
}
SPLIT_WORD = re.compile(r" (?:per cent|o clock|(?:milli|micro|kilo|centi) (?:grams|liters|meters))(?= )")
LETTERS = re.compile(r"(?: [a-z](?= )){2,}")


def plain_text(text: str) -> str:
    """Lower case and plain letters, with signs spelt out, and no notes in brackets."""
    text = text.replace("’", "'")
    if not text.isascii():
        text = plain_letters(FRACTION.sub(r" \g<0>", text)).translate(ODD_LETTERS)
    text = _without_notes(" ".join(text.lower().split()))
    for sign, word in SIGNS.items():
        text = text.replace(sign, word)
    if " '" in text or " n't" in text or "n na" in text:  # cheap tests skip the slow patterns for most turns
        text = SPLIT_CONTRACTION.sub("", text)
    if "/" in text:
        text = PER.sub(" per ", text)
    return text


def plain_words(text: str) -> list[str]:
    """The text's words, in lower case and spelt out, with no punctuation, fillers or notes in brackets."""
    text = plain_text(text)
    words = WORD.findall(text)
    has_figure = HAS_FIGURE.search(text)
    has_number = has_figure or not NUMBERS.isdisjoint(words)
    if has_number:
        text = SHORT_UNIT.sub(lambda dose: f"{dose[1]} {AFTER_A_NUMBER[dose[2]]}", GRUNT.sub(" ", text))
        words = WORD.findall(spell_figures(text) if has_figure else keep_apart(text))
    text = f" {' '.join(filter(None, map(_usual, words)))} "
    words = LETTERS.sub(_initialisms, SPLIT_WORD.sub(_joined, without_contractions(text))).split()
    return in_one_form(words) if has_number else words


def _without_notes(text: str) -> str:
    """A correction takes the place of the word before it, as it does for the reader."""
    if not any(bracket in text for bracket in "[<("):
        return text
    kept: list[str] = []
    for n, part in enumerate(CORRECTION.split(text)):
        part = NOTE.sub(lambda note: note[0] if DOSE_IN_NOTE.fullmatch(note[0]) else " ", part).strip()
        if n % 2 and kept and not _was_said_aloud(kept[-1], part):
            kept += filter(None, [_without_corrected(kept.pop(), part)])
        if part:
            kept.append(part)
    return " ".join(kept)


def _was_said_aloud(before: str, correction: str) -> bool:
    """In "50, sorry, [correction: 15]" the doctor spoke every word, so none is replaced."""
    apology = " ".join(A_NUMBER.split(before)[-1].split()[-APOLOGY_WORDS:])
    return bool(SLIP.search(apology) and (apology.endswith(",") or A_NUMBER.search(correction)))


def _without_corrected(text: str, correction: str) -> str:
    """The box corrects a number and its unit as one word."""
    count = len(correction.split())
    start, *last = f" {text}".rsplit(" ", count)
    is_dose = last and HAS_FIGURE.match(correction) and HAS_FIGURE.match(last[0])
    return start.strip() if is_dose else text.rpartition(" ")[0]


@cache
def _usual(word: str) -> str:
    return "" if HESITATION.fullmatch(word) else SAME_WORDS.get(word, in_american(word))


def _joined(halves: re.Match[str]) -> str:
    return " " + halves[0].replace("o clock", "o'clock").replace(" ", "")


def _initialisms(run: re.Match[str]) -> str:
    """Join spelt letters into known initialisms only, or "a C T scan" would become "act scan"."""
    return _known_initialism().sub(lambda letters: _usual(letters[0].replace(" ", "")), run[0])


@cache
def _known_initialism() -> re.Pattern[str]:
    listed = [word for word, written in casing_of(shipped_terms()).items() if written.isupper()]
    listed += [word.lower() for word in INITIALISMS | ONLY_WHEN_SPELT]
    known = {word for word in listed if word.isalpha()} | set("am pm mg ml mcg kg cm iu ok".split())
    return re.compile("|".join(" ".join(word) for word in sorted(known, key=lambda word: (-len(word), word))))
