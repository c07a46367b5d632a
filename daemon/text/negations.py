"""Words and phrases that reverse a meaning. The lists are model-labelled."""

import re

NEGATIONS = frozenset("no nope not never none neither nor nothing without cannot".split())
OPPOSING_START = re.compile(r"^(un|non|in|ab|a|hyper|hypo)(?=[a-z]{4})")


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


def are_opposites(a: str, b: str) -> bool:
    """Like safe and unsafe, or hypertension and hypotension."""
    return a != b and OPPOSING_START.sub("", a) == OPPOSING_START.sub("", b)
