"""The loop around any agent: its budget, learning curve, checkpoints and policy file.

Training goes in rounds. Each starts fresh episodes and draws from its own random stream, so a checkpoint
needs the agent's arrays and nothing else, and a resumed training ends exactly as an unbroken one.
"""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from ..instances.errors import InputError
from ..simulation.problem import get_problem
from ..solvers.clock import Clock
from ..solvers.method import CurvePoint, TrainRequest
from .network import find_device, one_thread, to_numpy
from .policy_file import Weights, read_tensors, save_policy, training_header, write_tensors

log = logging.getLogger("schedgap")

ROUND_STEPS = 8192
CURVE_SPACING = 1.08
"""A point is measured when the steps have grown by this factor, which suits any budget."""
CHECKPOINT_EVERY_S = 30.0


class Agent(Protocol):
    def learn(self, done: int, steps: int, rng: np.random.Generator) -> int:
        """After `done` steps, learn from at least `steps` more in fresh episodes, and say how many."""

    def policy(self) -> Weights:
        """A copy of what is needed to act."""

    def state(self) -> dict[str, Tensor]:
        """All that learning changes. A checkpoint is restored by writing into these."""


AgentMaker = Callable[[np.random.Generator, torch.device], Agent]


@dataclass
class _Training:
    request: TrainRequest[Any, Any]
    method: str
    agent: Agent
    score: Callable[[Weights], float]
    steps: int = 0
    earlier_s: float = 0.0
    """Spent before the checkpoint that this run started from."""
    curve: list[CurvePoint] = field(default_factory=list)
    kept: Weights = field(default_factory=dict)

    @property
    def best(self) -> CurvePoint:
        """The latest of the best points. The untrained network counts only while there is no other."""
        sign = get_problem(self.request.instances[0].problem).objective(self.request.objective).sign
        return min(self.curve[1:] or self.curve, key=lambda point: (sign * point.value, -point.step))

    def measure(self) -> None:
        weights = self.agent.policy()
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError(f"the training diverged by step {self.steps:,}; lower its learning_rate")
        value = self.score(weights)
        self.curve.append(CurvePoint(self.steps, self.earlier_s + self.request.clock.elapsed, value))
        if self.best.step == self.steps:
            self.kept = weights

    def run(self, checkpoint: Path) -> None:
        """At least one round, so that no policy file holds an untrained network."""
        request, clock = self.request, self.request.clock
        saved_s = clock.elapsed
        while self.steps < request.options.steps:
            rng = np.random.default_rng([request.seed, 1, self.steps])
            self.steps += self.agent.learn(self.steps, ROUND_STEPS, rng)
            if self.steps >= CURVE_SPACING * self.curve[-1].step:
                self.measure()
            if clock.elapsed > saved_s + CHECKPOINT_EVERY_S:
                self.save(checkpoint)
                saved_s = clock.elapsed
            request.progress(min(self.steps, request.options.steps), request.options.steps)
            if clock.expired:
                return

    def save(self, checkpoint: Path) -> None:
        arrays = {f"agent.{name}": to_numpy(tensor) for name, tensor in self.agent.state().items()}
        arrays |= {f"kept.{name}": array for name, array in self.kept.items()}
        arrays["curve"] = np.array(self.curve)
        arrays["spent"] = np.array([self.steps, self.earlier_s + self.request.clock.elapsed])
        write_tensors(checkpoint, training_header(self.request, self.method, steps=self.steps), arrays)

    def restore(self, checkpoint: Path) -> None:
        try:
            arrays = read_tensors(checkpoint)[1]
            for name, tensor in self.agent.state().items():
                tensor.copy_(torch.tensor(arrays[f"agent.{name}"]).view(tensor.shape))
            self.kept = {name: arrays[f"kept.{name}"] for name in self.agent.policy()}
            self.curve = [CurvePoint(int(step), *rest) for step, *rest in arrays["curve"].tolist()]
            steps, self.earlier_s = arrays["spent"].tolist()
        except (KeyError, ValueError, RuntimeError) as error:
            raise InputError(
                f"cannot resume from {checkpoint} ({error}); delete it to start afresh"
            ) from None
        self.steps = int(steps)
        log.info("Resuming at step %s from %s", f"{self.steps:,}", checkpoint)


def checkpoint_path(request: TrainRequest[Any, Any], method: str) -> Path:
    """Named after all that shapes the training but its length, so no other training reads or replaces it."""
    settings = request.options.model_dump_json(exclude={"steps"})
    hashes = [instance.content_hash for instance in request.instances]
    digest = hashlib.sha256(repr((method, settings, request.objective, request.seed, hashes)).encode())
    return request.output.with_suffix(f".{digest.hexdigest()[:12]}.checkpoint")


def fit(
    request: TrainRequest[Any, Any],
    method: str,
    make_agent: AgentMaker,
    score: Callable[[Weights], float],
    constants: Weights,
) -> list[CurvePoint]:
    """Train for `options.steps`, and save the weights with the best `score`, and `constants` with them.

    Ctrl-C leaves a checkpoint and no policy. The time limit leaves both.
    """
    device = find_device(request.device)
    request = replace(request, clock=Clock(request.clock.limit_s))  # Loading torch is not training.
    checkpoint = checkpoint_path(request, method)
    with one_thread(), torch.inference_mode():
        training = _Training(request, method, make_agent(np.random.default_rng(request.seed), device), score)
        if checkpoint.exists():
            training.restore(checkpoint)
        else:
            training.measure()
        with request.clock.stopping_on_interrupt():
            training.save(checkpoint)  # An output that cannot be written is found now, not in an hour.
            training.run(checkpoint)
        unfinished = training.steps < request.options.steps
        if unfinished or request.clock.interrupted:
            training.save(checkpoint)
            log.info(
                "Stopped at step %s. Training to the same output resumes from %s",
                f"{training.steps:,}",
                checkpoint,
            )
        if request.clock.interrupted:
            raise KeyboardInterrupt
        if training.curve[-1].step < training.steps:
            training.measure()
    budget = {"steps": training.steps, "kept_step": training.best.step}
    save_policy(request, method, training.kept | constants, training.curve, **budget)
    if not unfinished:
        checkpoint.unlink()
    return training.curve
