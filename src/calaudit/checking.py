"""Putting a domain to use: label new forecasts with its verdicts, and test it on their outcomes."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .method import claims
from .method.claims import BROKE, Claim
from .method.domain import Domain
from .method.events import EVENT, classes_picked, events
from .method.verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED
from .reading.cases import Cases
from .reading.forecasts import Forecasts, read_forecasts
from .reading.stored import FORMAT, StoredAudit, plain
from .reading.tables import Source
from .show.check_statement import Shift, write_statement
from .show.terminal import wrap
from .words import Paragraph, statement_text

# Where several conditions each give a verdict, the first of these that any of them gives stands.
PRECEDENCE = (CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED)


@dataclass(frozen=True, repr=False)
class Check:
    """The result of `calaudit.check`. Print it, or take `table`: the rows with their verdicts."""

    table: pd.DataFrame
    verdicts: np.ndarray  # One for each row. It is None where the row states no probability.
    resolved: int
    claims: list[Claim]
    added: list[Claim]
    mixture: list[Shift]
    paragraphs: list[Paragraph]

    @property
    def held(self) -> bool:
        """False if a range that the domain supported is now contradicted."""
        return all(claim.result != BROKE for claim in self.claims)

    @property
    def statement(self) -> str:
        return statement_text(self.paragraphs)

    def to_dict(self) -> dict[str, Any]:
        found = {"format": FORMAT, "held": self.held, "statement": self.statement}
        rows = {"read": len(self.table), "resolved": self.resolved}
        tested = {"claims": self.claims, "added": self.added, "mixture": self.mixture}
        return plain(found | {"rows": rows} | tested) | {"verdicts": self.verdicts.tolist()}

    def __repr__(self) -> str:
        return "\n\n".join(map(wrap, self.statement.split("\n\n")))


def check(audit: str | Path, source: Source, *, outcomes: str | Path | None = None) -> Check:
    """Label each new forecast with a stored audit's verdict, and test its domain on their outcomes.

    Parameters
    ----------
    audit : a report's `audit.json`, or its folder.
    source : a file or frame of later forecasts, or the audited log with rows added. It is read
        under the audit's plan, and its outcomes may be blank or missing.
    outcomes : a second file that holds the outcomes, joined on the plan's `id`.

    Examples
    --------
    >>> later = calaudit.check("report/audit.json", "next-season.csv")
    >>> later.held, later.table["verdict"]
    """
    stored = StoredAudit.load(audit)
    plan = stored.plan
    forecasts = read_forecasts(source, replace(plan, outcomes=str(outcomes) if outcomes else None))
    domains = {name: Domain.from_stored(stored, name) for name in stored.deciding_views()}
    labelled = _label(forecasts, domains, stored)

    later, cases, repeated = _later(forecasts, stored)
    examined = [e for e in events(cases, plan) if e.name in domains] if cases else []
    with stored.intact():
        tested = claims.try_claims(examined, domains, stored)
        added = claims.additions(examined, domains, stored)
    mixture = _shifts(later, domains)

    verdicts = next(iter(labelled.values()))
    resolved = len(cases) if cases else 0
    counts = Counter(verdicts.tolist())
    paragraphs = write_statement(domains, counts, cases, tested, added, mixture, repeated)
    table = forecasts.table.frame
    for name, column in labelled.items():
        while name in table.columns:
            name = f"new {name}"
        table = table.assign(**{name: column})
    return Check(table, verdicts, resolved, tested, added, mixture, paragraphs)


def _later(forecasts: Forecasts, stored: StoredAudit) -> tuple[Forecasts, Cases | None, int]:
    """The rows that the domain was not made from, their cases, and how many cases it was."""
    cases = forecasts.cases()
    if cases is None:
        return forecasts, None, 0
    with stored.intact():
        old = stored.audited.among(cases)
    repeated = int(old[cases.row].sum())
    if 0 < repeated < len(cases):
        later = forecasts.only(~old)
        return later, later.cases(), repeated
    if repeated or forecasts.table.origin.sha256 in stored.hashes():  # It may be one of several.
        return forecasts, None, len(cases)
    stored.audited.refuse_if_mixed_into(forecasts.table)
    return forecasts, cases, 0


def _label(
    forecasts: Forecasts, domains: dict[str, Domain], stored: StoredAudit
) -> dict[str, np.ndarray]:
    """A column of verdicts for the event or, with classes, for the top label and each class."""
    p, plan = forecasts.probability, forecasts.plan
    stated = {EVENT: p}
    if plan.classes:
        stated = {}
        for name, picked in classes_picked(plan, np.nan_to_num(p)).items():
            stated[name] = np.where(picked >= 0, p[np.arange(len(p)), picked], np.nan)

    columns: dict[str, np.ndarray] = {}
    for subject, own in stated.items():
        given = ~np.isnan(own)
        found = [
            domain.look_up(own[given], forecasts.strata(domain.labels, domain.plan.by)[given])
            for name, domain in domains.items()
            if stored.subject_of(name) == subject
        ]
        verdicts = np.full(len(own), None)
        for verdict in reversed(PRECEDENCE):
            for some in found:
                verdicts[np.flatnonzero(given)[some == verdict]] = verdict
        columns[f"verdict {subject}" if columns else "verdict"] = verdicts
    return columns


def _shifts(forecasts: Forecasts, domains: dict[str, Domain]) -> list[Shift]:
    """Where a view has a safe range of mixtures: the new forecasts' share beside it."""
    shifts = []
    for name, domain in domains.items():
        part = domain.mixture.get(domain.labels[-1])
        if not part or not part.safe:
            continue
        stratum = forecasts.strata(domain.labels, domain.plan.by)[forecasts.given]
        if (stratum >= 0).any():
            share = float(np.mean(stratum[stratum >= 0] == 1))
            inside = part.safe[0] <= share <= part.safe[1]
            shifts.append(Shift(name, domain.labels[-1], part.share, share, part.safe, inside))
    return shifts
