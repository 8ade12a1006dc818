"""The report: one offline page, with the statement, the tables and a manifest beside it."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..extras import holdout, repairs
from ..reading.files import check_free, json_text, write
from ..reading.lock import MANIFEST, fingerprint, manifest_text, read_manifest
from ..results import Findings
from ..words import Paragraph
from . import extra_charts, figures, tables
from .pages import render
from .sheets import csv_text
from .verdict_map import draw_strips

PAGE, DATA = "report.html", "audit.json"
FILES = (PAGE, "statement.md", "bins.csv", DATA)
MOST_DRAWN = 12  # Later views have their statement and tables, but no charts of their own.


def _to_stderr(sentence: str) -> None:
    print(sentence, file=sys.stderr)


def save(audit: Findings, folder: Path, say: Callable[[str], None] = _to_stderr) -> Path:
    """Write the report, and return the path of its page.

    If the folder holds a report of a different audit, that one is kept in a subfolder, and `say`
    is given a sentence that tells where.
    """
    _check_free(folder, audit)
    files = {
        PAGE: page(audit).encode(),
        "statement.md": markdown(audit).encode(),
        "bins.csv": bin_tables(audit).encode("utf-8-sig"),  # This tells Excel that it is UTF-8.
        DATA: json_text(audit.to_dict()).encode(),
    }
    options = audit.plan.options()
    manifest = manifest_text(
        {name: fingerprint(content) for name, content in files.items()},
        kind="report",
        version=version("calaudit"),
        inputs=[vars(origin) for origin in audit.cases.origins],
        plan={
            "file": audit.plan_file and vars(audit.plan_file),
            "options": options,
            "sha256": fingerprint(json_text(options).encode()),
        },
    )
    earlier = folder / DATA
    if earlier.exists() and fingerprint(earlier.read_bytes()) != fingerprint(files[DATA]):
        say(f"The earlier report, with its {DATA}, is kept in {_keep_earlier(folder)}.")
    for name, content in files.items():
        write(folder / name, content)
    write(folder / MANIFEST, manifest)
    return folder / PAGE


def _check_free(folder: Path, audit: Findings) -> None:
    """Refuse a folder that holds someone's own work, or a report of other files."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. The report needs a folder.")
    earlier = read_manifest(folder) or {}
    ours = earlier["files"] if earlier.get("calaudit") == "report" else {}
    for name in FILES:
        check_free(folder / name, lambda old: fingerprint(old) in ours.values())
    check_free(folder / MANIFEST, lambda old: bool(ours))
    if ours and {o["name"] for o in earlier["inputs"]} != {o.name for o in audit.cases.origins}:
        raise InputError(f"{folder} holds a report of other files. Choose another folder.")


def _keep_earlier(folder: Path) -> Path:
    """Copy the folder's report into the first free subfolder: earlier-1, earlier-2 and so on."""
    number = 1
    while (kept := folder / f"earlier-{number}").exists():
        number += 1
    for name in (*FILES, MANIFEST):
        if (folder / name).exists():
            write(kept / name, (folder / name).read_bytes())
    return kept


@dataclass(frozen=True)
class Repair:
    """What a report says of repairs: the trial and what its winner does, or why none was tried."""

    trial: holdout.Trial | None = None
    examples: pd.DataFrame | None = None
    why_not: str = ""


def try_repairs(audit: Findings) -> Repair:
    """Compare the repairs on held-out cases, and fit the winner to all of them."""
    cases = audit.cases
    p = cases.probability
    try:
        trial = holdout.trial(p, cases.outcome, cases.stratum, cases.time, cases.cluster)
    except InputError as error:  # There are too few cases to hold any out.
        return Repair(why_not=str(error))
    method = trial.winner.method
    if method == "none":
        return Repair(trial)
    maps = repairs.fit_maps(method, cases, trial.winner.by_condition)
    return Repair(trial, repairs.examples(method, maps, p))


def page(audit: Findings) -> str:
    """Write the report's page. All the analysis is done here, before the template is filled in."""
    views = list(audit.views.values())
    return render(
        PAGE,
        audit=audit,
        views=views,
        finding=figures.finding(figures.leading_view(views)),
        diagrams={view.event.name: figures.diagrams(view) for view in views[:MOST_DRAWN]},
        details=audit.further.views,
        other_binnings={view.event.name: tables.sensitivity(view) for view in views[:MOST_DRAWN]},
        has_miss=any(view.domain.misses for view in views),
        repair=try_repairs(audit),
        version=version("calaudit"),
        tables=tables,
        figures=figures,
        extra_charts=extra_charts,
    )


def notebook_html(audit: Findings) -> str:
    """Write what a notebook shows of an audit: the statement, the diagrams and the map."""
    views = list(audit.views.values())
    view = figures.leading_view(views)
    first = figures.finding(view)
    others = [chart for chart in figures.diagrams(view) if chart.title != first.title]
    shown = render(
        "notebook.html",
        audit=audit,
        diagrams=[first, *others],
        maps=[draw_strips(strips) for strips in figures.map_pages(views)],
        ranges=tables.ranges(views),
        rows=tables.rows_sentence(audit),
    )
    return str(shown)


def markdown(audit: Findings) -> str:
    """Write the statement as Markdown, in which whatever the user wrote stays plain text."""

    def literal(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>&#|~$])", r"\\\1", " ".join(text.split()))

    def statement(paragraphs: list[Paragraph]) -> list[str]:
        opening, *lists = paragraphs
        blocks = [literal(opening.text)]
        for heading, text in lists:
            items = [f"- {literal(item)}" for item in text.splitlines()]
            blocks += [f"**{literal(heading)}**", "\n".join(items)]
        return blocks

    blocks = ["# Domain of validity", *statement(audit.paragraphs)]
    if len(audit.views) > 1:
        for name, view in audit.views.items():
            blocks += [f"## {literal(name)}", *statement(view.domain.paragraphs[:-1])]
    return "\n\n".join(blocks) + "\n"


def bin_tables(audit: Findings) -> str:
    """Write the bins of every view and condition as one CSV table."""
    found = {
        (name, label): group.bins
        for name, view in audit.views.items()
        for label, group in tables.groups(view)
    }
    return csv_text(pd.concat(found, names=["view", "stratum"]).reset_index(level=[0, 1]))
