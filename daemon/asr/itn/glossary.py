"""Terms that are written as the word lists have them: "dexcom g seven" is "Dexcom G7"."""

from collections.abc import Callable, Iterator, Mapping, Sequence


class Glossary:
    """`texts` is keyed by the spoken words, in lower case with one space between them."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self.texts = texts or {}
        phrases = [spoken.split() for spoken in self.texts if " " in spoken]
        self._beginnings = {" ".join(words[:n]) for words in phrases for n in range(1, len(words))}

    def begins(self, words: Sequence[str]) -> bool:
        """Whether they are the start of a longer term."""
        return " ".join(words) in self._beginnings

    def matches(self, word_at: Callable[[int], str]) -> Iterator[tuple[str, int]]:
        """Each term that the words begin with, and its length, shortest first. No needless word is read."""
        spoken, length = word_at(0), 1
        while True:
            if spoken in self.texts:
                yield self.texts[spoken], length
            if spoken not in self._beginnings:
                return
            spoken, length = f"{spoken} {word_at(length)}", length + 1
