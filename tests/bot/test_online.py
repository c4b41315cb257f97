import numpy as np
import pytest

import schedgap as sg

from .reference import make

QUICK = {"fga": {"generations": 5}, "pso": {"generations": 5}}
ONLINE = [method.name for method in sg.methods("bot") if method.online]


@pytest.mark.parametrize("objective", ["art", "sr"])
@pytest.mark.parametrize("name", ONLINE)
def test_the_future_never_changes_earlier_decisions(name, objective):
    instance = sg.generate("bot", tasks=90, batch_size=12, seed=11)
    past = int(instance.batch_start[4])
    tables, other = instance.tables(), sg.generate("bot", tasks=150, task_size="large", seed=12)
    future = other.tasks._replace(arrival=other.tasks.arrival + instance.tasks.arrival[past - 1] + 0.01)
    tables["tasks"] = {
        column: np.append(values[:past], getattr(future, column))
        for column, values in instance.tasks._asdict().items()
    }
    tables["machines"]["down_from"] = np.where(np.arange(12) % 2, np.inf, future.arrival[0])
    one, two = (
        sg.solve(each, name, objective=objective, options=QUICK.get(name)).schedule
        for each in (instance, sg.BotInstance.from_tables(tables))
    )
    assert one.task[:past].tolist() == two.task[:past].tolist()
    assert one.machine[:past].tolist() == two.machine[:past].tolist()


def test_a_policy_sees_the_present_and_cannot_change_it():
    instance = make([(0, 4, 1, 9), (0, 2, 3, 8), (1, 1, 1, 7)], [(1, 4), (2, 2, 1)])
    seen = []

    def policy(batch, machines):
        seen.append((batch.time, batch.deadline.tolist(), machines.wait.tolist(), machines.eligible.tolist()))
        for array in (*batch[1:], *machines):
            assert not array.flags.writeable
        assert batch.length.base is None
        return [0] * len(batch.length)

    assert sg.solve(instance, policy).online
    assert seen == [(0, [9, 8], [0, 0], [[True, True], [True, False]]), (1, [7], [5, 0], [[True, False]])]


@pytest.mark.parametrize(
    ("answer", "art"),
    [((0, 0), 3.5), (np.zeros(2), 3.5), (([0, 0], [1, 0]), 2.5), (sg.Placements([0, 0]), 3.5)],
)
def test_the_forms_of_an_answer(answer, art):
    assert sg.solve(make([(0, 3, 0, 9), (0, 1, 0, 9)], [(1, 1)]), lambda *_: answer).objective == art


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "whole numbers"),
        ([0], "2 tasks, but 1 machines"),
        ([0, -1], "numbered 0 to 0"),
        (([0, 0], [1, 1]), "each of 0 to 1 once"),
    ],
)
def test_a_malformed_answer_is_explained(answer, message):
    with pytest.raises(sg.InputError, match=message):
        sg.solve(make([(0, 3, 0, 9), (0, 1, 0, 9)], [(1, 1)]), lambda *_: answer)


def test_a_forbidden_machine_makes_the_schedule_infeasible():
    result = sg.solve(make([(0, 1, 4, 9)], [(1, 1), (1, 4)]), lambda *_: [0])
    assert (result.status, result.objective, result.violations[0].rule) == ("infeasible", None, "memory")


def test_reset_is_given_the_seed():
    class Policy:
        def reset(self, seed):
            self.machine = seed

        def __call__(self, batch, machines):
            return [self.machine]

    assert sg.solve(make([(0, 1, 0, 9)], [(1, 1), (4, 1)]), Policy(), seed=1).objective == 0.25
