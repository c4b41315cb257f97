"""What all figures share: one style, and rendering that leaves Matplotlib's settings as they were."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ..instances.arrays import Floats, Ids, Ints

Drawing = Callable[[Figure], None]
"""Fills an empty figure, and sets its height."""

WIDTH_IN = 9.0
LABEL_CHARACTERS = 32
MOST_ROW_LABELS = 24
MOST_NAMED_BARS = 150
MOST_BARS = 2000
"""More than this are thinner than a pixel, so a picture shows totals instead."""

INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
BLUE, LIGHT_BLUE, ORANGE, RED = "#2b6cb0", "#8fb8de", "#dd8a1e", "#c53030"
COLOURS = (BLUE, ORANGE, "#2f855a", "#b83280", "#6b46c1", INK)
"""For the lines of one chart."""

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # a method called $x$ is not a formula
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "grid.color": PALE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "schedgap",  # the same data gives the same bytes
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}

FORMATS: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}
"""Each format, with the metadata to leave out."""


def render(draw: Drawing, file_format: str) -> bytes:
    content = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        if file_format == "svg":  # its text is drawn by the viewer, which has other fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(WIDTH_IN, 4), layout="constrained")
        draw(figure)
        figure.savefig(content, format=file_format, metadata=FORMATS[file_format])
    return content.getvalue()


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def label(text: str, most: int = LABEL_CHARACTERS) -> str:
    """A user's name on one short line. Long names tend to differ at their ends, so the middle goes."""
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most // 2 - 1]}…{line[-(most // 2) :]}"


def legend(figure: Figure, entries: Sequence[tuple[Artist, str]], columns: int = 4) -> None:
    """A legend under the figure."""
    handles = [handle for handle, _ in entries]
    box = figure.legend(handles, [""] * len(handles), loc="outside lower center", ncols=columns)
    # Set afterwards, because Matplotlib may drop an entry whose label starts with an underscore.
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set_text(name)


def label_rows(axes: Axes, count: int, name_of: Callable[[int], str], most: int = MOST_ROW_LABELS) -> None:
    """Number `count` rows from the top, and name evenly spaced ones."""
    rows = range(0, count, -(-count // most))
    axes.set_yticks(rows, [name_of(row) for row in rows])
    axes.set_ylim(count - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def rows_height_in(count: int) -> float:
    return 0.5 + 0.24 * min(count, MOST_ROW_LABELS)


def draw_bars(axes: Axes, row: Ints, left: Floats, right: Floats, colours: Ids) -> PolyCollection:
    """Horizontal bars as one artist, which is far quicker than `barh`."""
    x = np.column_stack([left, left, right, right])
    y = row[:, None] + np.array([-0.4, 0.4, 0.4, -0.4])
    edge = 0.8 if len(row) <= MOST_NAMED_BARS else 0.2 if len(row) <= 4 * MOST_NAMED_BARS else 0
    bars = PolyCollection(list(np.dstack([x, y])), facecolors=colours, edgecolors="white", linewidths=edge)
    bars.set_rasterized(len(row) > MOST_BARS)
    axes.add_collection(bars)
    return bars


def name_bars(axes: Axes, row: Ints, left: Floats, right: Floats, colours: Ids, names: Ids) -> None:
    """Write each name on its bar, if the bars are few and the name fits."""
    if not 0 < len(row) <= MOST_NAMED_BARS or row.max() >= MOST_ROW_LABELS:
        return
    character = axes.get_xlim()[1] / 110
    for y, start, end, colour, name in zip(row, left, right, colours, map(label, names), strict=True):
        if end - start >= character * (len(name) + 0.3):
            ink = INK if colour == LIGHT_BLUE else "white"
            axes.text((start + end) / 2, y, name, color=ink, size=7, ha="center", va="center")
