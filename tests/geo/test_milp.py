import math

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.contrib.solver.solvers.highs import Highs

import schedgap as sg
from schedgap.formulations.geo import formulate
from schedgap.instances.geo.horizon import series_table
from schedgap.simulation.geo.dispatch import dispatch
from tests.geo.cases import changed, paper_tables, small
from tests.geo.reference import brute_force, tiny
from tests.geo.test_rules import random_plan


def assert_exact(instance, objective="cost"):
    result, optimum = sg.solve(instance, "milp", objective=objective), brute_force(instance, objective)
    assert result.objective == pytest.approx(optimum, rel=1e-6)
    assert result.bound <= optimum
    assert result.status == "optimal"
    return result


@pytest.mark.parametrize("seed", range(10))
def test_brute_force_agrees(seed):
    result = assert_exact(tiny(seed), "carbon" if seed == 9 else "cost")
    assert result.metrics["sla_violations"] >= (seed % 4 == 0)


def test_the_link_binds():
    tables = tiny(3).tables()
    tables["series"]["price"] = np.repeat([900.0, -50.0], 3)
    tables["subtasks"] |= {"cores": [1, 1, 1], "work": [0.3, 0.3, 0.3]}
    narrow, wide = (assert_exact(changed(tables, links={"mbps": [mbps] * 2})) for mbps in (100, 130))
    assert (narrow.metrics["moved"], wide.metrics["moved"]) == (1, 2)


def test_fans_when_it_may_be_warmer_outdoors_than_in():
    series = {"temperature": [24, 19, 31, 35, 35, 23], "price": [-30, 50, 20, 40, 10, -20]}
    assert_exact(changed(tiny(1).tables(), sites={"free_cooling_c": [25, 25]}, series=series))


def test_a_room_that_must_overheat_is_infeasible():
    instance = changed(tiny(1).tables(), zones={"chiller_kw": [0, 0], "fixed_cores": [3, 0]})
    assert brute_force(instance) == math.inf
    assert sg.solve(instance, "milp").status == "infeasible"


@pytest.mark.parametrize("seed", range(6))
def test_the_objective_of_any_schedule_equals_evaluate(seed):
    """With the integer variables fixed, the objective can go neither down nor up."""
    season = ("spring", "summer", "winter")[seed % 3]
    instance = small(seed, tasks=4, slots=6, sites=2, zones=1, season=season, cores=[512, 128][seed % 2])
    formulation = formulate(instance, "cost")
    schedule = dispatch(
        formulation.world, random_plan(formulation.world, np.random.default_rng(seed))
    ).schedule
    model = formulation.build()
    formulation.set_start(model, schedule)
    for variable in model.component_data_objects(pyo.Var):
        if variable.is_integer():
            variable.fix()
    cost = sg.evaluate(instance, schedule).metrics["cost"]
    for sense in (pyo.minimize, pyo.maximize):
        model.objective.sense = sense
        assert Highs().solve(model, threads=1).incumbent_objective == pytest.approx(cost, rel=1e-8)
    assert formulation.value(formulation.decode(model)) == pytest.approx(cost)
    assert formulation.variable_count == model.nvariables()


@pytest.mark.parametrize("name", ["model.mps", "model.lp"])
def test_an_export_has_the_same_optimum_and_its_solution_reads_back(name, tmp_path):
    instance, solver = tiny(5), highspy.Highs()
    sg.export(instance, tmp_path / name)
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        solver.setOptionValue(option, value)
    solver.readModel(str(tmp_path / name))
    solver.run()
    solver.writeSolution(str(tmp_path / "found.sol"), 0)
    assert solver.getObjectiveValue() == pytest.approx(brute_force(instance), abs=1e-6)
    assert sg.check(instance, tmp_path / "found.sol").objective == pytest.approx(solver.getObjectiveValue())


def test_the_tables_are_exported(tmp_path):
    sg.export(changed(paper_tables()), tmp_path)
    assert (tmp_path / "edges.csv").read_text().split() == ["parent,child", "p,c"]
    assert len(list(tmp_path.glob("*.csv"))) == 9


def test_a_full_day_is_refused():
    with pytest.raises(sg.InputError, match="limit of 300,000"):
        sg.solve(sg.generate("geo"), "milp")


def one_core(work, ghz, slots, prices):
    zone = {"cores": 1, "fixed_cores": 0, "ghz": ghz, "idle_kw": 12, "peak_kw": 30}
    rows = {
        "settings": {"start": "2000-01-01T06:00Z", "slots": slots},
        "sites": {"id": "a"},
        "zones": {"site": "a", "heat_kwh_per_k": 6, "chiller_kw": 100} | zone,
        "tasks": {"id": "t", "origin": "a", "arrival": 0, "deadline": slots, "mbps": 1, "megabytes": 1},
        "subtasks": {"task": "t", "cores": 1, "work": work},
    }
    tables = {table: {column: [value] for column, value in row.items()} for table, row in rows.items()}
    series = series_table(["a"], price=np.full((1, slots), prices), temperature=np.full((1, slots), 25.0))
    return sg.GeoInstance.from_tables(tables | {"series": series})


@pytest.mark.parametrize("case", [(1.000000001, 2.0, 3, -40.0), (0.630000001, 2.8, 1, 40.0)])
def test_the_bound_holds_when_rounding_decides_where_a_subtask_ends(case):
    instance = one_core(*case)
    assert sg.solve(instance, "milp").bound <= brute_force(instance, "cost")


def test_a_price_of_nearly_nothing_does_not_upset_the_scale():
    assert_exact(one_core(0.9, 2.0, 2, [-1e-15, 40.0]))
