"""Cases: the rows that the audit uses. Every other row is counted under a named reason."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ..errors import InputError
from ..stats.outcomes import implied
from . import cells
from .clusters import Dependence, group_numbers, notice
from .columns import Parsed, read_columns
from .event import UNRESOLVED, VOID
from .plan import AuditPlan
from .strata import stratify
from .tables import Origin, Source, Table


@dataclass(frozen=True)
class Cases:
    """With classes, the probabilities have a column for each, and the outcome is a number."""

    probability: np.ndarray
    outcome: np.ndarray
    stratum: np.ndarray
    labels: list[str]
    time: np.ndarray | None
    reference: np.ndarray | None
    excluded: dict[str, int]
    origins: list[Origin]
    notes: list[str]
    plan: AuditPlan  # With the choices that were made from the data written in.
    cluster: np.ndarray | None = None  # Each case's cluster, numbered from 0 with no gaps.
    dependence: Dependence | None = None
    # For each condition that is examined by itself: each case's stratum, and the labels.
    each: dict[str, tuple[np.ndarray, list[str]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.outcome)


def read_cases(sources: Source | Sequence[Source], plan: AuditPlan) -> Cases:
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    parts = [read_columns(source, plan) for source in sources]
    frame = _joined(parts, plan)
    excluded = {f"outside {' and '.join(plan.where)}": sum(part.filtered for part in parts)}
    probability = stated(frame, plan)
    outcome = frame["outcome"].to_numpy()
    missing = unstated(probability)
    reasons = {"no odds" if plan.odds else "no probability": missing}
    if plan.keep:
        outcome = _shared_outcome(frame)
        reasons["repeat of a case"] = (
            _repeats(frame[~missing], plan).reindex(frame.index, fill_value=False).to_numpy()
        )
    reasons |= {"unresolved": outcome == UNRESOLVED, "void": outcome == VOID}
    used = np.ones(len(frame), dtype=bool)
    for reason, rows in reasons.items():
        excluded[reason] = int(np.count_nonzero(rows & used))
        used &= ~rows
    excluded = {reason: count for reason, count in excluded.items() if count}
    if not used.any():
        why = ", ".join(f"{count:,} {reason}" for reason, count in excluded.items())
        raise InputError(f"There is no resolved case to audit. The rows are: {why}.")

    if not used.all():
        frame, probability, outcome = frame[used], probability[used], outcome[used]
    if plan.classes:
        probability = probability / probability.sum(axis=1, keepdims=True)
    stratum, labels = stratify(conditions(frame, plan), len(frame))
    table = Table(pd.concat([part.table.frame for part in parts])[used], parts[0].origin)
    cluster, dependence = _clusters(table, plan, outcome)
    return Cases(
        plan=plan,
        cluster=cluster,
        dependence=dependence,
        each={n: stratify([(n, cells.labels(table.column(n)))], len(frame)) for n in plan.each},
        probability=probability,
        outcome=outcome if plan.classes else outcome.astype(bool),
        stratum=stratum,
        labels=labels,
        time=frame["time"].to_numpy() if plan.time else None,
        reference=_role(frame, plan, "reference") if plan.reference else None,
        excluded=excluded,
        origins=[part.origin for part in parts],
        notes=_notes(parts, plan, outcome),
    )


def _clusters(
    table: Table, plan: AuditPlan, outcome: np.ndarray
) -> tuple[np.ndarray | None, Dependence | None]:
    if plan.independent:
        return None, None
    if names := list(plan.cluster or plan.id):
        group = group_numbers([cells.identities(table.column(name)) for name in names])
        if group.max() + 1 < len(group):
            return group, Dependence(names, int(group.max()) + 1, declared=True)
    roles = ("odds" if plan.odds else "probability", "reference", "outcome")
    read = [table.column(name).name for role in roles for name in plan.split(role)]
    others = table.frame.loc[:, ~table.frame.columns.duplicated()].drop(columns=read)
    if not plan.cluster and (found := notice(others.rename(columns=str), outcome)):
        names, group = found
        return group, Dependence(names, int(group.max()) + 1, declared=False)
    return None, None


def stated(frame: pd.DataFrame, plan: AuditPlan) -> np.ndarray:
    return implied(_role(frame, plan, "odds")) if plan.odds else _role(frame, plan, "probability")


def unstated(p: np.ndarray) -> np.ndarray:
    """The rows that lack their probability or, with classes, any one of them."""
    return np.isnan(p) if p.ndim == 1 else np.isnan(p).any(axis=1)


def conditions(frame: pd.DataFrame, plan: AuditPlan) -> list[tuple[str, pd.Categorical]]:
    return [(name, pd.Categorical(frame[f"by {n}"])) for n, name in enumerate(plan.by)]


def _role(frame: pd.DataFrame, plan: AuditPlan, role: str) -> np.ndarray:
    columns = [frame[f"{role} {n}"].to_numpy() for n in range(len(plan.split(role)))]
    return np.column_stack(columns) if plan.classes else columns[0]


def _joined(parts: list[Parsed], plan: AuditPlan) -> pd.DataFrame:
    if len(parts) == 1:
        return parts[0].frame
    if not parts:
        raise InputError("Give at least one file.")
    seen: dict[str | None, Origin] = {}
    for origin in (part.origin for part in parts if part.origin.sha256):
        if (first := seen.setdefault(origin.sha256, origin)) is not origin:
            raise InputError(f"{first.name} and {origin.name} are the same file. Give it once.")
    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    for name in (f"by {n}" for n in range(len(plan.by))):
        frame[name] = union_categoricals([part.frame[name] for part in parts])
    if plan.id and not plan.keep and (again := frame["id"].duplicated()).any():
        raise InputError(
            f"The case {frame['id'][again].iloc[0]!r} is in more than one file. Repeats are not "
            "independent: give --keep first or --keep last."
        )
    return frame


def _notes(parts: list[Parsed], plan: AuditPlan, outcome: np.ndarray) -> list[str]:
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    if failures := sorted(set().union(*(part.failures for part in parts))):
        listed = ", ".join(failures[:20]) + ", ..." * (len(failures) > 20)
        if not outcome.any():
            raise InputError(
                f"No outcome is {plan.success!r}. The labels are: {listed}. "
                "If they are all failures, name them with --failure."
            )
        notes.append(f"Every outcome other than {plan.success} counted as a failure: {listed}.")
    return notes


def _shared_outcome(frame: pd.DataFrame) -> np.ndarray:
    """An outcome belongs to the case, so it counts on whichever of the case's rows it was typed."""
    known = (frame["outcome"] != UNRESOLVED) & (frame["id"] != "")
    by_case = frame["outcome"].where(known).groupby(frame["id"])
    low, high = by_case.transform("min"), by_case.transform("max")
    if (low < high).any():
        raise InputError(f"The rows of case {frame['id'][low < high].iloc[0]!r} differ in outcome.")
    return high.fillna(UNRESOLVED).to_numpy(np.int16)


def _repeats(frame: pd.DataFrame, plan: AuditPlan) -> pd.Series:
    if plan.time:
        undated = frame["time"].isna() & frame["id"].duplicated(keep=False)
        if undated.any():
            raise InputError(
                f"The case {frame['id'][undated].iloc[0]!r} has a forecast with no {plan.time}, "
                f"so its {plan.keep} one cannot be found."
            )
        frame = frame.sort_values("time", kind="stable")
    return frame["id"].duplicated(keep="first" if plan.keep == "first" else "last")
