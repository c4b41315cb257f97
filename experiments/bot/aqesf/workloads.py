"""The instances of each experiment. Training takes seeds from 1,000,000 up, and scoring those below."""

from itertools import product

import numpy as np

from ....instances.bot.generator import generate
from ....instances.bot.instance import BotInstance
from .published import BATCH_SIZES, TASK_SIZES

TASKS, LONG_TASKS, DRIFT_TASKS, TRAINING_TASKS = 500, 5000, 200, 100_000
DRIFT_S = 20
FIRST_TRAINING_SEED = 1_000_000
SEEDS_APART = 1000
"""Each setting has seeds of its own, since one seed gives the same gaps and tasks in every setting."""

GRID = {f"{size} {batch}": (size, batch) for size, batch in product(TASK_SIZES, BATCH_SIZES)}

Settings = dict[str, list[BotInstance]]
"""Each setting's instances."""


def training() -> list[BotInstance]:
    return [
        generate(tasks=TRAINING_TASKS, task_size=size, batch_size=batch, seed=seed)
        for seed, (size, batch) in enumerate(GRID.values(), FIRST_TRAINING_SEED)
    ]


def _seeds(block: int, count: int) -> range:
    return range(block * SEEDS_APART, block * SEEDS_APART + count)


def grid(count: int) -> Settings:
    return {
        name: [
            generate(tasks=TASKS, task_size=size, batch_size=batch, seed=seed) for seed in _seeds(at, count)
        ]
        for at, (name, (size, batch)) in enumerate(GRID.items())
    }


def long_runs(count: int) -> Settings:
    return {f"{LONG_TASKS:,} tasks": [generate(tasks=LONG_TASKS, seed=seed) for seed in _seeds(20, count)]}


def breakdowns(count: int) -> Settings:
    return {
        f"{broken} broken": [_with_breakdowns(broken, seed) for seed in _seeds(30 + broken, count)]
        for broken in (1, 2, 3)
    }


def _with_breakdowns(broken: int, seed: int) -> BotInstance:
    instance = generate(tasks=TASKS, breakdowns=broken, seed=seed)
    return BotInstance.from_tables(instance.tables(), f"{instance.name}-broken{broken}", instance.provenance)


def drift(count: int) -> Settings:
    return {
        f"drift {batch}": [_drifted(batch, seed) for seed in _seeds(40 + at, count)]
        for at, batch in enumerate(BATCH_SIZES)
    }


def _drifted(batch: int, seed: int) -> BotInstance:
    """The paper's "Random benchmark", read as lengths that are uniform over its range."""
    instance = generate(
        tasks=DRIFT_TASKS, batch_size=batch, mean_gap=DRIFT_S * batch / DRIFT_TASKS, seed=seed
    )
    tables = instance.tables()
    tables["tasks"]["length"] = np.random.default_rng(seed).integers(10, 1000, DRIFT_TASKS, endpoint=True)
    provenance = {**instance.provenance, "task_size": "uniform"}
    return BotInstance.from_tables(tables, f"bot-n{DRIFT_TASKS}-b{batch}-uniform-s{seed}", provenance)
