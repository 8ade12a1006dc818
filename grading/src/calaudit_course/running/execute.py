"""Run one notebook. Each test is tried at its place and at the end, and the better mark counts."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import utils

from ..authoring.wheel import Wheel
from ..cells import is_test
from ..folder import NOTEBOOK, Course, read_notebook
from . import sandbox
from .arrange import FILLER
from .failures import FailedRun
from .limits import Run
from .processes import INSIDE, Converter, Launcher, Process

HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS.*\n((?s:.*?))^.*END HIDDEN TESTS.*$", re.MULTILINE)
ARCHIVE = re.compile(r"variant-\d\d\.csv")
NOTEBOOK_BYTES = 10_000_000
CUT = "[Output left out: the notebook passed the limit for grading.]\n"


@dataclass(frozen=True)
class Trial:
    """One run of a hidden test."""

    mark: float
    outputs: list[dict[str, Any]]
    declared: tuple[str, str] | None  # The student id that was in force, and its archive.


@dataclass(frozen=True)
class Runner:
    launcher: Launcher
    converter: Converter
    data: list[Path]

    def run(self, notebook: NotebookNode) -> NotebookNode:
        """Fill in the notebook's outputs and marks, or raise FailedRun."""
        with self.launcher.start(INSIDE, self.data) as process:
            process.watchdog.allow(self.launcher.limits.notebook_seconds)
            if fault := process.do("load"):
                raise FailedRun("error", f"The course's wheel does not load here ({fault}).")
            Sitting(process, self.converter, self.launcher.limits.cell_seconds).run(notebook)
        return notebook


@contextmanager
def runner(course: Course, wheel: Wheel, isolate: bool = True) -> Iterator[Runner]:
    """Set up what a class's notebooks share. The course's settings can turn isolation off too."""
    limits = Run(config=course.config)
    limits.isolate = limits.isolate and isolate
    if limits.isolate:
        sandbox.require()
    files = sorted(course.source().iterdir())
    data = [path for path in files if path.suffix != ".ipynb" and not path.name.startswith(".")]
    with tempfile.TemporaryDirectory(prefix="calaudit-", ignore_cleanup_errors=True) as library:
        launcher = Launcher(Path(library), limits)
        launcher.install(wheel)
        with closing(Converter(launcher)) as converter:
            yield Runner(launcher, converter, data)


def run_solution(course: Course, wheel: Wheel) -> NotebookNode:
    """Run the instructor's own notebook, which needs no isolation."""
    with runner(course, wheel, isolate=False) as running:
        return running.run(read_notebook(course.source() / f"{NOTEBOOK}.ipynb"))


class Sitting:
    """One notebook in its own Python."""

    def __init__(self, process: Process, converter: Converter, seconds: float | None) -> None:
        self.process, self.converter, self.seconds = process, converter, seconds
        self.room = NOTEBOOK_BYTES

    def run(self, notebook: NotebookNode) -> None:
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        tests, trials = list(filter(is_test, code)), []
        for number, cell in enumerate(code, 1):
            cell.execution_count = number
            if is_test(cell):
                if HIDDEN.search(cell.source):  # The visible check runs, but has no say.
                    self._do("cell", source=HIDDEN.sub("", cell.source), filler=True)
                trials.append([self._try(cell)])
            else:
                self._run_cell(cell)
        self._try_again(tests, trials)
        lost = any(_best(own).mark < _points(c) for c, own in zip(tests, trials, strict=True))
        if lost and self._catch_up([cell for cell in code if not is_test(cell)]):
            self._try_again(tests, trials)
        for cell, own in zip(tests, trials, strict=True):
            shown = {"text/plain": repr(_best(own).mark)}
            result = v4.new_output("execute_result", shown, execution_count=cell.execution_count)
            cell.outputs = [*map(nbformat.from_dict, _best(own).outputs), result]
        notebook.metadata["calaudit"] = {"declared": _ids(trials)}

    def _do(self, action: str, **details: Any) -> dict[str, Any]:
        return self.process.do(action, self.converter.convert, seconds=self.seconds, **details)

    def _run_cell(self, cell: NotebookNode) -> None:
        filler = FILLER in cell.metadata.get("tags", [])
        outputs = self._do("cell", source=cell.source, filler=filler)["outputs"]
        size = len(json.dumps(outputs))
        if size > self.room:
            errors = [output for output in outputs if output["output_type"] == "error"]
            outputs = [v4.new_output("stream", text=CUT), *errors[-1:]]
        else:
            self.room -= size
        cell.outputs = [nbformat.from_dict(output) for output in outputs]

    def _try(self, cell: NotebookNode) -> Trial:
        source = "".join(HIDDEN.findall(cell.source)) or cell.source
        return Trial(**self._do("test", source=source, points=_points(cell)))

    def _try_again(self, tests: list[NotebookNode], trials: list[list[Trial]]) -> None:
        for cell, own in zip(tests, trials, strict=True):
            if _best(own).mark < _points(cell):
                own.append(self._try(cell))

    def _catch_up(self, cells: list[NotebookNode]) -> bool:
        """Run again each cell that lacked a name, for a student who ran the cells out of order.

        Return whether that helped any.
        """
        waiting, helped = list(filter(_lacked_a_name, cells)), False
        while waiting:
            for cell in waiting:
                self._run_cell(cell)
            still = list(filter(_lacked_a_name, waiting))
            if len(still) == len(waiting):
                break
            waiting, helped = still, True
        return helped


def errors_in(cell: NotebookNode) -> dict[str, str]:
    """Give the name of each kind of error that a cell raised, and its message."""
    return {o.ename: o.evalue for o in cell.get("outputs", []) if o.output_type == "error"}


def automatic_marks(notebook: NotebookNode) -> tuple[float, float]:
    """Add up what a notebook's tests gave, and what they could have given."""
    tests = list(filter(is_test, notebook.cells))
    return sum(utils.determine_grade(cell)[0] for cell in tests), sum(map(_points, tests))


def ran_late(cell: NotebookNode) -> bool:
    return "CellTimeoutError" in errors_in(cell)


def _lacked_a_name(cell: NotebookNode) -> bool:
    return "NameError" in errors_in(cell) and not ran_late(cell)


def _points(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.points)


def _best(trials: list[Trial]) -> Trial:
    """Pick the best mark. Of equal ones take the last, which saw the answer as it was left."""
    return max(reversed(trials), key=lambda trial: trial.mark)


def _ids(trials: list[list[Trial]]) -> list[list[str]]:
    """List the ids under which marks were given, starting with the one at the last check."""
    last_check = [own[0] for own in trials[-1:]]
    kept = [_best(own) for own in trials]
    found = dict(trial.declared for trial in [*last_check, *kept] if trial.declared)
    return [[own, archive] for own, archive in found.items() if ARCHIVE.fullmatch(archive)]
