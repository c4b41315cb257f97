import json

import pandas as pd
import pytest

import schedgap as sg
from schedgap.experiments.geo.ladder import ladder
from schedgap.experiments.report.run import read_run
from schedgap.experiments.study.plan import Plan
from schedgap.experiments.study.settings import make_study
from schedgap.experiments.totals import totals
from tests.report.results import results

SMALL = "tasks = 300", "tasks = 40"


def geo_results(values, bound, dates):
    frame = results(values, bound=bound, problem="geo", objective="cost")
    frame.insert(0, "date", frame["instance"].map(lambda name: dates[int(name)]))
    return frame


def test_totals_divide_sums_and_do_not_average_ratios():
    values = {"a": [[100, 120], 0.5, -10], "b": [90, [0, None], -10]}
    frame = geo_results(values, [80, -9.5, -20], ["2024-01-05", "2024-01-06", "2024-02-01"])
    sums = totals(frame)
    assert sums[["method", "days", "objective", "bound", "distance"]].to_numpy().tolist() == [
        ["a", 3, 100.5, 50.5, 50],
        ["b", 2, 80, 60, 20],
    ]
    assert sums["gap"].tolist() == [50 / 100.5, 0.25]
    months = totals(frame, monthly=True).set_index(["month", "method"])["gap"]
    assert (months["2024-01", "a"], months["2024-02", "a"]) == (40 / 110.5, 1)


def test_a_day_without_a_bound_leaves_the_total_without_one():
    sums = totals(geo_results({"a": [3, 4]}, [1, None], ["2024-01-05"] * 2))
    assert sums["objective"].item() == 7
    assert sums[["bound", "distance", "gap"]].isna().all(axis=None)


def test_the_ladder_ends_at_the_bound_and_leaves_out_days_that_a_rule_failed():
    rules = {"static": 100, "right-size": 60, "minimal": 50, "greedy-price, no moves": 52, "greedy-price": 40}
    values = {name: [cost, None if name == "minimal" else 1] for name, cost in rules.items()}
    dates = ["2024-01-05", "2024-01-06"]
    references = geo_results(values | {"oracle": [30, 1]}, [27, 1], dates)
    steps = ladder(geo_results({"mpc": [35, 1], "flaky": [None, 1]}, [27, 1], dates), references)
    assert steps.days == 1
    assert [rung.method for rung in steps.rungs[-3:]] == ["mpc", "best known", "bound"]
    assert steps.saved("dollars").tolist()[1:] == [40, 10, -2, 12, 5, 5, 3]


def plan(source, **settings):
    return Plan(make_study(source, methods=["static"], bound=False, **settings), draws=False)


def test_missing_days_stop_a_study_unless_it_skips_them(sites):
    path, dates = sites(*SMALL), "2024-04-02..2024-04-04"
    with pytest.raises(sg.InputError, match=r"2024-04-03: .* does not cover .* --skip-missing"):
        plan(path, dates=dates)
    skipping = plan(path, dates=dates, skip_missing=True)
    assert list(skipping.instances) == ["sites-2024-04-02"]
    assert [day.date for day in skipping.skipped] == ["2024-04-03", "2024-04-04"]
    with pytest.raises(sg.InputError, match=r"every day of .* lacks data"):
        plan(path, dates="2030-01-01", skip_missing=True)
    with pytest.raises(sg.InputError, match="dates need a sites file"):
        plan({"generate": "geo", "tasks": 5}, dates=dates)
    with pytest.raises(sg.InputError, match="set unit"):
        plan(sites(', unit = "F"', ""), skip_missing=True)


def test_a_study_file_keeps_training_and_scored_dates_apart(sites):
    study = sites(*SMALL).with_name("study.toml")
    study.write_text(
        'instances = [{ sites = "sites.toml", dates = "2024-04-01..2024-04-02" }]\n'
        'train = [{ sites = "sites.toml", dates = 2024-03-30, workload = { seed = 5 } }]\n'
    )
    assert (len(plan(study).instances), len(plan(study).training)) == (2, 1)
    with pytest.raises(sg.InputError, match="have the same date"):
        plan(study, dates="2024-03-30")


def test_a_study_over_dates_and_its_report(cli, sites, tmp_path):
    path = sites(*SMALL)
    flags = (
        "--methods static,minimal --dates 2024-03-31..2024-04-03 --skip-missing --no-bound --jobs 1 -o run"
    )
    finished = cli("bench", path, *flags.split())
    assert finished.code == 0
    run = read_run(tmp_path / "run")
    dates = ["2024-03-31", "2024-04-01", "2024-04-02"]
    assert run.results["date"].unique().tolist() == dates
    assert [day["date"] for day in json.loads((run.folder / "manifest.json").read_text())["skipped"]] == [
        "2024-04-03"
    ]
    metrics = pd.DataFrame(sg.solve(sg.import_geo(path, date), "right-size").metrics for date in dates).sum()
    rung = ladder(run.results, run.references).rungs[1]
    assert (rung.dollars, rung.tonnes) == pytest.approx((metrics["cost"], metrics["carbon_tonnes"]))
    total = f"{run.results['objective'][run.results['method'] == 'minimal'].sum():,.2f}"
    assert total in finished.out
    page = (run.folder / "report.html").read_text()
    for text in (
        f"minimal comes to ${total}",
        "right-sizing",
        "Month by month",
        "1 day skipped",
        "occupancy",
    ):
        assert text in page


def test_a_plot_names_the_cost_and_the_sites(tmp_path):
    instance = sg.generate("geo", tasks=30, sites=8, slots=24)
    result = sg.solve(instance, "static")
    sg.plot(instance, result.schedule, tmp_path / "day.svg")
    picture = (tmp_path / "day.svg").read_text()
    assert f"cost ${result.objective:,.2f}" in picture
    assert "not shown: 2" in picture
