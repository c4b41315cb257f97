"""Small knapsack instances, and their optima in exact arithmetic."""

import itertools
import random
from fractions import Fraction

import schedgap as sg


def make(weights, profits, capacities, pairs=None):
    tables = {"items": {"weight": weights, "profit": profits}, "knapsacks": {"capacity": capacities}}
    if pairs is not None:
        tables["eligibility"] = {"item": [j for j, _ in pairs], "knapsack": [i for _, i in pairs]}
    return sg.KnapsackInstance.from_tables(tables)


def tiny(seed):
    """Whole or real numbers of any scale, zeros, weights that miss by a hair, and eligibility."""
    rng = random.Random(seed)
    count, width = rng.randint(1, 6), rng.randint(1, 3)
    weight_scale, profit_scale = (2.0 ** rng.choice([0, 0, 0, -40, 30]) for _ in range(2))
    weigh = rng.choice([rng.randint, rng.uniform, lambda a, b: rng.randint(a, b) * (1 + 1e-9 * rng.random())])
    earn = rng.choice([rng.randint, rng.uniform])
    pairs = [pair for pair in itertools.product(range(count), range(width)) if rng.random() < 0.7]
    return make(
        [weight_scale * weigh(0, 6) for _ in range(count)],
        [profit_scale * earn(0, 9) for _ in range(count)],
        [weight_scale * rng.randint(0, 9) for _ in range(width)],
        rng.choice([None, pairs]),
    )


def brute_force(instance):
    weight, capacity = list(map(Fraction, instance.weight)), list(map(Fraction, instance.capacity))

    def best_from(item):
        if item == instance.size:
            return 0
        best = best_from(item + 1)
        for knapsack, room in enumerate(capacity):
            if instance.eligible[item, knapsack] and weight[item] <= room:
                capacity[knapsack] -= weight[item]
                best = max(best, instance.profit[item] + best_from(item + 1))
                capacity[knapsack] = room
        return best

    return best_from(0)
