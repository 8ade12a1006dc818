"""Calling a student's function, and the slips that any function may have."""

import builtins
import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .answers import close
from .marks import Mistake, described, expect
from .reminders import is_about_a_blank

Function = Callable[..., Any]
STATISTICS = str(Path(__file__).parents[1] / "method")
# The student may have filled the blanks in, but misspelt the name of their new version.
BLANK = "`{}` still has a blank. Replace each ..., keep its name exactly, and run its cell again."


def call(function: Function, *arguments: Any) -> Any:
    """Call a function on copies, so that it cannot change what it is compared with."""
    try:
        result = function(*map(copy, arguments))
    except KeyError as error:
        if is_about_a_blank(error) or not isinstance(arguments[0], pd.DataFrame):
            raise
        columns = ", ".join(arguments[0].columns)
        raise Mistake(f"your code raised {described(error)}. The columns are: {columns}.") from None
    if result is ...:
        raise ValueError("The function returns Ellipsis.")  # `trying` explains this.
    expect(result is not None, "your function does not return anything yet. End it with `return`.")
    return result


@contextmanager
def trying(function: Function, situation: str = "") -> Iterator[None]:
    """Turn whatever goes wrong inside into advice, which starts with the situation."""
    expect(callable(function), "another line has reused your function's name. Rename that one.")
    try:
        yield
    except Exception as error:
        if is_about_a_blank(error):
            raise Mistake(BLANK.format(getattr(function, "__name__", "it"))) from None
        if isinstance(error, NameError):  # The caller knows which names there are.
            raise
        _expect_no_outside_help(function)
        if isinstance(error, Mistake):
            raise Mistake(f"{situation}{error}", error.misconception) from None
        raise Mistake(f"{situation}your code raised {described(error)}") from None


def _expect_no_outside_help(function: Function) -> None:
    """Look for the cause of a failure among the notebook's variables that the function reads."""
    if not inspect.isfunction(function):
        return
    read = [step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"]
    for name in filter(function.__globals__.__contains__, read):
        value = function.__globals__[name]
        if hasattr(builtins, name) and not callable(value):
            raise Mistake(f"your `{name}` hides Python's own. Rename it, and run `del {name}`.")
        if isinstance(value, pd.DataFrame) or name == "EDGES":
            arguments = ", ".join(inspect.signature(function).parameters)
            raise Mistake(
                f"your function reads the notebook's `{name}`, so it cannot work on other data. "
                f"Use only its arguments: {arguments}.",
                "hard-coded",
            )


def own_work(function: Function, *arguments: Any) -> Any:
    """Call a function, and refuse it if it hands the job to calaudit's statistics."""
    files = set()
    before = sys.getprofile()
    sys.setprofile(lambda frame, _event, _argument: files.add(frame.f_code.co_filename))
    try:
        result = call(function, *arguments)
    finally:
        sys.setprofile(before)
    borrowed = any(name.startswith(STATISTICS) for name in files)
    expect(not borrowed, "this question asks for your own pandas or NumPy, not a call to calaudit.")
    return result


def rule_out(got: Any, wrong: Any, advice: str, misconception: str | None = None) -> None:
    """Give this advice if the result is the one that a known slip leads to."""
    expect(not close(got, wrong), advice, misconception)


def not_fixed(function: Function, arguments: tuple, others: tuple) -> None:
    """Refuse a function that gives one result for two different inputs."""
    first, second = (pd.DataFrame(np.atleast_1d(call(function, *a))) for a in (arguments, others))
    advice = "your function gives the same result for different inputs. Use its arguments."
    expect(not first.equals(second), advice, "hard-coded")


def not_rounded(got: Any, wanted: Any) -> None:
    """Name the slip in numbers that are right but for their rounding or their scale."""
    advice = "your numbers are percentages. Keep them between 0 and 1."
    expect(not close(got, 100 * wanted, within=0.51), advice)
    for decimals in (0, 1, 2):
        advice = "your function rounds its result. Return it whole, and round only to show it."
        expect(not close(got, np.round(wanted, decimals), within=1e-9), advice)
    advice = "that is close, but not exact. If you round on the way, round only to show the result."
    expect(not close(got, wanted, within=0.004), advice)
