"""Importing a million tasks from CSV, against pandas.read_csv plus the write of the instance file.

The target is three times the read, plus the write.
"""

import secrets
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import schedgap as sg
from schedgap.instances.tables import write_table

TASKS = 1_000_000
REPEATS = 3


def best_seconds(action: Callable[[], object]) -> float:
    """Processor time, so that the disk's own delays do not count."""
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def measure(folder: Path, seed: int) -> dict[str, float]:
    instance = sg.generate("bot", tasks=TASKS, seed=seed)
    files = {name: folder / f"{name}.csv" for name in instance.tables()}
    for name, columns in instance.tables().items():
        write_table(columns, files[name])
    assert sg.from_frames("bot", **files) == instance
    saved, plan = folder / "instance.json", folder / "schedule.csv"
    schedule = sg.solve(instance, "mct").schedule
    return {
        "pandas.read_csv": best_seconds(lambda: pd.read_csv(files["tasks"])),
        "from_frames, from CSV": best_seconds(lambda: sg.from_frames("bot", **files)),
        "save": best_seconds(lambda: sg.save(instance, saved)),
        "load": best_seconds(lambda: sg.load(saved)),
        "save_schedule": best_seconds(lambda: sg.save_schedule(instance, schedule, plan)),
        "check, with times": best_seconds(lambda: sg.check(instance, plan)),
    }


def main() -> None:
    seed = secrets.randbelow(2**31)
    with tempfile.TemporaryDirectory() as folder:
        seconds = measure(Path(folder), seed)
    print(f"{TASKS:,} tasks, seed {seed}, best of {REPEATS}\n")
    print("| Step | CPU seconds | Times pandas.read_csv |\n|---|---|---|")
    for step, taken in seconds.items():
        print(f"| {step} | {taken:.2f} | {taken / seconds['pandas.read_csv']:.1f} |")


if __name__ == "__main__":
    main()
