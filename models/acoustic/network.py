"""Runs the converted model over the open frames of a stream."""

import numpy as np

from models.acoustic.cache import EncoderCache
from models.acoustic.conformer import Layer, classify, embed
from models.acoustic.projection import Projector
from models.acoustic.shape import ATTENTION_REACH, LAYERS, MELS_PER_FRAME, OPEN_FRAMES
from models.acoustic.store import ModelStore

# The old frames that each layer runs again. Low layers hear sounds, which later sound soon stops changing.
REVISED = np.linspace(8, OPEN_FRAMES, LAYERS).astype(int).tolist()


class AcousticModel:
    def __init__(self, store: ModelStore, threads: int) -> None:
        self.pieces, self._arrays = store.pieces(), store.arrays()
        project = Projector(threads)
        self._layers = [Layer(self._arrays, number, project) for number in range(LAYERS)]

    def run(self, features: np.ndarray, memory: EncoderCache) -> np.ndarray:
        """Log-probabilities (by frame and piece, blank last) of the unsettled frames. `memory` learns them.

        `features` holds one frame's worth of context, then the open frames, then any that are new.
        """
        span = memory.span(unsettled=len(features) // MELS_PER_FRAME - 1)
        if span.end - span.oldest > ATTENTION_REACH:
            raise ValueError(f"a pass can span {ATTENTION_REACH} frames")
        skips = [max(0, memory.heard - revised - span.settled) for revised in REVISED]
        x = embed(features[skips[0] * MELS_PER_FRAME :].astype(np.float32), self._arrays)
        for layer, remembered, skipped in zip(self._layers, memory.layers, skips, strict=True):
            x = layer(remembered.inputs.put(x, span.settled, span.end)[skipped:], remembered, span)
        memory.heard = span.end
        return classify(x, self._arrays)
