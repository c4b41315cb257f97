"""Time and memory of the geo rules, simulated and judged, on a day, a week and ten times a day's tasks.

The target is 20 ms for a day, and proportionately more for the others.
"""

import secrets
import tracemalloc
from functools import partial

import schedgap as sg
from benchmarks.readers import best_seconds

SIZES = {"day": {}, "week": {"slots": 7 * 96 + 32}, "ten times the tasks": {"tasks": 28_800}}
RULES = ("static", "right-size", "minimal", "greedy-price")


def peak_megabytes(instance: sg.Instance) -> float:
    tracemalloc.start()
    sg.solve(instance, "minimal")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    seed = secrets.randbelow(2**31)
    print(f"CPU milliseconds for solve, with evaluate; seed {seed}\n")
    print(f"| Size | Tasks | {' | '.join(RULES)} | Peak MB |\n|{'---|' * (len(RULES) + 3)}")
    for size, parameters in SIZES.items():
        instance = sg.generate("geo", seed=seed, **parameters)
        times = [f"{1000 * best_seconds(partial(sg.solve, instance, rule)):.1f}" for rule in RULES]
        print(f"| {size} | {instance.size:,} | {' | '.join(times)} | {peak_megabytes(instance):.1f} |")


if __name__ == "__main__":
    main()
