"""Runs Parakeet's FastConformer over the open frames of a stream, with a cache of earlier ones."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from functools import partial

import numpy as np

from models.acoustic.adapter import Adapter, LowRank
from models.acoustic.cache import EncoderCache, LayerCache, Span
from models.acoustic.kernels import attention_weights, convolve, glu, layer_norm, strided_convolve, swish
from models.acoustic.projection import Projection, Projector
from models.acoustic.shape import (
    ATTENTION_REACH,
    CONVOLUTION_REACH,
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    MELS_PER_FRAME,
    WIDTH,
    revised_with,
)
from models.acoustic.store import ModelStore

Arrays = Mapping[str, np.ndarray]


def _linear(x: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    result = x.reshape(-1, x.shape[-1]) @ matrix[:-1]
    result += matrix[-1]
    return result.reshape(*x.shape[:-1], -1)


def subsample(features: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Subsamples MELS_PER_FRAME rows of features to a frame. The first frame's rows are only context."""
    patches = np.lib.stride_tricks.sliding_window_view(np.pad(features, 1), (3, 3))[::2, ::2]
    x = _linear(patches.reshape(*patches.shape[:2], 9), arrays["halve1"])
    for step in (2, 3):
        x = _linear(strided_convolve(np.maximum(x, 0, out=x), arrays[f"halve{step}"]), arrays[f"mix{step}"])
    return _linear(np.maximum(x[1:], 0).reshape(len(x) - 1, -1), arrays["embed"])


def classify(frames: np.ndarray, arrays: Arrays) -> np.ndarray:
    logits = _linear(frames, arrays["classify"])
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def _projected(project: Projector, by: Projection, change: LowRank | None, x: np.ndarray) -> np.ndarray:
    """A doctor's adapter is not merged, so that changing doctor copies and converts nothing."""
    result = project(x, by)
    if change:
        result += x @ change.down.T @ change.up.T
    return result


class Module(ABC):
    """A layer norm, an input projection, the subclass's own operation, and an output projection."""

    def __init__(self, arrays: Arrays, name: str, project: Projector, adapter: Adapter) -> None:
        self._arrays = {key.removeprefix(f"{name}."): arrays[key] for key in arrays if key.startswith(name)}
        self._in, self._out = (
            partial(_projected, project, Projection.named(side, arrays), adapter.get(side))
            for side in (f"{name}.in", f"{name}.out")
        )

    def __call__(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray:
        return self._out(self._transform(self._in(layer_norm(x, self._arrays["norm"])), cache, span))

    @abstractmethod
    def _transform(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray: ...


class FeedForward(Module):
    def _transform(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray:
        return swish(x)


class Attention(Module):
    def _transform(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray:
        queries = x[:, :WIDTH].reshape(-1, HEADS, HEAD_WIDTH).swapaxes(0, 1)
        attended = cache.attended.put(x[:, WIDTH:], span.oldest, span.end)
        keys, values = attended.reshape(-1, 2, HEADS, HEAD_WIDTH).transpose(1, 2, 0, 3)
        in_reach = slice(ATTENTION_REACH - len(attended) + 1, ATTENTION_REACH + len(x))
        for_content, for_distance = queries + self._arrays["biases"][:, :, None]
        weights = attention_weights(
            for_content @ keys.mT, for_distance @ self._arrays["distances"][:, in_reach].mT
        )
        return (weights @ values).swapaxes(0, 1).reshape(-1, WIDTH)


class Convolution(Module):
    def _transform(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray:
        gated = cache.convolved.put(glu(x), span.settled - CONVOLUTION_REACH, span.end)
        return swish(convolve(gated[-CONVOLUTION_REACH - len(x) :], self._arrays["taps"]))


class Layer:
    def __init__(self, arrays: Arrays, number: int, project: Projector, adapter: Adapter) -> None:
        self._norm = arrays[f"{number}.norm"]
        self._modules = (
            FeedForward(arrays, f"{number}.feed_forward1", project, adapter),
            Attention(arrays, f"{number}.attention", project, adapter),
            Convolution(arrays, f"{number}.convolution", project, adapter),
            FeedForward(arrays, f"{number}.feed_forward2", project, adapter),
        )

    def __call__(self, x: np.ndarray, cache: LayerCache, span: Span) -> np.ndarray:
        """`x` is the last frames of the span."""
        for module in self._modules:
            x = x + module(x, cache, span)
        return layer_norm(x, self._norm)


class AcousticModel:
    def __init__(self, store: ModelStore, threads: int) -> None:
        self.pieces, self.arrays, self._project = store.pieces(), store.arrays(), Projector(threads)
        self._layers = self._layers_with({})

    def with_adapter(self, adapter: Adapter) -> "AcousticModel":
        """The same weights in memory, with this doctor's adapter in place of any other's."""
        other = copy(self)
        other._layers = self._layers_with(adapter)
        return other

    def _layers_with(self, adapter: Adapter) -> list[Layer]:
        return [Layer(self.arrays, number, self._project, adapter) for number in range(LAYERS)]

    def run(self, features: np.ndarray, cache: EncoderCache) -> np.ndarray:
        """Log-probabilities (by frame and piece, blank last) of the open frames. Updates `cache`.

        `features` holds one frame's worth of context, then the open frames, then any that are new.
        """
        span = cache.span(unsettled=len(features) // MELS_PER_FRAME - 1)
        if span.end - span.oldest > ATTENTION_REACH:
            raise ValueError(f"a pass can span {ATTENTION_REACH} frames")
        skips = [
            max(0, cache.heard - revised - span.settled) for revised in revised_with(span.end - cache.heard)
        ]
        x = subsample(features[skips[0] * MELS_PER_FRAME :].astype(np.float32), self.arrays)
        for layer, layer_cache, skipped in zip(self._layers, cache.layers, skips, strict=True):
            x = layer(layer_cache.inputs.put(x, span.settled, span.end)[skipped:], layer_cache, span)
        cache.heard = span.end
        return classify(cache.outputs.put(x, span.settled, span.end), self.arrays)
