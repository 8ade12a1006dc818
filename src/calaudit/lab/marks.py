"""Mistakes that have a name, and partial credit that explains itself."""

import io
import os
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout


class Mistake(AssertionError):  # noqa: N818
    """What is probably wrong with an answer, and what to look at. It never gives the answer."""

    def __init__(self, advice: str, misconception: str | None = None) -> None:
        super().__init__(advice)
        self.misconception = misconception

    def _render_traceback_(self) -> list[str]:
        return [wrapped(f"Not yet: {self}")]  # IPython shows this in place of a traceback.


def wrapped(text: str) -> str:
    """JupyterLab would break a long line in mid-word."""
    return "\n".join(textwrap.fill(line, 96) for line in text.splitlines())


def unattended() -> bool:
    """Is nbgrader running this notebook, with no student at it?"""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def expect(holds: object, advice: str, misconception: str | None = None) -> None:
    if not holds:
        raise Mistake(advice, misconception)


def described(error: BaseException) -> str:
    """An error on one short line."""
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 160, placeholder=' …')}"


class Marks:
    """The marks of one test cell. Each part is earned or lost alone, and a loss says why."""

    def __init__(self) -> None:
        self.earned = self.available = 0.0

    @contextmanager
    def part(self, points: float, subject: str) -> Iterator[None]:
        self.available += points
        try:
            # nbgrader fails a whole cell for one warning on standard error.
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                yield
        except Mistake as mistake:
            tag = f" [{mistake.misconception}]" if mistake.misconception else ""
            print(f"Lost {points:g} for {subject}: {mistake}{tag}")
        except (Exception, SystemExit) as error:
            print(f"Lost {points:g} for {subject}: your answer raised {described(error)}")
        else:
            self.earned += points

    def total(self) -> float:
        """The cell's last expression. nbgrader reads partial credit only from a plain float."""
        print(f"Earned {self.earned:g} of {self.available:g}.")
        return float(self.earned)
