import pickle

import pytest

import schedgap as sg
from tests.knapsack.reference import make, tiny

EXAMPLE = make([3, 4, 5], [10, 20, 30], [7, 5], pairs=[(0, 0), (1, 0), (2, 0), (2, 1)])


def test_a_worked_example():
    metrics = sg.evaluate(EXAMPLE, sg.Packing([0, 2], [0, 1])).metrics
    assert metrics == {"profit": 40, "packed": 2, "weight": 8, "utilisation": 8 / 12}
    assert sg.evaluate(EXAMPLE, sg.Packing([], [])).metrics["profit"] == 0


@pytest.mark.parametrize(
    ("items", "knapsacks", "rule", "subject"),
    [
        ([0, 2], [0, 0], "capacity", "2"),
        ([1], [1], "eligibility", "1"),
        ([2, 2], [0, 1], "duplicate", "2"),
        ([3], [0], "unknown-item", "3"),
        ([0], [-1], "unknown-knapsack", "0"),
    ],
)
def test_each_broken_rule_is_named(items, knapsacks, rule, subject):
    evaluation = sg.evaluate(EXAMPLE, sg.Packing(items, knapsacks))
    assert [(each.rule, each.subject) for each in evaluation.violations] == [(rule, subject)]
    assert not evaluation.metrics


def test_decimals_fit_as_written_and_whole_numbers_are_exact():
    both = sg.Packing([0, 1], [0, 0])
    assert sg.evaluate(make([0.1, 0.2], [1, 1], [0.3]), both).feasible
    assert not sg.evaluate(make([0.1, 0.2 + 1e-14], [1, 1], [0.3]), both).feasible
    assert not sg.evaluate(make([1e15, 1], [1, 1], [1e15]), both).feasible


def test_files_and_pickles_keep_the_content(tmp_path):
    for instance in [*map(tiny, range(20)), make([1], [1], [1], pairs=[])]:
        sg.save(instance, tmp_path / "k.json")
        for copy in (sg.load(tmp_path / "k.json"), pickle.loads(pickle.dumps(instance))):
            assert copy == instance
            assert (copy.eligible == instance.eligible).all()


def test_listing_every_pair_is_the_same_as_listing_none():
    assert make([1, 2], [1, 1], [3], pairs=[(0, 0), (1, 0)]) == make([1, 2], [1, 1], [3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([-1], [1], [1]), "row 1.*column weight"),
        (([1], [float("nan")], [1]), "column profit"),
        (([1], [1], []), "knapsack table is empty"),
        (([1], [1], [1], [(0, 4)]), "eligibility row 1, column knapsack"),
    ],
)
def test_bad_tables_are_refused(arguments, message):
    with pytest.raises(sg.InputError, match=message):
        make(*arguments)
