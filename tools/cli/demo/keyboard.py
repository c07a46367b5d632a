"""Single keys from the terminal, with no Enter and no echo."""

import os
import select
import sys
import termios
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Keyboard:
    """The room reads its buttons from it, and the demo then takes the same keys on another thread."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._untaken: deque[str] = deque()

    def read(self) -> str:
        """It does not wait. A terminal that has closed gives q."""
        if not select.select([self.descriptor], [], [], 0)[0]:
            return ""
        keys = "q"
        with suppress(OSError):
            keys = (os.read(self.descriptor, 64) or b"q").decode("latin-1")
        keys = keys.partition("\x1b")[0].lower()  # the Home key, for one, ends in an H
        self._untaken.extend(keys)
        return keys

    def take(self) -> str:
        return self._untaken.popleft() if self._untaken else ""


@contextmanager
def keyboard_if_any() -> Iterator[Keyboard | None]:
    if not _is_in_foreground():
        yield None
        return
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor)
    try:
        yield Keyboard(descriptor)
    finally:
        with suppress(termios.error):  # the terminal has closed
            termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
