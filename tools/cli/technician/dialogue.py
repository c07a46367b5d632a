"""Questions and cues for the technician. They go to standard error, and the results to standard output."""

import sys
import termios
from collections.abc import Sequence

from tools.cli.common import say

NEAR = "Speak at the lapel", "the far end"
FAR = "Have the far end speak", "this room"


class Dialogue:
    """Asks on the terminal. With no terminal it asks nothing, unless `--ask` says that a script answers."""

    def __init__(self, *, is_scripted: bool = False) -> None:
        self._is_terminal = sys.stdin is not None and sys.stdin.isatty()
        self.can_ask = self._is_terminal or (is_scripted and sys.stdin is not None)

    def ask(self, question: str) -> str:
        """The answer, or "" if there is none."""
        if not self.can_ask:
            return ""
        if self._is_terminal:
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # an impatient Enter must not skip a test
        print(question, end=" " if self._is_terminal else "\n", file=sys.stderr, flush=True)
        return sys.stdin.buffer.readline().decode(errors="replace").strip()

    def choose(self, question: str, choices: Sequence[str], otherwise: str) -> str | None:
        say("\n".join([question, *(f"  {n}. {each}" for n, each in enumerate(choices, 1))]))
        numbered = {str(n): each for n, each in enumerate(choices, 1)}
        while (answer := self.ask(f"Its number, or Enter for {otherwise}:")) and answer not in numbered:
            say(f"Type a number from 1 to {len(choices)}.")
        return numbered.get(answer)

    def prepare(self, turn: tuple[str, str], seconds: int) -> None:
        if self._is_terminal:
            self.ask(f"{turn[0]} for {seconds} s, while {turn[1]} keeps quiet. Press Enter to start.")

    def cue(self, turn: tuple[str, str], seconds: int) -> None:
        say(f"{turn[0]} now, for {seconds} s.")
