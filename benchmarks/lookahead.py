"""`lookahead` against the best of MCT, OLB and Min-Min, a fixed price of backlog, and its untrained self.

    python -m benchmarks.lookahead [--first-seed S] [--policy FILE] [--tune]

Intervals are 95% bootstrap intervals over instances. `--tune` searches the fixed price on training seeds.
"""

import argparse
import itertools

import numpy as np

import schedgap as sg
from schedgap.learners.bot.lookahead.policy import Lookahead
from schedgap.learners.bot.lookahead.settings import LATE_WEIGHTS
from schedgap.learners.bot.lookahead.value import FIRST_TERMS, learned_price

HEURISTICS = ("mct", "olb", "min-min")
GRID = list(itertools.product(("small", "medium", "large"), (6, 8, 10, 12)))
GRID_SEEDS, OTHER_SEEDS = 80, 20
TUNING_SEED = 2_000_000
ART, MISSED, SECONDS = range(3)


def generated(**parameters):
    return lambda seed: sg.generate("bot", seed=seed, **parameters)


def changed(change, **parameters):
    """A workload whose task columns are `change(tasks, rng)`."""

    def make(seed):
        instance = sg.generate("bot", seed=seed, **parameters)
        tables = instance.tables()
        tables["tasks"] |= change(instance.tasks, np.random.default_rng(seed))
        return sg.BotInstance.from_tables(tables)

    return make


def uniform_lengths(tasks, rng):
    return {"length": rng.uniform(10, 1000, len(tasks.length))}


