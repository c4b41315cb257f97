"""Instances that several test files share."""

import numpy as np

import schedgap as sg
from schedgap.instances.geo.horizon import series_table


def paper_tables():
    """One zone, one task of two subtasks in a chain, and three slots: free, mechanical, mechanical."""
    return {
        "settings": {"start": ["2024-07-15T01:00-05:00"], "slots": [3]},
        "sites": {"id": ["a"]},
        "zones": {
            "id": ["z"],
            "site": ["a"],
            "cores": [100],
            "fixed_cores": [20],
            "ghz": [2.0],
            "idle_kw": [0.1],
            "peak_kw": [0.3],
            "core_switch_kw": [0.01],
            "frequency_switch_kw": [5],
            "exchange_kw_per_k": [2],
            "leak_kw_per_k": [0.1],
            "heat_kwh_per_k": [2.5],
            "fan_kw": [8],
            "chiller_kw": [40],
            "base_kw": [1],
        },
        "tasks": {
            "id": ["t"],
            "origin": ["a"],
            "arrival": [0],
            "deadline": [2],
            "mbps": [5],
            "megabytes": [2],
        },
        "subtasks": {"id": ["p", "c"], "task": ["t", "t"], "cores": [50, 10], "work": [30, 5]},
        "edges": {"parent": ["p"], "child": ["c"]},
        "series": series_table(
            ["a"],
            price=np.array([[40, -20, 100]]),
            temperature=np.array([[12, 20, 30]]),
            carbon=np.array([[400, 200, 500]]),
        ),
    }


def changed(tables, **changes):
    """The instance of `tables`, with the columns in `changes` replaced."""
    return sg.GeoInstance.from_tables(
        {name: {**tables.get(name, {}), **changes.get(name, {})} for name in tables | changes}
    )


def paper_schedule(**changes):
    controls = {"cores": [80, 70, 30], "level": [2, 2, 4], "fan": [10, 0, 0], "set_point": [27, 20, 25]}
    rows = {name: np.array([changes.pop(name, values)]) for name, values in controls.items()}
    return sg.GeoSchedule([0], [0, 0], [0, 2], sg.Controls(**rows))._replace(**changes)


def small(seed=0, **parameters):
    return sg.generate("geo", **{"tasks": 150, "slots": 48, "zones": 2, "seed": seed} | parameters)
