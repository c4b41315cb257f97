"""Instances for a range of dates.

A problem's "days" tool gives `Days(sites, folder, workload)`, with `dates(given)` and `instance(date)`.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...instances.base import Instance
from ...instances.errors import InputError, MissingDataError
from ...instances.options import Options
from ..registry import get_tool


class DatedSource(Options):
    sites: Path
    dates: Any = None
    """By default, those of the sites file."""
    skip_missing: bool = False
    folder: Path | None = None
    workload: dict[str, Any] = {}  # noqa: RUF012
    problem: str = "geo"


class Skipped(NamedTuple):
    date: str
    reason: str


def dated_table(source: Any) -> Mapping[str, Any] | None:
    """The source as a table with `sites`, if it is one or names a sites file."""
    if isinstance(source, Mapping):
        return source if "sites" in source and "generate" not in source else None
    return {"sites": source} if is_toml(source) else None


def is_toml(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def dated_instances(table: Mapping[str, Any], skipped: list[Skipped]) -> Iterator[tuple[str, Instance]]:
    """Days that lack data are added to `skipped`, if the table allows that."""
    source = DatedSource.parse(table, "key")
    days = get_tool(source.problem, "days").Days(source.sites, source.folder, source.workload)
    dates, missing = days.dates(source.dates), []
    for date in dates:
        try:
            instance = days.instance(date)
        except MissingDataError as error:
            missing.append(Skipped(str(date), str(error)))
            if not source.skip_missing:
                remedy = "To leave out such days, give --skip-missing or skip_missing = true"
                raise InputError(f"{date}: {error}. {remedy}") from None
        else:
            yield instance.name, instance
    if len(missing) == len(dates):
        raise InputError(f"every day of {source.sites} lacks data. On the first, {missing[0].reason}")
    skipped += missing
