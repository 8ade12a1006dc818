"""The checks that a student sees. Passing one is a good sign; the marks use other data."""

import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

import pandas as pd

from ..stats.verdicts import VERDICTS
from . import diagnose, diagrams
from .diagnose import Function, close, practice_cases, table_of, word
from .marks import Mistake, expect

RECORDED = "☐ Recorded, but not judged: this is marked after you hand in."


def visible(check: Callable[..., str | None]) -> Callable[[], None]:
    """Run a check on the notebook's variables that its parameters name.

    While marking it does nothing, so that its failure cannot void partial credit.
    """

    def run() -> None:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return
        notebook = sys._getframe(1).f_globals
        names = inspect.signature(check).parameters
        for name in names:
            expect(name in notebook, f"{name} is not defined. Run the answer cell above first.")
        try:
            said = check(*(notebook[name] for name in names))
        except Mistake:
            raise
        except Exception as error:
            said = str(error).strip().partition("\n")[0][:200]
            raise Mistake(f"your code raised {type(error).__name__}: {said}") from None
        print(said or "✓ That works on the practice data.")

    return run


def one_of(name: str, answer: Any, options: tuple[str, ...]) -> None:
    expect(
        word(answer) in map(word, options),
        f"set {name} to one of: {', '.join(map(repr, options))}.",
    )


def fraction(name: str, answer: Any) -> None:
    expect(close(answer, 0.5, 0.5), f"set {name} to a number between 0 and 1.")


@visible
def event(outcome: Function) -> None:
    diagnose.event(outcome, ["1", "2", "3", "4", "5", "10", "20"])
    diagnose.event(outcome, ["1", "DNF", "9", "DSQ", "2"])


@visible
def plan(split_by: Any, after_a_surprise: Any) -> str:
    one_of("split_by", split_by, ("race", "condition", "pit_stops", "position"))
    expect(word(split_by) != "race", "each race would be alone. A stratum needs many cases.")
    expect(
        word(split_by) == "condition",
        "would you know that when the forecast is made? See the card.",
    )
    one_of("after_a_surprise", after_a_surprise, ("a", "b", "c"))
    return RECORDED


@visible
def faults(faulty_columns: Any, edited_race: Any, caught_by: Any) -> str:
    expect(isinstance(faulty_columns, list | set | tuple), "set faulty_columns to a list of names.")
    expect(word(edited_race)[1:].isdigit(), 'set edited_race to a race\'s id, such as "R0001".')
    one_of("caught_by", caught_by, ("schema", "lock", "both", "neither"))
    return RECORDED


@visible
def table(reliability: Function) -> None:
    cases = practice_cases(1)
    diagnose.own_work(reliability, cases, [0, 0.5, 1])
    for name in ("n", "mean_probability", "observed"):
        diagnose.column(reliability, cases, 5, name)
    on_edges = pd.DataFrame(
        {"probability": [0, 0.1, 0.5, 0.5, 0.7, 1], "outcome": 1, "condition": "dry"}
    )
    diagnose.column(reliability, on_edges, 2, "n")


@visible
def ece(ece: Function) -> None:
    diagnose.ece(ece, table_of(practice_cases(1)))


@visible
def aggregate_diagram(draw_aggregate: Function, aggregate_claim: Any) -> str:
    bins = table_of(practice_cases(1))
    drawn = diagrams.layers(draw_aggregate, bins)
    diagrams.points(drawn, bins)
    diagrams.counts(drawn, bins)
    one_of("aggregate_claim", aggregate_claim, ("a", "b", "c", "d"))
    return f"✓ Your diagram works. Your claim: {RECORDED}"


@visible
def stratified_diagram(draw_stratified: Function) -> None:
    bins = table_of(practice_cases(1), split=True)
    drawn = diagrams.layers(draw_stratified, bins)
    diagrams.split(drawn, bins)
    diagrams.intervals(drawn, bins)


@visible
def verdicts(judge: Function) -> None:
    diagnose.verdict(judge, (0.50, 0.45, 0.56), "supported")
    diagnose.verdict(judge, (0.50, 0.66, 0.77), "contradicted")
    diagnose.verdict(judge, (0.50, 0.21, 0.33), "contradicted")
    diagnose.verdict(judge, (0.50, 0.28, 0.72), "undecided")
    diagnose.verdict(judge, (0.01, 0.06, 0.10), "contradicted")


@visible
def mixture(mix: Function, wet_season: Any, breaking_share: Any) -> str:
    diagnose.mix(mix, 0.7, 0.3, 0.8)
    fraction("wet_season", wet_season)
    fraction("breaking_share", breaking_share)
    return f"✓ Your function works. Your two numbers: {RECORDED}"


def claimed(claims: Any) -> dict[str, list[str]]:
    """The claims in a standard form, once they are complete and show no known misconception."""
    expect(isinstance(claims, dict), 'claims should be a dict with the keys "dry" and "wet".')
    given = {word(key): value for key, value in claims.items()}
    found = {}
    for condition in ("dry", "wet"):
        expect(hasattr(given.get(condition), "__len__"), f'claims["{condition}"] should be a list.')
        found[condition] = [word(verdict) for verdict in given[condition]]
        expect(
            len(found[condition]) == 5,
            f'claims["{condition}"] needs five verdicts, lowest bin first.',
        )
        for verdict in found[condition]:
            one_of(f'each verdict in claims["{condition}"]', verdict, VERDICTS)
    used = {*found["dry"], *found["wet"]}
    advice = "that is the aggregate's verdict. Judge each condition from its own points."
    expect(used != {"supported"}, advice, "trusts-aggregate")
    advice = "that was the lecture's model. This is another one: read your own diagram."
    expect(used - {"no evidence"} != {"contradicted"}, advice, "lecture-answer")
    return found


@visible
def domain(claims: Any, too_high_in: Any, in_snow: Any) -> str:
    claimed(claims)
    one_of("too_high_in", too_high_in, ("dry", "wet"))
    one_of("in_snow", in_snow, VERDICTS)
    return RECORDED


def number(answer: Any, wanted: float, hint: str, within: float = 0.002) -> None:
    """A self-check for the unmarked notebooks."""
    expect(answer is not ..., "replace the ... with your answer.")
    expect(close(answer, wanted, within), hint)
    print("✓ Right.")
