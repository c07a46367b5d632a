"""Numbers in one spoken form, so that two ways to write a value agree and two values never do."""

import re
from collections.abc import Callable
from functools import lru_cache

from daemon.text import numbers
from daemon.text.units import DOSE_FORMS
from models.language.text import spoken_words

APART = "+"  # a word of its own between two numbers that would read as one: "20 5" is not 25

DIGITS = ["zero", *numbers.ONES]
VALUES = {"zero": 0} | numbers.BELOW_HUNDRED | numbers.SCALES

ONE_TO_NINE, TEEN, TEN = (f"(?:{'|'.join(words)})" for words in (numbers.ONES, numbers.TEENS, numbers.TENS))
TWO_FIGURES = f"(?:{TEEN}|{TEN})"
BELOW_HUNDRED = f"(?:{TWO_FIGURES}|{ONE_TO_NINE})"
ANY = f"(?:{BELOW_HUNDRED}|zero|hundred|thousand|million)"
FORM = f"(?:{'|'.join(sorted(DOSE_FORMS))})"

FIGURE = re.compile(
    r"([1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:[.,](\d+))?((?:st|nd|rd|th|'?s)\b)?"
)
NEIGHBOURS = re.compile(  # two numbers in a row: figures parted by a space, or words by punctuation
    rf"(?<![\d.,:])(?<!point )\b(\d+|{TEN}[ -]{ONE_TO_NINE}|{ANY})"
    rf"(?:[.,;:?!]* +(?=(\d+))|[.,;:?!]+ +(?=({ANY})\b))"
)
Rules = list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]


def _rules(*rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> Rules:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def _value(words: str) -> int:
    return sum(VALUES[word] for word in re.split("[ -]", words))


def _cardinal(value: int) -> str:
    return " ".join(word for word in spoken_words(f"{value:,}") if word != "and")


def _figure_by_figure(figures: str) -> str:
    return " ".join(DIGITS[int(figure)] for figure in figures)


SYMBOLS = _rules(
    (r"(?<=\d)[ -]1/2\b", " and a half"),
    (r"(?<![\d/.])1/2(?![\d/])", " half "),
    (r"(?<![\d/.])1/4(?![\d/])", " quarter "),
    (r"(?<![\d/.])3/4(?![\d/])", " three quarters "),
    (r"(?<=\d)/10(?![\d/])", " out of 10"),
    (r"(?<=\d) ?/ ?(?=\d)", " over "),
    (r"(?<=\d) ?[-\u2013\u2014] ?(?=\.?\d)", " to "),
    (r"(?<=\d) ?[x\xd7](?= (?:a|per|daily|weekly)\b)", " times"),
    (r"(?<=\d):00(?!\d)", " "),
    (r"(?<=\d):0(?=\d)", " oh "),
    (r"(?<=\d)·(?=\d)", "."),
    (r"< ?(?=\d)", " less than "),
    (r"> ?(?=\d)", " more than "),
)
SPOKEN = _rules(
    (r" a (?=hundred |thousand |million )", " one "),
    (rf" (hundred|thousand) and (?={BELOW_HUNDRED} )", r" \1 "),
    (rf" ({ANY}) and (?:a|one) half(?= )", r" \1 point five"),
    (rf" (?:(?:a|one) )?(half|quarter) (?:of )?(?:an? )?(?={FORM} )", r" \1 "),
    (r" nine one one(?= )", " nine eleven"),
    (r" one (unit|hour|minute)(?= )", r" one \1s"),  # as "1 hr" is spelt out
    (rf" (?:oh|o|nought) point (?={ANY} |oh )", " zero point "),
    (r" point((?: oh| o)+)(?= )", lambda zeros: " point" + " zero" * zeros[1].count("o")),
    (
        rf" point ({TEN} {ONE_TO_NINE}|{TWO_FIGURES})(?= )",
        lambda n: f" point {_figure_by_figure(str(_value(n[1])))}",
    ),
    (rf"(?:( {ANY})| zero|) point(?= (?:{ONE_TO_NINE}|zero) )", lambda whole: f"{whole[1] or ' zero'} point"),
    (
        rf" point((?: zero| {ONE_TO_NINE}){{0,8}}?)(?: zero){{1,8}}(?= )(?! {ANY} )",
        lambda n: n[1] and f" point{n[1]}",
    ),
    (rf" ({ONE_TO_NINE}|{TEEN}) (?:oh|o) (?={ONE_TO_NINE} )", r" \1 hundred "),
    (rf" ({TEN} {ONE_TO_NINE}|{TEEN}) hundred(?= )", lambda n: f" {_cardinal(100 * _value(n[1]))}"),
    # "Two fifty milligram tablets" are two tablets.
    (rf"(?<! point) ({ONE_TO_NINE}) (?={TWO_FIGURES} (?:{ONE_TO_NINE} )?\w*grams {FORM} )", rf" \1 {APART} "),
    (rf" ({ONE_TO_NINE}) hundred (?={TWO_FIGURES} )", r" \1 "),  # as in "one fifty over ninety"
    (rf" one thousand nine (?={TWO_FIGURES} )", " nineteen "),
    (rf" two thousand (?={TWO_FIGURES} )", " twenty "),
)


def spell_figures(text: str) -> str:
    """Lower-case text, with words in place of its figures and of the signs between them."""
    return FIGURE.sub(lambda figure: _spelt(*figure.groups("")), keep_apart(_rewritten(text, SYMBOLS)))


def in_one_form(words: list[str]) -> list[str]:
    """Rewrite each spoken number in its canonical form."""
    return _rewritten(f" {' '.join(words)} ", SPOKEN).split()


def _rewritten(text: str, rules: Rules) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def keep_apart(text: str) -> str:
    """Puts APART between numbers that would otherwise be read as one, as in "two, fifty mg"."""
    return NEIGHBOURS.sub(lambda two: two[0] + f"{APART} " * _would_join(two[1], two[2] or two[3]), text)


def _would_join(first: str, second: str) -> bool:
    if any(each.isdecimal() and len(each) > 9 for each in (first, second)):
        return False
    if second in numbers.SCALES:
        return True
    if first in ("thousand", "million") and not second.isdecimal():
        return False  # "one thousand, five hundred" is how 1,500 is written out
    left, right = (int(each) if each.isdecimal() else _value(each) for each in (first, second))
    if left % 100 == 0:
        return left > right > 0
    leading = _value(_cardinal(right).split()[0])  # of 500, only "five" meets the number before
    return left % 10 == 0 and left > 10 if leading < 10 else left < 10 or left in (19, 20)


@lru_cache(maxsize=4096)
def _spelt(whole: str, decimals: str, ending: str) -> str:
    figures = whole.replace(",", "") or "0"
    if len(figures) > 9 or (len(figures) > 1 and figures[0] == "0"):
        words = _figure_by_figure(figures)
    elif len(ending) == 2 and "'" not in ending:
        words = " ".join(spoken_words(figures + ending))
    else:
        words = _cardinal(int(figures))
        if ending:
            words = re.sub("y$", "ie", words) + "s"  # "in her 40s"
    return f" {words} point {_figure_by_figure(decimals)} " if decimals else f" {words} "
