"""The real writer, with marks proposed by the test: "take twenty, (0.4 s) five milligrams"."""

import re

from daemon.asr.itn.writer import Writer
from models.language.classes import casing_of, shipped_terms
from tools.lab.measure.typed_speech import as_read, dictate

CASING = casing_of(shipped_terms())


class ScriptedSentences:
    """Proposes the marks of a script, in silence if the pause is long enough, and notes what stood."""

    confidence = 1.0

    def __init__(self, speech):
        words = re.sub(r"\([\d.]+ s\)", "", speech).split()
        self._marks = [word[-1] if word[-1] in ",.?" else None for word in words]
        self._mark = None
        self.overruled = []

    def add(self, word):
        self._mark = self._marks.pop(0)

    correct = add

    def overrule(self, mark):
        self.overruled.append(mark)

    def close(self, boundary):
        mark, self._mark = self._mark, None
        return mark

    def mark_before(self, coming, boundary):
        return self.close(boundary)

    def mark_in_silence(self, boundary, *, is_answered):
        return self.close(boundary)


def events_of(speech, casing=CASING, sentences=None):
    writer = Writer(sentences or ScriptedSentences(speech), casing)
    return dictate(writer, re.sub(r"[,.?](?= |$)", "", speech))


def read(speech, casing=CASING):
    return as_read(events_of(speech, casing))


def table(text):
    return [tuple(line.strip().split(" | ")) for line in text.strip().splitlines()]
