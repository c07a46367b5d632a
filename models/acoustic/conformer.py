"""The parts of Parakeet's FastConformer, for frames that carry on from remembered ones."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from models.acoustic.cache import LayerCache, Span
from models.acoustic.kernels import convolve, gate, halve, normalise, swish, weigh
from models.acoustic.projection import Projection, Projector
from models.acoustic.shape import ATTENTION_REACH, CONVOLUTION_REACH, HEAD_WIDTH, HEADS, WIDTH

Arrays = Mapping[str, np.ndarray]


def _linear(x: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    result = x.reshape(-1, x.shape[-1]) @ matrix[:-1]
    result += matrix[-1]
    return result.reshape(*x.shape[:-1], -1)


def embed(features: np.ndarray, arrays: Arrays) -> np.ndarray:
    """A frame for each MELS_PER_FRAME rows but the first, which are only context."""
    patches = np.lib.stride_tricks.sliding_window_view(np.pad(features, 1), (3, 3))[::2, ::2]
    x = _linear(patches.reshape(*patches.shape[:2], 9), arrays["halve1"])
    for step in (2, 3):
        x = _linear(halve(np.maximum(x, 0, out=x), arrays[f"halve{step}"]), arrays[f"mix{step}"])
    return _linear(np.maximum(x[1:], 0).reshape(len(x) - 1, -1), arrays["embed"])


def classify(frames: np.ndarray, arrays: Arrays) -> np.ndarray:
    logits = _linear(frames, arrays["classify"])
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


class Module(ABC):
    """A norm, a projection in, what is the module's own, and a projection out."""

    def __init__(self, arrays: Arrays, name: str, project: Projector) -> None:
        self._arrays = {key.removeprefix(f"{name}."): arrays[key] for key in arrays if key.startswith(name)}
        self._in, self._out = (
            Projection(*(self._arrays[f"{side}.{field}"] for field in Projection._fields))
            for side in ("in", "out")
        )
        self._project = project

    def __call__(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray:
        inner = self._project(normalise(x, self._arrays["norm"]), self._in)
        return self._project(self._own(inner, memory, span), self._out)

    @abstractmethod
    def _own(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray: ...


class FeedForward(Module):
    def _own(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray:
        return swish(x)


class Attention(Module):
    def _own(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray:
        queries = x[:, :WIDTH].reshape(-1, HEADS, HEAD_WIDTH).swapaxes(0, 1)
        attended = memory.attended.put(x[:, WIDTH:], span.oldest, span.end)
        keys, values = attended.reshape(-1, 2, HEADS, HEAD_WIDTH).transpose(1, 2, 0, 3)
        in_reach = slice(ATTENTION_REACH - len(attended) + 1, ATTENTION_REACH + len(x))
        for_content, for_distance = queries + self._arrays["biases"][:, :, None]
        weights = weigh(for_content @ keys.mT, for_distance @ self._arrays["distances"][:, in_reach].mT)
        return (weights @ values).swapaxes(0, 1).reshape(-1, WIDTH)


class Convolution(Module):
    def _own(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray:
        gated = memory.convolved.put(gate(x), span.settled - CONVOLUTION_REACH, span.end)
        return swish(convolve(gated[-CONVOLUTION_REACH - len(x) :], self._arrays["taps"]))


class Layer:
    def __init__(self, arrays: Arrays, number: int, project: Projector) -> None:
        self._norm = arrays[f"{number}.norm"]
        self._modules = (
            FeedForward(arrays, f"{number}.feed_forward1", project),
            Attention(arrays, f"{number}.attention", project),
            Convolution(arrays, f"{number}.convolution", project),
            FeedForward(arrays, f"{number}.feed_forward2", project),
        )

    def __call__(self, x: np.ndarray, memory: LayerCache, span: Span) -> np.ndarray:
        """`x` is the last frames of the span."""
        for module in self._modules:
            x = x + module(x, memory, span)
        return normalise(x, self._norm)
