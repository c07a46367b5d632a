"""The pipeline's second half: acoustic passes in, shown words out."""

from daemon.commit import Committer
from daemon.events import Event, RecordEnd, Word
from daemon.listener import Heard
from daemon.search.decoder import Decoder, Guess
from daemon.units import FRAME, RATE
from daemon.word_kinds import is_hesitation, is_murmur

FRAME_S = FRAME / RATE
LAST_PIECE_FRAMES = 2  # the model marks where a piece starts; a word ends about this long after its last
CREDIBLE = 0.3  # a record needs one word this certain: spoken ones reach 0.4, a knock's about 0.1


class Transcriber:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._begin_record()

    def transcribe(self, heard: Heard, now: float) -> list[Event]:
        events: list[Event] = []
        if new := heard.new_pass:
            self._record_start = new.record_start
            self._decoder.hear(new.log_probs, new.settles)
            frames = self._settled + len(new.log_probs)
            self._settled += new.settles
            if not heard.ends_record:
                events += self._words(self._committer.commit(self._guesses(final=False), frames), now)
        if heard.ends_record:
            events += self._words(self._committer.unshown(self._guesses(final=True)), now)
            events.append(RecordEnd(now))
            self._begin_record()
        return events

    def _begin_record(self) -> None:
        self._decoder.begin()
        self._committer = Committer()
        self._record_start, self._settled = 0.0, 0

    def _guesses(self, *, final: bool) -> list[Guess]:
        path = self._decoder.guesses(final=final)
        before = ["", *(guess.text for guess in path)]
        guesses = [
            guess for guess, last in zip(path, before, strict=False) if not is_hesitation(guess.text, last)
        ]
        is_speech = any(each.certainty >= CREDIBLE and not is_murmur(each.text) for each in guesses)
        return guesses if is_speech else []

    def _words(self, guesses: list[Guess], now: float) -> list[Word]:
        def seconds(frame: int) -> float:
            return min(self._record_start + frame * FRAME_S, now)

        def word(guess: Guess) -> Word:
            start, end = seconds(guess.first_frame), seconds(guess.last_frame + LAST_PIECE_FRAMES)
            return Word(guess.text, start, end, shown=now, corrects=guess.corrects)

        return [word(guess) for guess in guesses]
