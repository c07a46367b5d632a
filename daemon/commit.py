"""The commit rule: when a word on the best path is shown. A shown word never changes."""

from daemon.search.decoder import Guess

DRIFT = 5  # frames that the model may move a word from one pass to the next
# How many frames must follow a word that two passes in a row agree on.
SURE_WAIT, CAREFUL_WAIT = 4, 11
OVERDUE = 24  # by now its frames are settled, so it is shown even if the passes never agreed
SURE = 0.9
NUMBER_WORDS = frozenset(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand point half quarter once twice".split()
)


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
        again = [n for n, guess in enumerate(guesses) if _is_same(guess, last)]
        if again:
            nearest = min(again, key=lambda n: abs(guesses[n].first_frame - last.first_frame))
            return guesses[nearest + 1 :]
        return [guess for guess in guesses if guess.first_frame > last.last_frame or _has_grown(last, guess)]

    def _is_ready(self, guess: Guess, age: int) -> bool:
        # A number always gets the longer wait: "six" may yet become "sixty".
        is_sure = guess.certainty >= SURE and guess.text not in NUMBER_WORDS
        is_agreed = any(_is_same(guess, earlier) for earlier in self._previous)
        return age >= OVERDUE or (is_agreed and age >= (SURE_WAIT if is_sure else CAREFUL_WAIT))


def _is_same(a: Guess, b: Guess) -> bool:
    return a.text == b.text and abs(a.first_frame - b.first_frame) <= DRIFT


def _has_grown(shown: Guess, guess: Guess) -> bool:
    """Whether only the start of this word was shown. "hyper hypertension" tells more than "hyper"."""
    added = guess.text[len(shown.text) :]
    in_place = abs(guess.first_frame - shown.first_frame) <= DRIFT
    return in_place and guess.text.startswith(shown.text) and len(added) > 1 and added.isalpha()
