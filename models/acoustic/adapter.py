"""A low-rank adapter (LoRA; Hu et al., 2021): a small learned change to the weights of the projections."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.arrays import save_arrays, stored_arrays
from models.files import SHIPPED

SHIPPED_ADAPTER, FORMAT = SHIPPED / "adapter.npz", 1


class LowRank(NamedTuple):
    """A projection's weights change by `up @ down`."""

    down: np.ndarray  # rank by inputs
    up: np.ndarray  # outputs by rank


Adapter = Mapping[str, LowRank]  # by the projection's name, such as "3.attention.in"


def as_arrays(adapter: Adapter) -> dict[str, np.ndarray]:
    return {
        f"{name}.{field}": matrix.astype(np.float16)
        for name, change in adapter.items()
        for field, matrix in change._asdict().items()
    }


def from_arrays(stored: Mapping[str, np.ndarray]) -> Adapter:
    names = (key.removesuffix(".down") for key in stored if key.endswith(".down"))
    return {
        name: LowRank(*(stored[f"{name}.{field}"].astype(np.float32) for field in LowRank._fields))
        for name in names
    }


def save_adapter(adapter: Adapter, path: Path) -> None:
    save_arrays(path, FORMAT, as_arrays(adapter))


def load_adapter(path: Path) -> Adapter:
    with stored_arrays(path, "adapter", [FORMAT]) as stored:
        return from_arrays(stored)
