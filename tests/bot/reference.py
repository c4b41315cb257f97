"""Slow, plain restatements of the rules, which share no code with the product."""

import itertools
import math
import random
from functools import cache

import schedgap as sg


def make(tasks, machines):
    """Tasks are (arrival, length, memory, deadline), and machines (speed, memory[, down_from])."""
    machines = [(*machine, math.inf)[:3] for machine in machines]
    return sg.BotInstance.from_tables(
        {
            "tasks": dict(
                zip(("arrival", "length", "memory", "deadline"), zip(*tasks, strict=True), strict=True)
            ),
            "machines": dict(zip(("speed", "memory", "down_from"), zip(*machines, strict=True), strict=True)),
        }
    )


def tiny(seed, most_tasks=7, most_machines=3, one_batch=False, one_deadline=None):
    """A small awkward instance: ties, zero lengths, breakdowns, twin machines and unequal deadlines."""
    rng = random.Random(seed)
    machines = [(rng.choice([1, 2, 3]), 4, math.inf)]
    for _ in range(rng.randrange(most_machines)):
        other = (rng.choice([1, 2, 2.7]), rng.choice([1, 2, 4]), rng.choice([math.inf, math.inf, 0, 1, 2.5]))
        machines.append(rng.choice([other, other, machines[-1]]))
    rng.shuffle(machines)
    on_grid = rng.random() < 0.5

    def draw(most):
        return rng.randint(0, 2 * most) / 2 if on_grid else rng.uniform(0, most)

    if one_deadline is None:
        one_deadline = rng.random() < 0.4
    deadline = draw(4)
    times = [draw(3) for _ in range(1 if one_batch else rng.randint(1, 4))]
    tasks = [
        (
            rng.choice(times),
            0 if rng.random() < 0.12 else draw(5),
            rng.randint(0, 4),
            deadline if one_deadline else draw(4),
        )
        for _ in range(rng.randint(max(1, most_tasks - 4), most_tasks))
    ]
    return make(tasks, machines)


def allowed(instance, task, machine):
    tasks, machines = instance.tasks, instance.machines
    return (
        tasks.memory[task] <= machines.memory[machine] and tasks.arrival[task] < machines.down_from[machine]
    )


def run_queue(instance, machine, queue):
    """The finish time of each task in one machine's queue."""
    clock, finishes = 0.0, []
    for task in queue:
        start = max(clock, instance.tasks.arrival[task])
        clock = start + instance.tasks.length[task] / instance.machines.speed[machine]
        finishes.append(clock)
    return finishes


def finish_times(instance, schedule):
    finish = [None] * instance.size
    for machine in range(len(instance.machine_ids)):
        queue = [
            task for task, there in zip(schedule.task, schedule.machine, strict=True) if there == machine
        ]
        for task, time in zip(queue, run_queue(instance, machine, queue), strict=True):
            finish[task] = time
    return finish


def brute_force(instance):
    """The optimal ART and SR, over every assignment and every order within a batch."""
    arrival, deadline = instance.tasks.arrival.tolist(), instance.tasks.deadline.tolist()
    everyone, fleet = range(instance.size), range(len(instance.machine_ids))

    @cache
    def best_on(machine, tasks):
        batches = [list(batch) for _, batch in itertools.groupby(tasks, arrival.__getitem__)]
        least_time, most_on_time = math.inf, 0
        for orders in itertools.product(*map(itertools.permutations, batches)):
            queue = [task for order in orders for task in order]
            finishes = zip(queue, run_queue(instance, machine, queue), strict=True)
            responses = {task: finish - arrival[task] for task, finish in finishes}
            least_time = min(least_time, sum(responses.values()))
            most_on_time = max(most_on_time, sum(responses[task] <= deadline[task] + 1e-9 for task in queue))
        return least_time, most_on_time

    art, sr = math.inf, 0
    for choice in itertools.product(*([m for m in fleet if allowed(instance, t, m)] for t in everyone)):
        parts = [best_on(m, tuple(t for t in everyone if choice[t] == m)) for m in fleet]
        art = min(art, sum(time for time, _ in parts) / instance.size)
        sr = max(sr, sum(count for _, count in parts) / instance.size)
    return {"art": art, "sr": sr}
