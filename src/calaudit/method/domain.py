"""The domain of validity: where stated probabilities may be believed, and where not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import probabilities, same_length
from ..errors import InputError
from ..reading import cells
from ..reading.plan import AuditPlan
from ..reading.stored import StoredAudit
from ..reading.strata import ALL, known_strata
from ..words import Paragraph, statement_text
from .misses import Miss
from .mixture import Share, mixture_of
from .parts import Evidence
from .ranges import Range, ranges_of
from .verdicts import CONTRADICTED, NO_EVIDENCE, SUPPORTED, UNDECIDED, VERDICTS


@dataclass(frozen=True)
class Domain:
    """The verdicts of one view of an audit. Take one from `result.view.domain`, or load it.

    >>> domain = calaudit.Domain.load("report/audit.json")
    >>> domain.verdict(probability=[0.72], by=["wet"])
    ['contradicted']
    """

    supported: list[Range]
    contradicted: list[Range]
    undecided: list[Range]
    no_evidence: list[Range]
    pooled: dict[str, list[Range]]  # The ranges of all the cases together, under their verdicts.
    mixture: dict[str, Share]
    misses: list[Miss]
    plan: AuditPlan = field(repr=False)  # Its `by` names this view's conditions.
    paragraphs: list[Paragraph] = field(default_factory=list, repr=False)

    @property
    def headline(self) -> str:
        return self.paragraphs[0].text

    @property
    def statement(self) -> str:
        return statement_text(self.paragraphs)

    @property
    def ranges(self) -> dict[str, list[Range]]:
        """The strata's ranges, under their verdicts."""
        lists = self.supported, self.contradicted, self.undecided, self.no_evidence
        return dict(zip(VERDICTS, lists, strict=True))

    @property
    def labels(self) -> list[str]:
        return list(self.mixture) or [ALL]

    def verdict(self, *, probability: ArrayLike, by: ArrayLike | None = None) -> list[str]:
        """Say whether each probability may be believed.

        Parameters
        ----------
        probability : one or more probabilities, from 0 to 1.
        by : each one's condition, if the audit had one. A number is put into its band.

        Returns "supported", "contradicted", "undecided" or "no evidence" for each.
        """
        p = probabilities(np.atleast_1d(probability))
        names = " / ".join(self.plan.by)
        if by is None and names:
            raise InputError(f"This domain depends on {names}. Give each forecast's, as by=.")
        if by is not None and not names:
            raise InputError("This audit examined no condition, so it cannot speak for one.")
        stratum = np.zeros(len(p), dtype=int)
        if by is not None:
            stratum = known_strata([by] * len(p) if np.isscalar(by) else by, self.plan, self.labels)
            same_length(probability=p, by=stratum)
        return self.look_up(p, stratum).tolist()

    def look_up(self, p: np.ndarray, stratum: np.ndarray) -> np.ndarray:
        """Find the range that holds each probability, and give its verdict.

        Each case's stratum is its place in `labels`, or -1 if the audit did not have it.
        """
        found = np.full(len(p), VERDICTS.index(NO_EVIDENCE))
        for number, label in enumerate(self.labels):
            rows = np.flatnonzero(stratum == number)
            own = p[rows]
            for word in (SUPPORTED, UNDECIDED, CONTRADICTED):
                for one in self.ranges[word]:
                    if one.stratum == label:
                        found[rows[one.holds(own)]] = VERDICTS.index(word)
        return np.array(VERDICTS, dtype=object)[found]

    @classmethod
    def load(cls, path: str | Path, view: str | None = None) -> Self:
        """Read the domain from a report's `audit.json`, or from its folder.

        Parameters
        ----------
        path : the file or the folder.
        view : with classes or `each`, which view to take. Default: the main one.
        """
        stored = StoredAudit.load(path)
        return cls.from_stored(stored, view or stored.main_view())

    @classmethod
    def from_stored(cls, stored: StoredAudit, view: str) -> Self:
        found = stored.view(view)["domain"]

        def ranges(rows: list[dict[str, Any]]) -> list[Range]:
            return [Range(**row) for row in rows]

        with stored.intact():
            return cls(
                supported=ranges(found["supported"]),
                contradicted=ranges(found["contradicted"]),
                undecided=ranges(found["undecided"]),
                no_evidence=ranges(found["no_evidence"]),
                pooled={word: ranges(rows) for word, rows in found["pooled"].items()},
                mixture={
                    label: Share(part["share"], part["safe"] and tuple(part["safe"]))
                    for label, part in found["mixture"].items()
                },
                misses=[Miss(**row) for row in found["misses"]],
                plan=split_by(stored.plan, stored.view(view)["by"]),
                paragraphs=[Paragraph(*pair) for pair in found["paragraphs"]],
            )


def make_domain(evidence: Evidence, misses: list[Miss], plan: AuditPlan) -> Domain:
    """Collect the ranges of every stratum, and those of all the cases together."""
    ranges: dict[str, list[Range]] = {word: [] for word in VERDICTS}
    for parts in evidence.strata:
        for word, own in ranges_of(evidence, parts, parts.label, misses).items():
            ranges[word] += own
    labels = [parts.label for parts in evidence.strata]
    absent = np.array(plan.levels)[~cells.among(plan.levels, labels)]
    ranges[NO_EVIDENCE] += [Range(str(level), 0.0, 1.0, n=0) for level in absent]
    return Domain(
        supported=ranges[SUPPORTED],
        contradicted=ranges[CONTRADICTED],
        undecided=ranges[UNDECIDED],
        no_evidence=ranges[NO_EVIDENCE],
        pooled=ranges_of(evidence, evidence.pooled, ALL, misses),
        mixture=mixture_of(evidence, misses) if plan.by else {},
        misses=misses,
        plan=plan,
    )


def split_by(plan: AuditPlan, conditions: Sequence[str]) -> AuditPlan:
    """Give the plan as one view has it, with that view's conditions as `by`."""
    others = [name for name in (*plan.by, *plan.each) if name not in conditions]
    levels = plan.levels if tuple(conditions) == plan.by and len(plan.by) == 1 else ()
    return replace(plan, by=tuple(conditions), each=tuple(others), levels=levels)
