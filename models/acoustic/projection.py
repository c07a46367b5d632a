"""A quantised linear layer: seven-bit weights, and inputs that are quantised to eight bits as they come.

The tile keeps two 16-bit sums for a block, each over half of its inputs. By Cauchy and Schwarz, such a
sum is at most the length of its inputs times the length of its weights. Rounding holds both lengths
down, so that no sum can overflow, whatever the sound.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from models.acoustic.kernels import kernel
from models.acoustic.thread_pool import CLAIMED, FINISHED, ThreadPool, await_finished, fetch_add
from models.acoustic.tile import BLOCK, BLOCK_BYTES, COLUMNS, ROWS, STEP, add_tiles, host_instruction_set

# Eight-bit weights are no more accurate, and four-bit ones are far less so and save no multiplications.
LARGEST_WEIGHT, LARGEST_INPUT = 63, 127
LONGEST_WEIGHTS, LONGEST_INPUTS = 160, 204  # their product is under 2 ** 15
ROUNDING = 4  # the most that rounding adds to a vector's length
ZERO_POINT = 64  # added to the stored weights, since processors multiply an unsigned byte by a signed one
CHUNK_BYTES = 128 * 1024  # a thread claims this many bytes of weights at a time


class Projection(NamedTuple):
    weights: np.ndarray  # [panel of COLUMNS, block, step, column, STEP], in the order that they are read
    scales: np.ndarray
    bias: np.ndarray

    @classmethod
    def quantised(cls, weight: np.ndarray, bias: np.ndarray) -> "Projection":
        """Quantises a matrix of outputs by inputs."""
        halves = weight.reshape(len(weight), -1, BLOCK // STEP, 2, 2)
        longest = np.sqrt(np.einsum("obshi,obshi->obh", halves, halves).max(axis=(1, 2)))
        largest = np.abs(weight).max(axis=1)
        scales = np.maximum(largest / LARGEST_WEIGHT, longest / (LONGEST_WEIGHTS - ROUNDING)) + 1e-20
        whole = (np.rint(weight / scales[:, None]) + ZERO_POINT).astype(np.uint8)
        panels = whole.reshape(len(weight) // COLUMNS, COLUMNS, -1, BLOCK // STEP, STEP)
        return cls(np.ascontiguousarray(panels.transpose(0, 2, 3, 1, 4)), scales, bias)

    @classmethod
    def named(cls, name: str, arrays: Mapping[str, np.ndarray]) -> "Projection":
        return cls(*(arrays[f"{name}.{field}"] for field in cls._fields))

    def whole_numbers(self) -> np.ndarray:
        """The matrix of outputs by inputs, before each output is scaled."""
        by_output = self.weights.view(np.uint32).transpose(0, 3, 1, 2, 4).reshape(len(self.bias), -1)
        return np.ascontiguousarray(by_output).view(np.uint8) - np.float32(ZERO_POINT)


class Projector:
    """Applies projections, on several threads if they are large."""

    def __init__(self, threads: int) -> None:
        self._pool, self._least_share = ThreadPool(threads), host_instruction_set().least_share

    def __call__(self, frames: np.ndarray, by: Projection) -> np.ndarray:
        result = np.empty((len(frames), len(by.bias)), np.float32)
        helpers = len(frames) * by.weights.size // self._least_share - 1
        self._pool.run(multiply, *quantise_frames(frames), *by, result, helpers=helpers)
        return result


@kernel
def quantise_frames(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tile's inputs, offsets (which undo ZERO_POINT) and scales, each by [block, row], in whole tiles."""
    shape = frames.shape[1] // BLOCK, len(frames) + -len(frames) % ROWS
    inputs, offsets = np.zeros((*shape, BLOCK), np.int8), np.zeros((*shape, 2), np.int32)
    scales = np.zeros(shape, np.float32)
    first_half = (np.arange(BLOCK) % STEP < 2).astype(np.float32)
    for row in range(len(frames)):
        for block in range(shape[0]):
            values, whole = frames[row, block * BLOCK : (block + 1) * BLOCK], inputs[block, row]
            sizes = values.view(np.int32)  # without their signs, floats order as their bits do
            largest, squares, first_squares = np.int32(0), np.float32(0), np.float32(0)
            for n in range(BLOCK):
                largest = max(largest, np.int32(sizes[n] & 0x7FFFFFFF))
                squares += values[n] * values[n]
                first_squares += values[n] * values[n] * first_half[n]
            longest = np.sqrt(max(first_squares, squares - first_squares))
            scale = max(
                np.int32(largest).view(np.float32) / LARGEST_INPUT, longest / (LONGEST_INPUTS - ROUNDING)
            )
            gain, total, first_total = np.float32(1 / (scale + 1e-20)), np.float32(0), np.float32(0)
            for n in range(BLOCK):
                value = np.rint(values[n] * gain)
                whole[n] = np.int32(value)
                total += value
                first_total += value * first_half[n]
            first, both = -ZERO_POINT * int(first_total), -ZERO_POINT * int(total)
            offsets[block, row, 0], offsets[block, row, 1] = first & 0xFFFF | (both - first) << 16, both
            scales[block, row] = scale
    return inputs, offsets, scales


@kernel
def multiply(
    inputs: np.ndarray,
    offsets: np.ndarray,
    input_scales: np.ndarray,
    weights: np.ndarray,
    scales: np.ndarray,
    bias: np.ndarray,
    into: np.ndarray,
    counters: np.ndarray,
    is_caller: bool,
) -> None:
    """Fills `into`, on each thread of a pool. A weight is read once, however many frames there are."""
    totals = np.empty((input_scales.shape[1], COLUMNS), np.float32)
    chunk, first = max(1, CHUNK_BYTES // weights[0].size), 0
    while first < len(weights):
        first = fetch_add(counters, CLAIMED, chunk)
        for panel in range(first, min(first + chunk, len(weights))):
            _sum_panel(inputs, offsets, input_scales, weights[panel], totals)
            columns = slice(panel * COLUMNS, (panel + 1) * COLUMNS)
            gains, shifts = scales[columns], bias[columns]
            for row in range(len(into)):
                outputs, sums = into[row, columns], totals[row]
                for n in range(len(outputs)):
                    outputs[n] = sums[n] * gains[n] + shifts[n]
            fetch_add(counters, FINISHED, 1)
    if is_caller:
        await_finished(counters, len(weights))


@kernel
def _sum_panel(
    inputs: np.ndarray, offsets: np.ndarray, scales: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    blocks, rows = scales.shape
    totals[:] = 0
    for block in range(blocks):
        add_tiles(  # type: ignore[call-arg]  # numba supplies its first argument
            rows,
            weights.ctypes.data + block * BLOCK_BYTES,
            totals.ctypes.data,
            inputs.ctypes.data + block * inputs.strides[0],
            offsets.ctypes.data + block * offsets.strides[0],
            scales.ctypes.data + block * scales.strides[0],
        )
