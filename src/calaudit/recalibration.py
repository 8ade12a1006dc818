"""Recalibration: choose a repair on held-out cases, save it, and apply it to new probabilities."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .arrays import probabilities, same_length
from .auditing import takes_plan_options
from .errors import InputError
from .extras import holdout, repairs
from .reading.arguments import PlanSource, chance_of_yes, read_arguments
from .reading.cases import read_cases
from .reading.files import json_text, read_bytes, write_new
from .reading.later import read_forecasts
from .reading.plan import AuditPlan, Decisions
from .reading.schema import sums_to_one
from .reading.strata import known_strata
from .reading.tables import Source
from .show import terminal

# Format 2 has no record of the decisions, which are in its plan. Format 1 has none at all.
FORMAT = 3
READING = ("probability", "odds", "classes", "encoding")  # The options that new probabilities need.


@dataclass(frozen=True)
class Recalibration:
    """A fitted map. `maps` has the parameters for each condition, or else for "all".

    A condition that had too few cases to fit has None, and its probabilities are left alone.
    """

    method: str
    maps: dict[str, repairs.Parameters | None]
    plan: AuditPlan
    decided: Decisions  # How the cases were read, so that a new file is read in the same way.
    scores: pd.DataFrame = field(compare=False)
    examples: pd.DataFrame | None = field(default=None, compare=False)  # A saved map has none.

    def __str__(self) -> str:
        return terminal.repair_summary(self.scores, self.method, bool(self.plan.by), self.examples)

    def apply(self, *, probability: ArrayLike, by: ArrayLike | None = None) -> np.ndarray:
        """Repair new probabilities.

        Parameters
        ----------
        probability : from 0 to 1. With classes, one column for each. Without, the two columns of
            scikit-learn's `predict_proba` will do, and the second comes back repaired.
        by : each case's condition, where the map was fitted by condition.

        Examples
        --------
        >>> repair.apply(probability=[0.65, 0.65], by=["dry", "wet"])
        """
        classes = len(self.plan.split("classes"))
        p = (
            probabilities(probability, ndim=2)
            if classes
            else probabilities(chance_of_yes(probability))
        )
        if classes and (p.shape[1] != classes or not sums_to_one(p).all()):
            raise InputError(f"Each row must hold {classes} probabilities that sum to 1.")
        stratum = np.zeros(len(p), dtype=np.intp)
        if self.plan.by:
            if by is None:
                raise InputError(f"This map needs each case's {' / '.join(self.plan.by)}, as by=.")
            stratum = known_strata(by, self.decided.added_to(self.plan), list(self.maps))
            same_length(probability=p, by=stratum)
            if np.any(stratum < 0):
                raise self._not_fitted(np.asarray(by)[stratum.argmin()])
        return self._repaired(p, stratum)

    def apply_to(self, source: Source, **options: Any) -> pd.DataFrame:
        """Give a file's or DataFrame's rows as they are, with the repaired probabilities added.

        Parameters
        ----------
        source : a path or a DataFrame, which is read as the map's own cases were.
        options : `probability`, `odds`, `by`, `scale`, `prices`, `sheet` or `encoding`, where this
            file differs.

        Examples
        --------
        >>> repair.apply_to("next-week.csv")["recalibrated"]
        """
        by = read_arguments(source, self.plan, options).plan.by if self.plan.by else ()
        cuts = {
            new: self.decided.cuts.get(old, []) for new, old in zip(by, self.plan.by, strict=False)
        }
        decided = replace(self.decided, cuts=cuts)
        new = read_forecasts(source, self.plan, decided, options, with_outcomes=False)
        p, given, table = new.probability, new.given, new.table
        stratum = new.strata(list(self.maps), by)
        if np.any(unknown := given & (stratum < 0)):
            own, labels = new.labels(by)
            raise self._not_fitted(labels[own[unknown.argmax()]])
        repaired = np.full(p.shape, np.nan)
        repaired[given] = self._repaired(p[given], stratum[given])
        classes = self.plan.split("classes")
        names = [f"recalibrated {label}" for label in classes] or ["recalibrated"]
        if taken := set(names) & set(table.header):
            raise InputError(f"{table.origin.name} already has a column {taken.pop()!r}.")
        return table.frame.assign(**dict(zip(names, repaired.reshape(len(p), -1).T, strict=True)))

    def save(self, path: str | Path) -> None:
        """Write the map as JSON. A different file of that name is never replaced."""
        stored = {
            "format": FORMAT,
            "calaudit": "recalibration",
            "method": self.method,
            "maps": self.maps,
            "plan": self.plan.options(),
            "decided": asdict(self.decided),
            "scores": self.scores.to_dict("records"),
        }
        write_new(Path(path), json_text(stored))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a map that this release, or an earlier one, saved."""
        data = read_bytes(Path(path))
        try:
            stored = json.loads(data)
            if stored["format"] not in (1, 2, FORMAT) or stored["method"] not in repairs.METHODS:
                raise ValueError
            for found in filter(None, stored["maps"].values()):
                probabilities(repairs.apply(stored["method"], found, np.array([0.1, 0.9])))
            plan = AuditPlan.from_options(stored["plan"])
            decided = Decisions.from_stored(stored.get("decided"), plan)
            plan = replace(plan, scale=None, cuts=())
            return cls(
                stored["method"], stored["maps"], plan, decided, pd.DataFrame(stored["scores"])
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{path} is not a recalibration map that this calaudit reads."
            ) from None

    def _repaired(self, p: np.ndarray, stratum: np.ndarray) -> np.ndarray:
        fitted = {s: found for s, found in enumerate(self.maps.values()) if found is not None}
        return repairs.apply_each(self.method, fitted, p, stratum)

    def _not_fitted(self, label: object) -> InputError:
        return InputError(
            f"The map was not fitted for the condition {str(label)!r}. "
            f"It knows: {', '.join(self.maps)}."
        )


