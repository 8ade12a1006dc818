"""Try a student's function on any data, and name the misconception behind a wrong result."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..findings.reliability import reliability_table
from .marks import Mistake, expect

Function = Callable[..., Any]
STATISTICS = str(Path(__file__).parents[1] / "stats")


def practice_cases(seed: int, n: int = 300) -> pd.DataFrame:
    """Synthetic cases with uneven bins, misses both ways, and no value on a bin's edge."""
    rng = np.random.default_rng(seed)
    p = (np.floor(1000 * rng.beta(1.4, 2.2, n)) + 0.5) / 1000
    outcome = (rng.random(n) < 0.3 + 0.3 * p).astype(int)
    condition = rng.choice(["dry", "wet"], n)
    return pd.DataFrame({"condition": condition, "probability": p, "outcome": outcome})


def table_of(cases: pd.DataFrame, bins: int = 5, split: bool = False) -> pd.DataFrame:
    by = cases["condition"] if split else None
    table = reliability_table(
        probability=cases["probability"], outcome=cases["outcome"], by=by, bins=bins
    )
    return table.rename(columns={"stratum": "condition"})


def call(function: Function, *arguments: Any) -> Any:
    """Call it on copies, so that it cannot change what it is compared with."""
    result = function(*(a.copy() if hasattr(a, "copy") else a for a in arguments))
    expect(result is not None and result is not ..., "your function does not return anything yet.")
    return result


def own_work(function: Function, *arguments: Any) -> None:
    """Refuse a function that hands the job to calaudit's statistics."""
    files = set()
    before = sys.getprofile()
    sys.setprofile(lambda frame, _event, _argument: files.add(frame.f_code.co_filename))
    try:
        call(function, *arguments)
    finally:
        sys.setprofile(before)
    borrowed = any(name.startswith(STATISTICS) for name in files)
    expect(not borrowed, "this question asks for your own pandas or NumPy, not a call to calaudit.")


def close(got: Any, wanted: Any, within: float = 0.0006) -> bool:
    """Equal, allowing for rounding to three decimals."""
    try:
        ours, theirs = np.asarray(wanted, dtype=float), np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        return False
    return ours.shape == theirs.shape and bool(np.all(np.abs(ours - theirs) <= within))


def word(answer: Any) -> str:
    return " ".join(str(answer).casefold().replace("_", " ").split()).strip(".() ")


def event(function: Function, positions: list[str]) -> None:
    races = pd.DataFrame({"position": pd.Series(positions, dtype="str")})
    races = races.assign(race=[f"R{n}" for n in races.index], condition="dry", probability=0.5)
    got = pd.Series(np.ravel(call(function, races)))
    place = pd.to_numeric(races["position"], errors="coerce")
    out = place.isna().to_numpy()
    kept = "every race needs an outcome. A car that was not classified did not finish P3 or better."
    dropped = len(got) == (~out).sum() or (len(got) == len(races) and got[out].isna().any())
    expect(not (out.any() and dropped), kept, "unclassified")
    if len(got) != len(races):
        _not_fixed(function, got, races.iloc[:2])
        raise Mistake("return one value for each row of the table that you are given.")
    expect(got.isin([0, 1, True, False]).all(), "each outcome should be 1 or 0, or True or False.")
    expect(not got[out].astype(bool).any(), kept, "unclassified")
    if out.any():  # The classified finishes are judged apart, so that one slip costs once.
        expect(got.astype(bool).any(), "no race succeeds under your event.")
        return
    if close(got, place <= 3):
        return
    expect(
        not close(got, place <= 4),
        "your event counts P4 as a success; lower is better.",
        "p4-success",
    )
    reverse = close(got, place >= 3) or close(got, place > 3)
    expect(not reverse, "your event rewards high numbers, but P1 is the winner.", "order-reversed")
    expect(not close(got, place < 3), "your event leaves out P3 itself.")
    expect(not got[place >= 10].any(), 'as text, "10" comes before "3". Compare numbers.')
    raise Mistake("your event does not match “P3 or better”. Try it on one position at a time.")


