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
    """Break long lines between words. JupyterLab would break them in mid-word."""
    return "\n".join(textwrap.fill(line, 96) for line in text.splitlines())


def unattended() -> bool:
    """Say whether the grader or `lab.ready()` is running this notebook, with no student at it."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def expect(holds: object, advice: str, misconception: str | None = None) -> None:
    if not holds:
        raise Mistake(advice, misconception)


def described(error: BaseException) -> str:
    """Put an error on one short line."""
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 160, placeholder=' …')}"


class Marks:
    """The marks of one test cell. Each part is earned or lost alone, and a loss says why.

    The parts share the cell's marks, `out_of`, in proportion to their weights.
    """

    def __init__(self, out_of: float | None = None) -> None:
        self.out_of = out_of
        self.weights = 0.0
        self.losses: list[tuple[float, str]] = []

    @contextmanager
    def part(self, weight: float, subject: str) -> Iterator[None]:
        self.weights += weight
        try:
            # nbgrader fails a whole cell for one warning on standard error.
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                yield
        except Mistake as mistake:
            tag = f" [{mistake.misconception}]" if mistake.misconception else ""
            self.losses.append((weight, f"{subject}: {mistake}{tag}"))
        except (Exception, SystemExit) as error:
            self.losses.append((weight, f"{subject}: your answer raised {described(error)}"))

    def total(self) -> float:
        """Print each loss, and give the marks earned. nbgrader reads them only from a float."""
        out_of = self.weights if self.out_of is None else self.out_of
        for weight, reason in self.losses:
            print(f"Lost {round(out_of * weight / self.weights, 2):g} for {reason}")
        lost = sum(weight for weight, _ in self.losses)
        earned = out_of - round(out_of * lost / self.weights, 2)
        print(f"Earned {earned:g} of {out_of:g}.")
        return round(float(earned), 6)
