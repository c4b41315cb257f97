"""geo's part of a report."""

from collections.abc import Iterator
from functools import partial

from ..report.contest import Contest
from ..report.layout import Picture, Topic
from ..report.run import Run
from .ladder import RULES, draw_ladder, ladder, ladder_table
from .parts import draw_parts, parts_table, summed_metrics

REFERENCES = list(RULES.values())
"""Methods that a study with a report runs besides its own."""


def topics(run: Run, contest: Contest) -> Iterator[Topic]:
    references = contest.among(run.references)
    if not references.empty and (steps := ladder(contest.rows, references)):
        name = f"{contest.name}-ladder"
        caption = f"What each freedom takes off the {contest.objective.label}, after those above it."
        picture = Picture(name, caption, partial(draw_ladder, steps=steps))
        yield Topic("Where the savings come from", picture, ladder_table(name, steps))
    sums, name = summed_metrics(contest.rows), f"{contest.name}-parts"
    picture = Picture(name, "Under negative prices, a part lies left of 0.", partial(draw_parts, sums=sums))
    yield Topic("Cost in its parts", picture, parts_table(name, sums))
