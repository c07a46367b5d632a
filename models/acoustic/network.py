"""Runs the converted model on onnxruntime."""

import os
from dataclasses import dataclass

import numpy as np

from models.acoustic.shape import (
    ATTENTION_REACH,
    CONVOLUTION_REACH,
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    MELS_PER_FRAME,
    WIDTH,
)
from models.acoustic.store import FETCH_AGAIN, GRAPH, ModelStore
from models.files import ModelError

ATTENDED = [f"{kind}_{layer}" for layer in range(LAYERS) for kind in ("keys", "values")]
CONVOLVED = [f"gated_{layer}" for layer in range(LAYERS)]


@dataclass(frozen=True)
class Memory:
    """What each layer knows of earlier frames."""

    tensors: dict[str, np.ndarray]

    @classmethod
    def empty(cls) -> "Memory":
        attended = dict.fromkeys(ATTENDED, np.zeros((HEADS, 0, HEAD_WIDTH), np.float32))
        return cls(attended | dict.fromkeys(CONVOLVED, np.zeros((CONVOLUTION_REACH, WIDTH), np.float32)))

    @property
    def frames(self) -> int:
        return self.tensors[ATTENDED[0]].shape[1]

    def trimmed(self, *, drop_newest: int, keep: int) -> "Memory":
        """A pass's memory made fit for the next: without its open frames, and at most `keep` long."""
        end = self.frames - drop_newest
        attended = {name: self.tensors[name][:, max(0, end - keep) : end] for name in ATTENDED}
        end = len(self.tensors[CONVOLVED[0]]) - drop_newest
        return Memory(
            attended | {name: self.tensors[name][end - CONVOLUTION_REACH : end] for name in CONVOLVED}
        )


class Network:
    def __init__(self, store: ModelStore, threads: int) -> None:
        # onnxruntime reads this as it loads. Without it, it stores usage events and posts them.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self.pieces = store.pieces()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # faults arrive as exceptions
        options.enable_mem_pattern = False  # it would keep a plan for every length of pass
        options.add_session_config_entry("session.force_spinning_stop", "1")  # rest between passes
        try:
            self._session = onnxruntime.InferenceSession(
                store.folder / GRAPH, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"onnxruntime cannot load {store.folder}; {FETCH_AGAIN}") from error

    def run(self, features: np.ndarray, memory: Memory) -> tuple[np.ndarray, Memory]:
        """Log-probabilities (frames by pieces, the blank last), and the memory with those frames added.

        The first MELS_PER_FRAME rows of `features` are context, and give no frame.
        """
        new = len(features) // MELS_PER_FRAME - 1
        total = memory.frames + new
        distance_of_key = np.arange(total) + np.arange(new - 1, -1, -1)[:, None]
        inputs = {
            "mel": features,
            "first_distance": np.array([ATTENTION_REACH - (total - 1)]),
            "last_distance": np.array([ATTENTION_REACH + new]),
            "distance_of_key": np.tile(distance_of_key, (HEADS, 1, 1)),
            "taps": np.arange(new)[:, None] + np.arange(2 * CONVOLUTION_REACH + 1),
        }
        wanted = ["log_probs", *(f"all_{name}" for name in memory.tensors)]
        log_probs, *tensors = self._session.run(wanted, inputs | memory.tensors)
        return log_probs, Memory(dict(zip(memory.tensors, tensors, strict=True)))
