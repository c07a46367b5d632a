"""A low-rank adapter (LoRA; Hu et al., 2021): a small learned change to the weights of the projections."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.acoustic.shape import PROJECTIONS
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
    return {name: _checked(name, stored[f"{name}.down"], stored[f"{name}.up"]) for name in names}


def _checked(name: str, down: np.ndarray, up: np.ndarray) -> LowRank:
    (outputs, inputs), (rank, _) = PROJECTIONS[name], down.shape
    change = LowRank(down.astype(np.float32), up.astype(np.float32))
    fits = (down.shape, up.shape) == ((rank, inputs), (outputs, rank))
    if not (fits and all(np.isfinite(matrix).all() for matrix in change)):
        raise ValueError(f"{name} does not fit the model")
    return change


def save_adapter(adapter: Adapter, path: Path) -> None:
    save_arrays(path, FORMAT, as_arrays(adapter))


def load_adapter(path: Path) -> Adapter:
    with stored_arrays(path, "adapter", [FORMAT]) as stored:
        return from_arrays(stored)
