"""A minimal perfect hash, by hashing and displacing: n keys take exactly n slots, and a look-up one probe."""

from typing import NamedTuple

import numpy as np
from numba import njit

from daemon.asr.decoder.kernels import inlined

ABSENT = -1
KEYS_PER_BUCKET = 2


class PerfectHash(NamedTuple):
    seeds: np.ndarray  # for each bucket, the seed that sends its keys to slots of their own
    keys: np.ndarray  # the key in each slot, to detect keys that are absent


@inlined
def scatter(key: int, seed: int, size: int) -> int:
    """Hashes a key to a number below `size`."""
    mixed = (np.uint64(key) + np.uint64(seed) * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x94D049BB133111EB)
    return np.int64((mixed >> np.uint64(32)) * np.uint64(size) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def find_slot(table: PerfectHash, key: int) -> int:
    slot = scatter(key, table.seeds[scatter(key, 0, len(table.seeds))], len(table.keys))
    return slot if table.keys[slot] == key else ABSENT


def build_hash(keys: np.ndarray) -> PerfectHash:
    """Needs at least one key, all different and none negative."""
    count = len(keys) // KEYS_PER_BUCKET + 1
    buckets = _buckets_of(keys, count)
    sizes = np.bincount(buckets, minlength=count)
    table = PerfectHash(np.zeros(count, np.int32), np.full(len(keys), ABSENT, np.int64))
    _displace(table, keys[np.argsort(buckets)], np.append(0, np.cumsum(sizes)), np.argsort(-sizes))
    return table


@njit(cache=True)
def _buckets_of(keys: np.ndarray, count: int) -> np.ndarray:
    return np.array([scatter(key, 0, count) for key in keys])


@njit(cache=True)
def _displace(table: PerfectHash, keys: np.ndarray, starts: np.ndarray, fullest_first: np.ndarray) -> None:
    """For each bucket, try seeds until all its keys land in free slots."""
    for bucket in fullest_first:
        first, placed, seed = starts[bucket], starts[bucket], 1
        while placed < starts[bucket + 1]:
            slot = scatter(keys[placed], seed, len(keys))
            if table.keys[slot] == ABSENT:
                table.keys[slot] = keys[placed]
                placed += 1
            else:
                for undone in range(first, placed):
                    table.keys[scatter(keys[undone], seed, len(keys))] = ABSENT
                placed, seed = first, seed + 1
        table.seeds[bucket] = seed
