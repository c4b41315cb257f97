"""A table of text, and its Markdown and LaTeX forms. The page's template makes the HTML."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..drawing import one_line
from .wording import MINUS, MISSING

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # A row that opens with one of these would be read as an argument of the line break before it.
    **{character: f"{{{character}}}" for character in "[*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    MINUS: "$-$",
}


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    numeric: bool = True


class Table(NamedTuple):
    name: str
    """Its file name and LaTeX label."""
    caption: str
    columns: Sequence[Column]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def from_rows(
    name: str, caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> Table:
    columns = enumerate(zip(headings, zip(*rows, strict=True), strict=True))
    return Table(name, caption, [Column(*column, numeric=at >= text_columns) for at, column in columns])


def markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        line([_escape_markdown(column.heading) for column in table.columns]),
        line(["--:" if column.numeric else ":--" for column in table.columns]),
        *(line([_escape_markdown(cell) for cell in row]) for row in table.rows),
    ]
    return "\n".join([*lines, "", _escape_markdown(table.caption), ""])


def latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_escape_latex, cells)) + r" \\"

    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering\small",
        rf"\caption{{{_escape_latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line([column.heading for column in table.columns]),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _escape_markdown(text: str) -> str:
    # Brackets make a link only before a parenthesis, so intervals stay readable as plain text.
    return re.sub(r"[\\`*_<>|&$~]|(?<=\])\(", r"\\\g<0>", one_line(text))


def _escape_latex(text: str) -> str:
    escaped = one_line(text).translate(str.maketrans(_LATEX))
    return re.sub("-(?=-)", "-{}", escaped).replace(MISSING, "--")  # two hyphens alone make a dash
