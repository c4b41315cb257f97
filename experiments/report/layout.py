"""The parts of a report's page."""

from typing import NamedTuple

from ..drawing import Drawing
from .table import Table
from .verdict import Verdict


class Picture(NamedTuple):
    name: str
    """Its file name."""
    caption: str
    draw: Drawing


class Topic(NamedTuple):
    heading: str
    picture: Picture | None = None
    table: Table | None = None
    folded: bool = False


class Section(NamedTuple):
    name: str
    title: str
    verdict: Verdict | None
    topics: list[Topic]
