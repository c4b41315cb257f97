import pandas as pd

from schedgap.experiments.report.write import report


def test_the_demo_compares_all_kinds_of_method_and_writes_its_report(cli, in_process, monkeypatch, tmp_path):
    monkeypatch.setattr("schedgap.experiments.report.report", report)
    monkeypatch.setattr("schedgap.cli.demo.INSTANCES", {"generate": "bot", "tasks": 20, "seed": [1, 2]})
    code, out, _ = cli("demo")
    frame = pd.read_csv(tmp_path / "schedgap-demo" / "results.csv")
    assert code == 0
    assert frame["gap"].notna().all()
    for method in ("mct", "fga", "aqesf", "lookahead", "oracle"):
        assert method in out
        assert method in (tmp_path / "schedgap-demo" / "report.html").read_text()
