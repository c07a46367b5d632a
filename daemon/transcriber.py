"""The pipeline's second half: acoustic passes in, shown words out."""

from collections import deque
from dataclasses import replace

from daemon.acoustics.boundaries import Boundaries
from daemon.commit import PUZZLED_WAIT, Committer
from daemon.confidence.judge import Judge
from daemon.events import Event, Gap, Rate, RecordEnd
from daemon.listener import Heard
from daemon.search.decoder import Decoder, Guess
from daemon.separation.speakers import Speaker
from daemon.speech_gate import SpeechGate
from daemon.speech_rate import MOST_WORDS, words_a_minute
from daemon.units import FRAME_S
from daemon.word_kinds import NUMBERS, is_hesitation
from daemon.writing.writer import Spoken, Writer

LAST_PIECE_FRAMES = 2  # the model marks where a piece starts; a word ends about this long after its last
IN_NUMBERS, NUMBER_PAUSE_S = NUMBERS | {"and", "a", "oh"}, 0.6
UNFINISHED_S = 0.3  # a word this near the newest sound has, on average, a frame more to come


def without_hesitations(path: list[Guess]) -> list[Guess]:
    before = ["", *(guess.text for guess in path)]
    return [guess for guess, last in zip(path, before, strict=False) if not is_hesitation(guess.text, last)]


class Transcriber:
    """For one visit."""

    def __init__(self, decoder: Decoder, judge: Judge, gate: SpeechGate, writer: Writer) -> None:
        self._decoder = self._next_decoder = decoder
        self._judge, self._next_ear = judge, judge.ear
        self._path: list[Guess] = []
        self._is_in_record = False
        self._gate, self._writer, self._boundaries = gate, writer, Boundaries()
        self._committed: deque[Spoken] = deque(maxlen=MOST_WORDS)
        self._coming: list[Guess] = []  # on the best path, but not yet committed
        self._owes_record_end = False
        self._cut_at = float("-inf")
        self._begin_record()

    def transcribe(self, heard: Heard, now: float) -> list[Event]:
        events: list[Event] = []
        new = heard.new_pass and heard.new_pass.with_less_blank()
        self._judge.witness.hear(replace(heard, new_pass=new), now)
        if new:
            if not self._is_in_record:
                self._decoder, self._judge.ear, self._is_in_record = self._next_decoder, self._next_ear, True
            self._record_start, self._owes_record_end = new.record_start, False
            self._decoder.hear(new.log_probs, new.settles)
            self._gate.hear(new)
            self._boundaries.hear(new)
            self._frames = self._settled + len(new.log_probs)
            self._settled += new.settles
            if not heard.ends_record:
                guesses = self._guesses(now, final=False)
                ready, self._coming = self._committer.commit(guesses, self._frames, self._gate.is_settled)
                events += self._write(ready, now)
                if not self._coming:
                    events += self._mark_unclear(self._frames - PUZZLED_WAIT, now)
        if heard.ends_record:
            self._coming = []
            events += self._write(self._committer.unshown(self._guesses(now, final=True)), now, is_final=True)
            events += self._mark_unclear(self._frames, now)
            self._owes_record_end, self._is_in_record = True, False
            self._begin_record()
        if not self._coming:
            is_paused = self._owes_record_end and heard.speaker in (Speaker.PAUSE, Speaker.PATIENT)
            events += self._writer.wait(
                now,
                self._boundaries.after_last(now),
                is_paused=is_paused,
                is_answered=heard.speaker is Speaker.PATIENT,
            )
        return [*events, *self._record_end(now)]

    def finish(self, now: float) -> list[Event]:
        """Show all that is held back, because the sound ends here."""
        return [*self._writer.close(now, self._boundaries.after_last(now)), *self._record_end(now)]

    def break_off(self, now: float) -> list[Event]:
        """Speech is missing here, perhaps from the middle of a sentence or a number."""
        self._cut_at = now
        return [*self._writer.break_off(now), Gap(now), *self._record_end(now)]

    def take_words_of(self, other: "Transcriber") -> None:
        """The open sentence goes on, and an open record keeps the search that it began with."""
        self._next_decoder, self._writer.casing = other._decoder, other._writer.casing
        self._next_ear = other._judge.ear

    def _begin_record(self) -> None:
        self._decoder.begin()
        self._boundaries.begin()
        self._judge.witness.begin()
        self._gate.begin()
        self._committer = Committer()
        self._record_start, self._settled, self._frames = 0.0, 0, 0

    def _record_end(self, now: float) -> list[RecordEnd]:
        """It waits for the sentence's mark, and lapses if the doctor goes on first."""
        if not self._owes_record_end or self._writer.is_waiting(now):
            return []
        self._owes_record_end = False
        return [RecordEnd(now)]

    def _guesses(self, now: float, *, final: bool) -> list[Guess]:
        path = self._decoder.guesses(final=final)
        self._path = without_hesitations(path)
        self._judge.witness.see(self._path)
        return self._less_cut_number([each for each in self._gate.sift(path) if each in self._path], now)

    def _less_cut_number(self, guesses: list[Guess], now: float) -> list[Guess]:
        """Just after a cut, "hundred" may be the end of "five hundred"."""
        end, first = self._cut_at, 0
        for n, word in enumerate(self._spoken(guess, now) for guess in guesses):
            if word.start > end + NUMBER_PAUSE_S or (word.text not in IN_NUMBERS and n):
                break
            end, first = word.end, n + 1 if word.text in IN_NUMBERS else first
        return guesses[first:]

    def _spoken(self, guess: Guess, now: float) -> Spoken:
        frames = guess.first_frame, guess.last_frame + LAST_PIECE_FRAMES
        start, end = (min(self._record_start + frame * FRAME_S, now) for frame in frames)
        return Spoken(guess.text, start, end)

    def _write(self, ready: list[Guess], now: float, *, is_final: bool = False) -> list[Event]:
        events: list[Event] = []
        texts = [guess.text for guess in (*ready, *self._coming)]
        verdicts = self._judge.verdicts(ready, self._path, self._decoder, is_final=is_final)
        for n, (guess, verdict) in enumerate(zip(ready, verdicts, strict=True), 1):
            spoken = replace(
                self._spoken(guess, now), verdict=verdict, boundary=self._boundaries.before(guess)
            )
            if guess.corrects:
                self._committed.pop()
                events += self._writer.correct(spoken, texts[n:], now)
            else:
                events += self._mark_unclear(guess.first_frame, now) + self._writer.add(
                    spoken, texts[n:], now
                )
            self._committed.append(spoken)
        return events + self._writer.release(texts[len(ready) :], now) + (self._rate(now) if texts else [])

    def _mark_unclear(self, before: int, now: float) -> list[Event]:
        marks = self._gate.marks_before(before, now)
        return [*self._writer.release([], now, is_last=True), *marks] if marks else []

    def _rate(self, now: float) -> list[Event]:
        words = [*self._committed, *(self._spoken(guess, now) for guess in self._coming)]
        if now - words[-1].end < UNFINISHED_S:
            words[-1] = replace(words[-1], end=words[-1].end + FRAME_S)
        rate = words_a_minute(words)
        return [Rate(round(rate), now)] if rate else []
