"""Gradient descent on the CTC loss, with an example on each thread."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from models.acoustic.example import Example
from models.files import written_whole
from models.training.network import TrainableNetwork, joined

EARLY_WEIGHT = 0.3  # of the loss on open frames, from which most words are shown
LONGEST_GRADIENT = 1.0
WARM_UP, COOL_DOWN = 0.03, 0.5  # the shares of a run in which the learning rate rises, and falls


class Trainer:
    def __init__(self, network: TrainableNetwork, learning_rate: float, steps: int, threads: int) -> None:
        torch.set_num_threads(1)  # its idle threads would spin beside the kernels' own
        torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it
        self.network, self.steps, self.taken = network, steps, 0
        self._learning_rate = learning_rate
        self._pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        self._optimiser = torch.optim.AdamW(network.parameters, betas=(0.9, 0.98), fused=True)

    def step(self, batch: Sequence[Example]) -> list[float]:
        """Returns each example's loss, for a second of its sound."""
        longest_first = sorted(batch, key=lambda each: -each.positions)  # so that the threads end together
        work = {id(each): self._pool.submit(self._gradient, each) for each in longest_first}
        losses, gradients = zip(*(work[id(each)].result() for each in batch), strict=True)
        for parameter, *parts in zip(self.network.parameters, *gradients, strict=True):
            parameter.grad = sum(parts[1:], parts[0])
        torch.nn.utils.clip_grad_norm_(self.network.parameters, LONGEST_GRADIENT)
        done = (self.taken + 0.5) / self.steps
        self._optimiser.param_groups[0]["lr"] = self._learning_rate * min(
            done / WARM_UP, 1, (1 - done) / COOL_DOWN
        )
        self._optimiser.step()
        self.taken += 1
        return list(losses)

    def save(self, path: Path) -> None:
        with written_whole(path) as draft:
            torch.save((self.taken, self.network.parameters, self._optimiser.state_dict()), draft)

    def resume(self, path: Path) -> None:
        self.taken, parameters, optimiser = torch.load(path)
        self._optimiser.load_state_dict(optimiser)
        for parameter, stored in zip(self.network.parameters, parameters, strict=True):
            parameter.detach().copy_(stored)

    def _gradient(self, example: Example) -> tuple[float, tuple[Tensor, ...]]:
        passes, target = self.network.run(example.features, example.hop, example.revised), example.pieces
        final, early = (
            _ctc_loss(joined(passes, example.hop, look_ahead), target) / example.seconds
            for look_ahead in (example.revised[-1], example.early_look_ahead)
        )
        return final.item(), torch.autograd.grad(final.lerp(early, EARLY_WEIGHT), self.network.parameters)


def _ctc_loss(log_probs: Tensor, pieces: Sequence[int]) -> Tensor:
    """A loss that compares frames, such as KL to an offline model, would teach it to hedge towards blank."""
    frames, symbols = log_probs.shape
    lengths = torch.tensor(frames), torch.tensor(len(pieces))
    target = torch.tensor(pieces, dtype=torch.long)
    return functional.ctc_loss(log_probs, target, *lengths, symbols - 1, "sum", zero_infinity=True)
