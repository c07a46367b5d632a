"""ALSA's linear sample formats."""

import re
from collections.abc import Callable

import numpy as np

INTEGER = re.compile(r"(?P<sign>[SU])(?P<bits>\d+)(?:_(?P<packed>3)?(?P<order>[LB])E)?")
FLOATS = {"FLOAT_LE": "<f4", "FLOAT_BE": ">f4", "FLOAT64_LE": "<f8", "FLOAT64_BE": ">f8"}


def sample_decoder(format_name: str) -> Callable[[bytes], np.ndarray] | None:
    """A function from bytes to samples between -1 and 1, or None if the format is not linear."""
    if format_name in FLOATS:
        return lambda data: np.frombuffer(data, FLOATS[format_name]).astype(np.float32)
    layout = INTEGER.fullmatch(format_name)
    if layout is None:
        return None
    bits = int(layout["bits"])
    width = 3 if layout["packed"] else bits // 8 if bits <= 16 else 4
    place_values = 256 ** np.arange(width)[:: -1 if layout["order"] == "B" else 1]
    half = 2 ** (bits - 1)

    def decode(data: bytes) -> np.ndarray:
        stored = np.frombuffer(data, np.uint8).reshape(-1, width) @ place_values
        unsigned = (stored + (half if layout["sign"] == "S" else 0)) % (2 * half)  # spare high bits go too
        return (unsigned / half - 1).astype(np.float32)

    return decode
