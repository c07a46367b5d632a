"""The other ways that a text might have been written, if one of its words was misheard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.itn.marks import are_neighbours
from daemon.asr.itn.rule_context import Break, Speech
from daemon.asr.itn.written_form import next_written
from daemon.text.numbers import values_in


def rival_texts(speech: Speech, confidences: Sequence[WordConfidence]) -> Iterator[list[str]]:
    """Likeliest first, each in its parts. `verdicts` are on the first words of `speech`.

    A rival of "fourteen" makes "40 mg" a rival of "14 mg".
    """
    words, breaks = speech.words[: len(confidences)], speech.breaks[: len(confidences)]
    changes = [(chance, n, phrase) for n, each in enumerate(confidences) for phrase, chance in each.rivals]
    for _, n, phrase in sorted(changes, key=lambda change: -change[0]):
        new = phrase.split()
        new_breaks = [breaks[n], *(Break() for _ in new)][: len(new)]
        rest = replace(
            speech,
            words=[*words[:n], *new, *words[n + 1 :]],
            breaks=[*breaks[:n], *new_breaks, *breaks[n + 1 :]],
            is_last=True,
            coming=(),
        )
        if texts := _all_written(rest):
            yield texts


def _all_written(speech: Speech) -> list[str]:
    texts: list[str] = []
    while speech.words and (written := next_written(speech)):
        if texts and are_neighbours(texts[-1], written.text):
            texts[-1] += ","
        texts.append(written.text)
        speech = speech.after(written.length, written.text)
    return texts


def differ_tenfold(text: str, rival: str) -> bool:
    """Whether a number that only one of them has is 10, 100 or 1,000 times a number of the other's."""
    ours, theirs = values_in(text), values_in(rival)
    return any(
        max(a, b) == min(a, b) * factor
        for a in ours - theirs
        for b in theirs - ours
        for factor in (10, 100, 1000)
    )
