"""Try a student's function, and name the misconception behind a wrong result.

Each trial makes its data from a seed. The visible checks and the marks run the same trials with
different seeds, so a check tries every kind of input that the marks try.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from ..method.margin import Margin
from ..method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED
from . import answers, practice
from .answers import close
from .calling import Function, call, not_fixed, not_reworded, own_work, rule_out, trying
from .marks import Mistake, expect

PLACES = [str(place) for place in range(1, 21)]
AS_TEXT = 'positions are text, and "3" is not the number 3. Convert them, or compare them as text.'
NO_OUTCOME = "every race needs an outcome. A car that was not classified was not P3 or better."


def classified(outcome: Function, seed: int) -> None:
    races = practice.races(seed, PLACES)
    with trying(outcome):
        got, place = _outcomes(outcome, races), races["position"].astype(int)
        if close(got, place <= 3):
            return
        rule_out(got, place <= 4, "you count P4 as a success; lower is better.", "p4-success")
        for reverse in (place >= 3, place > 3):
            rule_out(got, reverse, "high numbers succeed, but P1 is the winner.", "order-reversed")
        rule_out(got, place < 3, "your event leaves out P3 itself.")
        advice = 'a two-digit position succeeds. As text, "10" comes before "3": compare numbers.'
        expect(got[place.between(4, 9)].any() or not got[place >= 10].any(), advice)
        raise Mistake("your event does not match “P3 or better”. Try it on one position at a time.")


def unclassified(outcome: Function, seed: int) -> None:
    """The classified finishes are judged apart, so that one slip costs once."""
    races = practice.races(seed, ["1", "2", "3", "4", "17", "DNF", "DSQ"])
    with trying(outcome, "with DNF and DSQ among the positions, "):
        got = _outcomes(outcome, races)
        expect(not got[~races["position"].isin(PLACES)].any(), NO_OUTCOME, "unclassified")


def _outcomes(outcome: Function, races: pd.DataFrame) -> np.ndarray:
    try:
        got = np.ravel(call(outcome, races))
    except TypeError as error:
        expect("str" not in str(error) or "int" not in str(error), AS_TEXT)
        raise
    if (placed := races["position"].isin(PLACES).sum()) < len(races):
        expect(len(got) != placed and not pd.isna(got).any(), NO_OUTCOME, "unclassified")
    expect(len(got) != 1, "return one value for each row. A `return` inside a loop ends the loop.")
    if len(got) != len(races):
        not_fixed(outcome, (races,), (races.head(2),))
        raise Mistake("return one value for each row, as one column or list, and nothing else.")
    expect(set(got) <= {0, 1}, "each outcome should be 1 or 0, or True or False: no text or NaN.")
    expect(got.any(), f"no race succeeds under your event: {AS_TEXT}")
    return got.astype(bool)


def columns(reliability: Function, name: str, seed: int) -> None:
    """One column of the student's reliability table."""
    cases = practice.cases(seed, 300)
    with trying(reliability):
        _column(reliability, name, cases, 5)
    with trying(reliability, "with ten bins, one of them empty: "):
        with_gap = cases[~cases["probability"].between(0.3, 0.4)].reset_index(drop=True)
        _column(reliability, name, with_gap, 10)


def edges(reliability: Function, seed: int) -> None:
    """Tenths, which like the archive's edges are not exact in binary: 0.6 // 0.1 is 5."""
    stated = np.repeat(np.arange(11) / 10, np.random.default_rng(seed).permutation(11) + 2)
    cases = practice.cases(seed, len(stated)).assign(probability=stated)
    with trying(reliability, "with probabilities on the bins' edges: "):
        _column(reliability, "n", cases, 10)


def _column(reliability: Function, name: str, cases: pd.DataFrame, bins: int) -> None:
    edges = [step / bins for step in range(bins + 1)]
    table, key = own_work(reliability, cases, edges), practice.table(cases, bins)
    expect(isinstance(table, pd.DataFrame), "return a DataFrame with one row for each bin.")
    for needed in ("n", name):
        expect(needed in table.columns, f"your table needs a column named {needed!r}.")
    table = table[table["n"] > 0]
    if "mean_probability" in table.columns:  # The rows may come in any order.
        stated = table["mean_probability"].to_numpy(dtype=float)
        table = table.iloc[np.argsort(stated, kind="stable")]
    got = table[name]
    if close(got, key[name]):
        return
    not_fixed(reliability, (cases, edges), (practice.cases(0), edges))
    middles = (key["lower"] + key["upper"]) / 2
    rule_out(got, middles, "that is each bin's midpoint, not what the model stated.", "midpoints")
    rule_out(got, key["successes"], f"your {name!r} is a count of successes. Reread its meaning.")
    advice = "a value on an edge is in the bin above, and 1.0 in the last. Compare with `edges`."
    expect(not cases["probability"].isin(edges).any(), advice, "bin-edges")
    expect(len(got) == len(key), "the number of bins is wrong. Use the edges that are passed in.")
    expect(got.any(), f'{name!r} is all zeros. An outcome is the number 1, not the text "1".')
    not_reworded(got, key[name])
    raise Mistake(f"your column {name!r} is off. Work out one bin by hand, and compare.")


