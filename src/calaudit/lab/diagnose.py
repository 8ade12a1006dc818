"""Try a student's function, and name the misconception behind a wrong result.

Each trial makes its data from a seed. The visible checks and the marks run the same trials with
different seeds, so a check tries every kind of input that the marks try.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from ..method.margin import Margin
from ..method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED
from . import answers, practice, student
from .answers import close
from .calling import Function, call, not_fixed, not_rounded, own_work, rule_out, trying
from .marks import Mistake, expect

AS_TEXT = '`$result_column` holds text, and "1" is not 1. Convert it with pd.to_numeric.'
NO_OUTCOME = "every $case needs an outcome, and the plan counts $code1 and $code2 as failures."


def numbered_results(outcome: Function, seed: int) -> None:
    """Try the event on every result that is a number."""
    called = student.names()
    column, last = called.result, called.threshold
    rows = practice.rows(seed, [str(number) for number in range(1, called.worst + 1)])
    with trying(outcome):
        got, number = _outcomes(outcome, rows), rows[column].astype(int)
        if close(got, number <= last):
            return
        advice = called.fill(
            "you count $first_failure as a success, but only $best to $last_success are."
        )
        rule_out(got, number <= last + 1, advice, "past-threshold")
        advice = called.fill("you count high numbers as successes, but $best is the best result.")
        for reverse in (number >= last, number > last):
            rule_out(got, reverse, advice, "order-reversed")
        rule_out(got, number < last, called.fill("your event leaves out $last_success itself."))
        advice = f'you compare text, in which "10" comes before "{last}". Use pd.to_numeric.'
        for as_text in (rows[column] <= str(last), rows[column] < str(last + 1)):
            rule_out(got, as_text, advice)
        advice = "your event does not match “$event”. Try your function on one row at a time."
        raise Mistake(called.fill(advice))


def failure_codes(outcome: Function, seed: int) -> None:
    """Try the event on the codes. The numbers are judged apart, so that one slip costs once."""
    called = student.names()
    numbers = [str(number) for number in range(1, called.threshold + 2)]
    rows = practice.rows(seed, [*numbers, str(called.worst), *called.codes])
    with trying(outcome, called.fill("with $code1 and $code2 among the rows, ")):
        got = _outcomes(outcome, rows)
        is_code = rows[called.result].isin(called.codes)
        expect(not got[is_code].any(), called.fill(NO_OUTCOME), "failure-codes")


def _outcomes(outcome: Function, rows: pd.DataFrame) -> np.ndarray:
    called = student.names()
    as_text = called.fill(AS_TEXT)
    try:
        got = np.ravel(call(outcome, rows))
    except TypeError as error:
        expect("str" not in str(error) or "int" not in str(error), as_text)
        raise
    if codes := rows[called.result].isin(called.codes).sum():
        is_whole = len(got) != len(rows) - codes and not pd.isna(got).any()
        expect(is_whole, called.fill(NO_OUTCOME), "failure-codes")
    expect(len(got) != 1, "return one value for each row. A `return` inside a loop ends the loop.")
    if len(got) != len(rows):
        not_fixed(outcome, (rows,), (rows.head(2),))
        raise Mistake("return one value for each row, as one column or list, and nothing else.")
    expect(set(got) <= {0, 1}, "each outcome should be 1 or 0, or True or False: no text or NaN.")
    expect(got.any(), f"no row succeeds under your event. {as_text}")
    return got.astype(bool)


def columns(reliability: Function, name: str, seed: int) -> None:
    """Try one column of the student's reliability table."""
    cases = practice.cases(seed, 300)
    with trying(reliability):
        _column(reliability, name, cases, 5)
    with trying(reliability, "with ten bins, one of them empty: "):
        with_gap = cases[~cases["probability"].between(0.3, 0.4)].reset_index(drop=True)
        _column(reliability, name, with_gap, 10)


def edges(reliability: Function, seed: int) -> None:
    """Try tenths, which like the archive's edges are not exact in binary: 0.6 // 0.1 is 5."""
    stated = np.repeat(np.arange(11) / 10, np.random.default_rng(seed).permutation(11) + 2)
    cases = practice.cases(seed, len(stated)).assign(probability=stated)
    with trying(reliability, "with probabilities on the bins' edges: "):
        _column(reliability, "n", cases, 10)


def _column(reliability: Function, name: str, cases: pd.DataFrame, bins: int) -> None:
    edges = [step / bins for step in range(bins + 1)]
    table, key = own_work(reliability, cases, edges), student.bin_table(cases, bins=bins)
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
    advice = f"your {name!r} is each bin's midpoint. Use the probabilities that the model stated."
    rule_out(got, middles, advice, "midpoints")
    rule_out(
        got, key["successes"], f"your {name!r} is a count of successes. See what it should be."
    )
    advice = "a value on an edge belongs in the bin above it, and 1.0 in the last bin."
    expect(not cases["probability"].isin(edges).any(), advice, "bin-edges")
    expect(len(got) == len(key), "the number of bins is wrong. Use the edges that are passed in.")
    expect(got.any(), f'{name!r} is all zeros. An outcome is the number 1, not the text "1".')
    not_rounded(got, key[name])
    raise Mistake(f"your column {name!r} is off. Work out one bin by hand, and compare.")


def ece(ece: Function, seed: int, equal_bins: bool) -> None:
    cases = practice.cases(seed)
    if equal_bins:
        by_bin = cases.groupby(cases["probability"] // 0.1)
        cases = by_bin.head(by_bin.size().min())
    table = student.bin_table(cases, bins=10)
    gap, n = table["gap"], table["n"]
    with trying(ece):
        got = answers.number("your result", call(ece, table))
        wanted = np.average(gap.abs(), weights=n)
        if close(got, wanted):
            return
        other = student.bin_table(practice.cases(0).assign(outcome=1))
        not_fixed(ece, (table,), (other,))
        advice = "you take a plain mean of the bins. Weight each bin by its `n`."
        rule_out(got, gap.abs().mean(), advice, "unweighted-ece")
        signed = abs(np.average(gap, weights=n))
        advice = "your positive and negative gaps cancel. Take each gap's size before you add."
        rule_out(abs(got), signed, advice, "signed-ece")
        for size in (n.sum(), n.mean()):
            rule_out(got, wanted * size, "your weights are right. Look at what you divide by.")
        not_rounded(got, wanted)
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
    """Try a pair of frequencies with a high share, and then a pair of gaps with a low one."""
    first, second = student.names().conditions
    noise = np.random.default_rng(seed).uniform(-0.05, 0.05, (2, 3))
    for one, other, share in (noise + [[0.7, 0.3, 0.8], [-0.2, 0.3, 0.15]]).tolist():
        with trying(mix):
            got = answers.number("your result", call(mix, one, other, share))
            wanted = np.interp(share, [0, 1], [one, other])
            if close(got, wanted):
                continue
            not_fixed(mix, (one, other, share), (0.123, 0.789, 0.37))
            advice = f"you weight {first} and {second} equally. Use the share."
            rule_out(got, (one + other) / 2, advice, "wrong-weights")
            advice = f"you weight {first} by the {second} share. Swap the two weights."
            rule_out(got, one + other - wanted, advice, "wrong-weights")
            not_rounded(got, wanted)
            raise Mistake(
                f"that is not the pooled value. Take 20 {first} cases and 80 {second} ones. "
                "How many of each kind succeed, and so how many in all?"
            )
