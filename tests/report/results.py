"""Results tables with chosen values, in the form that a study writes."""

import json

import numpy as np
import pandas as pd

from schedgap.instances.tables import write_table
from schedgap.simulation.problem import get_problem
from schedgap.simulation.result import excess, gap


def results(values, *, bound=1.0, objective="art", problem="bot", offline=("oracle",)):
    """`values` maps a method to its objective on each instance: a number, a list by seed, or None to fail."""
    sign = get_problem(problem).objective(objective).sign
    rows = []
    for place, (method, by_instance) in enumerate(values.items()):
        for instance, by_seed in enumerate(by_instance):
            limit = bound[instance] if isinstance(bound, list) else bound
            for seed, value in enumerate(by_seed if isinstance(by_seed, list) else [by_seed]):
                rows.append(
                    {
                        "problem": problem,
                        "instance": f"{instance:03}",
                        "instance_hash": f"{problem}{instance}",
                        "size": 10,
                        "method": method,
                        "online": method not in offline,
                        "options": "{}",
                        "objective_name": objective,
                        "seed": seed,
                        "status": "failed" if value is None else "feasible",
                        "error": f"{method} broke" if value is None else None,
                        "objective": value,
                        "bound": limit,
                        "best_known": None,
                        "gap": gap(value, limit),
                        "excess": excess(value, limit),
                        "seconds": 1.0 + place,
                        "decision_ms": 100.0 * (1 + place),
                        "train_seconds": np.nan,
                        objective: value,
                    }
                )
    frame = pd.DataFrame(rows).astype(
        dict.fromkeys(["objective", "bound", "gap", "excess", objective], float)
    )
    frame["best_known"] = sign * (sign * frame["objective"]).groupby(frame["instance"]).transform("min")
    return frame


def write_run(folder, frame, **manifest):
    write_table(frame, folder / "results.csv")
    (folder / "manifest.json").write_text(json.dumps({"format_version": 1, **manifest}))
    return folder
