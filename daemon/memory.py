"""This process's memory, which must stay level for months."""

import ctypes
import os
from pathlib import Path


def memory_mb(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def return_free_memory() -> None:
    """Building the search tables frees 200 MB in pieces, which the C library would otherwise keep."""
    ctypes.CDLL(None).malloc_trim(0)
