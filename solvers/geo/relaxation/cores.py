"""One core that is not fixed, on or off in each slot. Given the prices, all such cores of a zone do alike."""

from ....instances.arrays import Floats
from ....simulation.compiled import in_place


@in_place
def switch_cores(on_cost: Floats, switch_cost: Floats, on: Floats) -> None:
    """Put in `on` the cheapest path of 0 and 1 for a core that starts on. Arrays are kinds by slots."""
    kinds, slots = on.shape
    for kind in range(kinds):
        # From the end: `on` first holds what being on adds to the cost of a slot and all later ones.
        later = 0.0
        for slot in range(slots - 1, -1, -1):
            extra = on[kind, slot] = on_cost[kind, slot] + later
            switch = switch_cost[kind, slot]
            later = min(extra, switch) - min(0.0, extra + switch)
        was_on = True
        for slot in range(slots):
            extra, switch = on[kind, slot], switch_cost[kind, slot]
            was_on = extra < switch if was_on else extra + switch < 0
            on[kind, slot] = was_on
