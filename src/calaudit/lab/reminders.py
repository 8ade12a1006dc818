"""Importing this module has a lab notebook explain a missed cell or an unfilled blank.

A restart forgets the notebook's first cell, so each cell that depends on another imports it.
"""

import os
import traceback
from types import TracebackType
from typing import Any

from IPython import get_ipython

from . import outline
from .calling import BLANK, has_blank
from .marks import Mistake


def remind(shell: Any, kind: type, error: Exception, trace: TracebackType, **options: Any) -> None:
    """Show advice in place of the traceback, where there is some."""
    frames = [frame for frame, _ in traceback.walk_tb(trace)]
    functions = [
        f for f in frames if f.f_globals is shell.user_ns and f.f_locals is not f.f_globals
    ]
    advice = None
    if isinstance(error, NameError):
        advice = outline.advice(error, shell.user_ns)
    elif any(has_blank(function.f_code) for function in functions):
        advice = BLANK
    shown = (Mistake, Mistake(advice), trace) if advice else (kind, error, trace)
    shell.showtraceback(shown, **options)


if get_ipython() and not os.environ.get("NBGRADER_EXECUTION"):
    get_ipython().set_custom_exc((Exception,), remind)
