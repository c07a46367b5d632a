"""Short ways to write a list of words in code."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> str:
    """Words are parted by spaces, and those of one phrase by underscores."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"
