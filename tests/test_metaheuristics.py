"""The GA and PSO loops, apart from any problem."""

import numpy as np
import pytest
from deap import tools
from hypothesis import given
from hypothesis import strategies as st

from schedgap.solvers.chromosomes import Choices, Permutation, cross_matched, cross_two_point, invert
from schedgap.solvers.clock import Clock
from schedgap.solvers.genetic import GeneticOptions, evolve
from schedgap.solvers.swarm import SwarmOptions, fly

CUT_AT_2_AND_5 = np.array([[0, 2.5 / 9, 4.5 / 8]])


def test_two_point_crossover_changes_both_children_of_a_view_as_deap_does_on_lists(monkeypatch):
    matrix = np.arange(20).reshape(2, 10)
    cuts = iter([2, 4])
    monkeypatch.setattr("random.randint", lambda low, high: next(cuts))
    expected = tools.cxTwoPoint(*matrix[:, 2:].tolist())
    cross_two_point(matrix[:, 2:], 1, CUT_AT_2_AND_5)
    assert matrix[:, 2:].tolist() == list(expected)
    assert matrix.tolist() == [[0, 1, 2, 3, 14, 15, 16, 7, 8, 9], [10, 11, 12, 13, 4, 5, 6, 17, 18, 19]]


def test_matched_crossover_and_inversion_by_hand():
    genes = np.array([[0, 1, 2, 3, 4, 5, 6, 7], [3, 7, 5, 1, 6, 0, 2, 4]])
    cross_matched(genes, 1, CUT_AT_2_AND_5)
    assert genes.tolist() == [[0, 3, 5, 1, 6, 2, 4, 7], [1, 7, 2, 3, 4, 0, 5, 6]]
    invert(genes[:1], 1, CUT_AT_2_AND_5)
    assert genes[0].tolist() == [0, 3, 6, 1, 5, 2, 4, 7]


@given(st.integers(1, 12), st.integers(1, 9), st.integers(0, 999))
def test_variation_keeps_chromosomes_valid(size, count, seed):
    rng = np.random.default_rng(seed)
    order, choices = Permutation(size), Choices(rng.integers(1, 5, size))
    genes = np.hstack([order.draw(count, rng), choices.draw(count, rng)])
    for _ in range(5):
        order.vary(genes[:, :size], rng)
        choices.vary(genes[:, size:], rng)
    assert (np.sort(genes[:, :size]) == np.arange(size)).all()
    assert ((genes[:, size:] >= 0) & (genes[:, size:] < choices.counts)).all()


def test_mutation_redraws_one_gene_on_average_and_evenly():
    genes = np.zeros((20_000, 8), np.int64)
    Choices(np.full(8, 4), crossover=0).vary(genes, np.random.default_rng(0))
    assert np.bincount(genes.ravel())[1:] == pytest.approx([5000] * 3, rel=0.05)


def genetic(score, clock, **options):
    chromosomes = [Permutation(5), Choices(np.full(5, 4))]
    return evolve(chromosomes, score, GeneticOptions(**options), np.random.default_rng(0), clock)


def swarm(score, clock, **options):
    return fly(10, score, SwarmOptions(**options), np.random.default_rng(0), clock)


@pytest.mark.parametrize(
    ("search", "target"), [(genetic, [3, 0, 4, 1, 2, 0, 3, 3, 1, 2]), (swarm, np.linspace(0, 1, 10))]
)
def test_finds_a_known_optimum(search, target):
    found = search(lambda genes: -((genes - target) ** 2.0).sum(axis=1), Clock())
    assert found.genes == pytest.approx(target, abs=1e-3)


@pytest.mark.parametrize("search", [genetic, swarm])
@pytest.mark.parametrize(("limit_s", "evaluations"), [(None, 7 * 11), (0, 7)])
def test_returns_the_best_of_all_that_it_scored(search, limit_s, evaluations):
    def rugged(genes):
        return np.sin(1000 * genes @ np.sqrt(np.arange(2, 12)))

    seen = []
    found = search(
        lambda genes: seen.extend(rugged(genes)) or rugged(genes),
        Clock(limit_s),
        population=7,
        generations=10,
    )
    assert found.evaluations == len(seen) == evaluations
    assert found.fitness == max(seen) == pytest.approx(rugged(found.genes))