def doubling_lengths(tasks, rng):
    return {"length": tasks.length * np.repeat([1, 2], len(tasks.length) // 2)}


def tripling_rate(tasks, rng):
    return {"arrival": np.minimum(tasks.arrival, (tasks.arrival + 2 * np.median(tasks.arrival)) / 3)}


def heavy_tail(tasks, rng):
    return {"length": rng.lognormal(4.6, 1.5, len(tasks.length))}


def regular_arrivals(tasks, rng):
    return {"arrival": np.unique(tasks.arrival, return_inverse=True)[1]}


def in_hours(tasks, rng):
    return {name: 3600 * getattr(tasks, name) for name in ("arrival", "length", "deadline")}


OTHERS = {
    **{f"{count} broken": generated(breakdowns=count) for count in (1, 2, 3)},
    "Drift: uniform lengths": changed(uniform_lengths, tasks=200),
    "Drift: lengths double halfway": changed(doubling_lengths, task_size="small"),
    "Drift: rate triples halfway": changed(tripling_rate, mean_gap=2),
    "Heavy-tailed lengths": changed(heavy_tail),
    "Regular arrivals": changed(regular_arrivals, batch_size=16),
    "Unequal deadlines": generated(deadline_spread=0.8),
    "Hours for seconds": changed(in_hours),
    "12 random machines": generated(fleet="random"),
    "12 identical machines": generated(fleet="identical"),
    "3 random machines": generated(fleet="random", machines=3, batch_size=3),
    "200 random machines": generated(fleet="random", machines=200, batch_size=170, tasks=3000),
    "Nearly idle": generated(mean_gap=100),
    "Load 1.3": generated(batch_size=30),
    "Load 4.4": generated(mean_gap=0.1),
    "Batches of 1": generated(batch_size=1e-9, mean_gap=0.07),
    "Batches of 2,000": generated(batch_size=2000, mean_gap=200, deadline=150, tasks=16_000),
    "One batch of 3,000": generated(batch_size=1e6, deadline=100, tasks=3000),
}


def untrained():
    late_weight = LATE_WEIGHTS["art"]

    def pricing(outlook, basis):
        terms = np.tile(FIRST_TERMS, (len(outlook.arrivals), 1))
        return learned_price(terms, basis, outlook.arrivals, late_weight)

    return Lookahead(pricing, late_weight)


def measure(instances, method, **options):
    """A row of ART, missed deadlines and seconds per task for each instance."""
    results = [sg.solve(instance, method, **options) for instance in instances]
    return np.array(
        [
            (result.metrics["art"], result.metrics["missed"], result.seconds / instance.size)
            for instance, result in zip(instances, results, strict=True)
        ]
    )


class Workload:
    """Some instances, with their means on each of the same bootstrap samples. Sample 0 is the whole."""

    def __init__(self, make, seeds):
        self.instances = [make(seed) for seed in seeds]
        self.samples = np.random.default_rng(seeds[0]).integers(len(seeds), size=(2001, len(seeds)))
        self.samples[0] = np.arange(len(seeds))
        self.best = np.min([self.means(method) for method in HEURISTICS], axis=0)

    def means(self, method, **options):
        return measure(self.instances, method, **options)[self.samples].mean(axis=1)

    def gain(self, means):
        return 100 * (1 - means[:, ART] / self.best[:, ART])

    def missed(self, means):
        return means[:, MISSED] / np.maximum(self.best[:, MISSED], 1e-9)


def interval(values, digits=1):
    low, high = np.percentile(values[1:], (2.5, 97.5))
    return f"{values[0]:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def grid(first_seed, count):
    starts = itertools.count(first_seed, count)
    return {
        (size, batch): Workload(generated(task_size=size, batch_size=batch), range(start, start + count))
        for (size, batch), start in zip(GRID, starts, strict=False)
    }


def summary(name, cells, means):
    gain = np.mean([cells[cell].gain(means[cell]) for cell in GRID], axis=0)
    busy = [("medium", 10), ("medium", 12)]
    row(name, interval(gain, 2), *(interval(cells[cell].missed(means[cell]), 2) for cell in busy))
    return gain


def on_grid(cells, method="lookahead", **options):
    return {cell: workload.means(method, **options) for cell, workload in cells.items()}


SUMMARY = ("ART below the best, %", "Missed over the best's, medium 10", "Medium 12")


def report(first_seed, policy):
    cells = grid(first_seed, GRID_SEEDS)
    variants = {
        "Learned price": on_grid(cells, policy=policy),
        "Learned price, objective sr": on_grid(cells, policy=policy, objective="sr"),
        "Fixed price, tuned": on_grid(cells, backlog="fixed"),
        "Untrained network": on_grid(cells, untrained()),
        "No price": on_grid(cells, backlog="fixed", fixed_weight=0),
    }
    heading("Policy", *SUMMARY)
    gains = {name: summary(name, cells, means) for name, means in variants.items()}
    for other in ("Fixed price, tuned", "Untrained network"):
        print(f"\nLearned less {other.lower()}: {interval(gains['Learned price'] - gains[other], 2)} points.")

    columns = ("ART, s", "Below the best, %", "Fixed price, %", "Missed", "Best's", "ms a task")
    heading("Tasks, mean batch", *columns)
    for cell, workload in cells.items():
        details(
            "{}, {}".format(*cell),
            workload,
            variants["Learned price"][cell],
            variants["Fixed price, tuned"][cell],
        )
    heading("Workload", *columns)
    for name, make in OTHERS.items():
        workload = Workload(make, range(first_seed, first_seed + OTHER_SEEDS))
        details(
            name,
            workload,
            workload.means("lookahead", policy=policy),
            workload.means("lookahead", backlog="fixed"),
        )


def details(name, workload, learned, fixed):
    art, missed, seconds = learned[0]
    gains = interval(workload.gain(learned)), f"{workload.gain(fixed)[0]:.1f}"
    row(
        name,
        f"{art:.3f}",
        *gains,
        f"{missed:.1f}",
        f"{workload.best[0, MISSED]:.1f}",
        f"{1000 * seconds:.4f}",
    )


def tune():
    cells = grid(TUNING_SEED, 24)
    heading("fixed_weight, fixed_power", *SUMMARY)
    for weight, power in itertools.product((1, 2, 4, 8, 16), (0.1, 0.25, 0.5, 1)):
        summary(
            f"{weight}, {power}",
            cells,
            on_grid(cells, backlog="fixed", fixed_weight=weight, fixed_power=power),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--policy")
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    if arguments.tune:
        tune()
    else:
        report(arguments.first_seed, arguments.policy)
