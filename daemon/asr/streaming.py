"""The pipeline's second half: acoustic passes in, shown words out."""

from collections import deque
from dataclasses import replace

from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.decoder.boundaries import BoundaryTracker
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.decoder.search import Decoder
from daemon.asr.decoder.speech_gate import SpeechGate
from daemon.asr.decoder.stabiliser import PUZZLED_WAIT, Stabiliser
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
    before = ["", *(hypothesis.text for hypothesis in path)]
    return [
        hypothesis
        for hypothesis, last in zip(path, before, strict=False)
        if not is_hesitation(hypothesis.text, last)
    ]


class StreamingDecoder:
    """For one visit."""

    def __init__(
        self, decoder: Decoder, estimator: ConfidenceEstimator, gate: SpeechGate, writer: Writer
    ) -> None:
        self._decoder = self._next_decoder = decoder
        self._estimator, self._next_matcher = estimator, estimator.matcher
        self._path: list[WordHypothesis] = []
        self._is_in_segment = False
        self._gate, self._writer, self._boundaries = gate, writer, BoundaryTracker()
        self._committed: deque[SpokenWord] = deque(maxlen=MOST_WORDS)
        self._coming: list[WordHypothesis] = []  # on the best path, but not yet committed
        self._owes_segment_end = False
        self._cut_at = float("-inf")
        self._begin_segment()

    def transcribe(self, heard: FrontendOutput, now: float) -> list[Event]:
        events: list[Event] = []
        new = heard.new_pass and heard.new_pass.with_less_blank()
        self._estimator.features.accept_audio(replace(heard, new_pass=new), now)
        if new:
            if not self._is_in_segment:
                self._decoder, self._estimator.matcher, self._is_in_segment = (
                    self._next_decoder,
                    self._next_matcher,
                    True,
                )
            self._segment_start, self._owes_segment_end = new.segment_start, False
            self._decoder.decode_step(new.log_probs, new.settles)
            self._gate.accept_pass(new)
            self._boundaries.accept_pass(new)
            self._frames = self._settled + len(new.log_probs)
            self._settled += new.settles
            if not heard.ends_segment:
                hypotheses = self._hypotheses(now, final=False)
                ready, self._coming = self._stabiliser.commit(hypotheses, self._frames, self._gate.is_settled)
                events += self._write(ready, now)
                if not self._coming:
                    events += self._mark_unclear(self._frames - PUZZLED_WAIT, now)
        if heard.ends_segment:
            self._coming = []
            events += self._write(
                self._stabiliser.unshown(self._hypotheses(now, final=True)), now, is_final=True
            )
            events += self._mark_unclear(self._frames, now)
            self._owes_segment_end, self._is_in_segment = True, False
            self._begin_segment()
        if not self._coming:
            is_paused = self._owes_segment_end and heard.speaker in (Speaker.PAUSE, Speaker.PATIENT)
            events += self._writer.wait(
                now,
                self._boundaries.after_last(now),
                is_paused=is_paused,
                is_answered=heard.speaker is Speaker.PATIENT,
            )
        return [*events, *self._segment_end(now)]

    def finish(self, now: float) -> list[Event]:
        """Show all that is held back, because the sound ends here."""
        return [*self._writer.close(now, self._boundaries.after_last(now)), *self._segment_end(now)]

    def break_off(self, now: float) -> list[Event]:
        """Speech is missing here, perhaps from the middle of a sentence or a number."""
        self._cut_at = now
        return [*self._writer.break_off(now), Gap(now), *self._segment_end(now)]

    def take_words_of(self, other: "StreamingDecoder") -> None:
        """The open sentence goes on, and an open segment keeps the search that it began with."""
        self._next_decoder, self._writer.casing = other._decoder, other._writer.casing
        self._next_matcher = other._estimator.matcher

    def _begin_segment(self) -> None:
        self._decoder.begin()
        self._boundaries.begin()
        self._estimator.features.begin()
        self._gate.begin()
        self._stabiliser = Stabiliser()
        self._segment_start, self._settled, self._frames = 0.0, 0, 0

    def _segment_end(self, now: float) -> list[SegmentEnd]:
        """It waits for the sentence's mark, and lapses if the doctor goes on first."""
        if not self._owes_segment_end or self._writer.is_waiting(now):
            return []
        self._owes_segment_end = False
        return [SegmentEnd(now)]

    def _hypotheses(self, now: float, *, final: bool) -> list[WordHypothesis]:
        path = self._decoder.hypotheses(final=final)
        self._path = without_hesitations(path)
        self._estimator.features.accept_path(self._path)
        return self._less_cut_number([each for each in self._gate.sift(path) if each in self._path], now)

    def _less_cut_number(self, hypotheses: list[WordHypothesis], now: float) -> list[WordHypothesis]:
        """Just after a cut, "hundred" may be the end of "five hundred"."""
        end, first = self._cut_at, 0
        for n, word in enumerate(self._spoken(hypothesis, now) for hypothesis in hypotheses):
            if word.start > end + NUMBER_PAUSE_S or (word.text not in IN_NUMBERS and n):
                break
            end, first = word.end, n + 1 if word.text in IN_NUMBERS else first
        return hypotheses[first:]

    def _spoken(self, hypothesis: WordHypothesis, now: float) -> SpokenWord:
        frames = hypothesis.first_frame, hypothesis.last_frame + LAST_PIECE_FRAMES
        start, end = (min(self._segment_start + frame * FRAME_S, now) for frame in frames)
        return SpokenWord(hypothesis.text, start, end)

    def _write(self, ready: list[WordHypothesis], now: float, *, is_final: bool = False) -> list[Event]:
        events: list[Event] = []
        texts = [hypothesis.text for hypothesis in (*ready, *self._coming)]
        confidences = self._estimator.confidences(ready, self._path, self._decoder, is_final=is_final)
        for n, (hypothesis, confidence) in enumerate(zip(ready, confidences, strict=True), 1):
            spoken = replace(
                self._spoken(hypothesis, now),
                confidence=confidence,
                boundary=self._boundaries.before(hypothesis),
            )
            if hypothesis.corrects:
                self._committed.pop()
                events += self._writer.correct(spoken, texts[n:], now)
            else:
                events += self._mark_unclear(hypothesis.first_frame, now) + self._writer.add(
                    spoken, texts[n:], now
                )
            self._committed.append(spoken)
        return events + self._writer.release(texts[len(ready) :], now) + (self._rate(now) if texts else [])

    def _mark_unclear(self, before: int, now: float) -> list[Event]:
        marks = self._gate.marks_before(before, now)
        return [*self._writer.release([], now, is_last=True), *marks] if marks else []

    def _rate(self, now: float) -> list[Event]:
        words = [*self._committed, *(self._spoken(hypothesis, now) for hypothesis in self._coming)]
        if now - words[-1].end < UNFINISHED_S:
            words[-1] = replace(words[-1], end=words[-1].end + FRAME_S)
        rate = words_a_minute(words)
        return [Rate(round(rate), now)] if rate else []
