"""Typed speech through the real writer, with no sound: "take twenty (0.5 s) five milligrams"."""

import re
from collections.abc import Iterable

from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.writer import SpokenWord, Writer
from daemon.protocol.events import Word

TOKEN = re.compile(r"\((?P<pause>[\d.]+) s\)|(?P<word>\S+)")
WORD_S = 0.3
SEGMENT_END_S, TICK_S = 0.7, 0.1  # the silence that ends a segment, and the front end's step
WORDS_AHEAD = 2  # words ahead


def dictate(writer: Writer, speech: str) -> list[Word]:
    """Feeds typed speech to the writer. A word that starts with ">" corrects the one before."""
    tokens = list(TOKEN.finditer(speech))
    words: list[Word] = []
    now = silence_s = 0.0
    for n, token in enumerate(tokens, 1):
        if token["pause"]:
            words += _wait(writer, now, silence_s, silence_s + float(token["pause"]))
            silence_s += float(token["pause"])
            continue
        start, now = now + silence_s, now + silence_s + WORD_S
        ahead = [each[0] for each in tokens[n : n + WORDS_AHEAD]]
        coming = ahead[: next((at for at, text in enumerate(ahead) if text[0] in "(>"), None)]
        take = writer.correct if token[0].startswith(">") else writer.add
        words += take(SpokenWord(token[0].lstrip(">"), start, now, boundary=Boundary(silence_s)), coming, now)
        silence_s = 0.0
    return words + writer.close(now + silence_s, Boundary(silence_s))


def _wait(writer: Writer, last_end: float, since_s: float, until_s: float) -> list[Word]:
    words, silence_s = [], max(since_s, SEGMENT_END_S)
    while silence_s < until_s:
        if writer.is_due(last_end + silence_s, is_paused=True):
            words += writer.end_in_silence(last_end + silence_s, Boundary(silence_s), is_answered=False)
        silence_s += TICK_S
    return words


def as_read(words: Iterable[Word]) -> str:
    """With "[?]" after each doubtful text, and brackets round one that takes another's place."""
    texts = (
        (f"[correction: {word.text}]" if word.replaces else word.text) + " [?]" * word.doubtful
        for word in words
    )
    return re.sub(r" ([,.?])(?= |$)", r"\1", " ".join(texts))
