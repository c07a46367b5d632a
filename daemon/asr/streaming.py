"""The decoding loop, for live and offline recognition alike: encoder passes in, written words out.

Each pass goes through search, the speech gate, the stabiliser, confidence, and last the writer.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.decoder.boundaries import BoundaryTracker
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.search import Decoder
from daemon.asr.decoder.speech_gate import SpeechGate
from daemon.asr.decoder.stabiliser import UNKNOWN_WAIT, Stabiliser
from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.frontend.frontend import FrontendOutput
from daemon.asr.itn.writer import SpokenWord, Writer
from daemon.asr.speech_rate import MOST_WORDS, words_a_minute
from daemon.asr.timing import FRAME_S
from daemon.protocol.events import Event, Gap, Rate, SegmentEnd, Speaker
from daemon.text.numbers import NUMBERS
from daemon.text.word_kinds import is_hesitation

LAST_PIECE_FRAMES = 2  # the model marks where a piece starts; a word ends about this long after its last
IN_NUMBERS, NUMBER_PAUSE_S = NUMBERS | {"and", "a", "oh"}, 0.6
UNFINISHED_S = 0.3  # a word this near the newest sound has, on average, a frame more to come


def without_hesitations(path: list[WordHypothesis]) -> list[WordHypothesis]:
    before = ["", *(word.text for word in path)]
    return [word for word, last in zip(path, before, strict=False) if not is_hesitation(word.text, last)]


class StreamingDecoder:
    """Decodes one speaker, for the length of one visit."""

    def __init__(
        self,
        search: Decoder,
        estimator: ConfidenceEstimator,
        gate: SpeechGate,
        writer: Writer,
        new_stabiliser: Callable[[], Stabiliser] = Stabiliser,
    ) -> None:
        self._search = self._next_search = search
        self._estimator, self._next_matcher = estimator, estimator.matcher
        self._gate, self._writer, self._new_stabiliser = gate, writer, new_stabiliser
        self._boundaries = BoundaryTracker()
        self._path: list[WordHypothesis] = []
        self._stable: deque[SpokenWord] = deque(maxlen=MOST_WORDS)
        self._unstable: list[WordHypothesis] = []  # the rest of the best path
        self._is_in_segment = self._owes_segment_end = False
        self._cut_at = float("-inf")
        self._begin_segment()

    @property
    def spoke_until(self) -> float:
        return self._stable[-1].end if self._stable else 0.0

    def decode_step(self, output: FrontendOutput, now: float) -> list[Event]:
        """Takes all that the live front end made of one window."""
        self.accept_window(output, now)
        events = self.accept_pass(output.new_pass, now, ends_segment=output.ends_segment)
        is_paused = self._owes_segment_end and not output.speaker.includes_doctor
        events += self.note_silence(now, is_paused=is_paused, is_answered=output.speaker is Speaker.PATIENT)
        return events + self._segment_end(now)

    def accept_window(self, output: FrontendOutput, now: float) -> None:
        self._estimator.features.accept_window(output.speaker, output.level_db, now)

    def accept_pass(self, new: EncoderPass | None, now: float, *, ends_segment: bool) -> list[Event]:
        """Decodes a pass, and returns the words that have become stable. A segment may end with no pass."""
        events: list[Event] = []
        if new:
            self._advance(new.with_blank_penalty())
        if ends_segment:
            self._unstable = []
            rest = self._stabiliser.unshown(self._hypotheses(now, final=True))
            events += self._write(rest, now, is_final=True) + self._mark_unclear(self._frames, now)
            self._owes_segment_end, self._is_in_segment = True, False
            self._begin_segment()
        elif new:
            path = self._hypotheses(now, final=False)
            ready, self._unstable = self._stabiliser.commit(path, self._frames, self._gate.is_settled)
            events += self._write(ready, now)
            if not self._unstable:
                events += self._mark_unclear(self._frames - UNKNOWN_WAIT, now)
        return events

    def note_silence(self, now: float, *, is_paused: bool, is_answered: bool = False) -> list[Event]:
        """Lets a held number or a sentence's mark out, once no word has followed for long enough."""
        if self._unstable or not self._writer.is_due(now, is_paused=is_paused):
            return []
        return [*self._writer.end_in_silence(now, self._boundaries.after_last(now), is_answered=is_answered)]

    def finish(self, now: float) -> list[Event]:
        """Shows all that is held back, because the sound ends here."""
        return [*self._writer.close(now, self._boundaries.after_last(now)), *self._segment_end(now)]

    def break_off(self, now: float) -> list[Event]:
        """Marks that speech is missing here, perhaps from the middle of a sentence or a number."""
        self._cut_at = now
        return [*self._writer.break_off(now), Gap(now), *self._segment_end(now)]

    def take_vocabulary_of(self, other: "StreamingDecoder") -> None:
        """Adopts another decoder's search from the next segment on, without ending the open sentence."""
        self._next_search, self._next_matcher = other._search, other._estimator.matcher
        self._writer.casing = other._writer.casing

    def _begin_segment(self) -> None:
        for stage in self._search, self._boundaries, self._estimator.features, self._gate:
            stage.begin()
        self._stabiliser = self._new_stabiliser()
        self._segment_start, self._settled, self._frames = 0.0, 0, 0

    def _advance(self, new: EncoderPass) -> None:
        if not self._is_in_segment:
            self._search, self._estimator.matcher = self._next_search, self._next_matcher
        self._segment_start, self._is_in_segment, self._owes_segment_end = new.segment_start, True, False
        self._search.decode_step(new.log_probs, new.settles)
        for stage in self._estimator.features, self._gate, self._boundaries:
            stage.accept_pass(new)
        self._frames = self._settled + len(new.log_probs)
        self._settled += new.settles

    def _segment_end(self, now: float) -> list[Event]:
        """Emits SegmentEnd once the sentence's mark is out. It is dropped if the speaker goes on first."""
        if not self._owes_segment_end or self._writer.is_waiting(now):
            return []
        self._owes_segment_end = False
        return [SegmentEnd(now)]

    def _hypotheses(self, now: float, *, final: bool) -> list[WordHypothesis]:
        path = self._search.hypotheses(final=final)
        self._path = without_hesitations(path)
        self._estimator.features.accept_path(self._path)
        return self._without_cut_number([each for each in self._gate.admit(path) if each in self._path], now)

    def _without_cut_number(self, path: list[WordHypothesis], now: float) -> list[WordHypothesis]:
        """Drops number words just after a gap in the audio: "hundred" may be the end of "five hundred"."""
        end, first = self._cut_at, 0
        for n, word in enumerate(self._timed(each, now) for each in path):
            if word.start > end + NUMBER_PAUSE_S or (word.text not in IN_NUMBERS and n):
                break
            end, first = word.end, n + 1 if word.text in IN_NUMBERS else first
        return path[first:]

    def _timed(self, word: WordHypothesis, now: float) -> SpokenWord:
        frames = word.first_frame, word.last_frame + LAST_PIECE_FRAMES
        start, end = (min(self._segment_start + frame * FRAME_S, now) for frame in frames)
        return SpokenWord(word.text, start, end)

    def _write(self, ready: list[WordHypothesis], now: float, *, is_final: bool = False) -> list[Event]:
        events: list[Event] = []
        texts = [word.text for word in (*ready, *self._unstable)]
        confidences = self._estimator.confidences(ready, self._path, self._search, is_final=is_final)
        for n, (word, confidence) in enumerate(zip(ready, confidences, strict=True), 1):
            boundary = self._boundaries.before(word)
            spoken = replace(self._timed(word, now), confidence=confidence, boundary=boundary)
            if word.corrects:
                self._stable.pop()
                events += self._writer.correct(spoken, texts[n:], now)
            else:
                events += self._mark_unclear(word.first_frame, now)
                events += self._writer.add(spoken, texts[n:], now)
            self._stable.append(spoken)
        return events + self._writer.release(texts[len(ready) :], now) + (self._rate(now) if texts else [])

    def _mark_unclear(self, before: int, now: float) -> list[Event]:
        marks = self._gate.marks_before(before, now)
        return [*self._writer.release([], now, is_last=True), *marks] if marks else []

    def _rate(self, now: float) -> list[Event]:
        words = [*self._stable, *(self._timed(word, now) for word in self._unstable)]
        if now - words[-1].end < UNFINISHED_S:
            words[-1] = replace(words[-1], end=words[-1].end + FRAME_S)
        rate = words_a_minute(words)
        return [Rate(round(rate), now)] if rate else []