@takes_plan_options
def recalibrate(
    source: Source | Sequence[Source] | None = None,
    plan: PlanSource = None,
    *,
    method: str | None = None,
    **options: Any,
) -> Recalibration:
    """Try each repair on held-out cases, then fit the winner to all the cases.

    Leaving the probabilities alone wins unless it is clearly beaten.

    Parameters
    ----------
    source, plan, options : as for `audit`. With no source, give arrays by keyword.
    method : "temperature", "platt" or "isotonic". This overrides the choice, and fits that
        method for each condition in `by`.

    Examples
    --------
    >>> repair = calaudit.recalibrate("forecasts.csv", by="condition")
    >>> repair = calaudit.recalibrate(probability=model.predict_proba(X), outcome=y)
    >>> repair.save("map.json")
    """
    source, plan, _, departures = read_arguments(source, plan, options)
    allowed = repairs.METHODS_FOR_CLASSES if plan.classes else repairs.METHODS
    if method not in (None, *allowed):
        raise InputError(f"method must be one of {', '.join(allowed)}, not {method!r}.")
    cases = read_cases(source, plan, typed_where="where" in departures)
    trial = holdout.trial(
        cases.probability, cases.outcome, cases.stratum, cases.time, cases.cluster
    )
    by_condition = trial.winner.by_condition if method is None else len(cases.labels) > 1
    method = method or trial.winner.method
    by_condition &= method != "none"

    maps = repairs.fit_maps(method, cases, by_condition)
    by = plan.by if by_condition else ()
    cuts = {name: cuts for name, cuts in cases.decided.cuts.items() if name in by}
    return Recalibration(
        method=method,
        maps=maps,
        plan=AuditPlan(by=by, **{name: getattr(plan, name) for name in READING}),
        decided=replace(cases.decided, cuts=cuts, dates=None, cluster=[]),
        scores=trial.scores,
        examples=repairs.examples(method, maps, cases.probability),
    )
