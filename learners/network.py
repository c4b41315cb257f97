"""Torch perceptrons and their optimiser. All randomness comes from NumPy generators that are passed in.

With networks this small, autograd's bookkeeping costs about as much as the arithmetic. So gradients are
written out, and the tests hold them against autograd.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from ..instances.errors import InputError
from .policy_file import Weights
from .settings import TrainingSettings


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"torch cannot use the device {name!r} ({cause:.200}); try cpu") from None
    return device


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads only slow networks this small, and their number would change the rounding of sums."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def to_numpy(tensor: Tensor) -> np.ndarray[Any, Any]:
    return tensor.cpu().numpy()


def initial_layers(
    inputs: int, outputs: int, settings: TrainingSettings, rng: np.random.Generator, last_gain: float = 1
) -> list[np.ndarray[Any, Any]]:
    """The weights and biases of a perceptron, in turn, with He's scale on the hidden layers."""
    sizes = [inputs, *[settings.units] * settings.layers, outputs]
    gains = [np.sqrt(2)] * settings.layers + [last_gain]
    arrays = []
    for gain, (fan_in, fan_out) in zip(gains, pairwise(sizes), strict=True):
        arrays += [rng.normal(0, gain / np.sqrt(fan_in), (fan_in, fan_out)), np.zeros(fan_out)]
    return arrays


class Network:
    """A perceptron with ReLU between its layers, on weights and biases that `Parameters` holds."""

    def __init__(self, tensors: Sequence[Tensor], gradients: Sequence[Tensor] = ()) -> None:
        self._layers = list(zip(tensors[::2], tensors[1::2], strict=True))
        self._gradients = list(zip(gradients[::2], gradients[1::2], strict=True))
        self._inputs: list[Tensor] = []

    def __call__(self, rows: Tensor) -> Tensor:
        self._inputs = [rows]
        for weight, bias in self._layers[:-1]:
            self._inputs.append(torch.addmm(bias, self._inputs[-1], weight).relu_())
        weight, bias = self._layers[-1]
        return torch.addmm(bias, self._inputs[-1], weight)

    def backward(self, slope: Tensor) -> None:
        """Set the gradients, from the loss's slope in the outputs of the last call."""
        for at in reversed(range(len(self._layers))):
            of_weight, of_bias = self._gradients[at]
            torch.mm(self._inputs[at].t(), slope, out=of_weight)
            torch.sum(slope, 0, out=of_bias)
            if at:
                slope = slope.mm(self._layers[at][0].t()).mul_(self._inputs[at].sign())

    def export(self) -> Weights:
        """A copy, as `inference.Perceptron` reads it."""
        return {
            f"{name}{at}": to_numpy(tensor).copy()
            for at, layer in enumerate(self._layers)
            for name, tensor in zip(("weight", "bias"), layer, strict=True)
        }


class Parameters:
    """Tensors that are views of one vector, their gradients likewise, and Adam on the whole in one call."""

    def __init__(self, arrays: Sequence[np.ndarray[Any, Any]], device: torch.device) -> None:
        values = np.concatenate([array.ravel() for array in arrays])
        self.vector = torch.tensor(values, dtype=torch.float32, device=device)
        self._gradient, self._mean, self._square = (torch.zeros_like(self.vector) for _ in range(3))
        self._updates = torch.zeros((), device=device)
        self._shapes = [array.shape for array in arrays]
        self.tensors, self.gradients = self.views(self.vector), self.views(self._gradient)

    def views(self, vector: Tensor) -> list[Tensor]:
        parts = vector.split_with_sizes([int(np.prod(shape)) for shape in self._shapes])
        return [part.view(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def descend(self, learning_rate: float, largest_norm: float) -> None:
        """One step of Adam, on the gradient cut to `largest_norm`."""
        excess = self._gradient.dot(self._gradient).sqrt_().div_(largest_norm).clamp_(min=1)
        adam(
            [self.vector], [self._gradient], [self._mean], [self._square], [], [self._updates],
            fused=True, grad_scale=excess, amsgrad=False, beta1=0.9, beta2=0.999,
            lr=learning_rate, weight_decay=0, eps=1e-5, maximize=False,
        )  # fmt: skip

    def state(self) -> dict[str, Tensor]:
        return {"vector": self.vector, "mean": self._mean, "square": self._square, "updates": self._updates}
