from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

import schedgap as sg
from schedgap.instances.errors import MissingDataError
from schedgap.instances.geo.days import PAPER_SITES, Days
from schedgap.instances.geo.measured.dates import parse_dates

TABLES = '[tables]\ntasks = "tasks.csv"\nsubtasks = "subtasks.csv"\nedges = "edges.csv"'
WORKLOAD = "[workload]\ntasks = 300"


def test_sites_are_aligned_in_utc(sites):
    path = sites()
    day = sg.import_geo(path, "2024-03-30")
    east = pd.read_csv(path.with_name("east.csv"), index_col=0).loc["2024-03-30T06:00Z":][:32]
    west = pd.read_csv(path.with_name("west.csv"), index_col=0).loc["2024-03-29 23:00":][:32]
    assert day.start == datetime(2024, 3, 30, 6, tzinfo=UTC)
    assert day.series.price.tolist() == np.repeat([east["price"], west["LMP"]], 4, axis=1).tolist()
    assert day.series.temperature[1, ::4] == pytest.approx((west["Air"] - 32) / 1.8)
    assert day.zones.cores.tolist() == [512, 512, 1024]
    assert day.zones.ghz.tolist() == [2.5, 2.5, 2.8]
    before = sg.import_geo(path)
    assert before.name == "sites-2024-03-29"
    assert (day.price_history == before.series.price[:, :96]).all()
    assert sg.import_geo(path, "2024-03-28").price_history is None


def test_each_date_and_seed_has_its_own_tasks(sites):
    path = sites()
    asked = [("2024-03-30", 0), (date(2024, 3, 30), 0), ("2024-03-31", 0), ("2024-03-30", 1)]
    works = [sg.import_geo(path, day, seed=seed).subtasks.work.sum() for day, seed in asked]
    assert works[0] == works[1]
    assert len(set(works)) == 3


def test_hardware_links_tariff_and_start(sites):
    top = 'start = "00:00-05:00"\ntariff = { carbon_price = 7 }\n'
    top += 'links = [{ source = "west", target = "east", mbps = 5 }]'
    day = sg.import_geo(sites("link_mbps = 200", top))
    assert (day.start.hour, day.tariff.carbon_price, day.sites.link_mbps[1, 0]) == (5, 7, 5)
    assert day.sites.link_mbps[0, 1] < 0
    day = sg.import_geo(
        sites("zones = 2", "aux = 0.3\nfan_kw = 2\nzones = [{ cores = 300 }, { fan_kw = 1 }]")
    )
    assert day.zones.cores.tolist() == [300, 512, 1024]
    assert day.zones.fan_kw.tolist() == [2, 1, 7.5]
    assert day.sites.aux.tolist() == [0.3, 0.1]


def test_own_tasks(sites):
    path = sites(WORKLOAD, TABLES)
    path.with_name("tasks.csv").write_text("id,origin,arrival,deadline,mbps,megabytes\nj,west,2,20,10,1\n")
    path.with_name("subtasks.csv").write_text("id,task,cores,work\nb,j,4,2.5\n\na,j,8,3\n")
    path.with_name("edges.csv").write_text("parent,child\na,b\n")
    day = sg.import_geo(path)
    assert (day.subtask_ids.tolist(), day.subtasks.cores.tolist()) == (["a", "b"], [8, 4])
    path.with_name("edges.csv").write_text("parent,child\na,b\nb,a\n")
    with pytest.raises(sg.InputError, match="cycle"):
        sg.import_geo(path)
    path.with_name("subtasks.csv").write_text("id,task,cores,work\nb,j,4,2.5\n\na,j,8000,3\n")
    with pytest.raises(sg.InputError, match=r"subtasks.csv: subtask 'a' \(row 4\).* wider than any zone"):
        sg.import_geo(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cores = 512", "core = 512", "sites.0.: unknown key 'core'. Did you mean 'cores'"),
        ("cores = 512", "cores = 0", "zone 'east.0'.* cores"),
        ("zones = 2", "zones = 0", "a count from 1 to 100"),
        ('name = "west"', 'name = "east"', "duplicate id 'east'"),
        ('carbon = "east.csv"', "", "site 'east' has none"),
        ('price = "east.csv"', "", "price: Field required"),
        ('price = "east.csv"', 'price = "absent.csv"', "cannot read .*absent.csv"),
        ('price = "east.csv"', 'price = "east.epw"', "holds no price"),
        ("timezone =", "time_zone =", "Did you mean 'timezone'"),
        (' timezone = "America/Los_Angeles",', "", "west.csv, column Local Time: the time zone is not known"),
        (', unit = "F"', "", "west.csv row .* set unit"),
        ("2024-03-29..2024-04-02", "03/04/2024", "not a date with the year first"),
        ("2024-03-29..2024-04-02", "2024-04-03", "does not cover the horizon"),
        ('dates = "2024-03-29..2024-04-02"', "", "no date was given"),
        ("link_mbps = 200", "start = 6", "a time of day"),
        ("link_mbps = 200", "link_mbps =", "sites.toml: .*line 5"),
        (WORKLOAD, f"{WORKLOAD}\n{TABLES}", "workload.tasks: the tasks come from tables"),
    ],
)
def test_faults_in_the_sites_file(sites, old, new, message):
    with pytest.raises(sg.InputError, match=message):
        sg.import_geo(sites(old, new))


def test_ranges_of_dates():
    assert [day.day for day in parse_dates("2024-02-27..2024-03-01")] == [27, 28, 29, 1]
    assert [day.day for day in parse_dates(["2024-01-01..2024-01-15/7", date(2024, 1, 8)])] == [1, 8, 15]
    assert len(parse_dates(pd.date_range("2024-01-01", periods=3))) == 3
    for bad in ("2024-02-01..2024-01-01", "2024-02-30", "1950-01-01..2150-01-01", "0001-01-01", 5):
        with pytest.raises(sg.InputError):
            parse_dates(bad)


def test_command(cli, sites, tmp_path):
    path = sites()
    assert cli("import", "geo", path, "--date", "2024-04-01", "-o", "day.json").code == 0
    assert sg.load("day.json") == sg.import_geo(path, "2024-04-01")
    assert cli("import", "geo", path, "-o", path.with_name("west.csv")).code == 2
    assert cli("import", "geo", path, "--date", "2025-01-01", "-o", "late.json").code == 2
    assert not (tmp_path / "late.json").exists()


def test_the_papers_sites(shared_data):
    days = Days(PAPER_SITES, shared_data)
    day = days.instance("2024-11-03")
    assert day.series.price[2, :12:4].tolist() == [10.57, 13.52, 7.08]
    assert day.zones.cores.sum() == 9 * 2048
    with pytest.raises(MissingDataError, match="PJM"):
        days.instance("2024-12-30")
