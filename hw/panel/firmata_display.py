"""luma's transport for an SSD1306 behind Firmata, where a whole frame takes 0.4 s.

luma hands over whole frames. Only the latest is kept, and what differs from the panel's memory is given
out in small pieces, between which the line is free for the light.
"""

from collections import deque

import numpy as np

from hw.panel import firmata

WIDTH = 128  # bytes in a page, each a column of 8 pixels
COMMANDS, PIXELS = b"\x00", b"\x40"
SET_COLUMNS, SET_PAGES, TURN_OFF, TURN_ON, DO_NOTHING = 0x21, 0x22, 0xAE, 0xAF, 0xE3
PIECE = firmata.MOST_I2C_BYTES - len(PIXELS)
WORTH_A_JUMP = 10  # fewer unchanged bytes cost less to send again than a new position does
STALE = -1  # marks a byte of the panel that must not be seen: it is unknown, or holds words being wiped


class FirmataDisplay:
    def __init__(self, address: int, height: int) -> None:
        self._address = address
        self._wanted = np.zeros(WIDTH * height // 8, np.uint8)
        self._held = np.full(len(self._wanted), STALE)
        self._cursor = 0  # just after the last byte sent
        self._is_due_on = False
        # The panel outlives a reboot of the board, and may still be waiting for a command's two arguments.
        self._commands = deque([bytes([DO_NOTHING, DO_NOTHING])])

    def command(self, *command: int) -> None:
        if command[0] == TURN_ON:
            self._is_due_on = True
        elif command[0] != SET_COLUMNS:
            self._commands.append(bytes(command))

    def data(self, frame: list[int]) -> None:
        self._wanted[:] = frame

    def hide_until_redrawn(self) -> None:
        self._held[self._held != self._wanted] = STALE
        self._commands.append(bytes([TURN_OFF]))
        self._is_due_on = True

    def off(self) -> bytes:
        return self._write(COMMANDS, bytes([TURN_OFF]))

    def next_piece(self) -> bytes:
        """Whole Firmata messages, of 84 bytes at most, which must be sent. Empty when nothing is left."""
        if self._commands:
            return self._write(COMMANDS, self._commands.popleft())
        if self._is_due_on and STALE not in self._held:
            self._is_due_on = False
            return self._write(COMMANDS, bytes([TURN_ON]))
        changed = np.flatnonzero(self._held != self._wanted)
        return self._next_pixels(changed) if len(changed) else b""

    def _next_pixels(self, changed: np.ndarray) -> bytes:
        # The search wraps round from the cursor, so that a lively level bar cannot starve the rows below it.
        start = int(changed[np.searchsorted(changed, self._cursor) % len(changed)])
        page, column = divmod(start, WIDTH)
        if page * WIDTH < self._cursor <= start < self._cursor + WORTH_A_JUMP:
            start, jump = self._cursor, b""
        else:
            jump = self._write(COMMANDS, bytes([SET_COLUMNS, column, WIDTH - 1, SET_PAGES, page, page]))
        self._cursor = int(changed[changed < min(start + PIECE, (page + 1) * WIDTH)][-1]) + 1
        self._held[start : self._cursor] = pixels = self._wanted[start : self._cursor]
        return jump + self._write(PIXELS, pixels.tobytes())

    def _write(self, kind: bytes, payload: bytes) -> bytes:
        return firmata.write_i2c(self._address, kind + payload)
