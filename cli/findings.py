"""A study's findings on the terminal, for `bench` and `demo`."""

from typing import Any

import pandas as pd
import typer

from ..experiments.sizing import smallest_fleets
from ..experiments.statistics import contests, summarise
from ..experiments.study.conduct import Findings
from ..experiments.totals import adds_up, totals
from ..simulation.problem import get_problem
from .common import print_rows


def print_findings(findings: Findings) -> None:
    """Exit with 1 if no row holds a schedule."""
    for number, rows in enumerate(contests(findings.results)):
        typer.echo("\n" if number else "", nl=False)
        _print_contest(rows)
    if not findings.sizing.empty:
        _print_sizing(findings.sizing)
    if findings.report:
        typer.echo(f"\nReport: {findings.report}")
    if findings.results["objective"].isna().all():
        raise typer.Exit(1)


def _show(value: Any, form: str) -> str:
    return "-" if pd.isna(value) else format(value, form)


def _print_contest(rows: pd.DataFrame) -> None:
    problem = get_problem(rows["problem"].iloc[0])
    goal = problem.objective(rows["objective_name"].iloc[0])
    names = [each.name for each in problem.objectives]
    bounds = rows.groupby("instance")["bound"].first()
    seeds = rows["seed"].nunique()
    typer.echo(f"{problem.name}, {goal.label}: means over {len(bounds)} instance(s) and {seeds} seed(s)\n")
    table = [("method", "online", *map(str.upper, names), "gap", "95% interval", "time (s)", "failed")]
    table += [_method_cells(method, names) for _, method in summarise(rows).iterrows()]
    if bounds.notna().all():
        cells = [format(bounds.mean(), ".6g") if name == goal.name else "" for name in names]
        table.append(("(bound)", "no", *cells, "", "", "", ""))
    print_rows(table)
    if bounds.notna().any():
        typer.echo(
            "\ngap = |objective - bound| / |objective|. The bound knows the whole instance in advance."
        )
        typer.echo(f"It holds for {problem.rules}.")
    if bounds.isna().any():
        typer.echo(f"\n{bounds.isna().sum()} of {len(bounds)} instance(s) have no bound, and so no gap.")
    if adds_up(problem.name) and rows["objective"].notna().any():
        _print_totals(totals(rows), totals(rows, monthly=True), goal.unit)
    _print_failures(rows)


def _print_totals(sums: pd.DataFrame, months: pd.DataFrame, unit: str) -> None:
    typer.echo("\nSummed over the days that each method solved\n")
    table = [
        ("method", "days", *(f"{name} ({unit})" for name in ("total", "bound", "gap")), "gap", "monthly gaps")
    ]
    for _, row in sums.iterrows():
        gaps = months["gap"][months["method"] == row["method"]].dropna()
        amounts = (_show(row[name], ",.2f") for name in ("objective", "bound", "distance"))
        spread = f"{gaps.min():.2%} to {gaps.max():.2%}" if len(gaps) > 1 else "-"
        table.append((row["method"], str(row["days"]), *amounts, _show(row["gap"], ".2%"), spread))
    print_rows(table)


def _method_cells(method: "pd.Series[Any]", names: list[str]) -> tuple[str, ...]:
    low, high = method["gap_low"], method["gap_high"]
    return (
        method["method"],
        "yes" if method["online"] else "no",
        *(_show(method.get(name), ".6g") for name in names),
        _show(method["gap"], ".2%"),
        "-" if pd.isna(low) else f"{low:.2%} to {high:.2%}",
        _show(method["seconds"], ".3g"),
        f"{method['failed']}/{method['rows']}",
    )


def _print_failures(rows: pd.DataFrame) -> None:
    failed = rows[rows["objective"].isna()]
    if failed.empty:
        return
    typer.echo(
        f"\n{len(failed)} of {len(rows)} rows failed, and the means leave them out. The first of each:"
    )
    for _, row in failed.drop_duplicates("method").iterrows():
        typer.echo(f"  {row['method']} on {row['instance']}: {row['error']}")


def _print_sizing(sweeps: pd.DataFrame) -> None:
    for (instance, metric, target), sweep in sweeps.groupby(["instance", "metric", "target"], sort=False):
        rows, sizes = smallest_fleets(sweep), sweep["machines"]
        tried = f"of {sizes.nunique()} sizes tried from {sizes.min()} to {sizes.max()}"
        typer.echo(f"\n{instance}: the smallest fleet for {metric} of {target:g}, {tried}\n")
        table = [("method", "machines", str(metric), "holds from", "failed sizes")]
        table += [
            (
                row["method"],
                "not met" if pd.isna(row["machines"]) else str(row["machines"]),
                _show(row["value"], ".6g"),
                _show(row["holds_from"], "d"),
                str(row["failed"]),
            )
            for _, row in rows.iterrows()
        ]
        print_rows(table)
        if pd.notna(least := rows["needs_at_least"].iloc[0]):
            typer.echo(f"Proven: no scheduler at all meets it on fewer than {least} machines of this mix.")
