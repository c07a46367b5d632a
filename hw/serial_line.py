"""A serial port that never blocks, and knows how long its bytes take on the wire."""

import os
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from hw.errors import DeviceError


class SerialLine:
    """`framing` is data bits, parity and stop bits, such as 8N1."""

    def __init__(self, port: str, baud: int, framing: str = "8N1") -> None:
        self._name = port
        bits, parity, stop_bits = int(framing[0]), framing[1], int(framing[2])
        self.byte_s = (1 + bits + (parity != "N") + stop_bits) / baud
        self._idle_at = 0.0
        with self._failing():
            self._port = serial.Serial(port, baud, bits, parity, stop_bits, timeout=0, exclusive=True)

    def fileno(self) -> int:
        return self._port.fileno()

    @property
    def busy_s(self) -> float:
        """How long until all that was written has left. The kernel would queue far more than is wise."""
        return max(0.0, self._idle_at - time.monotonic())

    def write(self, data: bytes) -> None:
        with self._failing():
            if os.write(self.fileno(), data) < len(data):  # pyserial's own write spins on a full port
                raise DeviceError(f"{self._name} takes no more bytes")
        self._idle_at = time.monotonic() + self.busy_s + len(data) * self.byte_s

    def read(self) -> bytes:
        """Returns the bytes that have arrived, if any."""
        with self._failing():
            return self._port.read(4096)

    def close(self) -> None:
        with suppress(OSError, termios.error):
            self._port.close()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise DeviceError(f"{self._name} is absent, in use or unplugged: {error}") from None
