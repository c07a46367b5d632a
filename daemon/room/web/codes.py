"""Pairing by a code on the room's display.

The limits are overall, since a stranger can change address. Between one pairing and the next there are at
most 30 guesses at a million codes, and 10 minutes of codes on the display, however long anyone tries.
"""

import math
import secrets
from collections.abc import Callable
from http import HTTPStatus
from itertools import count

from daemon.protocol.commands import ShowCode
from daemon.room.web.messages import RefusedError
from daemon.room.web.pairings import PairingsFile, hash_of

DIGITS, LIFE_S, GUESSES = 6, 60.0, 3
PROMPT_CODES, REST_S = 3, 300.0  # after that many go unused, the display rests between codes
MOST_UNUSED_CODES = 10
MOST_PAIRINGS = 50
LOCKED = "Pairing is locked, since too many codes went unused. Ask the technician to unlock it."


class PairingCodes:
    def __init__(self, file: PairingsFile, report: Callable[[ShowCode], None]) -> None:
        self._file, self._report = file, report
        self._code, self._guesses_left, self._shown_at = "", 0, -math.inf

    @property
    def expires_at(self) -> float:
        return self._shown_at + LIFE_S

    def show(self, now: float) -> None:
        """A code that is showing stays, and lasts no longer for it."""
        self.expire(now)
        if self._code:
            return
        with self._file.changing() as pairings:
            if pairings.unused_codes >= MOST_UNUSED_CODES:
                raise RefusedError(LOCKED, HTTPStatus.TOO_MANY_REQUESTS)
            if len(pairings.names) >= MOST_PAIRINGS:
                full = "Too many browsers are paired. Ask the technician to revoke some."
                raise RefusedError(full, HTTPStatus.TOO_MANY_REQUESTS)
            if pairings.unused_codes >= PROMPT_CODES and (left := self._shown_at + REST_S - now) > 0:
                wait = f"Too many codes went unused. Try again in {math.ceil(left / 60)} min."
                raise RefusedError(wait, HTTPStatus.TOO_MANY_REQUESTS)
            pairings.unused_codes += 1
        self._code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        self._guesses_left, self._shown_at = GUESSES, now
        self._report(ShowCode(self._code))

    def redeem(self, guess: str, name: str, now: float) -> str:
        """Returns the new pairing's token."""
        self.expire(now)
        if not self._code:
            raise RefusedError("No code is showing. Ask for a new one.", HTTPStatus.FORBIDDEN)
        if not secrets.compare_digest("".join(guess.split()).encode(), self._code.encode()):
            self._guesses_left -= 1
            if self._guesses_left:
                raise RefusedError("That is not the code on the room's display.", HTTPStatus.FORBIDDEN)
            self.withdraw()
            raise RefusedError("Too many wrong codes. Ask for a new one.", HTTPStatus.TOO_MANY_REQUESTS)
        self.withdraw()
        token = secrets.token_urlsafe(32)
        with self._file.changing() as pairings:
            taken = {each.casefold() for each in pairings.names.values()}
            numbered = (f"{name} {n}" if n > 1 else name for n in count(1))
            pairings.names[hash_of(token)] = next(each for each in numbered if each.casefold() not in taken)
            pairings.unused_codes = 0
        return token

    def expire(self, now: float) -> None:
        if now >= self.expires_at:
            self.withdraw()

    def withdraw(self) -> None:
        if self._code:
            self._code = ""
            self._report(ShowCode(""))
