"""The simulator: a plan goes through the safety layer, slot by slot, and comes out as a schedule.

A slot has two halves. `admit` gives the arriving tasks their sites. `run_slot` starts subtasks, sets the
controls and lets the slot pass. Neither reads a later slot's tasks, prices, weather or controls, so a plan
that is written as the slots pass is an online policy, and one that is written beforehand is an offline one.
"""

from ..compiled import kernel
from .plan import EXACT, Caution, Plan
from .safety.admission import admit
from .safety.launching import launch
from .safety.regulation import regulate
from .state import REPAIRS, State, do_work, heat_rooms, new_state
from .world import World


@kernel
def run_slot(world: World, state: State, plan: Plan, caution: Caution, slot: int) -> None:
    hurried = launch(world, state, plan, caution, slot)
    regulate(world, state, plan, caution, slot, hurried)
    heat_rooms(world, state.rooms, state.schedule.controls, state.trace, slot)
    do_work(world, state, slot)


@kernel
def run_slots(world: World, state: State, plan: Plan, caution: Caution, first: int, stop: int) -> None:
    for slot in range(first, stop):
        admit(world, state, plan, caution, slot)
        run_slot(world, state, plan, caution, slot)


def dispatch(world: World, plan: Plan, caution: Caution = EXACT) -> State:
    """The state at the horizon, with its `schedule`.

    Cores, links and precedence always hold. So does temperature, unless no control could hold it.
    """
    state = new_state(world)
    run_slots(world, state, plan, caution, 0, world.price.shape[1])
    return state


def repair_counts(state: State) -> dict[str, int]:
    """For a method's details. A subtask that waits for cores counts once in each slot."""
    by_kind = {f"{kind}_repairs": count for kind, count in zip(REPAIRS, state.repairs.tolist(), strict=True)}
    return {"repairs": sum(by_kind.values()), **by_kind}
