"""Parakeet's FastConformer as one ONNX graph that can carry on from remembered frames.

In: `mel`, whose first frame's worth is only context; each layer's `keys`, `values` and `gated`
(the convolution's input) for the remembered frames; and the index tables of network.py.
Out: `log_probs`, and those three again with the new frames appended.
"""

from collections.abc import Callable

import numpy as np

from models.acoustic.onnx_writer import OnnxWriter
from models.acoustic.shape import ATTENTION_REACH, BANDS, CONVOLUTION_REACH, HEAD_WIDTH, HEADS, WIDTH

# Seven bits: with eight, AVX2 without VNNI overflows its 16-bit sums and every frame turns blank.
LARGEST_WEIGHT = 63
BATCH_NORM_EPSILON = 1e-5


def _ints(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def _distance_codes() -> np.ndarray:
    """The sinusoidal code of each place of a key relative to its query, earliest first."""
    distances = np.arange(ATTENTION_REACH, -ATTENTION_REACH - 1, -1)
    angles = np.outer(distances, 10_000.0 ** (-np.arange(0, WIDTH, 2) / WIDTH))
    codes = np.empty((len(distances), WIDTH), np.float32)
    codes[:, 0::2], codes[:, 1::2] = np.sin(angles), np.cos(angles)
    return codes


class Conformer:
    """Call `subsample`, then `layer` for each layer in turn, then `classify`."""

    def __init__(self, graph: OnnxWriter, tensor: Callable[[str], np.ndarray]) -> None:
        self._graph, self._op, self._tensor = graph, graph.op, tensor
        self._distance_codes = _distance_codes()
        graph.input("mel", np.float32, ["mels", BANDS])
        graph.input("first_distance", np.int64, [1])
        graph.input("last_distance", np.int64, [1])
        graph.input("distance_of_key", np.int64, [HEADS, "new", "all"])
        graph.input("taps", np.int64, ["new", 2 * CONVOLUTION_REACH + 1])

    def subsample(self) -> str:
        op = self._op

        def convolve(x: str, number: int, **shape: object) -> str:
            return op("Conv", x, *self._affine(f"encoder.subsampling.layers.{number}"), **shape)

        halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        x = op("Relu", convolve(op("Unsqueeze", "mel", _ints(0, 1)), 0, **halving))
        for depthwise in (2, 5):
            x = op("Relu", convolve(convolve(x, depthwise, group=256, **halving), depthwise + 1))
        weight, bias = self._affine("encoder.subsampling.linear", gain=WIDTH**0.5)
        x = op("Reshape", op("Transpose", x, perm=[0, 2, 1, 3]), _ints(-1, weight.shape[1]))
        without_context = op("Slice", x, _ints(1), _ints(ATTENTION_REACH + 1), _ints(0))
        return op("Gemm", without_context, weight, bias, transB=1)

    def layer(self, x: str, number: int) -> str:
        name = f"encoder.layers.{number}"
        x = self._op("Add", x, self._feed_forward(x, name, 1))
        x = self._op("Add", x, self._attend(x, name, number))
        x = self._op("Add", x, self._convolve(x, name, number))
        x = self._op("Add", x, self._feed_forward(x, name, 2))
        return self._normalise(x, f"{name}.norm_out")

    def classify(self, x: str) -> None:
        logits = self._op("Gemm", x, *self._matrix("ctc_head"), transB=1)
        self._graph.output("log_probs", self._op("LogSoftmax", logits, axis=1))

    def _feed_forward(self, x: str, layer: str, which: int) -> str:
        name = f"{layer}.feed_forward{which}"
        x = self._normalise(x, f"{layer}.norm_feed_forward{which}")
        x = self._swish(self._project(x, *self._matrix(f"{name}.linear1")))
        return self._project(x, *self._matrix(f"{name}.linear2", gain=0.5))

    def _attend(self, x: str, layer: str, number: int) -> str:
        op, name, gain = self._op, f"{layer}.self_attn", HEAD_WIDTH**-0.5
        x = self._normalise(x, f"{layer}.norm_self_att")

        def by_head(part: str, gain: float = 1.0) -> str:
            flat = self._project(x, *self._matrix(f"{name}.{part}_proj", gain))
            return op("Transpose", op("Reshape", flat, _ints(-1, HEADS, HEAD_WIDTH)), perm=[1, 0, 2])

        queries = by_head("q", gain)
        keys = self._remember(f"keys_{number}", by_head("k"), [HEADS, "old", HEAD_WIDTH])
        values = self._remember(f"values_{number}", by_head("v"), [HEADS, "old", HEAD_WIDTH])

        def likeness(bias: str, others: str) -> str:
            biased = op("Add", queries, self._tensor(f"{name}.{bias}")[:, None] * gain)
            return op("FusedMatMul", biased, others, transB=1, domain="com.microsoft")

        distances = self._distance_codes @ self._tensor(f"{name}.relative_k_proj.weight").T
        distances = distances.reshape(-1, HEADS, HEAD_WIDTH).swapaxes(0, 1)
        in_reach = op("Slice", distances, "first_distance", "last_distance", _ints(1))
        by_place = op("GatherElements", likeness("bias_v", in_reach), "distance_of_key", axis=2)
        attention = op("Softmax", op("Add", likeness("bias_u", keys), by_place), axis=2)
        mixed = op("Transpose", op("MatMul", attention, values), perm=[1, 0, 2])
        return self._project(op("Reshape", mixed, _ints(-1, WIDTH)), *self._matrix(f"{name}.o_proj"))

    def _convolve(self, x: str, layer: str, number: int) -> str:
        op, name = self._op, f"{layer}.conv"
        x = self._normalise(x, f"{layer}.norm_conv")
        weight, bias = self._matrix(f"{name}.pointwise_conv1")
        value = self._project(x, weight[:WIDTH], bias[:WIDTH])
        gate = op("Sigmoid", self._project(x, weight[WIDTH:], bias[WIDTH:]))
        gated = self._remember(f"gated_{number}", op("Mul", value, gate), [CONVOLUTION_REACH, WIDTH])

        # The batch norm is folded into the depthwise kernel, and the kernel is applied to gathered
        # taps, because onnxruntime's Conv is slow with a thousand groups.
        kernel, bias = self._matrix(f"{name}.depthwise_conv")
        scale, shift = self._affine(f"{name}.norm")
        scale = scale / np.sqrt(self._tensor(f"{name}.norm.running_var") + BATCH_NORM_EPSILON)
        shift = shift + (bias - self._tensor(f"{name}.norm.running_mean")) * scale
        taps = op("Gather", op("Pad", gated, _ints(0, 0, CONVOLUTION_REACH, 0)), "taps")
        x = op("ReduceSum", op("Mul", taps, kernel.T * scale), _ints(1), keepdims=0)
        return self._project(self._swish(op("Add", x, shift)), *self._matrix(f"{name}.pointwise_conv2"))

    def _remember(self, name: str, new: str, shape: list[int | str]) -> str:
        joined = self._op("Concat", self._graph.input(name, np.float32, shape), new, axis=-2)
        self._graph.output(f"all_{name}", joined)
        return joined

    def _project(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        step = np.maximum(np.abs(weight).max(axis=1), 1e-10) / LARGEST_WEIGHT
        whole = np.rint(weight.T / step).astype(np.int8)
        zero = np.zeros(len(step), np.int8)
        return self._op("DynamicQuantizeMatMul", x, whole, step, zero, bias, domain="com.microsoft")

    def _normalise(self, x: str, name: str) -> str:
        return self._op("LayerNormalization", x, *self._affine(name))

    def _swish(self, x: str) -> str:
        return self._op("QuickGelu", x, alpha=1.0, domain="com.microsoft")

    def _affine(self, name: str, gain: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        return self._tensor(f"{name}.weight") * gain, self._tensor(f"{name}.bias") * gain

    def _matrix(self, name: str, gain: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        weight, bias = self._affine(name, gain)
        return weight.reshape(len(weight), -1), bias
