"""Putting a domain to use: label new forecasts with its verdicts, and test it on their outcomes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError
from .extras import claims
from .extras.claims import BROKE, Claim
from .method.domain import Domain
from .method.events import EVENT, classes_picked, events
from .method.verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED
from .reading.later import Forecasts, new_cases, read_forecasts
from .reading.plan import MAY_DIFFER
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
        return wrap(self.statement)


def check(
    audit: str | Path,
    source: Source,
    *,
    all_new: bool = False,
    where: str | Sequence[str] = (),
    **options: Any,
) -> Check:
    """Label each new forecast with a stored audit's verdict, and test its domain on their outcomes.

    Parameters
    ----------
    audit : a report's `audit.json`, or its folder.
    source : a file or frame of later forecasts, or the audited log with rows added. It is read
        under the audit's plan, and its outcomes may be blank or missing.
    all_new : the audit saw none of these cases. It is not needed if the file starts or ends with
        the audited rows, or if the audit had a `time`.
    where : rules such as "season=2026". Only the rows that pass them are tested.
    options : `outcomes`, for a second file that holds the outcomes, and `scale`, `prices`, `dates`,
        `sheet` or `encoding`, where this file differs from the audited one.

    Examples
    --------
    >>> later = calaudit.check("report/audit.json", "next-season.csv", all_new=True)
    >>> later.held, later.table["verdict"]
    """
    stored = StoredAudit.load(audit)
    plan = stored.plan
    if unknown := options.keys() - {"outcomes", *MAY_DIFFER}:
        raise InputError(f"check has no option {min(unknown)!r}. It follows the audit's own plan.")
    forecasts = read_forecasts(source, plan, stored.decided, options)
    domains = {name: Domain.from_stored(stored, name) for name in stored.deciding_views()}
    labelled = _label(forecasts, domains, stored)

    with stored.intact():
        new = new_cases(forecasts, stored.audited, stored.hashes(), all_new, where)
    cases = new.cases
    examined = [e for e in events(cases, plan) if e.name in domains] if cases else []
    with stored.intact():
        tested = claims.try_claims(examined, domains, stored)
        added = claims.additions(examined, domains, stored)
    mixture = _shifts(forecasts, new.rows, domains)

    verdicts = next(iter(labelled.values()))
    resolved = len(cases) if cases else 0
    counts = Counter(verdicts.tolist())
    paragraphs = write_statement(domains, counts, new, tested, added, mixture)
    table = forecasts.table.frame
    for name, column in labelled.items():
        while name in table.columns:
            name = f"new {name}"
        table = table.assign(**{name: column})
    return Check(table, verdicts, resolved, tested, added, mixture, paragraphs)


def _label(
    forecasts: Forecasts, domains: dict[str, Domain], stored: StoredAudit
) -> dict[str, np.ndarray]:
    """Give a column of verdicts for the event, or for the top label and each class."""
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


def _shifts(forecasts: Forecasts, new: np.ndarray, domains: dict[str, Domain]) -> list[Shift]:
    """Set the new forecasts' mixture beside the safe range, in each view that has one."""
    shifts = []
    for name, domain in domains.items():
        part = domain.mixture.get(domain.labels[-1])
        if not part or not part.safe:
            continue
        stratum = forecasts.strata(domain.labels, domain.plan.by)[forecasts.given & new]
        if (stratum >= 0).any():
            share = float(np.mean(stratum[stratum >= 0] == 1))
            inside = part.safe[0] <= share <= part.safe[1]
            shifts.append(Shift(name, domain.labels[-1], part.share, share, part.safe, inside))
    return shifts
