"""Calling a student's function, and the slips that any function may have."""

import builtins
import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from .answers import close
from .marks import Mistake, described, expect

Function = Callable[..., Any]
STATISTICS = str(Path(__file__).parents[1] / "stats")
NOTEBOOK_DATA = {
    "races", "broken", "cases", "EDGES", "result", "aggregate", "by_condition", "middle",
}  # fmt: skip
BLANK = "replace each ... in your answer, and run its cell again."


def call(function: Function, *arguments: Any) -> Any:
    """Call it on copies, so that it cannot change what it is compared with."""
    result = function(*map(copy, arguments))
    expect(result is not ..., BLANK)
    expect(result is not None, "your function does not return anything yet. End it with `return`.")
    return result


@contextmanager
def trying(function: Function, situation: str = "") -> Iterator[None]:
    """Explain whatever goes wrong inside, by its cause if the function's own code shows one."""
    expect(callable(function), "another line has reused your function's name. Rename that one.")
    try:
        yield
    except Exception as error:
        expect(not has_blank(function), BLANK)
        if isinstance(error, NameError):  # A cell may not have run. The caller can say which.
            raise
        read, variables = globals_read(function), getattr(function, "__globals__", {})
        for name in sorted(read & vars(builtins).keys() & variables.keys()):
            advice = f"your `{name}` hides Python's own. Rename it, and run `del {name}` in a cell."
            expect(callable(variables[name]), advice)
        if used := sorted(read & NOTEBOOK_DATA):
            given = ", ".join(inspect.signature(function).parameters)
            advice = f"your function reads the notebook's `{used[0]}`, and so fits no other data."
            raise Mistake(f"{advice} Use only its arguments: {given}.", "hard-coded") from None
        if isinstance(error, Mistake):
            raise Mistake(f"{situation}{error}", error.misconception) from None
        raise Mistake(f"{situation}your code raised {described(error)}") from None


def has_blank(code: Function | CodeType) -> bool:
    """Does a function still use one of its scaffold's `...` as a value?"""
    values = [step.argval for step in _steps(code) if "CONST" in step.opname]
    return any(value is ... or (isinstance(value, tuple) and ... in value) for value in values)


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
    first, second = (pd.DataFrame(np.atleast_1d(call(function, *a))) for a in (arguments, others))
    advice = "your function gives the same result for different inputs. Use its arguments."
    expect(not first.equals(second), advice, "hard-coded")


def not_reworded(got: Any, wanted: Any) -> None:
    """Name the slip in numbers that are right but for their rounding or their scale."""
    advice = "your numbers are percentages. Keep them between 0 and 1."
    expect(not close(got, 100 * wanted, within=0.51), advice)
    for decimals in (0, 1, 2):
        advice = "your function rounds its result. Return it whole, and round only to show it."
        expect(not close(got, np.round(wanted, decimals), within=1e-9), advice)
    advice = "that is close, but not exact. If you round on the way, round only to show the result."
    expect(not close(got, wanted, within=0.004), advice)


def globals_read(code: Function | CodeType) -> set[str]:
    return {step.argval for step in _steps(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def _steps(code: Function | CodeType) -> Iterator[dis.Instruction]:
    """A function's compiled instructions, with those of the functions inside it."""
    if inspect.isfunction(code) or inspect.iscode(code):
        for step in dis.get_instructions(code):
            yield step
            yield from _steps(step.argval)
