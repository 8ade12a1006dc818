"""The checks that a student sees. They try what the marks try, on other data."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from ..method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED, VERDICTS
from . import answers, diagnose, history, outline, student
from .calling import Function
from .diagrams import Diagram
from .exercises import GUESSES
from .marks import Mistake, described, expect, wrapped

SEED = 1
WORKS = "✓ That works on the practice data."
RECORDED = "☐ Recorded, but not judged: this is marked after you hand in."
COLUMNS = ("race", "condition", "probability", "pit_stops", "position")


def callers_variables() -> dict[str, Any]:
    """The variables of the notebook that called the function which calls this one."""
    frame: Any = inspect.currentframe()
    return frame.f_back.f_back.f_globals


@dataclass(frozen=True)
class Check:
    """A test of the notebook's variables that its parameters name."""

    test: Callable[..., str]

    def __call__(self) -> None:
        """While marking it does nothing, so that its failure cannot void partial credit."""
        if os.environ.get("NBGRADER_EXECUTION") != "autograde":
            print(wrapped(self.run(callers_variables())))

    def run(self, notebook: dict[str, Any]) -> str:
        try:
            names = inspect.signature(self.test).parameters
            for name in names:
                if name not in notebook:
                    raise NameError(f"name {name!r} is not defined", name=name)
            return self.test(*(notebook[name] for name in names))
        except NameError as error:
            advice = outline.advice(error, notebook)
            raise Mistake(advice or f"your code raised {described(error)}") from None


@Check
def event(outcome: Function) -> str:
    diagnose.classified(outcome, SEED)
    diagnose.unclassified(outcome, SEED)
    return WORKS


@Check
def plan(split_by: Any, after_a_surprise: Any) -> str:
    answers.choice("split_by", split_by, COLUMNS)
    answers.choice("after_a_surprise", after_a_surprise, ("a", "b", "c"))
    return RECORDED


@Check
def faults(faulty_columns: Any, edited_race: Any, caught_by: Any, STUDENT_ID: str) -> str:
    history.expect_own(STUDENT_ID, "broken")
    answers.choices("faulty_columns", faulty_columns, COLUMNS)
    races, broken = student.races(STUDENT_ID), student.broken_copy(STUDENT_ID)
    race = answers.race("edited_race", edited_race, races)
    expect(
        race in set(races["race"][(races != broken).any(axis=1)]),
        f"{race} is the same in both of your copies. Use the id in the `race` column, not the "
        f"row's number. If you changed your student id, redo {history.QUESTIONS}: they belong to "
        "the earlier archive.",
    )
    answers.choice("caught_by", caught_by, ("schema", "lock", "both", "neither"))
    return history.note(STUDENT_ID, "Q3", race) or RECORDED


@Check
def table(reliability: Function) -> str:
    for name in ("n", "mean_probability", "observed"):
        diagnose.columns(reliability, name, SEED)
    diagnose.edges(reliability, SEED)
    return WORKS


@Check
def ece(ece: Function) -> str:
    diagnose.ece(ece, SEED, equal_bins=False)
    diagnose.ece(ece, SEED, equal_bins=True)
    return WORKS


@Check
def aggregate_diagram(draw_aggregate: Function, aggregate_claim: Any) -> str:
    diagram = Diagram(SEED)
    diagram.points(draw_aggregate)
    diagram.counts(draw_aggregate)
    answers.choice("aggregate_claim", aggregate_claim, ("a", "b", "c", "d"))
    return f"✓ Your diagram works. Your claim: {RECORDED}"


@Check
def prediction(my_guess: Any, by_condition: pd.DataFrame) -> str:
    """Not marked, so a missing guess does not stop the notebook."""
    if (guess := answers.word(my_guess)) not in GUESSES:
        return "Set my_guess to a whole number from 0 to 5, and run this cell again."
    gaps = by_condition.pivot_table(index="lower", columns="condition", values="gap")
    apart = int(((gaps["dry"] - gaps["wet"]).abs() > 0.1).sum())
    link = "and" if int(guess) == apart else "but"
    display(Markdown(f"**You guessed {guess}, {link} they differ in {apart} of the 5.**"))
    display(by_condition.round(3))
    return "Compare the two conditions' gaps, bin by bin."


@Check
def stratified_diagram(draw_stratified: Function) -> str:
    diagram = Diagram(SEED, split=True)
    diagram.points(draw_stratified)
    diagram.intervals(draw_stratified)
    return WORKS


@Check
def verdicts(judge: Function) -> str:
    stated = [0.5, 0.28, 0.74, 0.04, 0.14, 0.87, 0.95]  # The middle first, and then the ends.
    diagnose.verdicts(judge, stated, (SUPPORTED, CONTRADICTED, UNDECIDED))
    return WORKS


@Check
def mixture(mix: Function, wet_season: Any, breaking_share: Any, STUDENT_ID: str) -> str:
    diagnose.mix(mix, SEED)
    history.expect_own(STUDENT_ID, "result")
    season = answers.fraction("wet_season", wet_season)
    share = answers.fraction("breaking_share", breaking_share)
    warning = history.note(STUDENT_ID, "Q10", [season, share])
    return warning or f"✓ Your function works. Your two numbers: {RECORDED}"


@Check
def domain(claims: Any, too_high_in: Any, in_snow: Any, STUDENT_ID: str) -> str:
    history.expect_own(STUDENT_ID, "result")
    given = [answers.verdicts(claims), answers.choice("too_high_in", too_high_in, ("dry", "wet"))]
    answers.choice("in_snow", in_snow, VERDICTS)
    return history.note(STUDENT_ID, "Q11", given) or RECORDED
