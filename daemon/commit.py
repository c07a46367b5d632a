"""The commit rule: when a word on the best path is shown. A shown word never changes."""

from dataclasses import dataclass

from daemon.search.decoder import Guess

DRIFT = 4  # frames that the model may move a word from one pass to the next
CLEAR, DOUBTFUL_CLEAR, OVERDUE = 4, 9, 24
SURE = 0.7
HASTY, HASTY_CLEAR = 2.0, 4
GROW = 2


def _is_same(a: Guess, b: Guess) -> bool:
    return a.text == b.text and abs(a.first_frame - b.first_frame) <= DRIFT


class Committer:
    """For one record."""

    def __init__(self) -> None:
        self._last_shown: Guess | None = None
        self._previous: list[Guess] = []

    def commit(self, guesses: list[Guess], frames: int) -> list[Guess]:
        """The words to show now, of the best path through `frames` frames."""
        ready = []
        for guess in self._unshown(guesses):
            if not self._is_ready(guess, frames - 1 - guess.last_frame):
                break
            ready.append(guess)
            self._last_shown = guess
        self._previous = guesses
        return ready

    def commit_rest(self, guesses: list[Guess]) -> list[Guess]:
        return self._unshown(guesses)

    def _is_ready(self, guess: Guess, age: int) -> bool:
        if age >= OVERDUE or (guess.certainty >= HASTY and age >= HASTY_CLEAR):
            return True
        wait = CLEAR if guess.certainty >= SURE else DOUBTFUL_CLEAR
        return age >= wait and any(_is_same(guess, earlier) for earlier in self._previous)

    def _unshown(self, guesses: list[Guess]) -> list[Guess]:
        last = self._last_shown
        if last is None:
            return guesses
        again = [n for n, guess in enumerate(guesses) if _is_same(guess, last)]
        if again:
            return guesses[1 + min(again, key=lambda n: abs(guesses[n].first_frame - last.first_frame)) :]
        return [g for g in guesses if g.first_frame > last.last_frame or _has_grown(last, g)]


def _has_grown(shown: Guess, guess: Guess) -> bool:
    added = guess.text.removeprefix(shown.text)
    overlaps = abs(guess.first_frame - shown.first_frame) <= DRIFT
    return overlaps and added != guess.text and len(added) >= GROW and added.isalpha()
