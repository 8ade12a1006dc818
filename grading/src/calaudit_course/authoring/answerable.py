"""Check that every question of the assessed notebook has an answer, before it is released."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from calaudit.auditing import audit
from calaudit.errors import InputError
from calaudit.lab.student import VARIANTS
from calaudit.method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED

from ..cells import cell_name
from ..story import Story
from .questions import questions_in


def check_archives(folder: Path, notebook: NotebookNode, story: Story) -> None:
    """Refuse archives on which one of the notebook's questions has no answer."""
    asked = {cell_name(cell): q.label for q in questions_in(notebook) for cell in q.graded}
    faults: dict[str, list[str]] = {}
    for number in range(1, VARIANTS + 1):
        path = folder / f"variant-{number:02}.csv"
        for question, needs in _unmet_needs(path, story):
            if question in asked:
                faults.setdefault(f"{asked[question]} needs {needs}", []).append(path.name)
    if faults:
        lines = [f"{fault}. That fails in {', '.join(names)}." for fault, names in faults.items()]
        raise InputError("\n  ".join(["Some questions have no answer on these archives.", *lines]))


def _unmet_needs(path: Path, story: Story) -> Iterator[tuple[str, str]]:
    """Yield each question that has no answer on one archive, with what it needs."""
    view = audit(path, path.with_name("plan.toml")).view
    bins, pooled = view.table[view.table["n"] > 0], view.aggregate.bins
    contradicted = bins[bins["verdict"] == CONTRADICTED]
    too_high, too_low = contradicted[contradicted["gap"] < 0], contradicted[contradicted["gap"] > 0]

    near_miss = str(story.result.threshold + 1)
    if near_miss not in set(pd.read_csv(path, dtype=str)[story.result.column]):
        yield "q3-validate", f"a row whose {story.result.column} is {near_miss}, to tamper with"
    if set(pooled["verdict"]) != {SUPPORTED}:
        yield "q6-aggregate", "an aggregate that is supported in every bin"
    if not set(too_high["lower"]) & set(too_low["lower"]):
        yield "q8-cancellation", "a bin that is contradicted in opposite directions"
    if not _has_breaking_share(bins[bins["lower"] == 0.4], story):
        yield (
            "q10-mixture",
            story.fill(
                "a 40–60% bin whose pooled gap is under 10 points, and would pass 10 points with "
                "more {{second}} {{cases}}"
            ),
        )
    if len(bins) != 10:
        yield "q11-claims", "five bins, each of which holds cases of both conditions"
    if too_high["stratum"].nunique() != 1:
        yield "q11-claims", "a contradicted bin that is too high, in one condition only"
    if not {SUPPORTED, CONTRADICTED, UNDECIDED} <= set(bins["verdict"]):
        yield "q12-statement", "a supported bin, a contradicted bin and an undecided bin"


def _has_breaking_share(one_bin: pd.DataFrame, story: Story) -> bool:
    """Say whether the pooled gap is inside 10 points, but not in the second condition alone."""
    gaps = one_bin.set_index("stratum")["gap"]
    if len(gaps) != 2:
        return False
    pooled_gap = (one_bin["gap"] * one_bin["n"]).sum() / one_bin["n"].sum()
    return bool(abs(pooled_gap) < 0.1 < abs(gaps[story.words()["second"]]))
