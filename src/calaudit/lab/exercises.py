"""The unmarked predictions and exercises.

Their answers are in exercises.toml, so that a notebook shows none before the student has tried.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display

from . import answers, student
from .marks import expect, unattended


@dataclass(frozen=True)
class Exercise:
    answer: str | float
    explanation: str
    options: tuple[str, ...] = ()  # With none, the answer is a number.
    within: float = 0.005
    is_probability: bool = False
    hint: str = ""

    def read(self, name: str, given: Any) -> str | float:
        if self.options:
            return answers.choice(name, given, self.options)
        if not self.is_probability:
            return answers.number(name, given)
        in_percent = isinstance(given, str) and "%" in given
        value = answers.number(name, given.replace("%", "") if in_percent else given)
        expect(0 <= value <= 100, f"{name} should be a probability, such as 0.3 or 30.")
        expect(in_percent or value != 1, '1 could be 1% or 100%. Type "1%" or "100%", in quotes.')
        return value / 100 if in_percent or value > 1 else value

    def is_right(self, value: str | float) -> bool:
        return value == self.answer or answers.close(value, self.answer, self.within)

    def said(self, value: str | float) -> str:
        if isinstance(value, str):
            return f"“{value}”"
        return f"{100 * value:.3g}%" if self.is_probability else f"{value:g}"


def reveal(name: str, guess: Any, *evidence: Any) -> None:
    """Once there is a guess, answer it, show the evidence, and explain."""
    expect(
        guess is not ..., "set my_guess to a guess, and run this cell again. A wrong one is fine."
    )
    exercise = exercise_named(name)
    value = exercise.read("my_guess", guess)
    link = "and" if exercise.is_right(value) else "but"
    guessed, answer = exercise.said(value), exercise.said(exercise.answer)
    reply = f"**You guessed {guessed}, {link} the answer is {answer}.** {exercise.explanation}"
    display(Markdown(reply), *evidence)


def once_guessed(guess: Any, result: Any) -> Any:
    """Hold back a result until the marked notebook's prediction has been made."""
    if unattended() or guess is not ...:
        return result
    return Markdown(
        "**Make the prediction first.** Set `my_guess` above, and run both cells again."
    )


def self_check(name: str, answer: Any) -> None:
    """Give a hint for a wrong answer, and the explanation for a right one."""
    exercise = exercise_named(name)
    expect(exercise.is_right(exercise.read(name, answer)), exercise.hint)
    display(Markdown(f"**✓ Right.** {exercise.explanation}"))


def exercise_named(name: str) -> Exercise:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    entry = tomllib.loads(text)[name]
    entry["explanation"] = student.names(student.folder("lecture")).fill(entry["explanation"])
    return Exercise(**entry)
