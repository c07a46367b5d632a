"""The pipeline's second half: acoustic passes in, shown words out."""

from daemon.commit import Committer
from daemon.events import Event, RecordEnd, Word
from daemon.listener import Heard
from daemon.search.decoder import Decoder, Guess
from daemon.separation.speakers import Speaker
from daemon.units import FRAME, RATE
from daemon.word_kinds import is_hesitation, is_murmur
from daemon.writing.writer import Spoken, Writer

FRAME_S = FRAME / RATE
LAST_PIECE_FRAMES = 2  # the model marks where a piece starts; a word ends about this long after its last
CREDIBLE = 0.3  # a record needs one word this certain: spoken ones reach 0.4, a knock's about 0.1


class Transcriber:
    def __init__(self, decoder: Decoder, writer: Writer) -> None:
        self._decoder, self._writer = decoder, writer
        self._coming: list[Guess] = []  # on the best path, but not yet committed
        self._owes_record_end = False
        self._begin_record()

    def transcribe(self, heard: Heard, now: float) -> list[Event]:
        words: list[Word] = []
        if new := heard.new_pass:
            self._record_start, self._owes_record_end = new.record_start, False
            self._decoder.hear(new.log_probs, new.settles)
            frames = self._settled + len(new.log_probs)
            self._settled += new.settles
            if not heard.ends_record:
                guesses = self._guesses(final=False)
                ready, self._coming = self._committer.commit(guesses, frames)
                words += self._write(ready, now)
        if heard.ends_record:
            self._coming = []
            words += self._write(self._committer.unshown(self._guesses(final=True)), now)
            self._owes_record_end = True
            self._begin_record()
        if not self._coming:
            is_paused = self._owes_record_end and heard.speaker in (Speaker.PAUSE, Speaker.PATIENT)
            words += self._writer.wait(now, is_paused=is_paused, is_answered=heard.speaker is Speaker.PATIENT)
        return [*words, *self._record_end(now)]

    def finish(self, now: float) -> list[Event]:
        """Show all that is held back, because the sound ends or breaks here."""
        return [*self._writer.close(now), *self._record_end(now)]

    def _begin_record(self) -> None:
        self._decoder.begin()
        self._committer = Committer()
        self._record_start, self._settled = 0.0, 0

    def _record_end(self, now: float) -> list[RecordEnd]:
        """It waits for the sentence's mark, and lapses if the doctor goes on first."""
        if not self._owes_record_end or self._writer.is_waiting(now):
            return []
        self._owes_record_end = False
        return [RecordEnd(now)]

    def _guesses(self, *, final: bool) -> list[Guess]:
        path = self._decoder.guesses(final=final)
        before = ["", *(guess.text for guess in path)]
        guesses = [
            guess for guess, last in zip(path, before, strict=False) if not is_hesitation(guess.text, last)
        ]
        is_speech = any(each.certainty >= CREDIBLE and not is_murmur(each.text) for each in guesses)
        return guesses if is_speech else []

    def _write(self, ready: list[Guess], now: float) -> list[Word]:
        def seconds(frame: int) -> float:
            return min(self._record_start + frame * FRAME_S, now)

        texts, words = [guess.text for guess in (*ready, *self._coming)], []
        for n, guess in enumerate(ready, 1):
            spoken = Spoken(
                guess.text, seconds(guess.first_frame), seconds(guess.last_frame + LAST_PIECE_FRAMES)
            )
            words += (self._writer.correct if guess.corrects else self._writer.add)(spoken, texts[n:], now)
        return words + self._writer.release(texts[len(ready) :], now)
