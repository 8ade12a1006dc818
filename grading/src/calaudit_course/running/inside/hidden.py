"""Run a hidden test, apart from the student's names, builtins, settings and output."""

import ast
import builtins
import io
import math
import numbers
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

BUILTINS = dict(vars(builtins))  # Copied before any of the student's code has run.


class Feedback(io.StringIO):
    """Keeps what the test prints, and nothing that the student's code prints or causes to print."""

    def __init__(self, student_names: dict[str, Any]) -> None:
        super().__init__()
        self.student_names = student_names

    def write(self, text: str) -> int:
        callers = [frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe())]
        by_student = any(names is self.student_names for names in callers)
        if by_student or threading.current_thread() is not threading.main_thread():
            return len(text)
        return super().write(text)


def answers(student_names: dict[str, Any]) -> dict[str, Any]:
    """Collect all that a test may see of the student's names."""
    return {
        name: value
        for name, value in student_names.items()
        if name not in BUILTINS and not name.startswith("_")
    }


def names_in(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def last_value(source: str, names: dict[str, Any]) -> Any:
    """Run the test, and return the value of its last line if that is an expression."""
    tree = ast.parse(source)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, "<test>", "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<test>", "eval"), names)
    return None


def mark_for(value: Any, points: float) -> float:
    """Score a test. A number is partial credit, and plain assertions that all held earn all."""
    if isinstance(value, bool | np.bool_):
        return points if value else 0.0
    if not isinstance(value, numbers.Real):
        return points
    return min(max(float(value), 0.0), points) if math.isfinite(value) else 0.0


@contextmanager
def clean_room(feedback: Feedback) -> Iterator[None]:
    with (
        redirect_stdout(feedback),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield


@contextmanager
def original_builtins() -> Iterator[None]:
    current = builtins.__dict__
    students = current.copy()
    current.update(BUILTINS)
    try:
        yield
    finally:
        current.update(students)
