"""Turns Parakeet's checkpoint into the network's arrays, one at a time.

Where a linear layer stays in floating point, its bias is the last row of its matrix.
"""

from collections.abc import Callable, Iterator

import numpy as np

from models.acoustic.adapter import Adapter
from models.acoustic.projection import Projection
from models.acoustic.shape import ATTENTION_REACH, HEAD_WIDTH, HEADS, LAYERS, WIDTH

BATCH_NORM_EPSILON = 1e-5
Arrays = Iterator[tuple[str, np.ndarray]]
Linear = tuple[np.ndarray, np.ndarray]  # weights and bias


def _distance_codes() -> np.ndarray:
    """The sinusoidal code of each place of a key relative to its query, earliest first."""
    distances = np.arange(ATTENTION_REACH, -ATTENTION_REACH - 1, -1)
    angles = np.outer(distances, 10_000.0 ** (-np.arange(0, WIDTH, 2) / WIDTH))
    codes = np.empty((len(distances), WIDTH), np.float32)
    codes[:, 0::2], codes[:, 1::2] = np.sin(angles), np.cos(angles)
    return codes


class Conversion:
    def __init__(self, tensor: Callable[[str], np.ndarray], adapter: Adapter) -> None:
        self._tensor, self._adapter = tensor, adapter

    def arrays(self) -> Arrays:
        yield from self._subsampling()
        for number in range(LAYERS):
            source = f"encoder.layers.{number}"
            yield from self._feed_forward(source, f"{number}.feed_forward1", 1)
            yield from self._attention(source, f"{number}.attention")
            yield from self._convolution(source, f"{number}.convolution")
            yield from self._feed_forward(source, f"{number}.feed_forward2", 2)
            yield f"{number}.norm", self._norm(f"{source}.norm_out")
        yield "classify", np.column_stack(self._linear("ctc_head")).T

    def _subsampling(self) -> Arrays:
        for name, number in {"halve1": 0, "halve2": 2, "mix2": 3, "halve3": 5, "mix3": 6}.items():
            yield name, np.column_stack(self._linear(f"encoder.subsampling.layers.{number}")).T
        weight, bias = self._linear("encoder.subsampling.linear", gain=WIDTH**0.5)
        channels_last = weight.reshape(WIDTH, 256, -1).swapaxes(1, 2).reshape(WIDTH, -1)
        yield "embed", np.column_stack([channels_last, bias]).T

    def _feed_forward(self, layer: str, name: str, which: int) -> Arrays:
        source = f"{layer}.feed_forward{which}"
        yield f"{name}.norm", self._norm(f"{layer}.norm_feed_forward{which}")
        yield from self._projection(f"{name}.in", self._linear(f"{source}.linear1"))
        yield from self._projection(f"{name}.out", self._linear(f"{source}.linear2", gain=0.5))

    def _attention(self, layer: str, name: str) -> Arrays:
        source, gain = f"{layer}.self_attn", HEAD_WIDTH**-0.5
        yield f"{name}.norm", self._norm(f"{layer}.norm_self_att")
        queries = self._linear(f"{source}.q_proj", gain)
        yield from self._projection(
            f"{name}.in", queries, *(self._linear(f"{source}.{n}_proj") for n in "kv")
        )
        yield f"{name}.biases", np.stack([self._tensor(f"{source}.bias_{n}") * gain for n in "uv"])
        distances = _distance_codes() @ self._tensor(f"{source}.relative_k_proj.weight").T
        yield f"{name}.distances", distances.reshape(-1, HEADS, HEAD_WIDTH).swapaxes(0, 1)
        yield from self._projection(f"{name}.out", self._linear(f"{source}.o_proj"))

    def _convolution(self, layer: str, name: str) -> Arrays:
        source = f"{layer}.conv"
        yield f"{name}.norm", self._norm(f"{layer}.norm_conv")
        yield from self._projection(f"{name}.in", self._linear(f"{source}.pointwise_conv1"))
        # The batch norm is folded into the kernel before it.
        taps, bias = self._linear(f"{source}.depthwise_conv")
        scale, shift = self._norm(f"{source}.norm")
        scale = scale / np.sqrt(self._tensor(f"{source}.norm.running_var") + BATCH_NORM_EPSILON)
        shift = shift + (bias - self._tensor(f"{source}.norm.running_mean")) * scale
        yield f"{name}.taps", np.vstack([taps.T * scale, shift])
        yield from self._projection(f"{name}.out", self._linear(f"{source}.pointwise_conv2"))

    def _projection(self, name: str, *parts: Linear) -> Arrays:
        """Quantises linear layers that take the same input as one projection, with the adapter merged."""
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        if change := self._adapter.get(name):
            weight += change.up @ change.down
        for field, array in Projection.quantised(weight, bias)._asdict().items():
            yield f"{name}.{field}", array

    def _norm(self, name: str) -> np.ndarray:
        return np.stack([self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")])

    def _linear(self, name: str, gain: float = 1.0) -> Linear:
        weight, bias = (self._tensor(f"{name}.{part}") * gain for part in ("weight", "bias"))
        return weight.reshape(len(weight), -1), bias
