"""One student's Python. It runs their cells and the hidden tests, as the grader asks."""

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from . import hidden
from .channel import Channel
from .converter import use_shared_converter
from .outputs import Outputs
from .shell import start_shell

TOO_SLOW = "CellTimeoutError"  # nbgrader's name for it.


class Kernel:
    def __init__(self) -> None:
        self.shell = start_shell()
        self.names = self.shell.user_ns
        self.stuck: dict[str, list[Any]] = {}  # For a test that ran out of time, what it tested.

    def load(self) -> str | None:
        """Import the course's package before any cell can change folder. Say why, if that fails."""
        try:
            self.lab = import_module("calaudit.lab")
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        gc.freeze()  # The libraries need never be searched for garbage.
        gc.enable()
        return None

    def cell(self, source: str, seconds: float | None, filler: bool) -> dict[str, Any]:
        """Run a cell as a notebook would. A filler replaces no name that is already there."""
        before = hidden.answers(self.names) if filler else {}
        outputs = Outputs()
        with time_limit(seconds) as late:
            outputs = self.shell.run_for_outputs(source)
        self.names.update(before)
        if late.is_set():
            outputs.error(TOO_SLOW, "", ["This cell ran past the time limit."])
        return {"outputs": outputs.kept}

    @hidden.original_builtins()
    def test(self, source: str, seconds: float | None, points: float) -> dict[str, Any]:
        """Run a hidden test on the answers as they are now."""
        answers = hidden.answers(self.names)
        tested = [answers.get(name) for name in sorted(hidden.names_in(source))]
        feedback, outputs, mark = hidden.Feedback(self.names), Outputs(), 0.0
        error: BaseException | None = None
        late = threading.Event()
        if source in self.stuck and list(map(id, tested)) == list(map(id, self.stuck[source])):
            late.set()
        else:
            with time_limit(seconds) as late, hidden.clean_room(feedback):
                try:
                    mark = hidden.mark_for(hidden.last_value(source, answers), points)
                except BaseException as raised:
                    error = raised
        outputs.write("stdout", feedback.getvalue())
        if late.is_set():
            self.stuck[source], mark = tested, 0.0
            outputs.error(TOO_SLOW, "", ["The test ran past the time limit."])
        elif error:
            name = type(error).__name__
            outputs.error(name, str(error), [f"{name}: {error}"])
        return {"outputs": outputs.kept, "mark": mark, "declared": self.declared()}

    def declared(self) -> list[str] | None:
        """Give the student's id and the archive that it picks, if the id can be used."""
        with suppress(Exception):
            student_id = self.names["STUDENT_ID"]
            return [str(student_id).strip()[:80], self.lab.archive(student_id).name]
        return None


@contextmanager
def time_limit(seconds: float | None) -> Iterator[threading.Event]:
    """Interrupt the work, as Ctrl+C would, when its time is up. The event says if it was."""
    late, done = threading.Event(), threading.Event()

    def interrupt() -> None:
        if not done.wait(seconds):
            late.set()
            if hasattr(signal, "pthread_kill"):  # This also wakes it from a sleep.
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            else:
                signal.raise_signal(signal.SIGINT)

    timer = threading.Thread(target=interrupt, daemon=True)
    timer.start()
    with suppress(KeyboardInterrupt):
        try:
            yield late
        finally:
            done.set()
            timer.join()


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    channel = Channel()
    use_shared_converter(channel)
    kernel = Kernel()
    channel.serve({"load": kernel.load, "cell": kernel.cell, "test": kernel.test})
