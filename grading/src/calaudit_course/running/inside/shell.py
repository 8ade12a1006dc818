"""IPython as a notebook has it, but with no server: it keeps each cell's outputs for the grader."""

import sys
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

from .outputs import Outputs, Stream


class Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict, md_dict: dict | None = None) -> None:
        self.shell.outputs.display("execute_result", format_dict, md_dict, execution_count=None)


class Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **__: Any) -> None:
        self.shell.outputs.display("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs = Outputs()


class Shell(InteractiveShell):
    displayhook_class = Type(Results)
    display_pub_class = Type(Displays)
    kernel = None  # pandas looks for this, to tell a notebook from a terminal.
    outputs = Outputs()

    def run_for_outputs(self, source: str) -> Outputs:
        self.outputs = Outputs()
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")
        try:
            self.run_cell(source, store_history=True)
        except (Exception, KeyboardInterrupt):  # The cell broke or interrupted IPython itself.
            self.showtraceback()
        outputs, self.outputs = self.outputs, Outputs()
        return outputs

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Go on with a cell after a statement fails, unless its time is up.

        An import or a file that only the student's machine has must not cost the lines below it.
        """
        await super().run_code(code_obj, result, async_=async_)
        return isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = exc_tuple[1] if exc_tuple else sys.exception()
        name = type(error).__name__
        self.outputs.error(name, str(error), [f"{name}: {error}"])

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for this."""

    def ask_exit(self) -> None:
        """`exit()` ends nothing, so that the answers can still be tested."""


def start_shell() -> Shell:
    return Shell.instance(config=Config({"HistoryManager": {"enabled": False}}), display_page=True)
