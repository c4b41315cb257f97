"""The tables of a geo instance file. A column that may be null has a default."""

from typing import Literal

from ..base import Document, Section

Defaulted = list[float | None] | None


class SettingColumns(Section):
    """One row."""

    start: list[str]
    """When slot 0 begins, in ISO 8601 with a time zone."""
    slots: list[int]
    """The horizon, in slots of 15 minutes."""
    transfer_price: Defaulted = None
    """$ for each MB moved."""
    violation_price: Defaulted = None
    """$ for each SLA violation."""
    carbon_price: Defaulted = None
    """$ a tonne, for the carbon objective."""


class SiteColumns(Section):
    id: list[str]
    aux: Defaulted = None
    """Power for UPS and lighting, as a share of IT power."""
    free_cooling_c: Defaulted = None
    """Fans cool at this outdoor temperature or below, and chillers above it."""


class ZoneColumns(Section):
    id: list[str]
    site: list[str]
    cores: list[int]
    ghz: list[float]
    fixed_cores: list[int | None] | None = None
    """Always busy, at full speed."""
    idle_kw: Defaulted = None
    """Of one active core."""
    peak_kw: Defaulted = None
    """Of one busy core at full speed."""
    core_switch_kw: Defaulted = None
    """For each core that is turned on or off."""
    frequency_switch_kw: Defaulted = None
    """For a change of 1 in the frequency factor."""
    exchange_kw_per_k: Defaulted = None
    """UA: the heat that the fans remove at full speed."""
    leak_kw_per_k: Defaulted = None
    """1/R: the heat that passes through the walls."""
    heat_kwh_per_k: Defaulted = None
    """C: the room's heat capacity."""
    fan_kw: Defaulted = None
    """The fans' power at full speed."""
    chiller_kw: Defaulted = None
    """Q_max: the most heat that the chiller removes."""
    base_kw: Defaulted = None
    """The chiller's power with no load."""


class LinkColumns(Section):
    """Directed. No task moves between sites that have no link."""

    source: list[str]
    target: list[str]
    mbps: list[float]


class TaskColumns(Section):
    id: list[str]
    origin: list[str]
    arrival: list[int]
    """A slot."""
    deadline: list[int]
    """A slot, counted from 0 like the arrival. The task is on time if its last slot is before it."""
    mbps: list[float]
    megabytes: list[float]


class SubtaskColumns(Section):
    id: list[str]
    task: list[str]
    cores: list[int]
    work: list[float]
    """Core GHz h."""


class EdgeColumns(Section):
    """Pairs of subtasks of one task."""

    parent: list[str]
    child: list[str]


class SeriesColumns(Section):
    """One row for each site and slot."""

    site: list[str]
    slot: list[int]
    price: list[float]
    """$/MWh."""
    temperature: list[float]
    """Outdoors, in degrees Celsius."""
    carbon: list[float] | None = None
    """kg/MWh."""


class HistoryColumns(Section):
    """Prices of the day before: one row for each site and each slot from -96 to -1, or no rows."""

    site: list[str]
    slot: list[int]
    price: list[float]


class GeoDocument(Document):
    """An instance of DAG tasks across data centres."""

    problem: Literal["geo"]
    settings: SettingColumns
    sites: SiteColumns
    zones: ZoneColumns
    links: LinkColumns = LinkColumns(source=[], target=[], mbps=[])
    tasks: TaskColumns
    subtasks: SubtaskColumns
    edges: EdgeColumns = EdgeColumns(parent=[], child=[])
    series: SeriesColumns
    history: HistoryColumns = HistoryColumns(site=[], slot=[], price=[])
