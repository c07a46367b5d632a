"""The other ways that a text might have been written, if one of its words was misheard."""

from collections.abc import Iterator, Sequence

from daemon.confidence.verdict import Verdict
from daemon.writing.written_form import next_written


def rival_texts(
    shown: Sequence[str], words: Sequence[str], verdicts: Sequence[Verdict]
) -> Iterator[list[str]]:
    """Likeliest first, each in its parts. A rival of "fourteen" makes "40 mg" a rival of "14 mg"."""
    changes = [(chance, n, phrase) for n, each in enumerate(verdicts) for phrase, chance in each.rivals]
    for _, n, phrase in sorted(changes, key=lambda change: -change[0]):
        rest, texts = [*words[:n], *phrase.split(), *words[n + 1 :]], list[str]()
        while rest and (written := next_written([*shown, *texts], rest, is_last=True)):
            texts.append(written.text)
            rest = rest[written.length :]
        if texts:
            yield texts
