"""Short ways to write a list of words in code."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> str:
    """A pattern for any of the space-separated `words`. Underscores join the words of a phrase."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"
