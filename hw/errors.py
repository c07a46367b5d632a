"""How devices fail."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class DeviceError(Exception):
    """A device or a recording cannot be used. The message is one line for the user."""


@contextmanager
def library_chatter_muted() -> Iterator[None]:
    """ALSA and the MP3 decoder print their own complaints, which would bury our one line."""
    sys.stderr.flush()
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
