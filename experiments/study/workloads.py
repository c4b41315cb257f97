"""A study's instances: files, patterns, generator grids and objects, each under a label of its own."""

import glob
import logging
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ...instances.base import Instance
from ...instances.errors import InputError
from ...instances.storage import load
from ..solve import generate
from .dated import Skipped, dated_instances, dated_table
from .settings import MOST_RUNS, as_list

log = logging.getLogger("schedgap")

Workloads = dict[str, Instance]
"""By label."""


def gather(sources: Iterable[Any], **dating: Any) -> tuple[Workloads, list[Skipped]]:
    """The instances, and the days that were left out. `dating` replaces keys of each table of dates.

    An instance that is given twice counts once, since its copy would be no second sample.
    """
    labels: dict[Instance, str] = {}
    skipped: list[Skipped] = []
    given = {key: value for key, value in dating.items() if value is not None}
    for source in sources:
        table = dated_table(source)
        for label, instance in dated_instances({**table, **given}, skipped) if table else _expand(source):
            if instance in labels:
                log.warning("%s is the same instance as %s, and is left out.", label, labels[instance])
            labels.setdefault(instance, label.strip() or instance.problem)
    for day in skipped:
        log.warning("Skipped %s: %s.", *day)
    return dict(zip(distinct(list(labels.values())), labels, strict=True)), skipped


def distinct(labels: Sequence[str]) -> list[str]:
    """Number the second and later uses of a label."""
    taken, uses, result = set(labels), Counter[str](), []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label}#{uses[label]}" in taken:
            uses[label] += 1
        result.append(f"{label}#{uses[label]}" if uses[label] > 1 else label)
    return result


def _expand(source: Any) -> Iterator[tuple[str, Instance]]:
    if isinstance(source, Instance):
        yield source.name, source
    elif isinstance(source, Mapping):
        yield from _grid(source)
    elif isinstance(source, str | os.PathLike):
        # Path.glob takes no absolute pattern. With no match, load() says that the file is missing.
        matches = [] if Path(source).exists() else sorted(glob.glob(os.fspath(source)))  # noqa: PTH207
        for path in map(Path, matches or [os.fspath(source)]):
            yield path.stem, load(path)
    else:
        raise InputError(f"an instance is a file, a generator's table or an Instance, not {source!r:.60}")


def _grid(table: Mapping[str, Any]) -> list[tuple[str, Instance]]:
    """Every combination of the parameters that are lists."""
    if "generate" not in table:
        raise InputError(
            f'a table of instances needs generate = "bot" or sites = "FILE"; it has {list(table)}'
        )
    axes = {name: as_list(values) for name, values in table.items() if name != "generate"}
    if not 0 < (count := math.prod(map(len, axes.values()))) <= MOST_RUNS:
        raise InputError(f"a grid must hold 1 to {MOST_RUNS:,} instances, not {count:,}")
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    instances = [generate(str(table["generate"]), **point) for point in points]
    if len({instance.name for instance in instances}) == count:
        return [(instance.name, instance) for instance in instances]
    varied = [name for name, values in axes.items() if len(values) > 1]
    return [
        ("-".join([instance.problem, *(f"{name}={point[name]}" for name in varied)]), instance)
        for point, instance in zip(points, instances, strict=True)
    ]


def require_apart(training: Workloads, scored: Workloads) -> None:
    """Refuse to score a learner on what it trained on."""
    seen = {mark: label for label, instance in training.items() for mark in _marks(instance)}
    for label, instance in scored.items():
        for mark in _marks(instance):
            if mark in seen:
                raise InputError(
                    f"the training instance {seen[mark]} and the scored instance {label} have the same "
                    f"{mark[0]}; train on other instances or seeds than you score on"
                )


def _marks(instance: Instance) -> Iterator[tuple[str, ...]]:
    yield "content", instance.content_hash
    if "date" in instance.provenance:
        yield "date", instance.problem, str(instance.provenance["date"])
    # One seed gives the same first tasks, whatever their number and the fleet.
    if {"generator", "seed"} <= instance.provenance.keys():
        yield "generator seed", instance.problem, str(instance.provenance["seed"])
