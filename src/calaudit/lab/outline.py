"""Which cells of a lab notebook must run before a name is defined."""

import dis
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from .calling import globals_read
from .kit import KIT

NOT_RUN = (
    "`{}` is not defined, because its cell has not run to its end. After a restart, every cell "
    "needs running again. Run these in order, and then this one:"
)
NO_QUOTES = (
    '`{0}` is not defined. A word or a column needs quotes: "{0}". If it is a variable, check its '
    "spelling, and run the cell that sets it."
)


@dataclass(frozen=True)
class Cell:
    heading: str
    source: str
    sets: list[str]
    reads: set[str]


def code_cell(heading: str, source: str) -> Cell:
    """A cell, with the names that it sets, and those that it needs from other cells."""
    try:
        code = compile(source, "cell", "exec")
    except SyntaxError:  # IPython's own syntax, such as %time.
        return Cell(heading, source, [], set())
    stored = [step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME"]
    return Cell(heading, source, list(dict.fromkeys(stored)), globals_read(code) - set(stored))


def advice(error: NameError, notebook: dict[str, Any]) -> str | None:
    """Say which cells to run, if this is one of the lab's notebooks and one of them sets the name.

    `notebook` holds the notebook's variables, among which IPython keeps the cells run so far.
    """
    name, history = error.name or "", notebook.get("In", [""])
    cells = _recognise(name, history)
    running = code_cell("", history[-1])
    if not cells and re.search(rf"[=\[,] *{name} *([#,)\]]|$)", running.source, re.MULTILINE):
        return NO_QUOTES.format(name)
    if not cells or name in running.sets:
        return None
    wanted, steps = {name} | running.reads, []
    for place, cell in reversed(list(enumerate(cells))):
        earlier = {each for above in cells[:place] for each in above.sets}
        if missing := [n for n in cell.sets if n in wanted - earlier and n not in notebook]:
            later = f"under “{cell.heading}”, the cell that sets {', '.join(missing)}"
            steps.append(f"  - {later if place else 'the first code cell'}")
            wanted |= cell.reads
    return "\n".join([NOT_RUN.format(name), *reversed(steps)])


def _recognise(name: str, history: Collection[str]) -> list[Cell]:
    """Of the notebooks that set this name, the one whose lines have been run most."""
    run = {line for source in history for line in source.splitlines() if line.strip()}
    own = {line for line in run if not line.startswith(("import ", "from "))}

    def lines_run(cells: list[Cell]) -> int:
        return len(own & {line for cell in cells for line in cell.source.splitlines()})

    setting = [cells for cells in _notebooks() if any(name in cell.sets for cell in cells)]
    return max(filter(lines_run, setting), key=lines_run, default=[])


@cache
def _notebooks() -> list[list[Cell]]:
    notebooks = []
    for path in sorted((KIT / "labs").glob("*.ipynb")):
        heading, cells = "", []
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code":
                cells.append(code_cell(heading, source))
            elif headings := re.findall(r"^#+ (.*?)(?: \(.*\))?$", source, re.MULTILINE):
                heading = headings[-1]
        notebooks.append(cells)
    return notebooks
