"""Reading each of the plan's columns once, over all the rows, and checking the result."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import listing
from . import cells, event, scale, schema
from .bands import choose_cuts
from .counts import number_happened
from .faults import Fault, refuse
from .numbers import Numbers, amounts, numbers
from .outcomes import implied
from .plan import AuditPlan
from .prices import MARGIN, decimal_odds
from .rows import Rows
from .strata import condition
from .times import times


class Columns:
    """A reader of one set of rows. It gathers faults as it goes, and `check` reports them all.

    What it decides from the data, it writes into `plan`, so that a later file is read the same way.
    """

    def __init__(self, rows: Rows, plan: AuditPlan) -> None:
        self.rows, self.plan = rows, plan
        self.notes = list(rows.notes)
        self.faults: list[Fault] = []
        self.typed: dict[str, Any] = {}  # The columns as the schema takes them.

    def check(self) -> None:
        frame = pd.DataFrame(self.typed, copy=False)
        refuse(self.faults + schema.check(frame, self.plan), self.rows)

    def probability(self) -> np.ndarray:
        """The stated probabilities, NaN where there is none. With classes, a column for each."""
        if self.plan.odds:
            return self._prices("odds")
        names, read = self.plan.split("probability"), self._numbers("probability")
        reason = "the scale was given as percent"
        if not self.plan.scale:
            decided, reason = scale.decide(read, self.rows, names)
            self.plan = replace(self.plan, scale=decided)
        return self._scaled(names, read, self.plan.scale, reason)

    def reference(self, stated: np.ndarray) -> np.ndarray | None:
        """A rival's probabilities, which need not be on the forecasts' scale."""
        if not self.plan.reference:
            return self._prices("reference_odds") if self.plan.reference_odds else None
        names, read = self.plan.split("reference"), self._numbers("reference")
        bare, header = read.value[~read.percent], self.rows.says_percent(names)
        scales = ["unit"]
        if self.plan.scale == "percent" or 2 * np.sum(bare > 1) > np.sum(bare > 0):
            scales += ["percent"] if header else ["percent", "odds"]
        found = scale.nearest(read, stated, scales)
        if found == "odds":
            raise InputError(
                f"Column {listing(names)} seems to hold prices, so give it as --reference-odds. "
                "If it holds percentages, put a % sign in its header."
            )
        return self._scaled(names, read, found, "that brings them nearest to the forecasts")

    def outcome(self) -> np.ndarray:
        """Each row's code: see `event`."""
        plan, names, codes = self.plan, self.plan.split("outcome"), []
        for name in names:
            column = self.rows[name]
            plain, decided = event.measured(column, plan)
            found, meaning = event.read_outcomes(
                column.mask(plain) if len(decided) else column, plan
            )
            self.typed[name] = found.category()
            codes.append(found.spread(meaning))
            codes[-1][plain] = decided
            if plan.compared and plan.compared[0] in self.rows.frame:
                return event.agreement(column, self.rows[plan.compared[0]], plan)
            if not plan.counts_events:
                self._fault(name, codes[-1] == event.UNKNOWN, schema.unknown_outcome(plan))
            if event.implied_failures(plan):
                self._unnamed_failures(found, meaning)
        if len(names) == 1:
            return codes[0]
        marked = event.marked_class(codes)
        unclear = (marked == event.UNKNOWN) & (np.min(codes, axis=0) >= 0)
        self.faults.append(Fault(names, unclear, "do not mark exactly one class"))
        return marked

    def sizes(self, name: str) -> np.ndarray:
        read = amounts(self.rows[name])
        complaint = "is not a plain whole number, such as 1200"
        self._fault(name, read.unreadable | (read.value % 1 != 0), complaint)
        self.typed[name] = read.value
        return read.value

    def happened(self, outcome: np.ndarray, sizes: np.ndarray, stated: np.ndarray) -> np.ndarray:
        name = self.plan.outcome
        found = number_happened(self.rows[name], outcome, sizes, stated)
        wrong = (found < 0) | (found > sizes) | (found % 1 > 0)
        wrong |= np.isnan(found) & (outcome == event.UNKNOWN)
        self._fault(name, wrong, f"is not yes, no or a whole number up to {self.plan.count}")
        return found

    def time(self, name: str) -> np.ndarray:
        read, order = times(self.rows[name], self.plan.dates)
        self.plan = replace(self.plan, dates=order)
        complaint = "is not a date or time like the others. 2026-03-01 is always understood"
        self._fault(name, read.unreadable, complaint)
        return read.value

    def ids(self) -> list[np.ndarray]:
        """For each column of the id, a number that equal values share."""
        found = [cells.identities(self.rows[name]) for name in self.plan.id]
        for name, codes in zip(self.plan.id, found, strict=True):
            self.typed[name] = np.where(codes < 0, np.nan, codes)
        return found

    def conditions(self, may_cut: bool) -> dict[str, cells.Labels]:
        found = {}
        for name in self.plan.by + self.plan.each:
            column, has_levels = self.rows[name], self.plan.levels and name in self.plan.by
            free = may_cut and not (has_levels or self.plan.cuts_of(name))
            if free and (cuts := choose_cuts(column)):
                ends = [cells.as_text(cut) for cut in cuts]
                self.plan = replace(self.plan, cuts=(*self.plan.cuts, f"{name}={','.join(ends)}"))
                self.notes.append(f"{name} was cut at its rounded quartiles: {listing(ends)}.")
            found[name] = condition(column, name, self.plan)
            if cuts := self.plan.cuts_of(name):
                read = amounts(column, beside=cuts[-1])
                self._fault(name, read.unreadable, "is not a plain number, so it is in no band")
            elif has_levels:
                self.typed[name] = schema.tidy_levels(column, self.plan).array
        return found

    def _numbers(self, role: str) -> Numbers:
        prices = role.endswith("odds")
        complaint = (
            "is not a price like the others: 2.5, +150 or 3/2" if prices else "is not a number"
        )
        read = []
        for name in self.plan.split(role):
            read.append(decimal_odds(self.rows[name]) if prices else numbers(self.rows[name]))
            self._fault(name, read[-1].unreadable, complaint)
        if not self.plan.classes:
            return read[0]
        parts = ("value", "unreadable", "percent")
        return Numbers(*(np.column_stack([getattr(r, part) for r in read]) for part in parts))

    def _prices(self, role: str) -> np.ndarray:
        odds = self._numbers(role).value
        self._keep(self.plan.split(role), odds)
        if not self.plan.classes:
            self.notes.append(MARGIN.format(getattr(self.plan, role)))
        return implied(odds)

    def _scaled(
        self, names: list[str], read: Numbers, found: str | None, reason: str
    ) -> np.ndarray:
        p = scale.to_unit(read, found)
        if found == "percent" and np.any(~read.percent & (read.value > 0)):
            self.notes.append(scale.note(names, reason))
        self._keep(names, 100 * p if self.plan.scale == "percent" else p)
        return p

    def _keep(self, names: list[str], values: np.ndarray) -> None:
        self.typed.update(zip(names, values.reshape(len(values), -1).T, strict=True))

    def _unnamed_failures(self, found: cells.Labels, meaning: np.ndarray) -> None:
        """List the labels that fail only by not being the success, and refuse likely typos."""
        keys = np.array(cells.keys(found.names), dtype=object)
        sizes = found.counts()
        counts: Counter[str] = Counter()
        for key, size in zip(keys[sizes > 0], sizes[sizes > 0], strict=True):
            counts[key] += size
        failures = sorted(set(keys[(meaning == 0) & (sizes > 0)]))
        success = cells.key(self.plan.success)
        slips = event.slips(counts, success)
        if success not in slips.values() and (meant := event.slips(counts, "").get(success)):
            slips[success] = meant  # The plan itself names the typo.
        for word, meant in slips.items():
            if word in failures or word == success:
                complaint = f"may be a slip for {meant!r}. Correct it, or name each --failure"
                self._fault(self.plan.outcome, found.spread(keys == word), complaint)
        if failures:
            listed = ", ".join(failures if len(failures) <= 20 else [*failures[:20], "..."])
            self.notes.append(
                f"Every outcome other than {self.plan.success} counted as a failure: {listed}."
            )

    def _fault(self, name: str, rows: np.ndarray, complaint: str) -> None:
        self.faults.append(Fault([name], rows, complaint))
