"""The report: one offline page, with the statement, the tables and a manifest beside it."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..findings import stored
from ..findings.diagnostics import score_table
from ..findings.domain import Paragraph
from ..findings.record import Findings
from ..reading.files import check_free, json_text, write
from ..reading.lock import MANIFEST, fingerprint, manifest_text, read_manifest
from . import tables
from .pages import render
from .sheets import csv_text
from .specs import diagnostics
from .specs.diagram import diagrams
from .specs.verdict_map import NARROW, verdict_map

PAGE = "report.html"
MOST_DRAWN = 12  # Later views have their statement and tables, but no charts of their own.


def save(audit: Findings, folder: Path) -> Path:
    """Write the report. It replaces only an unedited report of the same files."""
    _check_free(folder, audit)
    files = {name: write_one(audit).encode() for name, write_one in WRITERS.items()}
    files["bins.csv"] = b"\xef\xbb\xbf" + files["bins.csv"]  # Tells Excel that it is UTF-8.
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
    for name, content in files.items():
        write(folder / name, content)
    write(folder / MANIFEST, manifest)
    return folder / PAGE


def page(audit: Findings) -> str:
    return _render(
        PAGE,
        audit,
        MOST_DRAWN,
        plots=diagnostics,
        score_table=score_table,
        rival=", ".join(audit.plan.rival),
        narrow=NARROW,
        version=version("calaudit"),
    )


def notebook_html(audit: Findings) -> str:
    return _render("notebook.html", audit, most_drawn=1)


def _render(template: str, audit: Findings, most_drawn: int, **more: Any) -> str:
    drawn = {}  # For each view: the diagrams of all its cases, and then those by condition.
    for name, view in list(audit.views.items())[:most_drawn]:
        drawn[name] = [diagrams(view, stratified=False)]
        if len(view.strata) > 1:
            drawn[name].append(diagrams(view, stratified=True))
    return str(
        render(
            template, audit=audit, tables=tables, diagrams=drawn, verdict_map=verdict_map, **more
        )
    )


def markdown(audit: Findings) -> str:
    def literal(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>&#|~$])", r"\\\1", " ".join(text.split()))

    def prose(paragraphs: list[Paragraph]) -> list[str]:
        headline, *rest = paragraphs
        return [literal(headline.text), *(f"**{name}.** {literal(text)}" for name, text in rest)]

    blocks = ["# Domain of validity", *prose(audit.paragraphs)]
    if len(audit.views) > 1:
        for name, view in audit.views.items():
            blocks += [f"## {literal(name)}", *prose(view.domain.paragraphs[:-1])]
    return "\n\n".join(blocks) + "\n"


def bin_tables(audit: Findings) -> str:
    found = {
        (name, label): group.bins
        for name, view in audit.views.items()
        for label, group in [("(all)", view.aggregate), *view.strata.items()]
    }
    return csv_text(pd.concat(found, names=["view", "stratum"]).reset_index(level=[0, 1]))


WRITERS = {
    PAGE: page,
    "statement.md": markdown,
    "bins.csv": bin_tables,
    stored.NAME: lambda audit: json_text(audit.to_dict()),
}


def _check_free(folder: Path, audit: Findings) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. The report needs a folder.")
    earlier = read_manifest(folder) or {}
    ours = earlier["files"] if earlier.get("calaudit") == "report" else {}
    for name in WRITERS:
        check_free(folder / name, lambda old: fingerprint(old) in ours.values())
    check_free(folder / MANIFEST, lambda old: bool(ours))
    if ours:
        same = {o["name"] for o in earlier["inputs"]} == {o.name for o in audit.cases.origins}
        loses_limits = "limits" in earlier["plan"]["options"] and not audit.plan.limits
        if loses_limits or not same:
            kind = "with limits of your own" if same else "of other files"
            raise InputError(f"{folder} holds a report {kind}. Move it, or choose another folder.")
