"""Words and phrases that reverse a meaning. The lists are model-labelled."""

import re

from daemon.text.word_lists import any_of

NEGATIONS = frozenset("no nope not never none neither nor nothing without cannot".split())
THING_DENIED = (
    r"\b(?:it|that|this) \w+(?: not|n't)"  # "it should not" answers a question, and forbids nothing
)
OPPOSING_START = re.compile(r"^(un|non|in|ab|a|hyper|hypo)(?=[a-z]{4})")

NEGATION = any_of(
    r"not never cannot neither nor \w+n't nobody no_one no_way (?:under|in|at|on|by|for)_no(?=_)"
)

# PROHIBITION ends where the forbidden verb is due. A punctuation mark there would
# leave "Take two tablets." of "do not take two tablets".
FORBIDDING = (
    r"(?<!\bi )(?<!\bwe )(?<!\bthey )(?<!\byou )\b(?:do not|don't)"
    r"|(?<!\bif )\byou (?:(?:should|must|can|may) not|shouldn't|mustn't|cannot|can't)"
    r"|(?:^|\b(?:and|but|so|please|you|should|must|would|can|to) )never"
)
EMPHASIS = r"ever|ever again|(?:under|for|on|at|in) any \w+|i repeat|please|really|even"
PROHIBITION = re.compile(rf"(?:{FORBIDDING})(?: (?:{EMPHASIS}))*$")


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


def are_opposites(a: str, b: str) -> bool:
    """Like safe and unsafe, or hypertension and hypotension."""
    return a != b and OPPOSING_START.sub("", a) == OPPOSING_START.sub("", b)
