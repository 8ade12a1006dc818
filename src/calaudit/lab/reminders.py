"""Plain advice for the two commonest errors: a name that is not defined, and an unfilled blank."""

from collections.abc import Iterable
from difflib import get_close_matches
from types import TracebackType
from typing import Any

from IPython import get_ipython

from .marks import Mistake, unattended

BLANK = "replace each ... in your answer, and run its cell again."


def not_defined(name: str, known: Iterable[str]) -> str:
    """Say what to do about a name that Python does not know."""
    nearest = get_close_matches(name, [each for each in known if each[0] != "_"], n=1, cutoff=0.8)
    if nearest:
        return (
            f"`{name}` is not defined, but `{nearest[0]}` is. Check the spelling, and put text in "
            "quotes. If that is not the cause, run the cells above again from the top."
        )
    return (
        f"`{name}` is not defined. Run the cells above again from the top, and see that none of "
        "them fails. If you typed it yourself, check its spelling, and put text in quotes."
    )


def is_about_a_blank(error: BaseException) -> bool:
    """Did a `...` cause this error? Python calls that value Ellipsis."""
    return "ellipsis" in str(error).lower()


def install() -> None:
    """Have this notebook show that advice in place of a traceback."""
    if get_ipython() and not unattended():
        get_ipython().set_custom_exc((Exception,), remind)


def remind(shell: Any, kind: type, error: Exception, trace: TracebackType, **options: Any) -> None:
    """Show advice if there is some. Otherwise show the traceback, up to the student's last line."""
    step: Any = trace
    last_own = None
    while step := step.tb_next:
        if step.tb_frame.f_globals is shell.user_ns:
            last_own = step
    if last_own:
        last_own.tb_next = error.__cause__ = None  # The rest happened inside a library.
    if isinstance(error, NameError) and error.name:
        error = Mistake(not_defined(error.name, shell.user_ns))
    elif is_about_a_blank(error):
        error = Mistake(BLANK)
    shell.showtraceback((type(error), error, trace), **options)
