"""An upload button that survives a file which is too large for Jupyter's connection."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import traitlets

from ..reading.loading import Upload

MAX_UPLOAD = 10 * 2**20 - 2000  # Jupyter's usual limit on one message, less the message's own text.


class Notice(widgets.Label):
    """Linked to an upload, this gets each file's name and size without its content."""

    files: traitlets.List = traitlets.List().tag(sync=True)


class Uploader(widgets.Box):
    """Calls `chosen(name, size)` when a file is picked, and `arrived(upload)` if it gets through.

    A file that is too large breaks the connection and leaves its button dead, so each button is
    used once. That also lets the same file be picked again.
    """

    def __init__(self, chosen: Callable[[str, int], None], arrived: Callable[[Upload], None]):
        super().__init__(layout={"flex": "none"})
        self.chosen, self.arrived = chosen, arrived
        self._renew()

    def _renew(self) -> None:
        button = widgets.FileUpload(description="Upload a file", layout={"width": "170px"})
        notice = Notice(layout={"display": "none"})
        button.observe(self._received, names="value")
        notice.observe(self._noticed, names="files")
        if not button.has_trait("metadata"):  # ipywidgets 7 has no such value to link.
            widgets.jsdlink((button, "value"), (notice, "files"))
        self.children = [button, notice]

    def _noticed(self, change: Any) -> None:
        for file in change["new"]:
            self.chosen(file["name"], file["size"])
            if file["size"] > MAX_UPLOAD:
                self._renew()

    def _received(self, change: Any) -> None:
        files = change["new"]
        if isinstance(files, dict):  # As ipywidgets 7 gives them.
            files = [{"name": name, "content": file["content"]} for name, file in files.items()]
        for file in files:
            self._renew()
            self.arrived(Upload(file["name"], bytes(file["content"])))
