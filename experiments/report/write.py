"""Write the page, the tables and the figures of a run."""

from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...instances.errors import InputError, unknown_name
from ...instances.files import PathLike, write_bytes, write_text
from ...instances.tables import write_table
from ..drawing import render
from ..statistics import contests
from .contest import Contest
from .layout import Section
from .run import Run, read_run
from .sections import sections
from .stale import remove_stale
from .table import latex, markdown
from .wording import counted


def report(
    folder: PathLike, baseline: str | None = None, *, excess: bool = False, figures: str = "svg"
) -> Path:
    """Write report.html in a run folder and return its path. Tables and figures go in folders beside it.

    `baseline` replaces the study's. With `excess`, charts and ranking divide by the bound and not by the
    objective. `figures` is the format of the figure files: "svg" or "pdf".
    """
    if figures not in ("svg", "pdf"):
        raise InputError(f"figures are svg or pdf, not {figures!r}")
    run = read_run(Path(folder))
    if baseline is not None and baseline not in set(run.results["method"]):
        raise unknown_name("baseline", baseline, run.results["method"].unique())
    baseline = baseline or run.manifest.get("baseline")
    all_contests = [Contest(rows, "excess" if excess else "gap", baseline) for rows in contests(run.results)]
    content = list(sections(run, all_contests))

    # Everything is drawn before anything is written, so that bad input leaves the old report whole.
    pictures = [topic.picture for section in content for topic in section.topics if topic.picture]
    svgs = {picture.name: render(picture.draw, "svg") for picture in pictures}
    drawn = svgs if figures == "svg" else {each.name: render(each.draw, figures) for each in pictures}
    files = {run.folder / "figures" / f"{name}.{figures}": figure for name, figure in drawn.items()}
    for table in (topic.table for section in content for topic in section.topics if topic.table):
        files[run.folder / "tables" / f"{table.name}.md"] = markdown(table).encode()
        files[run.folder / "tables" / f"{table.name}.tex"] = latex(table).encode()
    page = _page(run, content, svgs)

    for path, data in files.items():
        write_bytes(path, data)
    write_table(pd.concat(each.summary for each in all_contests), run.folder / "tables" / "summary.csv")
    write_table(pd.concat(each.comparison for each in all_contests), run.folder / "tables" / "paired.csv")
    write_text(run.folder / "report.html", page)
    remove_stale(run, list(files))
    return run.folder / "report.html"


def _page(run: Run, content: list[Section], svgs: dict[str, bytes]) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    counts = {
        "method": run.results["method"].nunique(),
        "instance": run.results["instance_hash"].nunique(),
        "run": len(run.results),
        "failure": int(run.results["objective"].isna().sum()),
    }
    return templates.get_template("report.html.jinja").render(
        title=run.manifest.get("title") or "Scheduling study",
        counts=[counted(count, noun) for noun, count in counts.items()],
        sections=content,
        svgs={name: svg[svg.index(b"<svg") :].decode() for name, svg in svgs.items()},
        manifest=run.manifest,
    )
