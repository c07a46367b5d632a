"""The acoustic network in PyTorch, with an adapter to train. It runs all the passes of a stream at once.

A tensor is [pass, frame, feature]. In each layer, a pass holds the older frames that the layer revises,
and then the new ones. Its first `hop` frames are those that no later pass revises.

The frozen projections run on the box's own integer kernels, forwards and backwards. So training needs no
checkpoint, little memory, and no processor with bfloat16.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.acoustic.adapter import Adapter, LowRank
from models.acoustic.network import subsample
from models.acoustic.projection import Projection, Projector
from models.acoustic.shape import (
    ATTENTION_REACH,
    CONVOLUTION_REACH,
    HEAD_WIDTH,
    HEADS,
    OPEN_FRAMES,
    REMEMBERED_FRAMES,
    WIDTH,
)


@dataclass(frozen=True)
class Layout:
    """Which frames one layer computes in each pass."""

    passes: int
    hop: int
    revised: int

    @cached_property
    def frames(self) -> Tensor:
        """The number of each frame, by pass. The first passes have some that lie before the start."""
        return torch.arange(self.passes)[:, None] * self.hop + torch.arange(-self.revised, self.hop)

    @cached_property
    def attention(self) -> tuple[slice, Tensor, Tensor]:
        """The rows of the table of distances, each key's index into those, and a mask to add to the scores.

        The keys are every frame as it was last computed, and then the pass's own.
        """
        last_computed = self.frames[:, : self.hop].flatten().expand(self.passes, -1)
        oldest = (self.frames[:, self.revised, None] - OPEN_FRAMES - REMEMBERED_FRAMES).clamp(min=0)
        is_seen = torch.cat([last_computed < self.frames[:, :1], self.frames >= 0], dim=1)
        keys = torch.cat([last_computed, self.frames], dim=1)
        is_seen &= keys >= oldest
        behind = min(OPEN_FRAMES + REMEMBERED_FRAMES + self.hop, self.passes * self.hop + self.revised)
        ahead = self.hop + self.revised
        index = (keys[:, None] - self.frames[..., None]).clamp(-behind, ahead) + behind
        rows = slice(ATTENTION_REACH - behind, ATTENTION_REACH + ahead + 1)
        return rows, index.expand(HEADS, -1, -1, -1), torch.where(is_seen, 0.0, -1e9)[:, None]

    def with_earlier(self, x: Tensor, count: int) -> Tensor:
        """Puts before each pass the `count` frames that precede it, as they were last computed."""
        if not count:
            return x
        last_computed = functional.pad(x[:, : self.hop].flatten(0, 1), (0, 0, count, 0))
        index = torch.arange(self.passes)[:, None] * self.hop + torch.arange(count)
        return torch.cat([last_computed.index_select(0, index.flatten()).unflatten(0, index.shape), x], dim=1)


class FrozenProjection:
    def __init__(self, forwards: Projection) -> None:
        # The outputs' scales differ widely, so they go on the gradient, and not into the transposed weights.
        whole = forwards.whole_numbers()
        backwards = Projection.quantised(np.ascontiguousarray(whole.T), np.zeros(whole.shape[1], np.float32))
        self.outputs, self.inputs = whole.shape
        self._forwards, self._backwards, self._project = forwards, backwards, Projector(threads=1)

    def forward(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self._project(x.detach().contiguous().numpy(), self._forwards))

    def backward(self, gradient: Tensor) -> Tensor:
        scaled = np.multiply(gradient.numpy(), self._forwards.scales, order="C")
        return torch.from_numpy(self._project(scaled, self._backwards))


class _ThroughFrozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, projection: FrozenProjection) -> Tensor:
        context.projection = projection
        return projection.forward(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.projection.backward(gradient), None


class TrainableNetwork:
    """Mirrors models/acoustic/network.py. `arrays` are a converted model's."""

    def __init__(self, arrays: Mapping[str, np.ndarray], rank: int) -> None:
        names = [key.removesuffix(".weights") for key in arrays if key.endswith(".weights")]
        self._arrays = arrays
        self._frozen = {name: FrozenProjection(Projection.named(name, arrays)) for name in names}
        self._tensors = {key: torch.tensor(each) for key, each in arrays.items() if each.dtype == np.float32}
        random = torch.Generator().manual_seed(0)
        self._adapter = {
            name: (
                (torch.randn(rank, each.inputs, generator=random) / each.inputs**0.5).requires_grad_(),
                torch.zeros(each.outputs, rank, requires_grad=True),
            )
            for name, each in self._frozen.items()
        }

    @property
    def parameters(self) -> list[Tensor]:
        return [matrix for pair in self._adapter.values() for matrix in pair]

    def start_from(self, adapter: Adapter) -> None:
        for name, (down, up) in adapter.items():
            self._adapter[name] = torch.tensor(down, requires_grad=True), torch.tensor(up, requires_grad=True)

    def adapter(self) -> Adapter:
        return {
            name: LowRank(*(matrix.detach().numpy().copy() for matrix in pair))
            for name, pair in self._adapter.items()
        }

    def run(self, features: np.ndarray, hop: int, revised: Sequence[int]) -> Tensor:
        """Each pass's log-probabilities. `features` holds a frame of context, then a whole number of hops."""
        x = torch.from_numpy(subsample(features, self._arrays)).view(-1, hop, WIDTH)
        layouts = {count: Layout(len(x), hop, count) for count in (0, *revised)}
        layout = layouts[0]
        for number, count in enumerate(revised):
            x, layout = layout.with_earlier(x, count - layout.revised), layouts[count]
            x = x + self._feed_forward(x, f"{number}.feed_forward1")
            x = x + self._attention(x, f"{number}.attention", layout)
            x = x + self._convolution(x, f"{number}.convolution", layout)
            x = self._norm(x + self._feed_forward(x, f"{number}.feed_forward2"), str(number))
        matrix = self._tensors["classify"]
        return (x @ matrix[:-1] + matrix[-1]).log_softmax(dim=2)

    def _feed_forward(self, x: Tensor, name: str) -> Tensor:
        return self._project(functional.silu(self._enter(x, name)), f"{name}.out")

    def _attention(self, x: Tensor, name: str, layout: Layout) -> Tensor:
        queries, keys, values = (
            self._enter(x, name).unflatten(2, (3, HEADS, HEAD_WIDTH)).permute(2, 3, 0, 1, 4)
        )
        for_content, for_distance = (
            queries + each[:, None, None] for each in self._tensors[f"{name}.biases"]
        )
        old_keys, old_values = (each[:, :, : layout.hop].flatten(1, 2) for each in (keys, values))
        rows, index, mask = layout.attention

        def by_head(each_pass: Tensor, shared: Tensor) -> Tensor:
            return (each_pass.flatten(1, 2) @ shared).unflatten(1, layout.frames.shape)

        by_content = torch.cat([by_head(for_content, old_keys.mT), for_content @ keys.mT], dim=3)
        by_distance = by_head(for_distance, self._tensors[f"{name}.distances"][:, rows].mT).gather(3, index)
        old, own = (
            (by_content + by_distance + mask).softmax(dim=3).split([old_keys.shape[1], x.shape[1]], dim=3)
        )
        attended = by_head(old, old_values) + own @ values
        return self._project(attended.permute(1, 2, 0, 3).flatten(2), f"{name}.out")

    def _convolution(self, x: Tensor, name: str, layout: Layout) -> Tensor:
        gated = functional.glu(self._enter(x, name)) * (layout.frames >= 0)[..., None]
        padded = functional.pad(layout.with_earlier(gated, CONVOLUTION_REACH), (0, 0, 0, CONVOLUTION_REACH))
        taps = self._tensors[f"{name}.taps"]
        # As a picture with its channels last, the only layout that PyTorch convolves quickly.
        picture, kernel = padded[:, :, None].permute(0, 3, 1, 2), taps[:-1].T[:, None, :, None]
        convolved = functional.conv2d(picture, kernel, taps[-1], groups=WIDTH)[..., 0].mT
        return self._project(functional.silu(convolved), f"{name}.out")

    def _enter(self, x: Tensor, name: str) -> Tensor:
        return self._project(self._norm(x, name), f"{name}.in")

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, [WIDTH], *self._tensors[f"{name}.norm"])

    def _project(self, x: Tensor, name: str) -> Tensor:
        (down, up), rows = self._adapter[name], x.flatten(0, 1)
        result = _ThroughFrozen.apply(rows, self._frozen[name])  # type: ignore[no-untyped-call]
        return result.addmm_(rows @ down.T, up.T).unflatten(0, x.shape[:2])


def joined(passes: Tensor, hop: int, look_ahead: int) -> Tensor:
    """One row for each frame, from the first pass in which at least `look_ahead` frames came after it."""
    first = passes.shape[1] - hop - look_ahead
    rows = torch.cat([passes[:, first : first + hop].flatten(0, 1), passes[-1, first + hop :]])
    return rows[look_ahead:]
