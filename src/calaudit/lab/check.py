"""The checks that a student sees. They try what the marks try, on other data.

Each check reads the answers from the notebook that calls it. Where an answer's name depends on
what the archive is about, the notebook passes that name.
"""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from IPython.display import Markdown, display

from ..method.verdicts import CONTRADICTED, SUPPORTED, UNDECIDED, VERDICTS
from . import answers, diagnose, student
from .diagrams import Diagram
from .marks import Mistake, expect, wrapped
from .reminders import not_defined

SEED = 1
WORKS = "✓ Your function works on the practice data."
ANSWERED = "✓ Answered. You will find out whether it is right when it is marked."


class Notebook(dict[str, Any]):
    """A notebook's variables, by their names."""

    def __missing__(self, name: str) -> None:
        raise NameError(name=name)

    def choice(self, name: str, options: Any) -> str:
        return answers.choice(name, self[name], options)


def visible(test: Callable[..., str]) -> Callable[..., None]:
    """Make a check, which gives this test the calling notebook, and prints what it says."""

    @wraps(test)
    def check(**names: str) -> None:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            return  # Its failure would void the partial credit of the hidden test below it.
        frame: Any = inspect.currentframe()
        notebook = Notebook(frame.f_back.f_globals)
        try:
            print(wrapped(test(notebook, **names)))
        except NameError as error:
            raise Mistake(not_defined(error.name, notebook) if error.name else str(error)) from None

    return check


@visible
def event(notebook: Notebook) -> str:
    diagnose.numbered_results(notebook["outcome"], SEED)
    diagnose.failure_codes(notebook["outcome"], SEED)
    return WORKS


@visible
def plan(notebook: Notebook) -> str:
    notebook.choice("split_by", student.rows_in(student.variant_paths()[0]).columns)
    notebook.choice("after_a_surprise", ("a", "b", "c"))
    return ANSWERED


@visible
def faults(notebook: Notebook, edited: str, redo: str) -> str:
    """`redo` names the questions whose answers depend on the archive."""
    own, column = student.archive(notebook["STUDENT_ID"]), student.names().id
    true, (broken, quiet) = student.rows_in(own), student.tampered(own)
    answers.choices("faulty_columns", notebook["faulty_columns"], true.columns)
    given = answers.word(answers.single(edited, notebook[edited]))
    if given != answers.word(true[column][quiet]):
        for other in student.variant_paths():
            theirs, row = student.tampered(other)
            expect(
                given != answers.word(theirs[column][row]),
                f"{edited} is the answer for {other.name}, but your id picks {own.name}. If you "
                f"changed your id, run the cells again from the top, and redo {redo}.",
            )
        case = answers.case_id(edited, notebook[edited], true[column])
        changed = (true != broken).any(axis=1)
        expect(
            case in {*true[column][changed], *broken[column][changed]},
            f"{case} is the same in both copies. Give the id in the `{column}` column of a row "
            "that changed, and not the row's number.",
        )
        raise Mistake(f"the schema did report {case}. Find the changed row that it did not report.")
    notebook.choice("caught_by", ("schema", "lock", "both", "neither"))
    return "✓ Answered, and you have found the row. Your other two answers are marked later."


@visible
def table(notebook: Notebook) -> str:
    for name in ("n", "mean_probability", "observed"):
        diagnose.columns(notebook["reliability"], name, SEED)
    diagnose.edges(notebook["reliability"], SEED)
    return WORKS


@visible
def ece(notebook: Notebook) -> str:
    diagnose.ece(notebook["ece"], SEED, equal_bins=False)
    diagnose.ece(notebook["ece"], SEED, equal_bins=True)
    return WORKS


@visible
def aggregate_diagram(notebook: Notebook) -> str:
    diagram = Diagram(SEED)
    diagram.points(notebook["draw_aggregate"])
    diagram.counts(notebook["draw_aggregate"])
    notebook.choice("aggregate_claim", ("a", "b", "c", "d"))
    return "✓ Your diagram works, and you have chosen a claim. The claim is marked later."


@visible
def prediction(notebook: Notebook) -> str:
    """Answer the prediction. It is not marked, so a missing guess is no error."""
    if (guess := answers.word(notebook["my_guess"])) not in list("012345"):
        return "Set my_guess to a whole number from 0 to 5, and run this cell again."
    table = student.bin_table(student.cases(notebook["STUDENT_ID"]), split=True)
    gaps = table.groupby("lower")["gap"]
    apart = int((gaps.max() - gaps.min() > 0.1).sum())
    link = "and" if int(guess) == apart else "but"
    display(Markdown(f"**You guessed {guess}, {link} they differ in {apart} of the 5 bins.**"))
    display(table)
    return "This table is by_condition. Compare the two conditions' gaps, bin by bin."


@visible
def stratified_diagram(notebook: Notebook) -> str:
    diagram = Diagram(SEED, split=True)
    diagram.points(notebook["draw_stratified"])
    diagram.intervals(notebook["draw_stratified"])
    return WORKS


@visible
def verdicts(notebook: Notebook) -> str:
    stated = [0.5, 0.28, 0.74, 0.04, 0.14, 0.87, 0.95]  # The middle first, and then the ends.
    diagnose.verdicts(notebook["judge"], stated, (SUPPORTED, CONTRADICTED, UNDECIDED))
    return WORKS


@visible
def mixture(notebook: Notebook, frequency: str) -> str:
    diagnose.mix(notebook["mix"], SEED)
    for name in (frequency, "breaking_share"):
        answers.fraction(name, notebook[name])
    return "✓ Your function works, and you have given both numbers. The numbers are marked later."


@visible
def domain(notebook: Notebook, unseen: str) -> str:
    conditions = student.names().conditions
    answers.verdicts(notebook["claims"], conditions)
    notebook.choice("too_high_in", conditions)
    notebook.choice(unseen, VERDICTS)
    return ANSWERED
