"""schedgap bench inst.json --methods mct,examples/my_policy.py:shortest_first"""

import numpy as np


def shortest_first(batch, machines):
    wait, chosen = machines.wait.copy(), np.empty(len(batch.length), int)
    order = np.argsort(batch.length)
    for task in order:
        finish = wait + batch.length[task] / machines.speed
        chosen[task] = np.where(machines.eligible[task], finish, np.inf).argmin()
        wait[chosen[task]] = finish[chosen[task]]
    return chosen, order
