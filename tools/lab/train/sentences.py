"""Written text as sentences of spoken words, each with its marks."""

import re
from typing import NamedTuple

from models.language.text import spoken_words

# A stop that ends no sentence: a title, the letters of "p.o.", or a trailing off.
FALSE_STOP = re.compile(r"\b(?:dr|mr|mrs|ms|vs|st)\.|\b(?:[a-z]\.){2,}|\.{2,}", re.IGNORECASE)
MARK = re.compile(r"([.?,])[.?,]*(?!\d)")


class Sentence(NamedTuple):
    words: list[str]  # each with any comma that follows it
    mark: str  # "." or "?", or "" if the line breaks off


def phrases_in(line: str) -> list[tuple[str, str]]:
    """The text before each mark, with that mark; then whatever is left, with ""."""
    line = FALSE_STOP.sub(lambda found: found[0].replace(".", " "), line)
    parts = [*MARK.split(line.replace("!", ".")), ""]
    return list(zip(parts[::2], parts[1::2], strict=True))


def sentences_in(line: str) -> list[Sentence]:
    sentences, words = [], list[str]()
    for phrase, mark in phrases_in(line):
        if not (words := words + spoken_words(phrase)):
            continue
        words[-1] = bare(words[-1]) + "," * (mark == ",")
        if mark != ",":
            sentences.append(Sentence(words, mark))
            words = []
    return sentences


def bare(word: str) -> str:
    return word.removesuffix(",")
