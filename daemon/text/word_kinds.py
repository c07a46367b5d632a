"""Classes of word that recognition treats specially: critical, hesitant or offensive."""

import re

from daemon.text.negations import is_negation
from daemon.text.numbers import NUMBERS
from daemon.text.units import DOSE_UNITS

# Model-labelled: one sound from a number or a negation, or the start of one, or what "not" follows.
NEARLY_CRITICAL = frozenset(
    "to too for won ate know now knot non can could should would will must do does did is are was were "
    "have has".split()
)
# Each begins a time or a condition, which can end one order or open the next.
ATTACHING = frozenset("after at before for from if in on once unless until when while with".split())
HESITATION = re.compile(r"u[hm]+|a+h+|[mh]{2,}|[mh]+u+h")
# Model-labelled: slurs and obscenities, which a misheard word must never become.
OFFENSIVE = re.compile(
    r"\w*(?:fuck|shit)\w*|nigg\w*|(?:bitch|wank|whor|slut)\w*|fagg?(?:ot)?s?|retard(?:ed|s)?|spa(?:z|zz)|trann(?:y|ies)"
    r"|(?:arse|arsehole|ass|asse|asshole|bastard|bollock|chink|cock|cocksucker|coon|cunt|darkie|dick|dickhead|dyke"
    r"|gook|homo|jap|kike|negro|negroe|paki|piss|pissed|pussy|spic|tit|twat|wetback|wog|wop|yid)s?"
)
MURMUR_LETTERS = frozenset("ahmou")


def is_critical(word: str) -> bool:
    """Whether getting the word wrong can change a dose or reverse an instruction."""
    return word in NUMBERS or word in DOSE_UNITS or is_negation(word)


def is_hesitation(word: str, after: str = "") -> bool:
    """Whether the word is a filler such as "um". After a number, "mm" is a length instead."""
    return HESITATION.fullmatch(word) is not None and not (word == "mm" and after in NUMBERS)


def is_murmur(letters: str) -> bool:
    """Whether a word or piece is no proof of speech, like "oh", though among other words it is one."""
    return MURMUR_LETTERS.issuperset(letters)


def is_offensive(word: str) -> bool:
    return OFFENSIVE.fullmatch(word.removesuffix("'s")) is not None
