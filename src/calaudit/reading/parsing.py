"""Parsing: each of the plan's columns goes from text to what it means.

No bad cell is refused here. A label keeps its text and a number becomes UNREADABLE, so that the
schema can report every fault at once. Only a doubt about a whole column stops the parsing.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import listing
from . import cells, event, scale, strata, where
from .plan import AuditPlan, Decisions
from .tables import Joined
from .times import times


class Parsed:
    """The rows that pass `where`, parsed under a plan, and what was decided on the way.

    `earlier` holds the decisions of a stored audit or map, which this table must agree with.
    """

    def __init__(self, joined: Joined, plan: AuditPlan, earlier: Decisions | None = None) -> None:
        self.joined, self.plan, self.earlier = joined, plan, earlier
        self.decided = replace(earlier or Decisions(), cluster=[])
        self._decide(dates=plan.dates or self.decided.dates)
        self.notes = list(joined.notes)
        self.excluded: Counter[str] = Counter()
        self.time_is_date = False

        self.text = joined.frame
        self._leave_out_rows()
        self.table = self.text.copy(deep=False)
        self._parse_conditions()
        self._parse_forecasts()
        self._parse_outcomes()
        for name, parsed in plan.parsed_names("id").items():
            self._set(parsed, _first_spellings(self.text[name]))
        for name, parsed in plan.parsed_names("time").items():
            value, self.time_is_date, order = times(self.text[name], self.decided.dates)
            self._set(parsed, value)
            self._decide(dates=order)

    def _set(self, name: str, values: Any) -> None:
        self.table[name] = pd.Series(values, self.table.index, copy=False)

    def _decide(self, **decisions: Any) -> None:
        self.decided = replace(self.decided, **decisions)

    def _leave_out_rows(self) -> None:
        """Count and drop the rows outside `where`, and remarks such as a line of units."""
        plan = self.plan
        if plan.where:
            known = replace(plan, scale=plan.scale or self.decided.scale, dates=self.decided.dates)
            passed, order = where.inside(self.joined, known)
            self._decide(dates=order)
            self._leave_out(~passed, f"outside {' and '.join(plan.where)}")
        if needed := [*plan.id[:1], *plan.split("count")]:
            remark = np.all([cells.blank(self.text[name]) for name in needed], axis=0)
            for name in plan.stated:
                remark[remark] = np.isnan(cells.numbers(self.text[name][remark]).value)
            self._leave_out(remark, "no odds" if plan.odds else "no probability")
        for row, conflict in self.joined.conflicts.items():
            if row in self.text.index:
                raise InputError(conflict)

    def _leave_out(self, rows: np.ndarray, reason: str) -> None:
        self.count_excluded(rows, reason)
        if rows.any():
            self.text = self.text[~rows]

    def count_excluded(self, rows: np.ndarray, reason: str) -> None:
        """Add the cases that these rows stand for to those that are left out for this reason."""
        cases = np.count_nonzero(rows)
        if cases and self.plan.count:
            sizes = cells.amounts(self.text[self.plan.count][rows]).value
            cases = np.where(np.isfinite(sizes), sizes, 1).clip(min=0).sum()
        self.excluded += Counter({reason: int(cases)})

    def _parse_forecasts(self) -> None:
        """Read the forecasts and any rival's, as probabilities from 0 to 1 or as decimal odds."""
        plan = self.plan
        if plan.odds:
            self._decide(prices=self._parse_prices(plan.split("odds"), self.decided.prices))
        else:
            self._parse_probabilities(plan.split("probability"))
        if plan.reference_odds:
            self._parse_prices(plan.split("reference_odds"), None)
        if plan.reference:
            names = plan.split("reference")
            read, stated = self._numbers(names), self.table[plan.stated].to_numpy()
            may_be_prices = not self.joined.says_percent(names)
            found = scale.rival_scale(
                read, 1 / stated if plan.odds else stated, self.decided.scale, may_be_prices
            )
            if found == "prices":
                raise InputError(
                    f"Column {listing(names)} seems to hold prices, so give it as "
                    "--reference-odds. If it holds percentages, put a % sign in its header."
                )
            self._set_probabilities(names, read, found)

    def _parse_probabilities(self, names: list[str]) -> None:
        read, header = self._numbers(names), self.joined.says_percent(names)
        suggested = []
        for file, rows in self.joined.by_file(self.text.index):
            own = cells.Numbers(read.value[rows], read.percent[rows])
            suggested.append((file, scale.suggested_scale(own, header)))
        found = self._agreed("scale", suggested, self.decided.scale)
        if not (self.plan.scale or self.decided.scale):
            found = scale.settled_scale(read, found, header, listing(names))
        self._decide(scale=found)
        self._set_probabilities(names, read, found)

    def _parse_prices(self, names: list[str], earlier: str | None) -> str | None:
        suggested = [
            (file, scale.suggested_prices([self.text[name].iloc[rows] for name in names]))
            for file, rows in self.joined.by_file(self.text.index)
        ]
        kind = self._agreed("prices", suggested, earlier)
        for name in names:
            self._set(name, scale.decimal_odds(self.text[name], kind))
        if not self.plan.classes:
            self.notes.append(
                "A single price still holds the bookmaker's margin, so the probabilities that "
                f"{names[0]} implies are a little too high."
            )
        return kind

    def _agreed(
        self, option: str, suggested: list[tuple[str, str | None]], earlier: str | None
    ) -> str | None:
        """Take the plan's word for the scale or the prices, or else what the sources agree on."""
        suggested = [(file, kind) for file, kind in suggested if kind != self.decided.overruled]
        declared = getattr(self.plan, option)
        if not declared:
            return scale.agreed(option, [("The earlier file", earlier), *suggested])
        for _, kind in suggested:
            if kind not in (None, declared):
                self._decide(overruled=kind)
        return declared

    def _numbers(self, names: list[str]) -> cells.Numbers:
        """Read columns of numbers side by side."""
        read = [cells.numbers(self.text[name]) for name in names]
        if len(read) == 1:  # A view saves copying a long column.
            return cells.Numbers(read[0].value[:, np.newaxis], read[0].percent[:, np.newaxis])
        return cells.Numbers(*map(np.column_stack, zip(*read, strict=True)))

    def _set_probabilities(self, names: list[str], read: cells.Numbers, found: str | None) -> None:
        for name, column in zip(names, scale.probabilities(read, found).T, strict=True):
            self._set(name, column)
        if found in ("ten", "percent") and np.any(~read.percent & (read.value > 0)):
            self.notes.append(
                f"The numbers in {listing(map(repr, names))} were read as {scale.DESCRIBED[found]}."
            )

    def _parse_outcomes(self) -> None:
        plan = self.plan
        for name in plan.split("outcome"):
            self._set(name, event.tidy_outcomes(self.text[name], plan))
        if plan.count:
            size, percent = cells.amounts(self.text[plan.count])
            self._set(plan.count, np.where(percent, cells.UNREADABLE, size))
        if plan.counts_events and self.joined.says_percent([plan.outcome]):
            value, percent = cells.numbers(self.text[plan.outcome])
            bare = np.isfinite(value) & ~percent
            if np.any(value[bare] > 0) and not np.any(value[bare] > 1):
                raise InputError(
                    f"Column {plan.outcome}: the header says percent, but no number is above 1. "
                    "Put a % sign in each cell, or take it out of the header."
                )
            text = self.text[plan.outcome].astype(cells.TEXT)
            self._set(plan.outcome, text.mask(bare, text + "%"))

    def _parse_conditions(self) -> None:
        """Read each condition as labels or, if it is to be cut into bands, as numbers."""
        plan, all_cuts = self.plan, {}
        for role in ("by", "each"):
            for name, parsed in plan.parsed_names(role).items():
                column, levels = self.text[name], plan.levels if role == "by" else ()
                cuts = plan.cuts_of(name) or self.decided.cuts.get(name)
                if not (cuts or levels or self.earlier) and (cuts := strata.choose_cuts(column)):
                    ends = listing(map(cells.as_text, cuts))
                    self.notes.append(f"{name} was cut at its rounded quartiles: {ends}.")
                if cuts:
                    all_cuts[name] = cuts
                    self._set(parsed, cells.amounts(column, beside=cuts[-1]).value)
                    continue
                if not self.earlier:
                    strata.refuse_if_like_an_id(column, name)
                self._set(parsed, _as_levels(column, levels))
        self._decide(cuts=all_cuts)

    def probabilities(self, role: str = "probability") -> np.ndarray:
        """Give the checked forecasts, or the "reference". With classes, each has a column."""
        prices = self.plan.split("odds" if role == "probability" else "reference_odds")
        names = prices or self.plan.split(role)
        values = self.table[names if self.plan.classes else names[0]].to_numpy()
        p = 1 / values if prices else values
        # Scaling each row to sum to 1 also takes out a bookmaker's margin.
        return p / p.sum(axis=1, keepdims=True) if self.plan.classes else p

    def conditions(self) -> dict[str, pd.Categorical]:
        """Give each checked condition's labels, with numbers put into their bands."""
        found = {}
        for name, parsed in self.plan.parsed_names("each", "by").items():
            column, cuts = self.table[parsed], self.decided.cuts.get(name)
            found[name] = strata.banded(column, cuts) if cuts else pd.Categorical(column)
        return found


def _as_levels(column: pd.Series, levels: tuple[str, ...]) -> pd.Categorical:
    """Read a condition's labels, each in the plan's own spelling if it has one."""
    if not levels:
        return cells.labels(column)
    codes, text = cells.distinct(column)
    places = cells.places(text, levels)
    names = [levels[p] if p >= 0 else name for p, name in zip(places, text, strict=True)]
    return cells.categorical(codes, names)


def _first_spellings(column: pd.Series) -> Any:
    """Write each id as it was first written, so that "Q1" and "q1 " are equal."""
    identity = cells.identities(column)
    numbers, first_rows = np.unique(identity, return_index=True)
    first = np.append(first_rows[numbers >= 0], -1)  # A blank's identity is -1, and it stays blank.
    return column.astype(cells.TEXT).array.take(first[identity], allow_fill=True)
