"""The commit rule: when a word on the best path is shown. A shown word never changes."""

from dataclasses import replace

from daemon.search.decoder import Guess
from daemon.word_kinds import is_critical

DRIFT = 5  # frames that the model may move a word from one pass to the next
# How many frames must follow a word that two passes in a row agree on.
SURE_WAIT, CAREFUL_WAIT = 4, 11
OVERDUE = 24  # by now its frames are settled, so it is shown even if the passes never agreed
SURE = 0.9


class Committer:
    """For one record."""

    def __init__(self) -> None:
        self._last_shown: Guess | None = None
        self._previous: list[Guess] = []

    def commit(self, guesses: list[Guess], frames: int) -> list[Guess]:
        """The words to show now, of the best path through `frames` frames."""
        ready = []
        for guess in self.unshown(guesses):
            if not self._is_ready(guess, age=frames - 1 - guess.last_frame):
                break
            ready.append(guess)
            self._last_shown = guess
        self._previous = guesses
        return ready

    def unshown(self, guesses: list[Guess]) -> list[Guess]:
        """What follows the last shown word, which the path may since have moved or changed."""
        last = self._last_shown
        if last is None:
            return guesses

        def distance(guess: Guess) -> int:
            return abs(guess.first_frame - last.first_frame)

        if again := [guess for guess in guesses if _is_same(guess, last)]:
            return guesses[guesses.index(min(again, key=distance)) + 1 :]
        rest = [guess for guess in guesses if guess.first_frame > last.last_frame]
        successor = min(guesses, key=distance, default=None)
        if successor and distance(successor) <= 1 and _is_worth_correcting(last.text, successor.text):
            return [replace(successor, corrects=last.text), *guesses[guesses.index(successor) + 1 :]]
        return rest

    def _is_ready(self, guess: Guess, age: int) -> bool:
        # A critical word always gets the longer wait: "six" may yet become "sixty".
        is_sure = guess.certainty >= SURE and not is_critical(guess.text) and not guess.corrects
        is_agreed = any(_is_same(guess, earlier) for earlier in self._previous)
        return age >= OVERDUE or (is_agreed and age >= (SURE_WAIT if is_sure else CAREFUL_WAIT))


def _is_same(a: Guess, b: Guess) -> bool:
    return a.text == b.text and abs(a.first_frame - b.first_frame) <= DRIFT


def _is_worth_correcting(shown: str, now: str) -> bool:
    """If a number or a negation is at stake, or only the start of a word was shown, like "hyper"."""
    was_cut_short = now.startswith(shown) and len(now) > len(shown) + 3
    return is_critical(shown) or is_critical(now) or was_cut_short
