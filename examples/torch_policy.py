"""A learner with torch weights. examples/study.toml trains it once a seed, then scores it."""

import time

import numpy as np
import torch
from safetensors.torch import load_file, save_file

import schedgap as sg


class Scorer:
    """Shortest task first, on the machine that a linear layer scores lowest."""

    def __init__(self, generations=8, population=12):
        self.generations, self.population = generations, population
        self.layer = torch.nn.Linear(3, 1, bias=False).requires_grad_(False)

    def __call__(self, batch, machines):
        wait, chosen = machines.wait.copy(), np.empty(len(batch.length), int)
        order = np.argsort(batch.length)
        for task in order:
            run = batch.length[task] / machines.speed
            features = np.column_stack([wait, run, machines.memory / machines.memory.max()])
            score = self.layer(torch.from_numpy(features).float()).numpy()[:, 0]
            chosen[task] = np.where(machines.eligible[task], score, np.inf).argmin()
            wait[chosen[task]] += run[chosen[task]]
        return chosen, order

    def fit(self, instances, objective, seed, output):
        """The cross-entropy method. Writes the weights to `output`, and returns the learning curve."""
        generator = torch.Generator().manual_seed(seed)
        mean, spread, curve, began = torch.tensor([1.0, 1.0, 0.0]), 0.3, [], time.perf_counter()
        for generation in range(self.generations):
            trials = mean + spread * torch.randn(self.population, 3, generator=generator)
            values = torch.tensor([self._value(weights, instances, objective) for weights in trials])
            elite = trials[values.topk(3, largest=objective == "sr").indices]
            mean, spread = elite.mean(0), elite.std(0) + 0.02
            curve.append(
                (generation + 1, time.perf_counter() - began, self._value(mean, instances, objective))
            )
        save_file({"weight": mean[None]}, output)
        return curve

    def load(self, path):
        self.layer.load_state_dict(load_file(path))

    def _value(self, weights, instances, objective):
        self.layer.weight.copy_(weights)
        return np.mean([sg.solve(each, self, objective=objective).objective for each in instances])
