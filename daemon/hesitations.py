"""What the model writes for a hesitation. It writes the same for knocks and hums."""

import re

HESITATION = re.compile(r"u[hm]+|a+h+|[mh]{2,}|[mh]+u+h")
MURMUR_LETTERS = frozenset("ahmou")


def is_hesitation(word: str) -> bool:
    return HESITATION.fullmatch(word) is not None


def is_murmur(letters: str) -> bool:
    """Whether a word or piece is no proof of speech, like "oh", though among other words it is one."""
    return MURMUR_LETTERS.issuperset(letters)
