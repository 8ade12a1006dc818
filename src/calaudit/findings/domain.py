"""The domain of validity: where stated probabilities may be believed, and where not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..reading.plan import AuditPlan
from ..reading.strata import ALL, known_strata
from ..stats.arrays import probabilities, same_length
from ..stats.bins import Bins
from ..stats.verdicts import NO_EVIDENCE, VERDICTS
from .stored import StoredAudit


@dataclass(frozen=True)
class Range:
    """Adjacent probabilities in one stratum that share a verdict."""

    stratum: str
    lower: float
    upper: float
    n: int
    stated: float | None = None
    observed: float | None = None
    gap: float | None = None
    possible_error: float | None = None  # The largest that any of its bins leaves room for.
    more_cases: float | None = None  # To support all its bins, if new cases bear them out.


@dataclass(frozen=True)
class Miss:
    """A difference between stated and observed that chance does not explain.

    `gap` is observed minus stated, and `low` and `high` are its 95% interval. For confidence they
    are of the favoured side. For a contrast they are this stratum's gap minus the others'.
    """

    kind: str
    stratum: str
    lower: float
    upper: float
    n: int
    stated: float
    observed: float
    gap: float
    low: float
    high: float
    pooled: bool  # It is of all the cases, and not of one stratum.
    contradicted: bool
    rank: int | None  # 1 for the miss that best describes the clearest fault. None for a repeat.

    @property
    def may_be_nothing(self) -> bool:
        """Confidence is found on the log-odds, so its size in points can still be in doubt."""
        return self.low < 0 < self.high


@dataclass(frozen=True)
class Share:
    """A stratum's part of the archive, and the parts over which the aggregate would still agree."""

    share: float
    safe: tuple[float, float] | None


class Paragraph(NamedTuple):
    heading: str
    text: str


@dataclass(frozen=True)
class Domain:
    """The verdicts of one view of an audit. Use one from `result.view.domain`, or load it.

    >>> domain = calaudit.Domain.load("report/audit.json")
    >>> domain.verdict(probability=[0.72], by=["wet"])
    ['contradicted']
    """

    supported: list[Range]
    contradicted: list[Range]
    undecided: list[Range]
    no_evidence: list[Range]
    pooled: dict[str, list[Range]]  # The aggregate's own ranges, by verdict.
    mixture: dict[str, Share]
    misses: list[Miss]
    plan: AuditPlan = field(repr=False)  # Its `by` names this view's conditions.
    paragraphs: list[Paragraph] = field(default_factory=list, repr=False)

    @property
    def headline(self) -> str:
        return self.paragraphs[0].text

    @property
    def statement(self) -> str:
        return as_text(self.paragraphs)

    @property
    def ranges(self) -> dict[str, list[Range]]:
        """The strata's ranges, by verdict."""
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
        """The verdicts of checked probabilities. A stratum is its place in `labels`, or -1."""
        verdicts = np.full(len(p), NO_EVIDENCE, dtype=object)
        for number, label in enumerate(self.labels):
            own = [
                (found.lower, found.upper, word)
                for word, some in self.ranges.items()
                for found in some
                if found.stratum == label
            ]
            lowers, _, words = zip(*sorted(own), strict=True)
            ranges = Bins(np.array([*lowers, 1.0]), fixed=self.plan.binning == "fixed")
            rows = stratum == number
            verdicts[rows] = np.array(words, dtype=object)[ranges.index(p[rows])]
        return verdicts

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


def as_text(paragraphs: list[Paragraph]) -> str:
    """The headline, and then the other paragraphs under their headings."""
    headline, *rest = paragraphs
    return "\n\n".join([headline.text, *(f"{heading}. {text}" for heading, text in rest)])


def split_by(plan: AuditPlan, conditions: Sequence[str]) -> AuditPlan:
    """The plan as one view has it, with that view's conditions as `by`."""
    others = [name for name in (*plan.by, *plan.each) if name not in conditions]
    return replace(plan, by=tuple(conditions), each=tuple(others), levels=())