def ece(ece: Function, seed: int, equal_bins: bool) -> None:
    cases = practice.cases(seed)
    if equal_bins:
        by_bin = cases.groupby(cases["probability"] // 0.1)
        cases = by_bin.head(by_bin.size().min())
    table = practice.table(cases, bins=10)
    gap, n = table["gap"], table["n"]
    with trying(ece):
        got = answers.number("your result", call(ece, table))
        wanted = np.average(gap.abs(), weights=n)
        if close(got, wanted):
            return
        not_fixed(ece, (table,), (practice.table(practice.cases(0).assign(outcome=1)),))
        advice = "every bin has an equal say in your ECE. A bin should count for what it holds."
        rule_out(got, gap.abs().mean(), advice, "unweighted-ece")
        signed = abs(np.average(gap, weights=n))
        rule_out(abs(got), signed, "your misses above and below the diagonal cancel.", "signed-ece")
        for size in (n.sum(), n.mean()):
            rule_out(got, wanted * size, "your weights are right. Look at what you divide by.")
        not_reworded(got, wanted)
        raise Mistake("that is not the ECE. Work it out by hand for two bins, and compare.")


def verdicts(judge: Function, stated: list[float], wanted: tuple[str, ...]) -> None:
    """Try intervals that end just inside and just outside each edge of the margin, and far off."""
    margin = Margin()
    for value in stated:
        low, high = margin.low(value), margin.high(value)
        steps = np.array([-0.9, -0.04, 0.04, 0.2, 0.8, 0.96, 1.04, 1.9])
        ends = np.unique(np.clip(low + steps * (high - low), 0, 1).round(4))
        for interval in combinations(ends.tolist(), 2):
            sides = set(margin.side(value, interval))
            truth = UNDECIDED if len(sides) > 1 else SUPPORTED if 0 in sides else CONTRADICTED
            if truth in wanted:
                with trying(judge, f"for judge{(value, *interval)}, "):
                    _verdict(judge, value, interval, truth)


def _verdict(judge: Function, stated: float, interval: tuple[float, float], truth: str) -> None:
    options = (SUPPORTED, CONTRADICTED, UNDECIDED)
    got = answers.choice("your result", call(judge, stated, *interval), options)
    if got == truth:
        return
    advice = f"{got!r} is wrong. Near 0 and 1 the factor of 2 sets the margin: work out both edges."
    expect(0.2 <= stated <= 0.8, advice, "uncapped-margin")
    if truth == UNDECIDED:
        advice = "you support a bin whose interval reaches outside the margin."
        expect(got != SUPPORTED, advice, "thin-supported")
        advice = "you contradict a bin whose interval still overlaps the margin."
        raise Mistake(advice, "thin-contradicted")
    side = "inside" if truth == SUPPORTED else "below" if interval[1] < stated else "above"
    raise Mistake(f"{got!r} is wrong: the whole interval lies {side} the margin.")


def mix(mix: Function, seed: int) -> None:
    """A mostly dry bin and a mostly wet one, with a pair of frequencies and then a pair of gaps."""
    noise = np.random.default_rng(seed).uniform(-0.05, 0.05, (2, 3))
    for dry, wet, share in (noise + [[0.7, 0.3, 0.8], [-0.2, 0.3, 0.15]]).tolist():
        with trying(mix):
            got = answers.number("your result", call(mix, dry, wet, share))
            wanted = np.interp(share, [0, 1], [dry, wet])
            if close(got, wanted):
                continue
            not_fixed(mix, (dry, wet, share), (0.123, 0.789, 0.37))
            rule_out(got, (dry + wet) / 2, "you weight dry and wet equally.", "wrong-weights")
            rule_out(got, dry + wet - wanted, "you weight dry by the wet share.", "wrong-weights")
            not_reworded(got, wanted)
            raise Mistake("count it out: of 100 races, how many of each kind succeed?")