def column(function: Function, cases: pd.DataFrame, bins: int, name: str) -> None:
    """One column of the student's reliability table."""
    edges = [step / bins for step in range(bins + 1)]
    table = call(function, cases, edges)
    expect(isinstance(table, pd.DataFrame), "return a DataFrame with one row for each bin.")
    for needed in dict.fromkeys(["n", name]):
        expect(needed in table.columns, f"your table needs a column named {needed!r}.")
    table = table[table["n"] > 0]
    if "mean_probability" in table.columns:
        table = table.iloc[
            np.argsort(table["mean_probability"].to_numpy(dtype=float), kind="stable")
        ]
    key = table_of(cases, bins)
    if close(table[name], key[name]):
        return
    _not_fixed(function, call(function, cases, edges), practice_cases(0), edges)
    middle = close(table[name], (key["lower"] + key["upper"]) / 2)
    expect(
        not middle, "that is each bin's midpoint. Use what the model really stated.", "midpoints"
    )
    expect(not close(table[name], key["successes"]), f"{name!r} holds the successes, as a count.")
    if cases["probability"].isin(edges).any():
        advice = "a value on an edge goes in the bin above it, and 1.0 goes in the last bin."
        raise Mistake(advice, "bin-edges")
    expect(len(table) == len(key), "the number of bins is wrong. Use the edges that are passed in.")
    raise Mistake(f"your column {name!r} is off. Work out one bin by hand, and compare.")


def ece(function: Function, table: pd.DataFrame) -> None:
    got, gap, n = call(function, table), table["gap"], table["n"]
    if close(got, np.average(gap.abs(), weights=n)):
        return
    _not_fixed(function, got, table_of(practice_cases(0)))
    advice = "every bin has an equal say in your ECE. A bin should count for as much as it holds."
    expect(not close(got, gap.abs().mean()), advice, "unweighted-ece")
    signed = np.average(gap, weights=n)
    cancels = close(got, signed) or close(got, -signed)
    expect(not cancels, "your misses above and below the diagonal cancel.", "signed-ece")
    raise Mistake("that is not the ECE. Return one number, on the same 0 to 1 scale as the table.")


def verdict(function: Function, bin_: tuple[float, float, float], wanted: str) -> None:
    stated, low, high = bin_
    got = word(call(function, *bin_))
    if got == wanted:
        return
    expect(got in ("supported", "contradicted", "undecided"), "return one of the three verdicts.")
    if min(stated, 1 - stated) < 0.1:
        raise Mistake("near 0 and 1 the margin is narrower than 10 points.", "uncapped-margin")
    if wanted == "undecided" and got == "supported":
        advice = "you support a bin whose interval reaches outside the margin."
        raise Mistake(advice, "thin-supported")
    if wanted == "undecided":
        advice = "you contradict a bin whose interval still overlaps the margin."
        raise Mistake(advice, "thin-contradicted")
    side = "inside" if wanted == "supported" else "below" if high < stated else "above"
    raise Mistake(f"look again at a bin whose whole interval lies {side} the margin.")


def mix(function: Function, dry: float, wet: float, share: float) -> None:
    got = call(function, dry, wet, share)
    if close(got, np.interp(share, [0, 1], [dry, wet])):
        return
    _not_fixed(function, got, 0.123, 0.789, 0.37)
    expect(
        not close(got, (dry + wet) / 2),
        "you weight dry and wet equally, whatever the share.",
        "wrong-weights",
    )
    swapped = close(got, np.interp(share, [0, 1], [wet, dry]))
    expect(not swapped, "the wet share is weighting the dry frequency.", "wrong-weights")
    raise Mistake(
        "count it out: of 100 races, how many are wet, and how many of each kind succeed?"
    )


def _not_fixed(function: Function, got: Any, *other_arguments: Any) -> None:
    same = pd.DataFrame(np.atleast_1d(got)).equals(
        pd.DataFrame(np.atleast_1d(call(function, *other_arguments)))
    )
    advice = "your function gives the same result for different inputs. Use its arguments."
    expect(not same, advice, "hard-coded")
