"""What a cell prints and displays, kept in a notebook's form and cut to a limit."""

import base64
import io
import json
from typing import Any

CELL_TEXT, CELL_BYTES = 20_000, 1_000_000
SHOWN = ("text/plain", "text/html", "text/markdown", "image/png", "image/jpeg", "image/svg+xml")
CUT = "\n[Output cut here: it passed the limit for grading.]\n"


class Outputs:
    def __init__(self) -> None:
        self.kept: list[dict[str, Any]] = []
        self.characters = self.size = 0
        self.is_cut = False

    def write(self, name: str, text: str) -> None:
        room = CELL_TEXT - self.characters
        if room > 0 and text:
            self.characters += len(text)
            self._stream(name, text[:room])
        if len(text) > room:
            self._cut()

    def display(self, kind: str, data: dict[str, Any], metadata: Any, **more: Any) -> None:
        """Keep an output's text and pictures. Some other types would make the notebook invalid."""
        shown = {name: _as_text(value) for name, value in data.items() if name in SHOWN}
        sizes = {name: value for name, value in (metadata or {}).items() if name in SHOWN}
        self._add({"output_type": kind, "data": shown, "metadata": sizes, **more})

    def error(self, name: str, value: str, traceback: list[str]) -> None:
        lines = [line[:2000] for line in traceback[-20:]]
        self._add(
            {"output_type": "error", "ename": name, "evalue": value[:1000], "traceback": lines}
        )

    def _add(self, output: dict[str, Any]) -> None:
        text = json.dumps(output, default=_as_text)
        if self.size + len(text) > CELL_BYTES:
            self._cut()
        else:
            self.size += len(text)
            self.kept.append(json.loads(text))

    def _stream(self, name: str, text: str) -> None:
        if not self.kept or self.kept[-1].get("name") != name:
            self.kept.append({"output_type": "stream", "name": name, "text": ""})
        self.kept[-1]["text"] += text

    def _cut(self) -> None:
        if not self.is_cut:
            self.is_cut = True
            self._stream("stdout", CUT)


class Stream(io.TextIOBase):
    """Standard output or error, written to whichever cell the shell is running."""

    encoding = "utf-8"

    def __init__(self, shell: Any, name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.outputs.write(self.name, text)
        return len(text)


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
