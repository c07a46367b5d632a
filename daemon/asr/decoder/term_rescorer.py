"""Rescores the best path against the listed terms, so that "metaprool" becomes "metoprolol".

Where the audio does not settle on one term, the decoded spelling stays.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log
from operator import itemgetter

import numpy as np

from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.lattice import Arc
from daemon.asr.decoder.search import Decoder, greedy_words
from daemon.asr.decoder.term_matcher import TermMatch, TermMatcher
from daemon.asr.decoder.zeros import with_zeros
from daemon.asr.frontend.recent_frames import RecentFrames
from daemon.text.negations import is_negation
from daemon.text.word_kinds import is_critical, is_murmur
from models.acoustic.shape import UNSPELLABLE, WORD_START

LONGEST_RUN = 5  # words
LONGEST_GAP = 6  # frames between two parts of one term
MARGIN = 2  # frames beside a word in which search may have passed over a faint piece of it
DOUBTFUL, FAINT = 0.6, 0.15
OVER_MATCH = 2.0  # the log-odds by which a match must beat a rival term's on the same words
EARLIER_PASSES = 2  # these count too, since the model spells a rare word differently in each pass

Frames = tuple[int, int]

MOST_PATHS = 16
FAINTEST = 0.01  # a piece less likely than this in its frame is not tried


class TermRescorer:
    """Wraps a decoder, and corrects the terms and the spoken zeros in its hypotheses."""

    def __init__(self, decoder: Decoder, matcher: TermMatcher) -> None:
        self._decoder, self._matcher = decoder, matcher
        self.begin()

    def begin(self) -> None:
        self._decoder.begin()
        self._log_probs = RecentFrames(len(self._matcher.pieces) + 1)
        self._earlier: deque[tuple[int, np.ndarray]] = deque(maxlen=EARLIER_PASSES)  # first frames and rows
        self._known_fits: dict[Frames, dict[str, float]] = {}

    def decode_step(self, log_probs: np.ndarray, settles: int) -> None:
        self._decoder.decode_step(log_probs, settles)
        self._earlier.append((self._log_probs.first, self._log_probs.rows))
        settled = self._log_probs.settled
        self._log_probs.revise(log_probs, settles)
        self._known_fits = {
            (start, stop): fits
            for (start, stop), fits in self._known_fits.items()
            if start >= self._log_probs.first and stop <= settled
        }

    def hypotheses(self, *, final: bool) -> list[WordHypothesis]:
        found = with_zeros(self._decoder.hypotheses(final=final), self._spellings)
        respelt = [hypothesis for n in range(len(found)) for hypothesis in self._acoustic_spelling(found, n)]
        texts = [hypothesis.text for hypothesis in respelt]
        path = [
            replace(each, rarity=self._matcher.rarity(each.text, texts[:n])) for n, each in enumerate(respelt)
        ]
        matches = sorted(self._best_matches(path), key=lambda match: -match.run.start)
        for n, word in enumerate(path):
            if word.is_rare:
                path[n] = replace(word, fits=self._fits(self._frames(path, range(n, n + 1))))
        for match in matches:
            parts = [replace(path[n], fits=match.fits) for n in match.run]
            path[match.run.start : match.run.stop] = (
                [_joined(parts, match.term)] if match.is_settled else parts
            )
        if path and self._matcher.prefixes.may_grow(path[-1].text, [each.text for each in path[-3:-1]]):
            path[-1] = replace(path[-1], may_grow=True)
        return path

    def lattice(self, since: int) -> list[Arc]:
        return self._decoder.lattice(since)

    def _acoustic_spelling(self, path: list[WordHypothesis], n: int) -> list[WordHypothesis]:
        """Respells an unknown word, a drug or a faint negation from the acoustic scores alone.

        The language model can merge a number into a word, drop letters, pick a commoner drug or add "no".
        """
        hypothesis, frames = path[n], self._frames(path, range(n, n + 1))
        is_known = self._matcher.language.knows(hypothesis.text)
        is_made_up = is_negation(hypothesis.text) and hypothesis.certainty < FAINT
        if is_known and not (self._matcher.is_medicine(hypothesis.text) or is_made_up):
            return [hypothesis]
        parts = [] if is_known else self._greedy_words(frames)
        if any(is_critical(part.text) for part in parts):
            return parts
        return [
            replace(hypothesis, text=next(iter(self._spellings(frames))).replace(" ", "") or hypothesis.text)
        ]

    def _best_matches(self, path: list[WordHypothesis]) -> Iterator[TermMatch]:
        """The best match for some words shuts out those that overlap it, even if it is too weak to apply."""
        runs = ((run, self._fits(self._frames(path, run))) for run in self._doubtful_runs(path))
        made = (self._matcher.match(path, run, fits) for run, fits in runs if fits)
        matches = sorted(filter(None, made), key=lambda match: match.gain)
        while matches:
            best = matches.pop()
            beaten = [match for match in matches if set(match.run) & set(best.run)]
            matches = [match for match in matches if match not in beaten]
            close = [match for match in beaten if match.is_settled and match.gain > best.gain - OVER_MATCH]
            is_contested = any(self._matcher.are_rivals(best.term, match.term) for match in close)
            yield replace(best, is_settled=False) if is_contested else best

    def _doubtful_runs(self, path: list[WordHypothesis]) -> Iterator[range]:
        """The runs that may be a term. None starts or ends with a number or a negation, to keep those."""
        for start in range(len(path)):
            for last in range(start, min(start + LONGEST_RUN, len(path))):
                if last > start and path[last].first_frame - path[last - 1].last_frame > LONGEST_GAP:
                    break
                words = path[start : last + 1]
                is_hum_or_initials = all(is_murmur(word.text) or len(word.text) == 1 for word in words)
                if is_hum_or_initials or is_critical(words[0].text) or is_critical(words[-1].text):
                    continue
                is_doubtful = any(word.is_rare or word.certainty < DOUBTFUL for word in words)
                if is_doubtful or self._matcher.sound_alikes.is_taught("".join(word.text for word in words)):
                    yield range(start, last + 1)

    def _frames(self, path: list[WordHypothesis], run: range) -> Frames:
        start, stop = path[run.start].first_frame - MARGIN, path[run.stop - 1].last_frame + 1 + MARGIN
        start = max(start, path[run.start - 1].last_frame + 1 if run.start else self._log_probs.first)
        return start, min(stop, path[run.stop].first_frame) if run.stop < len(path) else stop

    def _rows(self, frames: Frames) -> np.ndarray:
        return self._log_probs.between(*frames)

    def _spellings(self, frames: Frames) -> dict[str, float]:
        return likeliest_spellings(self._rows(frames), self._matcher.pieces)

    def _greedy_words(self, frames: Frames) -> list[WordHypothesis]:
        words, start = greedy_words(self._rows(frames), self._matcher.pieces), frames[0]
        return [
            replace(each, first_frame=start + each.first_frame, last_frame=start + each.last_frame)
            for each in words
        ]

    def _fits(self, frames: Frames) -> dict[str, float]:
        if frames not in self._known_fits:
            (start, stop), passes = frames, [self._rows(frames)]
            for first, rows in self._earlier:
                if first <= start and stop + MARGIN <= first + len(rows):
                    passes.append(rows[start - first : stop - first])
            distinct = {rows.tobytes(): rows for rows in passes}  # settled rows are the same in each
            fits = {key: self._fits_of(rows) for key, rows in distinct.items()}
            self._known_fits[frames] = _mean_odds([fits[rows.tobytes()] for rows in passes])
        return self._known_fits[frames]

    def _fits_of(self, rows: np.ndarray) -> dict[str, float]:
        return self._matcher.sound_alikes.fits(likeliest_spellings(rows, self._matcher.pieces))


def _mean_odds(passes: list[dict[str, float]]) -> dict[str, float]:
    by_term = defaultdict(list)
    for fits in passes:
        for term, fit in fits.items():
            by_term[term].append(fit)
    return {term: float(np.logaddexp.reduce(fits)) - log(len(passes)) for term, fits in by_term.items()}


def _joined(parts: list[WordHypothesis], term: str) -> WordHypothesis:
    return replace(
        parts[0],
        text=term,
        last_frame=parts[-1].last_frame,
        certainty=min(part.certainty for part in parts),
        rarity=Rarity.TERM,
        was_words=all(part.rarity in (Rarity.USUAL, Rarity.OUT_OF_PLACE) for part in parts),
        pieces=tuple(piece for part in parts for piece in part.pieces),
    )


def likeliest_spellings(log_probs: np.ndarray, pieces: Sequence[str]) -> dict[str, float]:
    """An n-best list by CTC prefix search, with posteriors. A spelling may be several words, or none."""
    blank = len(pieces)
    paths = {("", blank): 1.0}
    for probs in np.exp(log_probs):
        symbols = np.flatnonzero(probs >= min(FAINTEST, probs.max()))
        likely = list(zip(symbols.tolist(), probs[symbols].tolist(), strict=True))
        longer: dict[tuple[str, int], float] = defaultdict(float)
        for (text, last), so_far in paths.items():
            for symbol, prob in likely:
                longer[text if symbol in (blank, last) else text + pieces[symbol], symbol] += so_far * prob
        paths = dict(heapq.nlargest(MOST_PATHS, longer.items(), key=itemgetter(1)))
    spellings: dict[str, float] = defaultdict(float)
    for (text, _), prob in paths.items():
        spellings[" ".join(text.replace(UNSPELLABLE, "").replace(WORD_START, " ").split())] += prob
    total = sum(spellings.values())
    return {text: spellings[text] / total for text in sorted(spellings, key=lambda text: -spellings[text])}
