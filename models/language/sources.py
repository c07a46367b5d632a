"""The bodies of text that a mixture's components are estimated from."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from models.files import ModelError
from models.language.documents import Line, read_lines, text_files
from models.language.text import spoken_words

FOLDS = 10
MOST_OF_A_KIND = 4  # every component slows the search


@dataclass(frozen=True)
class Source:
    """A sentence is a whole line, however it is punctuated, because search hears no full stops either."""

    name: str
    is_in_domain: bool
    sentences: list[list[str]]
    is_doctors: list[bool]

    def fold(self, n: int) -> slice:
        """Folds are runs of lines, so that a visit is seldom on both sides of one."""
        return slice(len(self.sentences) * n // FOLDS, len(self.sentences) * (n + 1) // FOLDS)

    def outside(self, fold: slice) -> list[list[str]]:
        return self.sentences[: fold.start] + self.sentences[fold.stop :]

    def doctors(self, fold: slice) -> list[list[str]]:
        return [
            each for each, is_kept in zip(self.sentences[fold], self.is_doctors[fold], strict=True) if is_kept
        ]


def read_sources(folder: Path, without: Collection[str] = ()) -> list[Source]:
    """Reads a source from each subfolder. Dialogues are in-domain; if there are none, everything is."""
    if not folder.is_dir():
        raise ModelError(f"found no words: {folder} is not a folder")
    lines: dict[str, list[Line]] = defaultdict(list)
    for path in text_files(folder):
        top, *below = path.relative_to(folder).parts
        lines[top if below else "."] += read_lines(path, needs_doctor=False)
    if missing := set(without).difference(lines):
        raise ModelError(f"{folder} has no subfolder {min(missing)!r} with text in it")
    sources = [
        source for name in lines if name not in without and (source := _source(name, lines[name])).sentences
    ]
    if not sources:
        raise ModelError(f"found no words in any .txt file under {folder}")
    if not any(source.is_in_domain and any(source.is_doctors) for source in sources):
        sources = [
            replace(each, is_in_domain=True, is_doctors=[True] * len(each.sentences)) for each in sources
        ]
    sources.sort(key=lambda source: -sum(map(len, source.sentences)))
    dialogues, notes = ([each for each in sources if each.is_in_domain == kind] for kind in (True, False))
    return _smallest_pooled(dialogues) + _smallest_pooled(notes)


def _source(name: str, lines: list[Line]) -> Source:
    spoken = [(words, line) for line in lines if (words := spoken_words(line.text))]
    is_dialogue = 2 * sum(line.is_labelled for line in lines) > len(lines)
    return Source(
        name, is_dialogue, [words for words, _ in spoken], [not line.is_patients for _, line in spoken]
    )


def _smallest_pooled(largest_first: list[Source]) -> list[Source]:
    if len(largest_first) <= MOST_OF_A_KIND:
        return largest_first
    kept, rest = largest_first[: MOST_OF_A_KIND - 1], largest_first[MOST_OF_A_KIND - 1 :]
    sentences = [sentence for source in rest for sentence in source.sentences]
    is_doctors = [each for source in rest for each in source.is_doctors]
    return [*kept, Source(f"{len(rest)} smaller folders", rest[0].is_in_domain, sentences, is_doctors)]
