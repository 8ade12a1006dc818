"""Importing this module has a lab notebook explain a missed cell or an unfilled blank.

A restart forgets the notebook's first cell, so each cell that depends on another imports it.
"""

from types import TracebackType
from typing import Any

from IPython import get_ipython

from . import outline
from .calling import BLANK, has_blank
from .marks import Mistake, unattended


def remind(shell: Any, kind: type, error: Exception, trace: TracebackType, **options: Any) -> None:
    """Show advice in place of the traceback if there is some, or else the student's own lines."""
    own = []
    step: Any = trace
    while step := step.tb_next:
        if step.tb_frame.f_globals is shell.user_ns:
            own.append(step)
    if own:
        own[-1].tb_next = error.__cause__ = None  # The rest happened inside a library.
    functions = [s.tb_frame for s in own if s.tb_frame.f_locals is not shell.user_ns]
    advice = None
    if isinstance(error, NameError):
        advice = outline.advice(error, shell.user_ns)
    elif any(has_blank(function.f_code) for function in functions):
        advice = BLANK
    shown = (Mistake, Mistake(advice), trace) if advice else (kind, error, trace)
    shell.showtraceback(shown, **options)


if get_ipython() and not unattended():
    get_ipython().set_custom_exc((Exception,), remind)
